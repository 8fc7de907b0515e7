"""word2vec on the corpus's own terms."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from swarmsum.errors import UserError
from swarmsum.files import atomic
from swarmsum.survey.terms import terms_of

_WIDTH, _LEAST_COUNT, _WORDS_TO_SEE = 64, 3, 2_000_000


class Vectors:
    def __init__(self, terms: Sequence[str], rows: np.ndarray, sentences: int) -> None:
        self._places, self._rows = {term: place for place, term in enumerate(terms)}, rows
        self.sentences = sentences
        """How many the index had when these were trained."""

    @classmethod
    def train(cls, texts: Iterable[str], sentences: int = 0) -> Self:
        from gensim.models import Word2Vec

        corpus = [list(map(sys.intern, terms_of(text))) for text in texts]
        # With one thread the result is the same every time.
        model = Word2Vec(vector_size=_WIDTH, min_count=_LEAST_COUNT, alpha=0.05, workers=1, seed=0)
        model.build_vocab(corpus)
        if len(model.wv) < 2:
            return cls([], np.zeros((0, _WIDTH), np.float32), sentences)
        epochs = min(max(round(_WORDS_TO_SEE / model.corpus_total_words), 2), 20)
        model.train(corpus, total_examples=len(corpus), epochs=epochs)
        # What all words of a small corpus share would make any two labels alike.
        rows = model.wv.get_normed_vectors()
        return cls(model.wv.index_to_key, rows - rows.mean(axis=0), sentences)

    def save(self, path: Path) -> None:
        with atomic(path) as partial, partial.open("wb") as file:
            terms = np.frombuffer("\n".join(self._places).encode(), np.uint8)
            np.savez(file, terms=terms, rows=self._rows, sentences=self.sentences)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as arrays:
                terms = arrays["terms"].tobytes().decode().split()
                return cls(terms, arrays["rows"], int(arrays["sentences"]))
        except (ValueError, KeyError, EOFError, BadZipFile):
            raise UserError(f"{path} is damaged; delete it, and run survey index again") from None

    def of(self, terms: Iterable[str]) -> np.ndarray:
        """The mean's direction, or zeros if no term is known."""
        mean = self._rows[[self._places[t] for t in terms if t in self._places]].sum(axis=0)
        return mean / (np.linalg.norm(mean) or 1)
