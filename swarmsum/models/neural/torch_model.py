"""What all models that compute with torch have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from swarmsum.models.base import SettingsT, Setup, Summarizer


class TorchModel(Summarizer[SettingsT]):
    uses_device = True
    network: torch.nn.Module

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        return {
            "epochs": round(60 / setup.profile.examples**0.3, 1),
            "batch_size": 8 if setup.profile.examples < 1000 else 16,
        }

    @classmethod
    def warm_up(cls) -> None:
        torch.optim.SGD([torch.zeros(1)])  # The first optimizer imports torch's compiler.

    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.network.parameters())

    @contextmanager
    def computing(self) -> Iterator[None]:
        callers_threads = torch.get_num_threads()
        torch.set_num_threads(self.context.threads)
        try:
            yield
        finally:
            torch.set_num_threads(callers_threads)
