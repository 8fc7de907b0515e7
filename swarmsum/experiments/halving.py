"""Asynchronous successive halving (Li et al., 2020), with the verdicts of Optuna's pruner."""

import bisect
import math

from optuna.trial import FrozenTrial

_RUNGS = 2


class Halving:
    """Higher values are better."""

    def __init__(self, factor: int) -> None:
        self._factor = factor
        self.rungs = [float(factor) ** (rung - _RUNGS) for rung in range(_RUNGS)]
        """Shares of training: a ninth and a third, for a factor of 3."""
        self.steps = [factor**rung for rung in range(_RUNGS)]
        """Under which a trial records its value at each rung."""
        self._values: list[dict[int, float]] = [{} for _ in self.rungs]
        self._ascending: list[list[float]] = [[] for _ in self.rungs]

    def add(self, trial: FrozenTrial) -> None:
        for rung, step in enumerate(self.steps):
            if step in trial.intermediate_values:
                self.note(trial.number, rung, trial.intermediate_values[step])

    def note(self, number: int, rung: int, value: float) -> None:
        self.forget(number, rung)
        self._values[rung][number] = value
        bisect.insort(self._ascending[rung], value)

    def forget(self, number: int, rung: int) -> None:
        """So that a trial which is redone isn't its own rival."""
        if number in self._values[rung]:
            self._ascending[rung].remove(self._values[rung].pop(number))

    def bar(self, rung: int) -> float:
        """What one more trial must reach to be among the best one in `factor`."""
        rivals = self._ascending[rung]
        return rivals[-max((len(rivals) + 1) // self._factor, 1)] if rivals else -math.inf
