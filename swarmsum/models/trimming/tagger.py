"""A network that gives each word of a source its chance of being in the reference.

Shapes: B examples, S source tokens. All the tokens of one stem, or of one pair of stems, pool
their evidence in the place of the first of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from swarmsum.data.vocabulary import PAD
from swarmsum.models.base import setting
from swarmsum.models.neural.batches import Source, uploaded
from swarmsum.models.neural.bidirectional import Bidirectional
from swarmsum.models.neural.embedding import Embedding
from swarmsum.models.neural.settings import ReadingSettings

REPEATS = 6
"""A stem's chances are of being there once, twice, and so on up to this. A pair has one."""
NO_WORD = -1
_COUNTS = 8


class TaggerSettings(ReadingSettings):
    hidden_size: int = setting(64, "train", "Of each direction of the encoder.", ge=1)
    layers: int = setting(1, "train", "Of the encoder.", ge=1, le=16)


class Grams(NamedTuple):
    """Each is (B, S, 2): for a token's stem, and for the pair of stems that ends there."""

    first: Tensor
    """The first place that has the same."""
    in_source: Tensor
    """How often the source has it. This is 0 for punctuation and padding."""
    in_reference: Tensor

    @classmethod
    def of(cls, stems: Sequence[tuple[np.ndarray, np.ndarray]], device: str) -> "Grams":
        """From numbered stems, of each source and its reference."""
        table = np.zeros((3, len(stems), max(len(source) for source, _ in stems), 2), np.int64)
        for row, (source, reference) in enumerate(stems):
            places = np.flatnonzero(source != NO_WORD)
            own, wanted = _keys(source[places]), _keys(reference[reference != NO_WORD])
            for kind, (keys, others) in enumerate(zip(own, wanted, strict=True)):
                _, first, which, counts = np.unique(keys, True, True, True)
                others, at = np.sort(others), places[kind:]
                found = others.searchsorted(keys, "right") - others.searchsorted(keys)
                table[:, row, at, kind] = at[first][which], counts[which], found
        return cls(*uploaded(torch.from_numpy(table), device))


def _keys(stems: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return stems, (stems[:-1].astype(np.int64) << 32) + stems[1:]


class Tagger(nn.Module):
    def __init__(self, settings: TaggerSettings, vocabulary_size: int) -> None:
        super().__init__()
        width, hidden = settings.embedding_size, settings.hidden_size
        self.embedding = Embedding(settings, vocabulary_size)
        self.counts = nn.Embedding(2 * _COUNTS, width)
        nn.init.normal_(self.counts.weight, std=0.3)
        self.encoder = Bidirectional(nn.LSTM, width, hidden, settings.layers, settings.dropout)
        self.own, self.shared = nn.Linear(2 * hidden + width, hidden), nn.Linear(2 * hidden, hidden)
        self.whole = nn.Linear(2 * hidden, hidden)
        self.second = Bidirectional(nn.LSTM, hidden, hidden // 2, 1, 0.0)
        self.output = nn.Linear(hidden + 2 * (hidden // 2), REPEATS + 1)
        nn.init.constant_(self.output.bias, -2.0)

    def forward(self, source: Source, grams: Grams) -> Tensor:
        """(B, S, REPEATS + 1) logits, the pair's last. They hold at each gram's first place."""
        is_real, is_gram = source.ids != PAD, (grams.in_source > 0).float()
        counts = grams.in_source.clamp(max=_COUNTS - 1)
        inputs = self.embedding.source(source)
        inputs = inputs + self.counts(counts[..., 0]) + self.counts(counts[..., 1] + _COUNTS)
        states, _ = self.encoder(inputs, is_real)

        # Each token also hears of its stem's other places, and of the whole source.
        shared = self.shared(states) * is_gram[..., :1]
        first = grams.first[..., :1].expand_as(shared)
        shared = torch.zeros_like(shared).scatter_add(1, first, shared).gather(1, first)
        shared = shared / grams.in_source[..., :1].clamp(min=1).sqrt()
        mean = (states * is_real[..., None]).sum(1) / is_real.sum(1, keepdim=True)
        mixed = F.gelu(
            self.own(torch.cat([states, inputs], -1)) + shared + self.whole(mean)[:, None]
        )
        logits = self.output(torch.cat([mixed, self.second(mixed, is_real)[0]], -1)).float()

        odds = logits.clamp(-20, 20).exp() * _by_output(is_gram)
        return (torch.zeros_like(odds).scatter_add(1, _by_output(grams.first), odds) + 1e-12).log()

    def loss(self, source: Source, grams: Grams) -> Tensor:
        """The mean over the examples, each scaled as if it had a hundred chances to get right."""
        device = source.ids.device
        needed = F.pad(torch.arange(REPEATS, device=device), (0, 1))
        is_first = grams.first == torch.arange(source.ids.shape[1], device=device)[:, None]
        counts = _by_output(is_first) & (_by_output(grams.in_source) > needed)
        labels = (_by_output(grams.in_reference) > needed).float()
        losses = F.binary_cross_entropy_with_logits(self(source, grams), labels, reduction="none")
        return (losses * counts).sum() / (100 * len(labels))


def _by_output(values: Tensor) -> Tensor:
    return torch.cat([values[..., :1].expand(-1, -1, REPEATS), values[..., 1:]], -1)
