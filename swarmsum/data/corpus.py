"""Training examples as memory-mapped token ids, tokenized once for each split and preparation.

Every word has an id, in order of how many examples use it. A vocabulary is then a cut-off, so all
vocabulary sizes and length limits share one preparation.
"""

import json
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np

from swarmsum.data.example import Example
from swarmsum.data.preparation import Preparation, Sentence
from swarmsum.data.store import Split
from swarmsum.data.vocabulary import BREAK, END, SPECIALS, Vocabulary
from swarmsum.files import digest, made_once

# Raise this whenever the same examples would get other ids.
_VERSION = 3


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self.tokens = np.memmap(folder / "tokens.int32", "<i4", "r")
        self.words: list[str] = json.loads((folder / "words.json").read_bytes())
        self._offsets = np.load(folder / "offsets.npy")
        self._example_counts = np.load(folder / "example_counts.npy", mmap_mode="r")
        lengths = np.diff(self._offsets)
        self.source_lengths, self.summary_lengths = lengths[0::2], lengths[1::2]

    @classmethod
    def of(cls, split: Split, preparation: Preparation = Preparation()) -> "Corpus":  # noqa: B008
        name = digest(split.fingerprint, astuple(preparation), _VERSION)
        return cls(made_once("tokens", name, partial(_prepare, split, preparation)))

    def __len__(self) -> int:
        return len(self.source_lengths)

    def source(self, index: int) -> np.ndarray:
        return self.tokens[self._offsets[2 * index] : self._offsets[2 * index + 1]]

    def summary(self, index: int) -> np.ndarray:
        return self.tokens[self._offsets[2 * index + 1] : self._offsets[2 * index + 2]]

    def vocabulary(self, size: int, min_examples: int) -> Vocabulary:
        common = int(np.count_nonzero(self._example_counts >= min_examples))
        return Vocabulary(self.words[: max(min(size, common), len(SPECIALS))])


def _prepare(examples: Iterable[Example], preparation: Preparation, folder: Path) -> None:
    """Tokens go to disk as they come, so memory grows only with the vocabulary."""
    ids: dict[str, int] = defaultdict(lambda: len(ids))
    ids.update({word: index for index, word in enumerate(SPECIALS)})
    offsets = array("q", [0])
    example_counts: Counter[int] = Counter()
    form_counts: Counter[str] = Counter()

    def encode(sentences: list[Sentence]) -> list[int]:
        found = []
        for _, words in sentences:
            form_counts.update(words[1:])  # A first word's capital says nothing about the word.
            found += [*map(ids.__getitem__, map(str.lower, words)), BREAK]
        return found

    parts = preparation.source, preparation.summary
    texts = preparation.tokenized(part(example) for example in examples for part in parts)
    with tempfile.TemporaryFile(dir=folder) as unranked:
        for source, summary in zip(texts, texts, strict=True):
            pair = [BREAK, *encode(source)], [*encode(summary), END]
            for tokens in pair:
                array("i", tokens).tofile(unranked)
                offsets.append(offsets[-1] + len(tokens))
            example_counts.update({*pair[0], *pair[1]})

        counts = np.array([example_counts[index] for index in range(len(ids))])
        counts[: len(SPECIALS)] = np.iinfo(counts.dtype).max
        order = np.argsort(-counts, kind="stable")
        ranks = order.argsort().astype("<i4")
        unranked.seek(0)
        with (folder / "tokens.int32").open("wb") as ranked:
            while piece := unranked.read(2**24):
                ranked.write(ranks[np.frombuffer(piece, np.int32)].tobytes())
    usual = {form.lower(): form for form, _ in reversed(form_counts.most_common())}
    words = list(ids)
    Vocabulary([usual.get(words[old], words[old]) for old in order]).save(folder / "words.json")
    np.save(folder / "offsets.npy", np.array(offsets))
    np.save(folder / "example_counts.npy", counts[order])
