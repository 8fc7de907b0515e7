"""GloVe (Pennington et al., 2014), trained on a corpus's own words."""

from pathlib import Path

import numpy as np
import torch
from scipy import sparse

from swarmsum.data.corpus import Corpus
from swarmsum.data.vocabulary import BREAK, SPECIALS
from swarmsum.files import digest, made_once

_WINDOW, _SATURATION, _EPOCHS, _BATCH, _MIN_STEPS = 5, 100, 12, 8192, 300
_TOKENS_AT_ONCE = 4_000_000


def glove_vectors(corpus: Corpus, words: int, width: int) -> np.ndarray:
    def write(folder: Path) -> None:
        np.save(folder / "vectors.npy", _fit(cooccurrences(corpus.tokens, words), width))

    return np.load(made_once("glove", digest(corpus.name, words, width), write) / "vectors.npy")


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
    """Fits word . context + their biases to the logarithm of the counts."""
    generator, words = torch.Generator().manual_seed(0), counts.shape[0]
    vectors = (torch.randn(2 * words, width + 1, generator=generator) / width).requires_grad_()
    pairs = torch.from_numpy(np.stack([counts.row, counts.col + words])).long()
    values = torch.from_numpy(counts.data).float()
    weights, targets = (values / _SATURATION).clamp(max=1) ** 0.75, values.log()
    optimizer = torch.optim.Adam([vectors], 0.02, fused=True)
    for _ in range(max(_EPOCHS * len(values) // _BATCH, _MIN_STEPS) if len(values) else 0):
        batch = torch.randint(len(values), (min(_BATCH, len(values)),), generator=generator)
        word, context = torch.embedding(vectors, pairs[:, batch])
        fitted = (word[:, 1:] * context[:, 1:]).sum(1) + word[:, 0] + context[:, 0]
        optimizer.zero_grad()
        (weights[batch] * (fitted - targets[batch]) ** 2).mean().backward()
        optimizer.step()
    summed = (vectors[:words] + vectors[words:]).detach().numpy()[:, 1:]
    return summed * (counts.sum(axis=1) > 0)[:, None]
