"""What every layout is read into: rows of named values, each with its place for messages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

MAX_CHARACTERS = 2_000_000
"""Of one text."""
MAX_RECORD = 10 * MAX_CHARACTERS
"""Of one line or one example's file, which may hold several texts, escaped."""


class Record(NamedTuple):
    place: str
    row: dict[str, Any]
    """Column names are in lower case."""
    damage: str | None = None
    """Why there is no row."""


@dataclass(frozen=True)
class Part:
    """Records that belong together, such as a file's or a sheet's."""

    name: str
    split: str | None
    read: Callable[[], Iterator[Record]] = field(compare=False)
    sections: tuple[str, ...] = ()
    """The columns that make up the source, if the layout has its own."""


def record_of(place: str, row: Any) -> Record:
    if not isinstance(row, dict):
        return Record(place, {}, "expected a JSON object, {...}")
    named = {str(name).strip().lower(): value for name, value in row.items()}
    if len(named) < len(row):
        return Record(place, {}, "two columns differ only in case or spaces; rename one")
    return Record(place, named)
