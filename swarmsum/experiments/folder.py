"""A run's folder.

run.json      what the run is: written last at first start, and again when the budget is raised
journal.log   Optuna's journal: the trials, and the results of every other job
weights/      trained models, by the name in their job
checkpoints/  of the trainings that are under way
result.json   the winner, once there is one
"""

import json
import math
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock, Timeout
from optuna.samplers import BaseSampler

from swarmsum.errors import UserError
from swarmsum.experiments.job import TRAINING_RECORD
from swarmsum.experiments.records.journal import Journal, mend
from swarmsum.files import PARTIAL, read_versioned, remove, write_json

FORMAT = 1
STUDY_NAME = "study"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        # Optuna's lock is a link, which would dangle if it held a relative path.
        self.path = path.absolute()
        self.weights, self.checkpoints = self.path / "weights", self.path / "checkpoints"
        self.result = self.path / "result.json"
        self._record, self._journal = self.path / "run.json", self.path / "journal.log"

    @property
    def started(self) -> bool:
        return self._record.exists()

    def record(self) -> dict[str, Any]:
        return read_versioned(self._record, "run", FORMAT)

    def first_threads(self) -> int | None:
        return self.record()["threads"] if self.started else None

    def write_record(self, record: Mapping[str, Any]) -> None:
        write_json(self._record, {"format": FORMAT, **record})

    @contextmanager
    def owned(self) -> Iterator[None]:
        """Makes this process the only driver, and mends what a killed one has left."""
        with claimed(self.path, self.name, "driver.lock", self.started):
            if not self.started:
                remove(self._journal)
            self.mend()
            yield

    def mend(self) -> None:
        """Only while no worker runs."""
        for place in self.path, self.weights, *self.checkpoints.glob("*"):
            for leftover in place.glob(f"{PARTIAL}*"):
                remove(leftover)
        mend(self._journal)

    def create_study(self, directions: list[Any]) -> optuna.Study:
        with quiet_optuna():
            storage = Journal(self._journal)
            return optuna.create_study(
                study_name=STUDY_NAME, storage=storage, directions=directions
            )

    def study(self, sampler: BaseSampler | None = None) -> optuna.Study:
        try:
            self._journal.stat()
            storage = Journal(self._journal)
            return optuna.load_study(study_name=STUDY_NAME, storage=storage, sampler=sampler)
        except (FileNotFoundError, ValueError, KeyError):
            raise UserError(f"{self._journal} is missing or damaged; restore it") from None

    def losses(self, weights: str) -> dict[str, list[list[float]]]:
        """Shares of training and the loss there, by split. Empty if the weights are gone."""
        try:
            return json.loads((self.weights / weights / TRAINING_RECORD).read_bytes())["losses"]
        except FileNotFoundError:
            return {}

    def keep_weights(self, names: Set[str], running: Set[str] = frozenset()) -> None:
        """A training that is `running` may have saved under a longer name, if it was cut short."""
        for entry in self.weights.glob("[!.]*"):
            if entry.stem not in names and entry.stem.partition("-")[0] not in running:
                # Renamed first, so that a half-deleted model is never taken for a whole one.
                remove(entry.rename(entry.with_name(PARTIAL + entry.name)))


@contextmanager
def claimed(path: Path, name: str, lock: str, is_ours: bool) -> Iterator[None]:
    """Holds the folder's lock. One that isn't ours must be new, or as a killed start left it."""
    leftovers = ("journal.log", "driver.lock", "grid.lock", PARTIAL)
    is_unused = path.is_dir() and all(each.name.startswith(leftovers) for each in path.iterdir())
    if path.exists() and not is_ours and not is_unused:
        raise UserError(f"{name} holds other files and is no run; choose another --out")
    path.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path / lock).acquire(timeout=0)
    except Timeout:
        raise UserError(
            f"{name}: another swarmsum is running here; wait, or choose another --out"
        ) from None
    with held:
        yield


def differences(old: Any, new: Any, place: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = f"{place}.{key}" if place else key
            yield from differences(old.get(key, "not set"), new.get(key, "not set"), inner)
    elif old != new:
        yield f"{place} was {old}, and is now {new}"


def lowered(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key in old:
        if (new[key] or math.inf) < (old[key] or math.inf):
            yield f"budget.{key} was {old[key] or 'unlimited'}, and is now lower, {new[key]}"


@contextmanager
def quiet_optuna() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)
