"""The three recurrent summarizers. Each is the one before it, and more."""

from typing import Any, ClassVar, TypeVar

from swarmsum.models.base import Setup
from swarmsum.models.neural.recurrent import PointerSettings, RecurrentNetwork, RecurrentSettings
from swarmsum.models.neural.settings import CoverageSettings
from swarmsum.models.neural.summarizer import NeuralSummarizer

RecurrentSettingsT = TypeVar("RecurrentSettingsT", bound=RecurrentSettings)


class CoveredSettings(CoverageSettings, RecurrentSettings):
    pass


class LstmAttention(NeuralSummarizer[RecurrentSettingsT]):
    """Bahdanau et al.'s encoder and decoder with attention (2015)."""

    settings_class = RecurrentSettings

    def build(self, vocabulary_size: int) -> RecurrentNetwork:
        covered = isinstance(self.settings, CoverageSettings)
        lacking = {"copying": "none", "prefix_bias": False, "coverage": covered}
        own = self.settings.model_dump(include=set(PointerSettings.model_fields))
        return RecurrentNetwork(PointerSettings.model_validate(lacking | own), vocabulary_size)

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        shared = {"dropout": {"low": 0.0, "high": 0.5}, **cls.decoding_space(setup)}
        if not setup.gpu:
            rate = {"low": 1e-3, "high": 2e-2, "log": True}
            return {"learning_rate": rate, "hidden_size": [48, 64, 96, 128], **shared}
        return {
            "learning_rate": {"low": 3e-4, "high": 1e-2, "log": True},
            "hidden_size": [128, 256, 512],
            "embedding_size": [128, 256],
            "vocabulary_size": [10_000, 25_000, 50_000],
            "cell": ["lstm", "gru"],
            "layers": [1, 2],
            **shared,
        }


class Coverage(LstmAttention[RecurrentSettingsT]):
    """With Tu et al.'s coverage vector (2016) and See et al.'s coverage loss."""

    settings_class: ClassVar[Any] = CoveredSettings

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        return super().default_space(setup) | {"coverage_weight": {"low": 0.0, "high": 1.0}}


class PointerGenerator(Coverage[RecurrentSettingsT]):
    """See et al.'s (2017), which can also copy words from the source."""

    settings_class = PointerSettings

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        space = super().default_space(setup)
        space["coverage_weight"]["when"] = {"coverage": True}
        return space
