import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer

import swarmsum
from swarmsum.data.embedded import read_aclsum
from swarmsum.metrics.overlap import ROUGE_NAMES
from swarmsum.metrics.porter import stem
from swarmsum.metrics.words import sentences_of

PIECES = [
    "a",
    "b",
    "c",
    "the",
    "Running",
    "runs",
    "run",
    "3.5",
    "naïve",
    "K",
    "\n",
    "\n\n",
    ".",
    "'s",
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join)
SCORERS = {stemming: RougeScorer(ROUGE_NAMES, use_stemmer=stemming) for stemming in (False, True)}


def assert_equal_scores(ours, row, theirs):
    for name in ROUGE_NAMES:
        assert [part[row] for part in ours[name]] == pytest.approx(list(theirs[name]), abs=1e-12)


@settings(max_examples=400)
@given(texts, texts, st.booleans())
def test_it_equals_rouge_score(prediction, reference, stemming):
    ours = swarmsum.metrics.rouge([prediction], [reference], stemming=stemming)
    assert_equal_scores(ours, 0, SCORERS[stemming].score(reference, prediction))


@given(texts, st.lists(texts, min_size=1, max_size=3))
def test_the_best_of_several_references_counts(prediction, references):
    ours = swarmsum.metrics.rouge(["x", prediction], ["y", references])
    assert_equal_scores(ours, 1, SCORERS[True].score_multi(references, prediction))


def test_it_equals_rouge_score_on_real_papers():
    rows = [record.row for record in read_aclsum("validation")][:20]
    predictions, references = [r["abstract"] for r in rows], [r["summary"] for r in rows]
    ours = swarmsum.metrics.rouge(predictions, references)
    for row, pair in enumerate(zip(references, predictions, strict=True)):
        assert_equal_scores(ours, row, SCORERS[True].score(*pair))


def test_stems_equal_nltks():
    text = " ".join(record.row["introduction"] for record in read_aclsum("train"))
    words = {word for line in sentences_of(text, False, "ascii") for word in line}
    roots = ["by", "sky", "hop", "fil", "agre", "tr", "geo", "radic", "yy", "controll", "1s", "di"]
    ends = "s es ed ing ied ies eed y e ly alli logi ational ion ement ful ness ize at bl".split()
    words |= {"".join(parts) for parts in itertools.product(roots, ends, ["", *ends])}
    theirs = PorterStemmer().stem
    assert [word for word in words if len(word) > 3 and stem(word) != theirs(word)] == []


@pytest.mark.parametrize("text", ["模型很好", "Модель хороша"])
def test_other_scripts_get_a_warning_and_a_tokenizer(text):
    with pytest.warns(UserWarning, match="unicode"):
        assert swarmsum.metrics.rouge([text], [text])["rouge1"].f1 == [0]
    assert swarmsum.metrics.rouge([text], [text], tokenizer="unicode")["rouge2"].f1 == [1]


@pytest.mark.parametrize("arguments", [("a", "a"), (["a"], []), (["a"], [[]])])
def test_unpaired_texts_are_refused(arguments):
    with pytest.raises(swarmsum.UserError):
        swarmsum.metrics.rouge(*arguments)
