"""Optuna's journal file, brought to disk once a trial instead of once a line."""

import copy
import itertools
import json
import os
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from optuna.storages.journal import JournalFileBackend, JournalFileSymlinkLock, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from swarmsum.files import remove


class _File(JournalFileBackend):
    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, JournalFileSymlinkLock(str(path))
        super().__init__(str(path), self._turn)

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        lines = "".join(json.dumps(log, separators=(",", ":")) + "\n" for log in logs)
        self._turn.acquire()
        size = self._path.stat().st_size
        try:
            with self._path.open("ab") as file:
                file.write(lines.encode())
        except OSError as error:
            os.truncate(self._path, size)  # Any line after a torn one would damage the journal.
            raise OSError(error.errno, error.strerror, str(self._path)) from None
        finally:
            self._turn.release()


class Journal(JournalStorage):
    """Of one study, so a trial's id is its number.

    A line survives a killed process as soon as it is written, and a power cut after `commit`.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._none_waits_before = path, 0
        self._last_known: int | None = None
        super().__init__(_File(path))

    def commit(self) -> None:
        with self._path.open("ab") as file:
            os.fsync(file.fileno())

    @contextmanager
    def knowing_up_to(self, number: int | None) -> Iterator[None]:
        """Meanwhile, later trials seem to be running and to have reported nothing."""
        self._last_known = number
        try:
            yield
        finally:
            self._last_known = None

    def get_all_trials(
        self, study_id: int, deepcopy: bool = True, states: Container[TrialState] | None = None
    ) -> list[FrozenTrial]:
        if states == (TrialState.WAITING,) and not deepcopy:
            return self._waiting()
        if self._last_known is None:
            return super().get_all_trials(study_id, deepcopy, states)
        trials, known = super().get_all_trials(study_id, deepcopy), self._last_known + 1
        trials[known:] = map(_pending, trials[known:])
        return trials if states is None else [each for each in trials if each.state in states]

    def _waiting(self) -> list[FrozenTrial]:
        """Optuna looks for these before each trial, and would read all the others each time."""
        found: list[FrozenTrial] = []
        with suppress(KeyError):
            for number in itertools.count(self._none_waits_before):
                if (trial := self.get_trial(number)).state == TrialState.WAITING:
                    found.append(trial)
                elif not found:
                    self._none_waits_before = number + 1
        return found


def _pending(trial: FrozenTrial) -> FrozenTrial:
    trial = copy.copy(trial)
    trial.state = TrialState.RUNNING if trial.state.is_finished() else trial.state
    trial.values, trial.intermediate_values, trial.datetime_complete = None, {}, None
    return trial


def mend(path: Path) -> None:
    """Clears what a killed writer leaves: its lock, and half a line."""
    for stale in path.parent.glob(f"{path.name}.lock*"):
        remove(stale)
    if path.exists():
        with path.open("rb+") as journal:
            journal.truncate(journal.read().rfind(b"\n") + 1)
