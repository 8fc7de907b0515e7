"""A network, its vocabulary, the training loop and the beam search, as one summarizer."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import torch

from swarmsum.data.corpus import Corpus
from swarmsum.data.example import Example
from swarmsum.data.store import Split
from swarmsum.models.base import Setup
from swarmsum.models.neural.batches import Source, batches_of, pad
from swarmsum.models.neural.beam import beam_search
from swarmsum.models.neural.document import Document
from swarmsum.models.neural.generative import Generative
from swarmsum.models.neural.graphs import GraphedLoss
from swarmsum.models.neural.network import Network
from swarmsum.models.neural.portions import Portions
from swarmsum.models.neural.reader import Reader
from swarmsum.models.neural.sampling import sample
from swarmsum.models.neural.settings import NeuralSettings
from swarmsum.models.neural.training import BatchLoss, held_out_loss
from swarmsum.models.trimming.choice import chances_from, choice_space, choose

NeuralSettingsT = TypeVar("NeuralSettingsT", bound=NeuralSettings)
Scores = Sequence[np.ndarray]
"""For each example, a number for each sentence of its source."""

_EXAMPLES_A_POOL = 2048


class NeuralSummarizer(Reader[NeuralSettingsT], Generative[NeuralSettingsT]):
    network: Network

    @abstractmethod
    def build(self, vocabulary_size: int) -> Network: ...

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        return super().defaults(setup) | {"words": max(setup.profile.summary_tokens, 1)}

    @classmethod
    def decoding_space(cls, setup: Setup) -> dict[str, Any]:
        is_free = setup.given.get("wording") != "source"
        return super().decoding_space(setup) if is_free else choice_space(setup)

    def sentence_scores(self, examples: Sequence[Example]) -> Scores | None:
        return None

    def guided(self, source: Source, scores: Scores | None) -> Source:
        """A model that has sentence scores adds them here."""
        return source

    def fit(self, train: Split) -> None:
        self.train_on(train, None)

    def train_on(self, train: Split, scores: Scores | None) -> None:
        settings, corpus = self.settings, Corpus.of(train, self.settings.preparation())
        lengths = np.minimum(corpus.source_lengths, settings.max_source_tokens)
        lengths += np.minimum(corpus.summary_lengths, settings.max_summary_tokens)
        self.start(corpus)
        self.learn(self._loss_on(corpus, np.arange(len(corpus.words)), scores), lengths)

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
            words = [[corpus.words[i] for i in read(r)] for r in rows] if self.contextual else []
            source = self.source(sources(rows), words)
            source = self.guided(source, scores and [scores[row] for row in rows])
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
        is_free = settings.wording == "free"
        width = settings.beam_size if is_free else settings.drafts
        # On a CPU, larger batches fall out of its cache.
        size = max((128 if self.context.device == "cpu" else 512) // width, 1)

        def decode(batch: np.ndarray) -> list[str]:
            self.context.pulse()
            own = [documents[index] for index in batch]
            ids = pad([each.ids for each in own], self.context.device)
            source = self.source(ids, [each.words for each in own])
            source = self.guided(source, scores and [scores[index] for index in batch])
            if is_free:
                return list(map(Document.render, own, beam_search(self.network, source, settings)))
            drafts = sample(self.network, source, settings.drafts, settings.max_length)
            return list(map(self._in_source_wording, own, drafts))

        self.network.eval()
        with self.computing(), torch.inference_mode():
            found = dict(zip(order, Portions(size).each(decode, np.array(order)), strict=True))
        return [found.get(index, "") for index in range(len(documents))]

    def _in_source_wording(self, document: Document, drafts: list[list[int]]) -> str:
        chances = chances_from([document.plain(draft) for draft in drafts])
        return choose(document.sentences, chances, self.settings)
