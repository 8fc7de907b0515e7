"""GloVe (Pennington et al., 2014), trained on a corpus's own words."""

from pathlib import Path

import numpy as np
import torch
from scipy import sparse

from swarmsum.data.corpus import Corpus
from swarmsum.data.vocabulary import BREAK, SPECIALS
from swarmsum.files import digest, made_once

_WINDOW, _SATURATION, _EPOCHS, _BATCH, _MIN_STEPS = 5, 100, 12, 1024, 2000
_RATE = 1.0
_TOKENS_AT_ONCE = 4_000_000
# Raise this whenever the same words would get other vectors.
_VERSION = 2


def glove_vectors(corpus: Corpus, words: int, width: int) -> np.ndarray:
    def write(folder: Path) -> None:
        np.save(folder / "vectors.npy", _fit(cooccurrences(corpus.tokens, words), width))

    name = digest(corpus.name, words, width, _VERSION)
    return np.load(made_once("glove", name, write) / "vectors.npy")


def cooccurrences(tokens: np.ndarray, words: int) -> sparse.coo_array:
    """Within a sentence, two words that are d apart count 1 / d."""
    total = sparse.csr_array((words, words), dtype=np.float32)
    for start in range(0, len(tokens), _TOKENS_AT_ONCE):
        ids = np.array(tokens[start : start + _TOKENS_AT_ONCE])
        sentence, is_word = np.cumsum(ids == BREAK), (ids >= len(SPECIALS)) & (ids < words)
        for gap in range(1, _WINDOW + 1):
            paired = is_word[:-gap] & is_word[gap:] & (sentence[:-gap] == sentence[gap:])
            weights = np.full(paired.sum(), 1 / gap, dtype=np.float32)
            total += sparse.csr_array(
                (weights, (ids[:-gap][paired], ids[gap:][paired])), total.shape
            )
    return (total + total.T).tocoo()


def _fit(counts: sparse.coo_array, width: int) -> np.ndarray:
    """Fits word . context + their biases to the logarithm of the counts, by AdaGrad.

    torch's optimizers would pass over the whole vocabulary at each step, and not just its rows.
    """
    generator, words = torch.Generator().manual_seed(0), counts.shape[0]
    vectors = torch.randn(2 * words, width + 1, generator=generator) / width
    pairs = torch.from_numpy(np.stack([counts.row, counts.col + words])).long()
    values = torch.from_numpy(counts.data).float()
    weights, targets = (values / _SATURATION).clamp(max=1) ** 0.75, values.log()
    squares = torch.full((2 * words,), 1e-8)
    for _ in range(max(_EPOCHS * len(values) // _BATCH, _MIN_STEPS) if len(values) else 0):
        batch = torch.randint(len(values), (min(_BATCH, len(values)),), generator=generator)
        rows = pairs[:, batch].flatten()
        # A vector's slope is its partner, whose bias, in column 0, gives way to a 1.
        slopes = vectors.index_select(0, rows.roll(len(batch)))
        (word, context), biases = slopes[:, 1:].chunk(2), slopes[:, 0].view(2, -1).sum(0)
        errors = (weights[batch] * ((word * context).sum(1) + biases - targets[batch])).repeat(2)
        slopes[:, 0] = 1
        squares.index_add_(0, rows, (errors * slopes.norm(dim=1)) ** 2)
        vectors.index_add_(0, rows, slopes.mul_((-_RATE * errors / squares[rows].sqrt())[:, None]))
    summed = (vectors[:words] + vectors[words:]).numpy()[:, 1:]
    return summed * (counts.sum(axis=1) > 0)[:, None]
