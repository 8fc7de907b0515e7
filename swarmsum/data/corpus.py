"""Training examples as memory-mapped token ids, tokenized once for each distinct split.

Every word has an id, in order of how many examples use it. A vocabulary is then a cut-off, so all
vocabulary sizes and length limits share one preparation.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from filelock import FileLock

from swarmsum.data.example import Example
from swarmsum.data.store import Split
from swarmsum.data.text import split_sentences, summary_sentences, tokenize
from swarmsum.data.vocabulary import BREAK, END, SPECIALS, Vocabulary
from swarmsum.files import atomic, cache_folder

# Raise this whenever the same examples would get other ids.
_VERSION = 1


class Corpus:
    def __init__(self, folder: Path) -> None:
        self._tokens = np.load(folder / "tokens.npy", mmap_mode="r")
        self._offsets = np.load(folder / "offsets.npy")
        self._example_counts = np.load(folder / "example_counts.npy", mmap_mode="r")
        self._words = Vocabulary.load(folder / "words.json")
        lengths = np.diff(self._offsets)
        self.source_lengths, self.summary_lengths = lengths[0::2], lengths[1::2]

    @classmethod
    def of(cls, split: Split) -> "Corpus":
        folder = cache_folder("tokens") / f"{split.fingerprint}-{_VERSION}"
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                with atomic(folder) as partial:
                    partial.mkdir()
                    _prepare(split, partial)
        return cls(folder)

    def __len__(self) -> int:
        return len(self.source_lengths)

    def source(self, index: int) -> np.ndarray:
        return self._tokens[self._offsets[2 * index] : self._offsets[2 * index + 1]]

    def summary(self, index: int) -> np.ndarray:
        return self._tokens[self._offsets[2 * index + 1] : self._offsets[2 * index + 2]]

    def vocabulary(self, size: int, min_examples: int) -> Vocabulary:
        common = int(np.count_nonzero(self._example_counts >= min_examples))
        return Vocabulary(self._words.forms[: max(min(size, common), len(SPECIALS))])


def _prepare(examples: Iterable[Example], folder: Path) -> None:
    ids: dict[str, int] = defaultdict(lambda: len(ids))
    ids.update({word: index for index, word in enumerate(SPECIALS)})
    tokens, offsets = array("i"), [0]
    example_counts: Counter[int] = Counter()
    form_counts: Counter[str] = Counter()

    def add(sentences: list[str]) -> None:
        for sentence in sentences:
            words = tokenize(sentence)
            form_counts.update(words[1:])  # A first word's capital says nothing about the word.
            tokens.extend([ids[word.lower()] for word in words])
            tokens.append(BREAK)

    for example in examples:
        tokens.append(BREAK)
        add(split_sentences(example.source))
        offsets.append(len(tokens))
        add(summary_sentences(example.references[0]))
        tokens.append(END)
        offsets.append(len(tokens))
        example_counts.update(set(tokens[offsets[-3] :]))

    counts = np.array([example_counts[index] for index in range(len(ids))])
    counts[: len(SPECIALS)] = np.iinfo(counts.dtype).max
    order = np.argsort(-counts, kind="stable")
    usual = {form.lower(): form for form, _ in reversed(form_counts.most_common())}
    words = list(ids)
    Vocabulary([usual.get(words[old], words[old]) for old in order]).save(folder / "words.json")
    np.save(
        folder / "tokens.npy", order.argsort().astype(np.int32)[np.frombuffer(tokens, np.int32)]
    )
    np.save(folder / "offsets.npy", np.array(offsets))
    np.save(folder / "example_counts.npy", counts[order])
