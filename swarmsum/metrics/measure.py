"""A metric on a corpus, in a form that can be resampled: counts that add up, and a formula."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def _ratio(counts: np.ndarray) -> np.ndarray:
    return counts[..., 0] / np.where(counts[..., 1] > 0, counts[..., 1], 1)


@dataclass(frozen=True)
class Measure:
    counts: np.ndarray
    """A row for each example."""
    formula: Callable[[np.ndarray], np.ndarray] = _ratio
    """From any number of rows of summed counts to their scores."""

    @classmethod
    def mean(cls, values: ArrayLike) -> "Measure":
        return cls(np.column_stack([values, np.ones_like(values)]).astype(float))

    @classmethod
    def percentage(cls, parts_and_wholes: Sequence[tuple[int, int]]) -> "Measure":
        return cls(np.reshape(parts_and_wholes, (-1, 2)) * [100.0, 1.0])

    def total(self) -> float:
        return float(self.formula(self.counts.sum(axis=0)))

    def each(self) -> np.ndarray:
        return self.formula(self.counts)

    def of_rows(self, rows: Sequence[int]) -> "Measure":
        return Measure(self.counts[list(rows)], self.formula)
