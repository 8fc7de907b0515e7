"""Held-out examples whose source is also in the training data, or nearly.

A text's sketch is the smallest hashes of its runs of four words. Two texts share about as much of
their sketches as of their runs (Broder, 1997), so one pass over the training data finds them.
"""

import string
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from swarmsum.data.example import Example

_RUN, _SKETCH, _FIRST_WORDS = 4, 48, 400
_NEAR = 0.7
"""The share of the sketch that near-duplicates have in common."""
_MOST_TEXTS_A_HASH = 20
"""A run that more texts have is boilerplate. Capping its list keeps the time linear."""
_NO_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Leak(NamedTuple):
    split: str
    id: str
    train_id: str
    exact: bool
    """But for case, spacing and punctuation."""


def find_leaks(train: Iterable[Example], held: Mapping[str, Iterable[Example]]) -> list[Leak]:
    owners: dict[int, list[tuple[str, str]]] = defaultdict(list)
    index: dict[int, list[int]] = defaultdict(list)
    sizes = {}
    for split, examples in held.items():
        for example in examples:
            text, sketch = _sketch(example.source)
            owners[text].append((split, example.id))
            for run in sketch if text not in sizes else ():
                if len(index[run]) < _MOST_TEXTS_A_HASH:
                    index[run].append(text)
            sizes[text] = len(sketch)
    found: dict[int, tuple[str, bool]] = {}
    for example in train if owners else ():
        text, sketch = _sketch(example.source)
        if text in owners and not found.get(text, ("", False))[1]:
            found[text] = example.id, True
        for other, shared in Counter(chain(*filter(None, map(index.get, sketch)))).items():
            if shared >= _NEAR * max(len(sketch), sizes[other]):
                found.setdefault(other, (example.id, False))
    return [
        Leak(*owner, *found[text]) for text in owners if text in found for owner in owners[text]
    ]


def _sketch(source: str) -> tuple[int, list[int]]:
    """A hash of all the words, and the sketch of the first ones."""
    words = source.lower().encode().translate(_NO_PUNCTUATION).split()
    hashes = np.fromiter(map(zlib.crc32, words[:_FIRST_WORDS]), np.uint64)
    count = max(len(hashes) - _RUN + 1, 0)
    runs = np.zeros(count, np.uint64)
    for offset in range(_RUN):
        runs = (runs + hashes[offset : offset + count]) * _MULTIPLIER
    runs.sort()
    return hash(b" ".join(words)), list(dict.fromkeys(runs[: 2 * _SKETCH].tolist()))[:_SKETCH]
