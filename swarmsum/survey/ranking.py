"""What a sentence would add to the survey so far. Each ranking is told of every sentence taken."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import gammainc

from swarmsum.survey.found import Found
from swarmsum.survey.settings import WritingSettings


class Ranking(ABC):
    def __init__(self, found: Found, settings: WritingSettings) -> None:
        self._found, self._settings = found, settings
        self._weights = np.array([settings.weight_of(hit.sentence.section) for hit in found.hits])
        self.repeated = np.zeros(len(found))
        """Each sentence's highest cosine to one that is taken."""

    @abstractmethod
    def scores(self, rows: np.ndarray) -> np.ndarray: ...

    def take(self, row: int) -> None:
        self.repeated = np.maximum(self.repeated, self._found.likeness[row])
        self.repeated[row] = 1


class TfIdf(Ranking):
    def scores(self, rows: np.ndarray) -> np.ndarray:
        return self._weights[rows] * self._found.mean_weights[rows]


class MarginalRelevance(Ranking):
    def scores(self, rows: np.ndarray) -> np.ndarray:
        share = self._settings.relevance
        # MMR plus a constant, since a section's weight would turn a negative score's order round.
        novelty = (1 - share) * (1 - self.repeated[rows])
        return self._weights[rows] * (share * self._found.relevance[rows] + novelty)


class Coverage(Ranking):
    """Our own: a sentence is worth what it adds, for each word, of what authors usually write.

    The sentences found give each word and pair of words a rate. A text of the survey's length would
    have it k times or more with Poisson's probability, which is what its kth use is worth.
    """

    def __init__(self, found: Found, settings: WritingSettings) -> None:
        super().__init__(found, settings)
        self._counts, self._lengths = found.wording
        self._has = self._counts.sqrt()  # A word that it repeats counts for less.
        say = self._weights * found.relevance**settings.focus + 1e-12
        words = settings.words or settings.share * found.retrieved * self._lengths.mean()
        # What one sentence alone says is no sign that another text would say it.
        usual = self._counts.T @ say - (self._counts * say[:, None]).max(axis=0).toarray().ravel()
        self._rates = usual * words / (self._lengths @ say)
        self._used = np.zeros(len(self._rates))
        self._worth = gammainc(1, self._rates)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return (self._has @ self._worth / self._lengths)[rows]

    def take(self, row: int) -> None:
        super().take(row)
        own = self._counts[[row]]
        self._used[own.indices] += own.data
        self._worth[own.indices] = gammainc(self._used[own.indices] + 1, self._rates[own.indices])


RANKINGS: dict[str, type[Ranking]] = {
    "mmr": MarginalRelevance,
    "tf-idf": TfIdf,
    "coverage": Coverage,
}
