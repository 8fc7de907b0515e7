"""A study as its driver writes it."""

from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING

import optuna
from optuna.trial import FrozenTrial, TrialState

from swarmsum.errors import UserError
from swarmsum.experiments.records.journal import Journal

if TYPE_CHECKING:
    from swarmsum.experiments.records.database import Mirror


class Ledger:
    def __init__(self, study: optuna.Study, mirror: "Mirror | None" = None) -> None:
        assert isinstance(study._storage, Journal)
        self.study, self._journal, self._mirror = study, study._storage, mirror

    def trials(self, *states: TrialState) -> list[FrozenTrial]:
        return self.study.get_trials(deepcopy=False, states=states or None)

    def trial(self, number: int) -> FrozenTrial:
        return self._journal.get_trial(number)

    def knowing_up_to(self, number: int | None) -> AbstractContextManager[None]:
        return self._journal.knowing_up_to(number)

    def catch_up(self) -> None:
        """Gives the database whatever it has missed."""
        if self._mirror is None:
            return
        trials = self.trials()
        if len(self._mirror) > len(trials):
            raise UserError(
                f"the database's study {self._mirror.name} has more trials than this folder, which "
                "may be an older copy; delete that study, or leave out --storage"
            )
        self.commit()
        for trial in trials:
            if not trial.state.is_finished():
                self.follow(trial.number)
            self._mirror.send(self.trial(trial.number))

    def resume(self) -> None:
        """Marks the trials that an earlier driver left unfinished as running."""
        self._change([t for t in self.trials(TrialState.WAITING) if t.datetime_start], "RUNNING")

    def suspend(self) -> None:
        self._change(self.trials(TrialState.RUNNING), "WAITING")

    def _change(self, trials: list[FrozenTrial], state: str) -> None:
        for trial in trials:
            self._journal.set_trial_state_values(trial.number, TrialState[state])
        for trial in trials:
            self.share(trial.number)

    def report(self, number: int, step: int, value: float) -> None:
        """Unlike Optuna's `report`, this lets a trial that is redone repeat a step."""
        self.follow(number)
        self._journal.set_trial_intermediate_value(number, step, value)
        self.share(number)

    def follow(self, number: int) -> None:
        """Ends the trial if someone has ended it in the database, as a dashboard can."""
        # A result is written first; the next `share` stops the run.
        with suppress(ConnectionError):
            stored = None if self._mirror is None else self._mirror.stored(number)
            if stored and stored.state.is_finished() and not self.trial(number).state.is_finished():
                self._journal.set_trial_state_values(number, stored.state, stored.values)

    def share(self, number: int) -> None:
        if self._mirror is not None:
            self.commit(number)

    def commit(self, number: int | None = None) -> None:
        """All that is written so far will survive a power cut. That trial reaches the database."""
        self._journal.commit()
        if self._mirror is not None and number is not None:
            self._mirror.send(self.trial(number))
