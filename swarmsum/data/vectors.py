"""Word vectors from GloVe's and word2vec's files."""

import itertools
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import IO

import numpy as np

from swarmsum.errors import UserError
from swarmsum.files import digest, file_digest, format_of, made_once, open_bytes, open_text

Vectors = Iterator[tuple[str, np.ndarray]]


def vectors_for(words: Sequence[str], path: Path) -> np.ndarray:
    """A row for each word, zero if the file lacks it. Case is ignored; the first entry wins."""

    def write(folder: Path) -> None:
        read = _read_binary if format_of(path.name) == ".bin" else _read_text
        found: dict[str, np.ndarray] = {}
        for word, vector in read(path, {word.lower() for word in words}):
            found.setdefault(word, vector)
        if not found:
            raise UserError(f"{path}: it has none of the training data's words")
        zero = np.zeros_like(next(iter(found.values())))
        np.save(folder / "vectors.npy", np.array([found.get(w.lower(), zero) for w in words]))

    return np.load(
        made_once("vectors", digest(file_digest(path), words), write) / "vectors.npy", "r"
    )


def _read_text(path: Path, wanted: Set[str]) -> Vectors:
    with open_text(path) as stream:
        lines = ((number, line) for number, line in enumerate(stream, 1) if line.strip())
        first = next(lines, (1, ""))
        fields = first[1].split()
        has_header = len(fields) == 2 and all(map(str.isdigit, fields))
        size = int(fields[1]) if has_header else len(fields) - 1
        for number, line in lines if has_header else itertools.chain([first], lines):
            # From the right, since a token may hold spaces.
            word, *values = line.strip(" \t\r\n").rsplit(None, max(size, 0)) or [""]
            word = word.lower()
            try:
                vector = np.array(
                    values if word in wanted or number == first[0] else [], np.float32
                )
            except ValueError:
                vector = np.array([np.nan])
            if size < 1 or not np.isfinite(vector).all() or len(values) < size - line[0].isspace():
                raise UserError(
                    f"{path}, line {number}: expected a word and {max(size, 1)} numbers, separated "
                    "by spaces; name word2vec's binary files .bin"
                )
            if word in wanted and len(vector) == size:
                yield word, vector


def _read_binary(path: Path, wanted: Set[str]) -> Vectors:
    try:
        with open_bytes(path) as stream:
            count, size = map(int, stream.readline(100).split())
            for _ in range(count):
                word, values = _read_word(stream), stream.read(4 * size)
                if word in wanted or len(values) < 4 * size:
                    yield word, np.frombuffer(values, "<f4", size)
    except ValueError:
        raise UserError(f"{path}: this is not a whole file in word2vec's binary format") from None


def _read_word(stream: IO[bytes]) -> str:
    letters = itertools.takewhile(lambda byte: byte not in b" ", iter(lambda: stream.read(1), b""))
    # word2vec cuts long words in the middle of a character.
    return b"".join(letters).decode(errors="replace").strip().lower().replace("_", " ")
