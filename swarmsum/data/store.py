"""Splits as immutable, memory-mapped files, named by their content.

Processes share one copy, and a change to the user's files can't reach a study that is running.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self, overload

import numpy as np
import pyarrow as pa

from swarmsum.data.example import Example
from swarmsum.files import cache_folder, partial_path, publish, remove

_SCHEMA = pa.schema([("example", pa.large_string())])
_BATCH = 1024


def path_of(fingerprint: str) -> Path:
    return cache_folder("examples") / f"{fingerprint}.arrow"


class Split(Sequence[Example]):
    def __init__(self, fingerprint: str) -> None:
        self.fingerprint = fingerprint
        self._rows = pa.ipc.open_file(pa.memory_map(str(path_of(fingerprint)))).read_all()[
            "example"
        ]

    @staticmethod
    def exists(fingerprint: str) -> bool:
        return path_of(fingerprint).exists()

    @staticmethod
    def store(examples: Iterable[Example]) -> "Split":
        with SplitWriter() as writer:
            for example in examples:
                writer.add(example)
            return writer.finish()

    def take(self, indices: np.ndarray) -> "Split":
        return Split.store(self[index] for index in indices.tolist())

    def sample(self, size: int | None) -> "Split":
        """A fixed random part, the same for every study."""
        if size is None or size >= len(self):
            return self
        return self.take(np.sort(np.random.default_rng(0).permutation(len(self))[:size]))

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> list[Example]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return _decoded(self._rows[index].as_py())

    def __iter__(self) -> Iterator[Example]:
        # Read, not mapped, so that one pass over a large split leaves none of it resident.
        with pa.OSFile(str(path_of(self.fingerprint))) as file:
            batches = pa.ipc.open_file(file)
            for index in range(batches.num_record_batches):
                yield from map(_decoded, batches.get_batch(index)["example"].to_pylist())


def _decoded(row: str) -> Example:
    name, sections, references, columns = json.loads(row)
    return Example(name, sections, tuple(references), columns)


class SplitWriter:
    def __init__(self) -> None:
        self._partial, self._digest = partial_path(path_of("")), hashlib.sha256()
        self._file = pa.OSFile(str(self._partial), "wb")
        self._writer = pa.ipc.new_file(self._file, _SCHEMA)
        self._rows: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()
        remove(self._partial)

    def add(self, example: Example) -> None:
        columns = dict(sorted(example.columns.items()))
        self._rows.append(json.dumps([example.id, example.sections, example.references, columns]))
        if len(self._rows) == _BATCH:
            self._flush()

    def finish(self) -> Split:
        self._flush()
        self._writer.close()
        self._file.close()
        fingerprint = self._digest.hexdigest()[:24]
        if not Split.exists(fingerprint):
            publish(self._partial, path_of(fingerprint))
        return Split(fingerprint)

    def _flush(self) -> None:
        self._digest.update("".join(self._rows).encode())
        self._writer.write(pa.record_batch([self._rows], schema=_SCHEMA))
        self._rows = []
