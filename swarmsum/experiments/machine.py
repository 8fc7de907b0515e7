"""What a run computes with, and a record of where it ran."""

import os
import platform
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from swarmsum.errors import UserError
from swarmsum.models.base import Context, Precision, Summarizer
from swarmsum.models.devices import describe_device, fastest_precision, resolve_device

MAX_WORKERS = 256
# Beyond this, too many trials start before any result can guide them.
_MOST_BY_DEFAULT = 8


@dataclass(frozen=True)
class Machine:
    device: str
    threads: int
    precision: Precision

    @classmethod
    def choose(
        cls, model: type[Summarizer[Any]], device: str, threads: int, precision: str = "auto"
    ) -> "Machine":
        if not model.uses_device:
            resolve_device("cpu" if device == "auto" else device)
            return cls("cpu", threads, "fp32")
        device = resolve_device(device)
        if precision == "auto":
            return cls(device, threads, fastest_precision(device))
        return cls(device, threads, "bf16" if precision == "bf16" else "fp32")

    def context(self, **rest: Any) -> Context:
        return Context(self.device, self.threads, self.precision, **rest)

    def describe(self) -> dict[str, Any]:
        packages = ("swarmsum", "torch", "optuna", "numpy", "scipy")
        return {
            "device": describe_device(self.device),
            "cores": cores(),
            "system": platform.platform(),
            "versions": {"python": platform.python_version()} | {p: version(p) for p in packages},
        }


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers_and_threads(workers: int | None, threads: int | None) -> tuple[int, int]:
    """Whichever isn't given divides the cores."""
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise UserError(f"workers must be from 1 to {MAX_WORKERS}, not {workers}")
    workers = workers or max(1, min(cores() // (threads or 1), _MOST_BY_DEFAULT))
    return workers, threads or max(cores() // workers, 1)
