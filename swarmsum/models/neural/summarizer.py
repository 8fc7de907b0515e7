"""A network, its vocabulary, the training loop and the beam search, as one summarizer."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from swarmsum.data.corpus import Corpus
from swarmsum.data.example import Example
from swarmsum.data.profile import Profile
from swarmsum.data.store import Split
from swarmsum.data.vocabulary import Vocabulary
from swarmsum.errors import UserError
from swarmsum.models.base import Summarizer
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.beam import beam_search
from swarmsum.models.neural.document import Document
from swarmsum.models.neural.network import Network
from swarmsum.models.neural.settings import NeuralSettings
from swarmsum.models.neural.training import train_network

NeuralSettingsT = TypeVar("NeuralSettingsT", bound=NeuralSettings)

_WEIGHTS, _VOCABULARY = "weights.safetensors", "vocabulary.json"
_EXAMPLES_A_POOL = 2048


class NeuralSummarizer(Summarizer[NeuralSettingsT]):
    uses_device = True
    network: Network
    vocabulary: Vocabulary

    @abstractmethod
    def build(self, vocabulary_size: int) -> Network: ...

    @classmethod
    def defaults(cls, profile: Profile, given: Mapping[str, Any]) -> dict[str, Any]:
        longest = max(profile.long_summary_tokens, given.get("min_length", 0))
        return {
            "epochs": round(60 / profile.examples**0.3, 1),
            "batch_size": 8 if profile.examples < 1000 else 16,
            "min_length": round(0.95 * cls.typical_length(profile, given)),
            "max_length": min(round(1.3 * longest) + 4, 5000),
        }

    @staticmethod
    def typical_length(profile: Profile, given: Mapping[str, Any]) -> float:
        """In tokens, leaving room to finish a sentence below a given `max_length`."""
        return min(profile.summary_tokens, given.get("max_length", 5000) / 1.3)

    @classmethod
    def constraints(cls) -> list[str]:
        return ["min_length <= max_length"]

    def fit(self, train: Split) -> None:
        settings, corpus = self.settings, Corpus.of(train)
        self.vocabulary = corpus.vocabulary(settings.vocabulary_size, settings.min_word_examples)
        torch.manual_seed(self.context.seed)
        with self._computing():
            self.network = self.build(len(self.vocabulary)).to(self.context.device)
            train_network(self.network, corpus, settings, self.context)

    def summarize(self, examples: Sequence[Example]) -> list[str]:
        self.network.eval()
        with self._computing():
            pools = range(0, len(examples), _EXAMPLES_A_POOL)
            return [text for at in pools for text in self._decode(examples[at : at + pools.step])]

    def _decode(self, examples: Sequence[Example]) -> list[str]:
        settings, device = self.settings, self.context.device
        documents = [
            Document(example.source, self.vocabulary, settings.max_source_tokens)
            for example in examples
        ]
        order = [index for index, document in enumerate(documents) if not document.is_empty]
        order.sort(key=lambda index: len(documents[index].ids))
        # On a CPU, larger batches fall out of its cache.
        size = max((128 if device == "cpu" else 2048) // settings.beam_size, 1)
        summaries = [""] * len(documents)
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            source = Source.of([documents[index].ids for index in batch], device)
            for index, ids in zip(batch, beam_search(self.network, source, settings), strict=True):
                summaries[index] = documents[index].render(ids)
        return summaries

    def save(self, folder: Path) -> None:
        weights = {name: each.cpu().clone() for name, each in self.network.state_dict().items()}
        (folder / _WEIGHTS).write_bytes(save(weights))
        self.vocabulary.save(folder / _VOCABULARY)

    def load(self, folder: Path) -> None:
        try:
            self.vocabulary = Vocabulary.load(folder / _VOCABULARY)
            with torch.random.fork_rng(devices=[]):
                self.network = self.build(len(self.vocabulary))
            self.network.load_state_dict(load_file(folder / _WEIGHTS))
        except (SafetensorError, RuntimeError, ValueError) as error:
            raise UserError(f"{folder}: the model is damaged ({error}); export it again") from None
        self.network.to(self.context.device)

    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.network.parameters())

    @contextmanager
    def _computing(self) -> Iterator[None]:
        callers_threads = torch.get_num_threads()
        torch.set_num_threads(self.context.threads)
        try:
            yield
        finally:
            torch.set_num_threads(callers_threads)
