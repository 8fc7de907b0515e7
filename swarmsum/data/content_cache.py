"""Costly results for texts, kept by their content and shared between processes."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

from filelock import FileLock

from swarmsum.files import cache_folder, digest


def cached(
    kind: str, method: str, texts: Sequence[str], compute: Callable[[list[str]], Iterable[bytes]]
) -> list[bytes]:
    """`method` names all that a result depends on beside its text. `compute` gets the new texts."""
    path = cache_folder(kind) / f"{digest(method)}.sqlite"
    keys = {text: hashlib.sha256(text.encode()).digest() for text in texts}
    # The lock also makes a second worker wait for a result instead of computing it again.
    with FileLock(f"{path}.lock"), closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
        query = "SELECT value FROM results WHERE key = ?"
        found = {text: row[0] for text in keys for row in database.execute(query, [keys[text]])}
        if new := [text for text in keys if text not in found]:
            found.update(zip(new, compute(new), strict=True))
            rows = ((keys[text], found[text]) for text in new)
            database.executemany("INSERT INTO results VALUES (?, ?)", rows)
    return [found[text] for text in texts]
