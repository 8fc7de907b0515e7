"""One Optuna distribution as an axis of the unit cube."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from swarmsum.space import is_number


class NumberAxis:
    """Floats and integers. Each level of a stepped range gets an equal cell on its scale."""

    ordered = True
    is_switch = False

    def __init__(self, distribution: FloatDistribution | IntDistribution) -> None:
        self.low, self.high, self.step = distribution.low, distribution.high, distribution.step
        self.log = distribution.log
        self.integer = isinstance(distribution, IntDistribution)
        self.levels = round((self.high - self.low) / self.step) + 1 if self.step else 0
        margin = (self.step or 0) / 2
        self._start, end = self._scaled(np.array([self.low - margin, self.high + margin]))
        self._width = (end - self._start) or 1.0

    def encode(self, values: Sequence[Any]) -> np.ndarray:
        """None becomes NaN. A value from an earlier, wider range lands outside 0 to 1."""
        return (self._scaled(np.array(values, dtype=float)) - self._start) / self._width

    def snap(self, coordinates: np.ndarray) -> np.ndarray:
        if not self.step:
            return coordinates
        return (self._scaled(self._values(coordinates)) - self._start) / self._width

    def decode(self, coordinates: np.ndarray) -> list[Any]:
        values = self._values(coordinates).tolist()
        if self.integer:
            return [round(value) for value in values]
        # 0.1 * 3 should read as 0.3.
        return [float(f"{value:.15g}") for value in values] if self.step else values

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        return np.log(values) if self.log else values

    def _values(self, coordinates: np.ndarray) -> np.ndarray:
        values = self._start + coordinates * self._width
        if self.log:
            values = np.exp(values)
        if self.step:
            values = self.low + np.rint((values - self.low) / self.step) * self.step
        return np.minimum(np.maximum(values, self.low), self.high)


class ChoiceAxis:
    """Listed values, one equal cell each. Numbers are sorted; true-or-false is a switch."""

    def __init__(self, distribution: CategoricalDistribution) -> None:
        choices: list[Any] = list(distribution.choices)
        self.levels = len(choices)
        self.is_switch = self.levels == 2 and all(isinstance(c, bool) for c in choices)
        self.ordered = all(map(is_number, choices))
        self.choices = sorted(choices) if self.ordered or self.is_switch else choices
        self._centres = {choice: (i + 0.5) / self.levels for i, choice in enumerate(self.choices)}

    def encode(self, values: Sequence[Any]) -> np.ndarray:
        return np.array([self._centres.get(value, np.nan) for value in values], dtype=float)

    def snap(self, coordinates: np.ndarray) -> np.ndarray:
        return (self._cells(coordinates) + 0.5) / self.levels

    def decode(self, coordinates: np.ndarray) -> list[Any]:
        return [self.choices[cell] for cell in self._cells(coordinates)]

    def _cells(self, coordinates: np.ndarray) -> np.ndarray:
        return np.minimum((coordinates * self.levels).astype(int), self.levels - 1)


Axis = NumberAxis | ChoiceAxis


def axis_of(distribution: BaseDistribution) -> Axis:
    if isinstance(distribution, CategoricalDistribution):
        return ChoiceAxis(distribution)
    assert isinstance(distribution, FloatDistribution | IntDistribution)
    return NumberAxis(distribution)
