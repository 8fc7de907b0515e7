"""Token ids as padded tensors.

An id at or past the vocabulary's size stands for an unknown word. It embeds as UNKNOWN, but keeps
its identity, so copying needs no second set of ids.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from swarmsum.data.vocabulary import BREAK, PAD

_CUE_LEVELS = 16
CUE_COUNT = 3 * _CUE_LEVELS
_BATCHES_A_POOL = 50


@dataclass(frozen=True)
class Source:
    ids: Tensor
    """(examples, source). Every row starts with BREAK, so none is empty."""
    words: list[list[str]] | None = None
    """For a contextual encoder."""
    scores: Tensor | None = None
    """(examples, source), as is the next: the selector's score of each token's sentence."""
    bias: Tensor | None = None
    """Added to the attention's scores."""

    @classmethod
    def of(cls, rows: Sequence[np.ndarray], device: str) -> "Source":
        return cls(pad(rows, device))

    def cues(self) -> Tensor:
        """(examples, source, 3): the sentence's number from the start and from the end, and how
        often the word occurs in this source."""
        ids = self.ids
        is_break, is_padding, ordered = (ids == BREAK).long(), ids == PAD, ids.sort().values
        sentence = (is_break.cumsum(1) - is_break).masked_fill(is_padding, 0)
        counts = torch.searchsorted(ordered, ids, right=True) - torch.searchsorted(ordered, ids)
        cues = torch.stack([sentence, sentence.amax(1, keepdim=True) - sentence, counts], -1)
        return cues.clamp(max=_CUE_LEVELS - 1) + _CUE_LEVELS * torch.arange(3, device=ids.device)


def uploaded(values: Tensor, device: str | torch.device) -> Tensor:
    """From page-locked memory, a copy to a GPU doesn't make the host wait."""
    is_gpu = torch.device(device).type == "cuda"
    return (values.pin_memory() if is_gpu else values).to(device, non_blocking=True)


def pad(rows: Sequence[np.ndarray], device: str) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows))), PAD, dtype=np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return uploaded(torch.from_numpy(padded), device)


Batches = Callable[[np.ndarray], Tensor]
"""The padded rows with these numbers."""


def batches_of(row: Callable[[int], np.ndarray], count: int, device: str) -> Batches:
    """A CPU reads the rows where they lie. Any other device holds them all."""
    if device == "cpu":
        return lambda numbers: pad([row(number) for number in numbers], device)
    return Resident([row(number).astype(np.int32) for number in range(count)], device)


class Resident:
    """Rows that lie end to end on a device, so that a step sends it only their numbers."""

    def __init__(self, rows: Sequence[np.ndarray], device: str) -> None:
        self._lengths = np.array([len(row) for row in rows])
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._tokens = torch.from_numpy(np.concatenate(rows)).to(device)

    def __call__(self, numbers: np.ndarray) -> Tensor:
        spans, device = (
            np.stack([self._starts[numbers], self._lengths[numbers]]),
            self._tokens.device,
        )
        starts, lengths = uploaded(torch.from_numpy(spans), device)[:, :, None]
        columns = torch.arange(int(spans[1].max()), device=device)
        tokens = self._tokens[(starts + columns).clamp(max=len(self._tokens) - 1)]
        return tokens.masked_fill(columns >= lengths, PAD).long()


def length_buckets(
    lengths: np.ndarray, size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Endless epochs of shuffled batches, each of examples of about one length."""
    pool = size * _BATCHES_A_POOL
    while True:
        shuffled, batches = rng.permutation(len(lengths)), []
        for start in range(0, len(shuffled), pool):
            pooled = shuffled[start : start + pool]
            # The jitter gives a small data set different batches in each epoch.
            pooled = pooled[np.argsort(lengths[pooled] * rng.uniform(0.97, 1.03, len(pooled)))]
            batches += np.split(pooled, range(size, len(pooled), size))
        yield from (batches[index] for index in rng.permutation(len(batches)))
