"""A sub-topic, and what the clusterers share."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from swarmsum.survey.phrases import Phrase

_ITERATIONS = 15
_LONE_WORD = 0.5


@dataclass(frozen=True)
class Cluster:
    label: Phrase
    rows: frozenset[int]
    """Its sentences' places among those found."""
    second: Phrase | None = None
    """The label of another cluster, which now makes up much of this one."""

    @property
    def named(self) -> frozenset[int]:
        """The sentences that have the heading's very words."""
        return self.rows & self.label.rows.union(self.second.rows if self.second else ())

    @property
    def heading(self) -> str:
        text = f"{self.label.text} and {self.second.text}" if self.second else self.label.text
        return text[0].upper() + text[1:] if text.partition(" ")[0].islower() else text


def fitness(phrase: Phrase, asked: set[str]) -> float:
    """As a heading, one word says less than a phrase, and the query's words add little."""
    own = sum(term not in asked for term in phrase.terms)
    return 1.0 if own > 1 else (1 + _LONE_WORD) / 2 if len(phrase.terms) > 1 else _LONE_WORD


def factorized(vectors: sparse.csr_array, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's coefficients, and the base vectors."""
    nmf = NMF(
        min(rank, *vectors.shape),
        init="nndsvda",
        solver="mu",
        tol=0,
        max_iter=_ITERATIONS,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return nmf.fit_transform(vectors), nmf.components_
