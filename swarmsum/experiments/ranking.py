"""Which of a study's trials are best."""

import bisect
import operator
from collections.abc import Sequence

import optuna
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

_Entry = tuple[tuple[float, int], list[float], FrozenTrial]
"""A trial's place in the order, its values as costs, and the trial."""


def is_scored(trial: FrozenTrial) -> bool:
    """Complete, and not by a value that was typed into optuna-dashboard."""
    return trial.state == TrialState.COMPLETE and "weights" in trial.user_attrs


def scored(study: optuna.Study) -> list[FrozenTrial]:
    return list(filter(is_scored, study.get_trials(deepcopy=False)))


class Standings:
    """Kept up as trials finish, so that a long study costs no more for each than a short one."""

    def __init__(self, directions: Sequence[StudyDirection]) -> None:
        self._signs = [-1 if way == StudyDirection.MAXIMIZE else 1 for way in directions]
        self._ranked: list[_Entry] = []
        """By the first objective. With several, only the Pareto front."""
        self.weights: set[str] = set()
        """The names of all that have been trained to their end."""

    @classmethod
    def of(cls, study: optuna.Study) -> "Standings":
        standings = cls(study.directions)
        for trial in study.get_trials(deepcopy=False):
            standings.add(trial)
        return standings

    def __bool__(self) -> bool:
        return bool(self._ranked)

    def add(self, trial: FrozenTrial) -> None:
        if not is_scored(trial):
            return
        self.weights.add(trial.user_attrs["weights"])
        costs = list(map(operator.mul, self._signs, trial.values))
        if len(costs) > 1:
            if any(_beats(other, costs) for _, other, _ in self._ranked):
                return
            self._ranked = [entry for entry in self._ranked if not _beats(costs, entry[1])]
        bisect.insort(self._ranked, ((costs[0], trial.number), costs, trial))

    def front(self) -> list[FrozenTrial]:
        """With one objective, the best trial and those that tie with it."""
        return [trial for _, costs, trial in self._ranked if not _beats(self._ranked[0][1], costs)]

    def finalists(self, count: int) -> list[FrozenTrial]:
        """The best trials, no two of which share their weights."""
        best: dict[str, FrozenTrial] = {}
        for *_, trial in self._ranked:
            if len(best) == min(count, len(self.weights)):
                break
            best.setdefault(trial.user_attrs["weights"], trial)
        return list(best.values())


def _beats(costs: list[float], others: list[float]) -> bool:
    return costs != others and all(map(operator.le, costs, others))
