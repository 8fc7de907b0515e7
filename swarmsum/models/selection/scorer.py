"""A linear support vector machine that scores sentences."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVR

from swarmsum.data.example import Example
from swarmsum.data.preparation import Preparation
from swarmsum.data.store import Split
from swarmsum.errors import UserError
from swarmsum.files import digest, made_once
from swarmsum.models.base import Settings, setting
from swarmsum.models.selection.features import FEATURES, HASHED, Feature, SentenceTable

# Raise this whenever the same sentences would get other features.
_VERSION = 2
_FILE = "selector.safetensors"
_MIN_SENTENCES = 3
_RECENT_TABLES: dict[str, SentenceTable] = {}


class ScorerSettings(Settings):
    features: list[Feature] = setting(
        list(FEATURES), "train", "The groups that the machine sees.", min_length=1
    )
    svm_cost: float = setting(0.1, "train", "C: the lower, the stronger the regularization.", gt=0)
    svm_margin: float = setting(0.0, "train", "Epsilon: errors up to this cost nothing.", ge=0)


class Scorer:
    """For each group, holds the columns that it uses, their scales and their weights."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._arrays = arrays

    @classmethod
    def fit(
        cls, table: SentenceTable, settings: ScorerSettings, rows: np.ndarray | slice = slice(None)
    ) -> "Scorer":
        scorer, blocks = cls({}), {}
        for name in FEATURES:
            if name in settings.features:
                group = table.groups[name][rows]
                columns, scales = _word_weights(group) if name in HASHED else _scales(group)
                scorer._arrays |= {f"{name}.columns": columns, f"{name}.scales": scales}
                blocks[name] = scorer._block(name, group)
        # A constant column, so that there is one even if no word is common enough.
        design = sparse.hstack([*blocks.values(), np.ones((group.shape[0], 1))], format="csr")
        machine = LinearSVR(
            C=settings.svm_cost,
            epsilon=settings.svm_margin,
            loss="squared_epsilon_insensitive",
            dual=False,
            fit_intercept=False,
        )
        weights = machine.fit(design, table.gains[rows]).coef_
        parts = np.split(weights, np.cumsum([block.shape[1] for block in blocks.values()]))
        scorer._arrays |= {
            f"{name}.weights": part for name, part in zip(blocks, parts, strict=False)
        }
        return scorer

    def scores(self, table: SentenceTable) -> list[np.ndarray]:
        """For each document."""
        total = np.zeros(table.starts[-1])
        for name in FEATURES:
            if f"{name}.weights" in self._arrays:
                total += self._block(name, table.groups[name]) @ self._arrays[f"{name}.weights"]
        return np.split(total, table.starts[1:-1])

    def size(self) -> int:
        return sum(len(each) for name, each in self._arrays.items() if name.endswith("weights"))

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(save(self._arrays))

    @classmethod
    def load(cls, folder: Path) -> "Scorer":
        try:
            return cls(load_file(folder / _FILE))
        except SafetensorError as error:
            raise UserError(f"{folder}: the model is damaged ({error}); export it again") from None

    def _block(self, name: str, group: sparse.csr_array) -> sparse.csr_array:
        block = group[:, self._arrays[f"{name}.columns"]]
        block.data *= self._arrays[f"{name}.scales"][block.indices]
        return normalize(block) if name in HASHED and block.shape[1] else block


def _word_weights(group: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The columns that several sentences have, and their inverse document frequencies."""
    counts = np.bincount(group.indices, minlength=group.shape[1])
    columns = np.flatnonzero(counts >= _MIN_SENTENCES)
    return columns, (1 + np.log(group.shape[0] / counts[columns])).astype(np.float32)


def _scales(group: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    spreads = group.toarray().std(axis=0, dtype=float)
    columns = np.flatnonzero(spreads > 1e-6)
    return columns, (0.25 / spreads[columns]).astype(np.float32)


def training_table(split: Split, preparation: Preparation) -> SentenceTable:
    def write(folder: Path) -> None:
        SentenceTable.of(split, preparation, labelled=True).save(folder)

    name = digest(split.fingerprint, astuple(preparation), _VERSION)
    return _load_table(made_once("sentences", name, write))


_load_table = lru_cache(maxsize=1)(SentenceTable.load)


def table_of(examples: Sequence[Example], preparation: Preparation) -> SentenceTable:
    """A worker scores the same validation examples in every trial, so the last table is kept."""
    name = digest(astuple(preparation), [(each.sections, each.columns) for each in examples])
    if name not in _RECENT_TABLES:
        _RECENT_TABLES.clear()
        _RECENT_TABLES[name] = SentenceTable.of(examples, preparation, labelled=False)
    return _RECENT_TABLES[name]
