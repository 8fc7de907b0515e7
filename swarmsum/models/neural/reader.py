"""A network that reads words through our own vocabulary and embedding."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from swarmsum.data.corpus import Corpus
from swarmsum.data.preparation import is_tag
from swarmsum.data.vocabulary import SPECIALS, Vocabulary
from swarmsum.errors import UserError
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.contextual import Contextual
from swarmsum.models.neural.initial_vectors import start_from_vectors
from swarmsum.models.neural.settings import ReadingSettings
from swarmsum.models.neural.torch_model import TorchModel
from swarmsum.models.neural.training import BatchLoss, train_network

ReadingSettingsT = TypeVar("ReadingSettingsT", bound=ReadingSettings)

_WEIGHTS, _VOCABULARY, _ENCODER = "weights.safetensors", "vocabulary.json", "encoder"


class Reader(TorchModel[ReadingSettingsT]):
    network: Any
    """A module with an `embedding`."""
    vocabulary: Vocabulary
    contextual: Contextual | None = None

    @abstractmethod
    def build(self, vocabulary_size: int) -> torch.nn.Module: ...

    def start(self, corpus: Corpus) -> None:
        """Makes the vocabulary, and an untrained network."""
        settings = self.settings
        self.vocabulary = corpus.vocabulary(settings.vocabulary_size, settings.min_word_examples)
        torch.manual_seed(self.context.seed)
        with self.computing():
            self._build(settings.encoder, saved=False)
            start_from_vectors(self.network.embedding.words.weight, corpus, settings)
            self.network.to(self.context.device)

    def learn(self, loss_of: BatchLoss, lengths: np.ndarray) -> None:
        tuned = self.contextual.encoder.parameters() if self.contextual else ()
        own_rates = dict.fromkeys(tuned, self.settings.encoder_learning_rate)
        with self.computing():
            train_network(self.network, loss_of, lengths, self.settings, self.context, own_rates)

    def source(self, ids: torch.Tensor, words: list[list[str]]) -> Source:
        if not self.contextual:
            return Source(ids)
        # Training keeps no token's own case, so the encoder never sees any.
        plain = [["" if w in SPECIALS or is_tag(w) else w.lower() for w in row] for row in words]
        return Source(ids, plain)

    def save(self, folder: Path) -> None:
        weights = {name: each.cpu().clone() for name, each in self.network.state_dict().items()}
        (folder / _WEIGHTS).write_bytes(save(weights))
        self.vocabulary.save(folder / _VOCABULARY)
        if self.contextual:
            self.contextual.save(folder / _ENCODER)

    def load(self, folder: Path) -> None:
        try:
            self.vocabulary = Vocabulary.load(folder / _VOCABULARY)
            with torch.random.fork_rng(devices=[]):
                self._build(str(folder / _ENCODER), saved=True)
            self.network.load_state_dict(load_file(folder / _WEIGHTS))
        except (SafetensorError, RuntimeError, ValueError) as error:
            raise UserError(f"{folder}: the model is damaged ({error}); export it again") from None
        self.network.to(self.context.device)

    def _build(self, encoder: str, saved: bool) -> None:
        settings, self.network = self.settings, self.build(len(self.vocabulary))
        if settings.embeddings == "contextual":
            self.contextual = Contextual(
                encoder, settings.embedding_size, settings.tune_encoder, saved
            )
            self.network.embedding.extras.append(self.contextual)
