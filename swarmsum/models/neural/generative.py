"""The lengths and beams of the models that write token by token."""

from typing import Any

from swarmsum.models.base import SettingsT, Setup
from swarmsum.models.neural.torch_model import TorchModel

_LONGEST = 5000


class Generative(TorchModel[SettingsT]):
    tokens_a_word = 1.0

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        profile = setup.profile
        longest = max(
            cls.tokens_a_word * profile.long_summary_tokens, setup.given.get("min_length", 0)
        )
        return super().defaults(setup) | {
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
