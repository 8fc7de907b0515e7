"""Token ids as padded tensors.

An id at or past the vocabulary's size stands for an unknown word. It embeds as UNKNOWN, but keeps
its identity, so copying needs no second set of ids.
"""

from collections.abc import Iterator, Sequence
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
    cues: Tensor
    """(examples, source, 3): the sentence's number from the start and from the end, and how often
    the word occurs in this source."""
    words: list[list[str]] | None = None
    """For a contextual encoder."""
    scores: Tensor | None = None
    """(examples, source), as is the next: the selector's score of each token's sentence."""
    bias: Tensor | None = None
    """Added to the attention's scores."""

    @classmethod
    def of(cls, rows: Sequence[np.ndarray], device: str) -> "Source":
        return cls(pad(rows, device), pad([_cues(row) for row in rows], device))


def pad(rows: Sequence[np.ndarray], device: str) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), PAD, dtype=np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return torch.from_numpy(padded).to(device, non_blocking=True)


def _cues(ids: np.ndarray) -> np.ndarray:
    is_break = ids == BREAK
    sentence = np.cumsum(is_break) - is_break
    _, word, counts = np.unique(ids, return_inverse=True, return_counts=True)
    cues = np.column_stack([sentence, sentence[-1] - sentence, counts[word]])
    return np.minimum(cues, _CUE_LEVELS - 1) + _CUE_LEVELS * np.arange(3)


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
