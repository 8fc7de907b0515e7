"""What an index is about, as ideas for queries."""

from collections import Counter, defaultdict
from typing import Any

from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

from swarmsum.survey.index import Index
from swarmsum.survey.phrases import is_telling, phrases_in
from swarmsum.survey.terms import TOKEN, term_of

SAMPLE = 20_000
_WORDS, _PASSES, _VOCABULARY = 10, 3, 5000


def topics(index: Index, count: int, phrases: int) -> dict[str, Any]:
    sentences = [TOKEN.findall(text) for text in index.sample(SAMPLE)]
    common = sorted(phrases_in(sentences), key=lambda each: (-len(each.rows), each.text))
    listed = [{"phrase": p.text, "sentences": len(p.rows)} for p in common if len(p.terms) > 1]
    return {
        "sentences": index.count("sentence"),
        "sampled": len(sentences),
        "topics": _lda(sentences[: SAMPLE // 2], count),
        "phrases": listed[:phrases],
    }


def _lda(sentences: list[list[str]], count: int) -> list[dict[str, Any]]:
    """With the paper's priors."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for token, times in Counter(token for tokens in sentences for token in tokens).items():
        if is_telling(token):
            forms[term_of(token)][token] = times
    if not forms:
        return []
    counter = CountVectorizer(
        analyzer=lambda tokens: [term_of(t) for t in tokens if is_telling(t)],
        max_features=_VOCABULARY,
    )
    priors = {"doc_topic_prior": 0.1, "topic_word_prior": 0.01}
    model = LatentDirichletAllocation(
        count,
        **priors,
        learning_method="online",
        batch_size=256,
        max_doc_update_iter=20,
        max_iter=_PASSES,
        random_state=0,
    ).fit(counter.fit_transform(sentences))
    terms, sizes = counter.get_feature_names_out(), model.components_.sum(axis=1)
    return [
        {
            "share": float(sizes[topic] / sizes.sum()),
            "words": [
                forms[terms[place]].most_common(1)[0][0]
                for place in (-model.components_[topic]).argsort()[:_WORDS]
            ],
        }
        for topic in (-sizes).argsort()
    ]
