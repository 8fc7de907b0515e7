"""What all models that write with torch have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from swarmsum.models.base import SettingsT, Setup, Summarizer

_LONGEST = 5000


class Generative(Summarizer[SettingsT]):
    uses_device = True
    network: torch.nn.Module
    tokens_a_word = 1.0

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        profile = setup.profile
        longest = max(
            cls.tokens_a_word * profile.long_summary_tokens, setup.given.get("min_length", 0)
        )
        return {
            "epochs": round(60 / profile.examples**0.3, 1),
            "batch_size": 8 if profile.examples < 1000 else 16,
            "min_length": round(0.95 * cls._typical_length(setup)),
            "max_length": min(round(1.3 * longest) + 4, _LONGEST),
        }

    @classmethod
    def decoding_space(cls, setup: Setup) -> dict[str, Any]:
        typical = cls._typical_length(setup)
        return {
            "beam_size": [1, 2, 4, 8] if setup.gpu else [1, 2, 4],
            "min_length": {"low": round(0.7 * typical), "high": round(1.2 * typical)},
        }

    @classmethod
    def _typical_length(cls, setup: Setup) -> float:
        """In tokens, leaving room to finish a sentence below a given `max_length`."""
        usual = cls.tokens_a_word * setup.profile.summary_tokens
        return min(usual, setup.given.get("max_length", _LONGEST) / 1.3)

    @classmethod
    def constraints(cls) -> list[str]:
        return ["min_length <= max_length"]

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
