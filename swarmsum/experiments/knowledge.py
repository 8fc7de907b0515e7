"""What a new trial may know of the others. In a repeatable run that doesn't depend on timing."""

from collections.abc import Callable, Sequence

from optuna.study import StudyDirection
from optuna.trial import FrozenTrial

from swarmsum.experiments.halving import Halving
from swarmsum.experiments.ranking import Standings

IsBehind = Callable[[int, float], bool]
"""Is told a rung, and the trial's value there."""


class Latest:
    """Every result that has arrived."""

    last_known: int | None = None
    """If there is a limit, the highest number of a trial whose result may be used."""

    def __init__(self, directions: Sequence[StudyDirection], halving_factor: int) -> None:
        self.standings, self.halving = Standings(directions), Halving(halving_factor)

    def add(self, trial: FrozenTrial) -> None:
        """Is told of each trial that finishes, and on resuming of every trial."""
        self.standings.add(trial)
        self.halving.add(trial)

    def is_ready_for(self, number: int) -> bool:
        return True

    def judge_of(self, number: int) -> IsBehind:
        def is_behind(rung: int, value: float) -> bool:
            self.halving.forget(number, rung)
            bar = self.halving.bar(rung)
            self.halving.note(number, rung, value)
            return value < bar

        return is_behind


class Lagged(Latest):
    """Trial n knows exactly the results up to n - window, and waits for them."""

    last_known: int

    def __init__(
        self, directions: Sequence[StudyDirection], halving_factor: int, window: int, imported: int
    ) -> None:
        super().__init__(directions, halving_factor)
        self._window, self._imported, self.last_known = window, imported, -1
        self._held_back: dict[int, FrozenTrial] = {}

    def add(self, trial: FrozenTrial) -> None:
        if trial.state.is_finished():
            self._held_back[trial.number] = trial

    def is_ready_for(self, number: int) -> bool:
        while self.last_known < max(number - self._window, self._imported - 1):
            if self.last_known + 1 not in self._held_back:
                return False
            self.last_known += 1
            super().add(self._held_back.pop(self.last_known))
        return True

    def judge_of(self, number: int) -> IsBehind:
        bars = [self.halving.bar(rung) for rung in range(len(self.halving.rungs))]
        return lambda rung, value: value < bars[rung]
