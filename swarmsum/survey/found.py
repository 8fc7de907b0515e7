"""The sentences that a query has found, as vectors and phrases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from swarmsum.metrics.words import words_of
from swarmsum.survey.articles.article import unmarked
from swarmsum.survey.index import Hit
from swarmsum.survey.phrases import Phrase, phrases_in
from swarmsum.survey.standalone import stands_alone, without_connective
from swarmsum.survey.terms import TOKEN, term_of, terms_of


class Found:
    def __init__(
        self, query: str, hits: Sequence[Hit], abbreviation: str, standalone: bool
    ) -> None:
        self.retrieved = len(hits)
        if standalone:
            hits = [_reworded(hit) for hit in hits]
            hits = [hit for hit in hits if stands_alone(hit.sentence)]
        self.hits = list(hits)
        self.texts = [unmarked(hit.sentence.text) for hit in hits]
        self._tokens = [TOKEN.findall(hit.sentence.text) for hit in hits]
        counts = [Counter(filter(None, map(term_of, tokens))) for tokens in self._tokens]
        # The last row keeps the matrix from being empty.
        vectorizer = DictVectorizer(dtype=np.float32)
        matrix = sparse.csr_array(vectorizer.fit_transform([*counts, {"": 1}]))
        self.columns: dict[str, int] = vectorizer.vocabulary_
        self.occurrences = np.asarray((matrix[:-1] > 0).sum(axis=0)).ravel()
        """In how many sentences each term is."""
        self.rarity = np.log(max(len(hits), 1) / np.maximum(self.occurrences, 1) + 0.01)
        weighted = sparse.csr_array(matrix * self.rarity[None].astype(np.float32))
        self.mean_weights = weighted[:-1].sum(axis=1) / np.maximum(np.diff(matrix.indptr)[:-1], 1)
        self.vectors = sparse.csr_array(normalize(weighted)[:-1])
        """TF-IDF, of unit length."""
        self.asked = set(terms_of(f"{query} {abbreviation}"))

    def __len__(self) -> int:
        return len(self.hits)

    @cached_property
    def likeness(self) -> np.ndarray:
        """The cosine of every two sentences."""
        return (self.vectors @ self.vectors.T).toarray()

    @cached_property
    def relevance(self) -> np.ndarray:
        """The search's score, as a share of the best. Nearly every sentence has the query's words,
        so TF-IDF within them would give those no weight."""
        scores = np.array([hit.score for hit in self.hits])
        return scores / scores.max()

    @cached_property
    def wording(self) -> tuple[sparse.csr_array, np.ndarray]:
        """Each sentence's counts of all its words and pairs of words, and its length."""
        words = [words_of(text) for text in self.texts]
        counts = (Counter([*own, *map(" ".join, pairwise(own))]) for own in words)
        matrix = DictVectorizer(sort=False).fit_transform([*counts, {"": 1}])
        return sparse.csr_array(matrix)[:-1], np.array([len(own) or 1 for own in words])

    @cached_property
    def phrases(self) -> list[Phrase]:
        """Those that could be a heading, and are in more than one article."""
        return [
            phrase
            for phrase in phrases_in(self._tokens, self.asked)
            if len({self.hits[row].article for row in phrase.rows}) > 1
        ]

    @cached_property
    def topical(self) -> tuple[sparse.csr_array, np.ndarray]:
        """The vectors over the terms that can tell sub-topics apart, and those terms' columns."""
        is_telling = self.occurrences > 1
        is_telling[[self.columns[term] for term in self.asked if term in self.columns]] = False
        kept = np.flatnonzero(is_telling)
        vectors = self.vectors[:, kept]
        return sparse.csr_array(normalize(vectors)) if len(kept) else vectors, kept


def _reworded(hit: Hit) -> Hit:
    return replace(hit, sentence=hit.sentence._replace(text=without_connective(hit.sentence.text)))
