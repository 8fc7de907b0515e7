"""Starting an embedding from word vectors."""

from pathlib import Path

import numpy as np
import torch

from swarmsum.data.corpus import Corpus
from swarmsum.data.vectors import vectors_for
from swarmsum.models.neural.glove import glove_vectors
from swarmsum.models.neural.settings import ReadingSettings


@torch.no_grad()
def start_from_vectors(weights: torch.Tensor, corpus: Corpus, settings: ReadingSettings) -> None:
    """Wider vectors keep their principal components. What they don't cover stays random."""
    words, width = weights.shape
    if settings.embeddings == "glove":
        with torch.enable_grad():
            vectors = glove_vectors(corpus, words, width)
    elif settings.embeddings == "file" and settings.vectors:
        vectors = vectors_for(corpus.words, Path(settings.vectors))[:words]
    else:
        return
    known = np.flatnonzero(vectors.any(axis=1))
    if len(known) < 2:
        return
    centred = vectors[known] - vectors[known].mean(axis=0)
    if centred.shape[1] > width:
        centred = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -width:]
    scaled = centred / (centred.std() or 1) * width**-0.5
    weights[known, : scaled.shape[1]] = torch.from_numpy(scaled).to(weights)
