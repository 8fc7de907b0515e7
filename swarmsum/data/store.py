"""Splits as immutable, memory-mapped files, named by their content.

Processes share one copy, and a change to the user's files can't reach a study that is running.
"""

import hashlib
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
import pyarrow as pa

from swarmsum.data.example import Example
from swarmsum.files import cache_folder, partial_path, publish, remove

_SCHEMA = pa.schema([("example", pa.large_string())])
_BATCH = 1024


def _path(fingerprint: str) -> Path:
    return cache_folder("examples") / f"{fingerprint}.arrow"


class Split(Sequence[Example]):
    def __init__(self, fingerprint: str) -> None:
        self.fingerprint = fingerprint
        self._rows = pa.ipc.open_file(pa.memory_map(str(_path(fingerprint)))).read_all()["example"]

    @classmethod
    def store(cls, examples: Iterable[Example]) -> "Split":
        digest, remaining = hashlib.sha256(), iter(examples)
        partial = partial_path(_path(""))
        try:
            with pa.ipc.new_file(str(partial), _SCHEMA) as writer:
                while batch := list(itertools.islice(remaining, _BATCH)):
                    rows = [
                        json.dumps([each.id, each.sections, each.references, each.columns])
                        for each in batch
                    ]
                    digest.update("".join(rows).encode())
                    writer.write(pa.record_batch([rows], schema=_SCHEMA))
            fingerprint = digest.hexdigest()[:24]
            if not _path(fingerprint).exists():
                publish(partial, _path(fingerprint))
        finally:
            remove(partial)
        return cls(fingerprint)

    def sample(self, size: int | None) -> "Split":
        """A fixed random part, the same for every study."""
        if size is None or size >= len(self):
            return self
        chosen = np.sort(np.random.default_rng(0).permutation(len(self))[:size])
        return Split.store(self[index] for index in chosen.tolist())

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> list[Example]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        name, sections, references, columns = json.loads(self._rows[index].as_py())
        return Example(name, sections, tuple(references), columns)

    def __iter__(self) -> Iterator[Example]:
        return (self[index] for index in range(len(self)))
