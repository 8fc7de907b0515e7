"""What a pool needs of its workers, wherever they are."""

import queue
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any, Protocol, Self

from swarmsum.errors import UserError
from swarmsum.experiments.job import Job, Outcome
from swarmsum.experiments.machine import Machine

MAX_WORKERS = 1024
_MAX_CPUS = 1024


@dataclass(frozen=True)
class Placement:
    """Where the user wants the trials to run."""

    workers: int | None = None
    device: str = "auto"
    ray: str | None = None
    cpus_per_trial: int | None = None
    gpus_per_trial: float | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise UserError(f"workers must be from 1 to {MAX_WORKERS}, not {self.workers}")
        cpus, gpus = self.cpus_per_trial, self.gpus_per_trial
        if cpus is not None and not 1 <= cpus <= _MAX_CPUS:
            raise UserError(f"--cpus-per-trial must be from 1 to {_MAX_CPUS}, not {cpus}")
        if gpus and not 0.01 <= gpus <= 1:
            raise UserError(f"--gpus-per-trial must be 0, or a share of one GPU; not {gpus:g}")
        if gpus is not None and self.device != "auto" and bool(gpus) == (self.device == "cpu"):
            raise UserError(f"--gpus-per-trial {gpus:g} contradicts --device {self.device}")

    @property
    def wanted_device(self) -> str:
        if self.device == "auto" and self.gpus_per_trial is not None:
            return "cuda" if self.gpus_per_trial else "cpu"
        return self.device


class Worker(Protocol):
    """It speaks the messages of `serving`. Its end arrives as the message `exit`."""

    is_ready: bool
    """If not, it sends `ready` once it is."""

    @property
    def place(self) -> Hashable:
        """Its GPU or node."""

    def send(self, message: Any) -> None: ...

    def end(self) -> None: ...


Events = queue.SimpleQueue[tuple[Any, dict[str, Any]]]
"""Workers' messages, each with its sender."""


class Crew(ABC):
    threads: int
    """For each trial."""
    shares_memory = False
    """Whether one worker can run out of memory because of the others."""

    def __init__(self) -> None:
        self.events: Events = queue.SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        return None

    @abstractmethod
    def machine(self, model: str, precision: str) -> Machine:
        """What the model will compute with. Ask for every model before hiring anyone."""

    def describe(self, machine: Machine) -> dict[str, Any]:
        return machine.describe()

    @abstractmethod
    def capacity(self) -> int:
        """How many trials can run at once just now; at least 1."""

    @abstractmethod
    def hire(self, others: Collection[Worker]) -> Worker: ...

    def warm_up(self, model: str) -> None:
        """May have a first worker import the model, while the driver does too."""
        return

    def learn(self, job: Job, outcome: Outcome) -> None:
        """Is told what each job has used."""
        return

    def overgrown(self, workers: Collection[Worker]) -> Worker | None:
        """The one that must go, if together they are about to use up the memory."""
        return None
