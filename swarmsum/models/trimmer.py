"""A summarizer of our own design. It learns which of a source's words the reference will have, and
then picks and shortens sentences for the highest expected ROUGE."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import regex
import torch

from swarmsum.data.corpus import Corpus
from swarmsum.data.example import Example
from swarmsum.data.preparation import Preparation, Sentence
from swarmsum.data.store import Split
from swarmsum.data.text import UNSPACED
from swarmsum.data.vocabulary import BREAK, SPECIALS
from swarmsum.metrics.words import words_of
from swarmsum.models.base import Diverged, Setup
from swarmsum.models.neural.batches import pad
from swarmsum.models.neural.portions import Portions
from swarmsum.models.neural.reader import Reader
from swarmsum.models.neural.training import BatchLoss, held_out_loss
from swarmsum.models.trimming.choice import Chances, ChoiceSettings, Gram, choice_space, choose
from swarmsum.models.trimming.tagger import NO_WORD, REPEATS, Grams, Tagger, TaggerSettings

_PIECE = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+|\S", regex.V1)
_EXAMPLES_AT_ONCE = 32


@dataclass(frozen=True)
class InPieces(Preparation):
    """Splits words wherever ROUGE does, as at hyphens."""

    tokens: str = "pieces"

    def tokenized(self, texts: Iterable[list[str]]) -> Iterator[list[Sentence]]:
        return ([Sentence(each, _PIECE.findall(each)) for each in text] for text in texts)


class TrimmerSettings(ChoiceSettings, TaggerSettings):
    def preparation(self) -> Preparation:
        return InPieces(self.sections, self.max_section_words, sorted(self.cleaning))


class Trimmer(Reader[TrimmerSettings]):
    settings_class = TrimmerSettings
    network: Tagger

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        return super().defaults(setup) | {
            "epochs": round(20 / setup.profile.examples**0.18, 1),
            "words": max(setup.profile.summary_tokens, 1),
            "vocabulary_size": 10_000,
            "max_source_tokens": 600,
            "dropout": 0.3,
        }

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        return {
            "learning_rate": {"low": 1e-3, "high": 2e-2, "log": True},
            "hidden_size": [128, 256] if setup.gpu else [32, 64, 96],
            "dropout": {"low": 0.0, "high": 0.6},
            **choice_space(setup),
        }

    def build(self, vocabulary_size: int) -> Tagger:
        return Tagger(self.settings, vocabulary_size)

    def fit(self, train: Split) -> None:
        corpus = Corpus.of(train, self.settings.preparation())
        self.start(corpus)
        lengths = np.minimum(corpus.source_lengths, self.settings.max_source_tokens)
        self.learn(self._loss_on(corpus, np.arange(len(corpus.words))), lengths)

    def validation_loss(self, examples: Split, progress: float) -> float:
        corpus = Corpus.of(examples, self.settings.preparation())
        loss_of = self._loss_on(corpus, np.array(self.vocabulary.encode(corpus.words)))
        rows = np.argsort(corpus.source_lengths)
        return held_out_loss(self.network, loss_of, rows, self.settings, progress)

    def _loss_on(self, corpus: Corpus, own_ids: np.ndarray) -> BatchLoss:
        """`own_ids` has the network's id for each of the corpus's."""
        stems, device = _numbered(_stems(corpus.words)), self.context.device

        def loss_of(rows: np.ndarray, progress: float) -> tuple[torch.Tensor, int]:
            read = [corpus.source(row)[: self.settings.max_source_tokens] for row in rows]
            words = [[corpus.words[n] for n in ids] for ids in read] if self.contextual else []
            source = self.source(pad([own_ids[ids] for ids in read], device), words)
            pairs = zip(read, map(corpus.summary, rows), strict=True)
            grams = Grams.of([(stems[ids], stems[wanted]) for ids, wanted in pairs], device)
            return self.network.loss(source, grams), len(rows)

        return loss_of

    def summarize(self, examples: Sequence[Example]) -> list[str]:
        def decode(batch: np.ndarray) -> list[str]:
            self.context.pulse()
            texts = [self._readable(examples[index]) for index in batch]
            return [
                choose([sentence.text for sentence in text], chances, self.settings)
                for text, chances in zip(texts, self.chances(texts), strict=True)
            ]

        return Portions(_EXAMPLES_AT_ONCE).each(decode, np.arange(len(examples)))

    def _readable(self, example: Example) -> list[Sentence]:
        """The sentences that start within `max_source_tokens`."""
        preparation = self.settings.preparation()
        (sentences,) = preparation.tokenized([preparation.source(example)])
        if "lowercase" in preparation.cleaning:
            sentences = [Sentence(text.lower(), tokens) for text, tokens in sentences]
        starts = accumulate((len(each.tokens) + 1 for each in sentences), initial=1)
        return sentences[: sum(start < self.settings.max_source_tokens for start in starts)]

    def chances(self, texts: Sequence[list[Sentence]]) -> list[Chances]:
        mark, device, limit = SPECIALS[BREAK], self.context.device, self.settings.max_source_tokens
        words = [[mark, *(w for s in text for w in (*s.tokens, mark))][:limit] for text in texts]
        stems = [_stems(row) for row in words]
        ids = pad([np.array(self.vocabulary.encode(row)) for row in words], device)
        grams = Grams.of([(_numbered(row), _numbered([])) for row in stems], device)
        self.network.eval()
        with self.computing(), torch.inference_mode():
            found = self.network(self.source(ids, words), grams).sigmoid().cpu().numpy()
        if np.isnan(found).any():
            raise Diverged("the model's probabilities are NaN; lower learning_rate")
        return list(map(_at_first_places, stems, found.tolist()))


def _stems(words: Iterable[str]) -> list[str]:
    """Punctuation has the empty one."""
    return ["" if word in SPECIALS else " ".join(words_of(word)) for word in words]


def _numbered(stems: Iterable[str]) -> np.ndarray:
    numbers = {"": NO_WORD}
    return np.array([numbers.setdefault(stem, len(numbers)) for stem in stems], np.int32)


def _at_first_places(stems: list[str], rows: list[list[float]]) -> Chances:
    chances: dict[Gram, list[float]] = {}
    previous = ""
    for stem, row in zip(stems, rows, strict=False):
        if stem:
            chances.setdefault(stem, row[:REPEATS])
            chances.setdefault((previous, stem), row[REPEATS:])
            previous = stem
    return chances
