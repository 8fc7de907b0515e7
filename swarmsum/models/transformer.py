"""The Transformer as a summarizer."""

from typing import Any

from swarmsum.models.base import Setup
from swarmsum.models.neural.summarizer import NeuralSummarizer
from swarmsum.models.neural.transformer import TransformerNetwork, TransformerSettings


class Transformer(NeuralSummarizer[TransformerSettings]):
    settings_class = TransformerSettings

    def build(self, vocabulary_size: int) -> TransformerNetwork:
        return TransformerNetwork(self.settings, vocabulary_size)

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        shared = {
            "dropout": {"low": 0.0, "high": 0.3},
            "label_smoothing": {"low": 0.0, "high": 0.2},
            **cls.decoding_space(setup),
        }
        if not setup.gpu:
            return {
                "learning_rate": {"low": 5e-4, "high": 1e-2, "log": True},
                "embedding_size": [64, 96, 128],
                "heads": [2, 4],
                "encoder_layers": [1, 2, 3],
                "decoder_layers": [1, 2],
                **shared,
            }
        return {
            "learning_rate": {"low": 1e-4, "high": 3e-3, "log": True},
            "embedding_size": [256, 320, 512],
            "heads": [4, 8, 10],
            "encoder_layers": {"low": 2, "high": 8},
            "decoder_layers": {"low": 2, "high": 8},
            "feed_forward_size": [512, 1024, 2048],
            "vocabulary_size": [10_000, 25_000, 50_000],
            **shared,
        }

    @classmethod
    def constraints(cls) -> list[str]:
        return [*super().constraints(), "embedding_size % heads == 0"]
