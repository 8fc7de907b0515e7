"""What a run computes with, and a record of where it ran."""

import platform
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from swarmsum.experiments.limits import cores
from swarmsum.models.base import Context, Precision, Summarizer
from swarmsum.models.devices import describe_device, fastest_precision, resolve_device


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

    def on_gpu(self, number: int) -> "Machine":
        """For use outside a worker, which sees only its own GPU."""
        return self if self.device == "cpu" else replace(self, device=f"cuda:{number}")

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
