"""A network, its vocabulary, the training loop and the beam search, as one summarizer."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from swarmsum.data.corpus import Corpus
from swarmsum.data.example import Example
from swarmsum.data.preparation import is_tag
from swarmsum.data.store import Split
from swarmsum.data.vocabulary import SPECIALS, Vocabulary
from swarmsum.errors import UserError
from swarmsum.models.neural.batches import Source, batches_of, pad
from swarmsum.models.neural.beam import beam_search
from swarmsum.models.neural.contextual import Contextual
from swarmsum.models.neural.document import Document
from swarmsum.models.neural.generative import Generative
from swarmsum.models.neural.graphs import GraphedLoss
from swarmsum.models.neural.initial_vectors import start_from_vectors
from swarmsum.models.neural.network import Network
from swarmsum.models.neural.portions import Portions
from swarmsum.models.neural.settings import NeuralSettings
from swarmsum.models.neural.training import BatchLoss, held_out_loss, train_network

NeuralSettingsT = TypeVar("NeuralSettingsT", bound=NeuralSettings)
Scores = Sequence[np.ndarray]
"""For each example, a number for each sentence of its source."""

_WEIGHTS, _VOCABULARY, _ENCODER = "weights.safetensors", "vocabulary.json", "encoder"
_EXAMPLES_A_POOL = 2048


class NeuralSummarizer(Generative[NeuralSettingsT]):
    network: Network
    vocabulary: Vocabulary
    _contextual: Contextual | None = None

    @abstractmethod
    def build(self, vocabulary_size: int) -> Network: ...

    def sentence_scores(self, examples: Sequence[Example]) -> Scores | None:
        return None

    def guided(self, source: Source, scores: Scores) -> Source:
        """For a model that has sentence scores."""
        raise NotImplementedError

    def fit(self, train: Split) -> None:
        self.train_on(train, None)

    def train_on(self, train: Split, scores: Scores | None) -> None:
        settings, corpus = self.settings, Corpus.of(train, self.settings.preparation())
        self.vocabulary = corpus.vocabulary(settings.vocabulary_size, settings.min_word_examples)

        lengths = np.minimum(corpus.source_lengths, settings.max_source_tokens)
        lengths += np.minimum(corpus.summary_lengths, settings.max_summary_tokens)
        torch.manual_seed(self.context.seed)
        with self.computing():
            self._build(settings.encoder, saved=False)
            start_from_vectors(self.network.embedding.words.weight, corpus, settings)
            self.network.to(self.context.device)
            tuned = self._contextual.encoder.parameters() if self._contextual else ()
            own_rates = dict.fromkeys(tuned, settings.encoder_learning_rate)
            loss_of = self._loss_on(corpus, np.arange(len(corpus.words)), scores)
            train_network(self.network, loss_of, lengths, settings, self.context, own_rates)

    def validation_loss(self, examples: Split, progress: float) -> float:
        corpus = Corpus.of(examples, self.settings.preparation())
        own_ids = np.array(self.vocabulary.encode(corpus.words))
        loss_of = self._loss_on(corpus, own_ids, self.sentence_scores(examples))
        rows = np.argsort(corpus.source_lengths)
        return held_out_loss(self.network, loss_of, rows, self.settings, progress)

    def _loss_on(self, corpus: Corpus, own_ids: np.ndarray, scores: Scores | None) -> BatchLoss:
        """`own_ids` has the network's id for each of the corpus's."""
        settings, device = self.settings, self.context.device

        def read(row: int) -> np.ndarray:
            return corpus.source(row)[: settings.max_source_tokens]

        def wanted(row: int) -> np.ndarray:
            return corpus.summary(row)[: settings.max_summary_tokens]

        sources = batches_of(lambda row: own_ids[read(row)], len(corpus), device)
        targets = batches_of(lambda row: own_ids[wanted(row)], len(corpus), device)
        tokens = np.minimum(corpus.summary_lengths, settings.max_summary_tokens)
        graphed = None
        if settings.cuda_graphs and device != "cpu":
            graphed = GraphedLoss(self.network, getattr(settings, "coverage_start", 0.0))

        def loss_of(rows: np.ndarray, progress: float) -> tuple[torch.Tensor, int]:
            words = [[corpus.words[i] for i in read(r)] for r in rows] if self._contextual else []
            source = self._source(sources(rows), words, scores and [scores[row] for row in rows])
            # A graph overwrites its gradient, so it can't take the parts of a batch.
            is_whole = self.network.training and len(rows) == settings.batch_size
            loss = graphed if graphed and is_whole else self.network.loss
            return loss(source, targets(rows), progress), int(tokens[rows].sum())

        return loss_of

    def summarize(self, examples: Sequence[Example]) -> list[str]:
        pools = range(0, len(examples), _EXAMPLES_A_POOL)
        return [text for at in pools for text in self._decode(examples[at : at + pools.step])]

    def _decode(self, examples: Sequence[Example]) -> list[str]:
        scores = self.sentence_scores(examples)
        settings, preparation = self.settings, self.settings.preparation()
        documents = [
            Document(sentences, self.vocabulary, settings.max_source_tokens)
            for sentences in preparation.tokenized(map(preparation.source, examples))
        ]
        order = [index for index, document in enumerate(documents) if not document.is_empty]
        order.sort(key=lambda index: len(documents[index].ids))
        # On a CPU, larger batches fall out of its cache.
        size = max((128 if self.context.device == "cpu" else 512) // settings.beam_size, 1)

        def decode(batch: np.ndarray) -> list[list[int]]:
            self.context.pulse()
            ids = pad([documents[index].ids for index in batch], self.context.device)
            words = [documents[index].words for index in batch]
            source = self._source(ids, words, scores and [scores[index] for index in batch])
            return beam_search(self.network, source, settings)

        self.network.eval()
        with self.computing(), torch.inference_mode():
            found = dict(zip(order, Portions(size).each(decode, np.array(order)), strict=True))
        return [each.render(found[i]) if i in found else "" for i, each in enumerate(documents)]

    def save(self, folder: Path) -> None:
        weights = {name: each.cpu().clone() for name, each in self.network.state_dict().items()}
        (folder / _WEIGHTS).write_bytes(save(weights))
        self.vocabulary.save(folder / _VOCABULARY)
        if self._contextual:
            self._contextual.save(folder / _ENCODER)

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
            self._contextual = Contextual(
                encoder, settings.embedding_size, settings.tune_encoder, saved
            )
            self.network.embedding.extras.append(self._contextual)

    def _source(self, ids: torch.Tensor, words: list[list[str]], scores: Scores | None) -> Source:
        source = Source(ids)
        if self._contextual:
            # Training keeps no token's own case, so the encoder never sees any.
            plain = [
                ["" if w in SPECIALS or is_tag(w) else w.lower() for w in row] for row in words
            ]
            source = replace(source, words=plain)
        return self.guided(source, scores) if scores else source
