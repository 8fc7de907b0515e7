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
        self._front: list[_Entry] = []
        self._ranked: list[_Entry] = []
        """The best trial of each set of weights. Both lists are in the first objective's order."""
        self.weights: dict[str, _Entry] = {}
        """The same, by the names of all that have been trained to their end."""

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
        costs, name = (
            list(map(operator.mul, self._signs, trial.values)),
            trial.user_attrs["weights"],
        )
        entry, rival = ((costs[0], trial.number), costs, trial), self.weights.get(name)
        if rival is None or entry < rival:
            if rival:
                del self._ranked[bisect.bisect_left(self._ranked, rival)]
            self.weights[name] = entry
            bisect.insort(self._ranked, entry)
        if not any(_beats(other, costs) for _, other, _ in self._front):
            self._front = [each for each in self._front if not _beats(costs, each[1])]
            bisect.insort(self._front, entry)

    def front(self) -> list[FrozenTrial]:
        """With one objective, the best trial and those that tie with it."""
        return [trial for *_, trial in self._front]

    def finalists(self, count: int) -> list[FrozenTrial]:
        """The best trials, no two of which share their weights."""
        best: dict[str, FrozenTrial] = {}
        for *_, trial in self._ranked[:count] if len(self._signs) == 1 else self._front:
            best.setdefault(trial.user_attrs["weights"], trial)
        return list(best.values())[:count]


def _beats(costs: list[float], others: list[float]) -> bool:
    return costs != others and all(map(operator.le, costs, others))
