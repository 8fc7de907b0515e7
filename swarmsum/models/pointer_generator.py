"""See et al.'s pointer-generator (2017), with dot-product attention."""

from collections.abc import Mapping
from typing import Any

from swarmsum.data.profile import Profile
from swarmsum.models.neural.recurrent import RecurrentNetwork, RecurrentSettings
from swarmsum.models.neural.summarizer import NeuralSummarizer


class PointerGenerator(NeuralSummarizer[RecurrentSettings]):
    settings_class = RecurrentSettings

    def build(self, vocabulary_size: int) -> RecurrentNetwork:
        return RecurrentNetwork(self.settings, vocabulary_size)

    @classmethod
    def default_space(cls, profile: Profile, given: Mapping[str, Any]) -> dict[str, Any]:
        typical = cls.typical_length(profile, given)
        return {
            "learning_rate": {"low": 1e-3, "high": 2e-2, "log": True},
            "hidden_size": [48, 64, 96, 128],
            "dropout": {"low": 0.0, "high": 0.5},
            "coverage_weight": {"low": 0.0, "high": 1.0, "when": {"coverage": True}},
            "beam_size": [1, 2, 4],
            "min_length": {"low": round(0.7 * typical), "high": round(1.2 * typical)},
        }
