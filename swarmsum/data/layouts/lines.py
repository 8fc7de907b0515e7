"""Text with one example a line, and pairs of such files."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from swarmsum.data.records import MAX_RECORD, Record
from swarmsum.errors import UserError
from swarmsum.files import open_text


def bounded_lines(path: Path, newline: str | None = None) -> Iterator[str]:
    with open_text(path, newline) as stream:
        for number in itertools.count(1):
            line = stream.readline(MAX_RECORD + 1)
            if not line:
                return
            if len(line) > MAX_RECORD:
                raise UserError(f"{path}, line {number}: over {MAX_RECORD:,} characters long")
            if "\0" in line:
                raise UserError(f"{path}, line {number}: this is not UTF-8 text; save it as UTF-8")
            yield line


def whole_text(path: Path, most: int = MAX_RECORD) -> str:
    pieces, length = [], 0
    with open_text(path) as stream:
        while piece := stream.read(2**20):
            pieces.append(piece)
            length += len(piece)
            if length > most:
                raise UserError(f"{path}: over {most:,} characters; split it")
            if "\0" in piece:
                raise UserError(f"{path}: this is not UTF-8 text; save it as UTF-8")
    return "".join(pieces)


def read_lines(path: Path, column: str = "source") -> Iterator[Record]:
    for number, line in enumerate(bounded_lines(path), 1):
        yield Record(f"{path}, line {number}", {column: line})


def read_aligned(sources: Path, summaries: Path) -> Iterator[Record]:
    """Blank lines at a file's end count only if the other file has something there."""
    (lines, filled), (other_lines, other_filled) = map(_lengths, (sources, summaries))
    count = max(filled, other_filled)
    if min(lines, other_lines) < count:
        raise UserError(
            f"{sources} has {min(lines, count)} lines and {summaries} has "
            f"{min(other_lines, count)}; they must pair up, one example to a line"
        )
    pairs = zip(read_lines(sources), bounded_lines(summaries), strict=False)
    for (place, row, _), summary in itertools.islice(pairs, count):
        yield Record(place, row | {"summary": summary})


def _lengths(path: Path) -> tuple[int, int]:
    """With and without the blank lines at the end."""
    lines = filled = 0
    for lines, line in enumerate(bounded_lines(path), 1):
        filled = filled if line.isspace() else lines
    return lines, filled
