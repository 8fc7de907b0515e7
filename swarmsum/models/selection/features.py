"""A sentence's features, in named groups. They depend on its own document alone."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from swarmsum.data.example import Example
from swarmsum.data.preparation import Preparation
from swarmsum.metrics.overlap import shared
from swarmsum.metrics.words import words_of

Feature = Literal[
    "position",
    "length",
    "centrality",
    "frequency",
    "novelty",
    "neighbours",
    "entities",
    "numbers",
    "punctuation",
    "cue-words",
    "title-overlap",
    "opening",
    "tfidf",
]
FEATURES: tuple[Feature, ...] = get_args(Feature)
HASHED = ("opening", "tfidf")
"""The groups with a column for each word or pair of words."""

_COLUMNS = {"opening": 2**15, "tfidf": 2**20}
_STOP_WORDS = frozenset(words_of(" ".join(ENGLISH_STOP_WORDS)))
_CUES = [
    frozenset(words_of(words))
    for words in (
        "propose present introduce develop describe novel new",
        "show demonstrate find found reveal indicate result outperform achieve conclude",
        "we our paper study article work",
        "however although but while whereas",
        "said say told according",
    )
]
_PUNCTUATION = [
    re.compile(marks) for marks in (",", "[;:]", r"[(\[]", '["“”`]', r"\?", r"[.!?]\W*$")
]
_NAME, _ACRONYM = re.compile(r"(?<= )[A-Z]\w+"), re.compile(r"\b[A-Z]{2,}")


@dataclass(frozen=True)
class SentenceTable:
    """A row for each sentence of some documents."""

    groups: dict[str, sparse.csr_array]
    starts: np.ndarray
    """Each document's first row, and then the number of rows."""
    gains: np.ndarray
    """How much of the sentence is in the reference, less its document's mean. Zero if unknown."""

    @classmethod
    def of(
        cls, examples: Iterable[Example], preparation: Preparation, labelled: bool
    ) -> "SentenceTable":
        dense: dict[str, list[np.ndarray]] = {name: [] for name in FEATURES if name not in HASHED}
        documents, gains = [], [np.zeros(0)]
        for example in examples:
            sentences = preparation.source(example)
            words = [words_of(sentence) for sentence in sentences]
            documents.append(words)
            if sentences:
                title = {**example.columns, **example.sections}.get("title")
                for name, columns in _describe(sentences, words, str(title or "")):
                    dense[name].append(np.column_stack(columns).astype(np.float32))
                gains.append(
                    _gains(words, example.references[0]) if labelled else np.zeros(len(words))
                )
        rows = [words for document in documents for words in document]
        groups = {name: sparse.csr_array(np.vstack(parts)) for name, parts in dense.items()}
        groups["opening"] = _hashed("opening", ([" ".join(w[:n]) for n in (1, 2, 3)] for w in rows))
        groups["tfidf"] = _hashed("tfidf", ([*w, *map(" ".join, pairwise(w))] for w in rows))
        return cls(groups, np.cumsum([0, *map(len, documents)]), np.concatenate(gains))

    def save(self, folder: Path) -> None:
        np.savez(folder / "rows.npz", starts=self.starts, gains=self.gains)
        for name, group in self.groups.items():
            sparse.save_npz(folder / f"{name}.npz", group, compressed=False)

    @classmethod
    def load(cls, folder: Path) -> "SentenceTable":
        with np.load(folder / "rows.npz") as rows:
            groups = {str(name): sparse.load_npz(folder / f"{name}.npz") for name in FEATURES}
            return cls(groups, rows["starts"], rows["gains"])


def _hashed(name: str, rows: Iterable[list[str]]) -> sparse.csr_array:
    hasher = FeatureHasher(
        _COLUMNS[name], input_type="string", dtype=np.float32, alternate_sign=False
    )
    return sparse.csr_array(hasher.transform(rows))


def _gains(sentences: list[list[str]], reference: str) -> np.ndarray:
    words = words_of(reference)
    unigrams, bigrams = Counter(words), Counter(pairwise(words))
    hits = [shared(unigrams, each) + shared(bigrams, pairwise(each)) for each in sentences]
    # The added length keeps a sentence of two lucky words from leading.
    precision = np.array(hits) / (np.array([len(each) for each in sentences]) + 3)
    return precision - precision.mean()


def _describe(
    sentences: list[str], words: list[list[str]], title: str
) -> Iterator[tuple[str, list[np.ndarray]]]:
    count, sizes = len(words), np.array([max(len(each), 1) for each in words])
    place = np.arange(count)
    share = place / max(count - 1, 1)
    edges = [end == step for end in (place, place[::-1]) for step in range(4)]
    yield "position", [share, share**2, share**3, 1 / (1 + place), np.log1p(place), *edges]
    yield "length", [np.log(sizes), np.log(sizes) ** 2, np.log(sizes / sizes.mean()), sizes < 6]

    content = [{word for word in each if word not in _STOP_WORDS} for each in words]
    spread = Counter(word for each in content for word in each)
    centrality, novelty, frequency, seen = [], [], [], set[str]()
    for own in content:
        others, size = [spread[word] - 1 for word in own], max(len(own), 1)
        centrality.append([sum(others) / size**0.5 / count, sum(map(bool, others)) / size])
        frequency.append([np.log1p(sorted(others)).sum() / size, max(others, default=0) / count])
        novelty.append(len(own - seen) / size)
        seen |= own
    centred = np.array(centrality) - np.mean(centrality, axis=0)
    yield "centrality", [*np.transpose(centrality), *centred.T]
    yield "frequency", [*np.transpose(frequency), np.array([*map(len, content)]) / sizes]
    yield "novelty", [np.array(novelty), np.array(novelty) * share]

    cues = np.array(
        [[bool(cue.intersection(each)) for cue in _CUES] for each in words], dtype=float
    )
    yield "cue-words", [*cues.T, *(cues.T * share)]
    around = np.pad(np.column_stack([cues, centred]), ((1, 1), (0, 0)))
    earlier = np.minimum(np.cumsum(cues, axis=0) - cues, 1)
    yield "neighbours", [*around[:-2].T, *around[2:].T, *earlier.T]

    def found(pattern: re.Pattern[str]) -> np.ndarray:
        return np.array([len(pattern.findall(sentence)) for sentence in sentences])

    yield "entities", [found(_NAME) / sizes, found(_ACRONYM) / sizes]
    digits = np.array([sum(map(str.isdigit, each)) for each in words])
    yield "numbers", [digits / sizes, digits > 0]
    yield "punctuation", [np.log1p(found(marks)) for marks in _PUNCTUATION]
    titled = set(words_of(title)) - _STOP_WORDS
    overlap = np.array([len(titled & own) for own in content])
    yield "title-overlap", [overlap / sizes, overlap / max(len(titled), 1)]
