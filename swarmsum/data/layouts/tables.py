"""One table's file, of any kind, as parts."""

from collections.abc import Callable, Iterable, Iterator, Set
from functools import partial
from pathlib import Path

from swarmsum.data.layouts import grids, structured
from swarmsum.data.names import SplitNamer
from swarmsum.data.records import Part, Record
from swarmsum.errors import UserError
from swarmsum.files import format_of

_JSON = (".jsonl", ".ndjson", ".json")
_DELIMITED = (".csv", ".tsv", ".tab")
_COLUMNAR = (".parquet", ".arrow", ".feather")
_WORKBOOKS = (".xlsx", ".xlsm")
_REFUSED = (".xls", ".ods", ".numbers", ".pkl", ".pickle", ".pt")
_TABLES = frozenset([*_JSON, *_DELIMITED, *_COLUMNAR, *_WORKBOOKS, ".bin"])


def is_table(name: str, or_refused: bool = False) -> bool:
    return format_of(name) in _TABLES or (or_refused and format_of(name) in _REFUSED)


def table_parts(path: Path, split: str | None, namer: SplitNamer, known: Set[str]) -> list[Part]:
    """A sheet's or a JSON key's name may give another split than the file's."""
    kind = format_of(path.name)
    read: Callable[[], Iterator[Record]]
    if kind in _REFUSED:
        raise UserError(f"{path}: can't read {kind} files; save it as .xlsx, CSV or JSON Lines")
    if kind in _WORKBOOKS or (kind in _JSON and not structured.holds_json_lines(path)):
        inner = grids.read_sheets(path, known) if kind in _WORKBOOKS else structured.read_json(path)
        return [
            _inner(path, name, rows, namer.within(name) or split) for name, rows in inner.items()
        ]
    if kind in _JSON:
        read = partial(structured.read_json_lines, path)
    elif kind in _COLUMNAR:
        read = partial(structured.read_columnar, path, kind)
    elif kind == ".bin":
        read = partial(structured.read_tf_examples, path)
    else:
        read = partial(grids.read_delimited, path, known)
    return [Part(str(path), split, read)]


def _inner(path: Path, name: str, rows: Iterable[Record], split: str | None) -> Part:
    return Part(f"{path}, {name}" if name else str(path), split, lambda: iter(rows))
