"""Rows of cells under a header: CSV, TSV and Excel sheets."""

import ast
import csv
import itertools
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path
from typing import Any

from swarmsum.data.layouts.archives import check_zip
from swarmsum.data.layouts.lines import bounded_lines
from swarmsum.data.records import MAX_RECORD, Record
from swarmsum.data.writers import from_cell
from swarmsum.errors import UserError
from swarmsum.files import open_bytes

Rows = Iterable[tuple[str, Sequence[str]]]
"""Each row's place and cells."""

_ROWS_ABOVE_HEADER = 20
_NO_DELIMITER = "\x1f"
_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_LIST = re.compile(rf"\[(?:(?:{_QUOTED})[,\s]*+)++\]")


def read_delimited(path: Path, known: Set[str]) -> Iterator[Record]:
    """`known` are column names, by which the delimiter and the header are found."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    top = list(itertools.islice(bounded_lines(path), 2 * _ROWS_ABOVE_HEADER))

    def fit(delimiter: str) -> tuple[int, int]:
        rows = (
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in top
        )
        merits = [_merit(row, known) for row in rows] or [(0, 0)]
        return max(merits) if max(merits)[0] else merits[0]

    # With one column, a comma in a cell may be unquoted, and separates nothing.
    delimiter = max([_NO_DELIMITER, ",", "\t", ";", "|"], key=fit)
    options: dict[str, Any] = {"delimiter": delimiter}
    if delimiter in "\t" + _NO_DELIMITER and (problem := _quoting_problem(path, options)):
        warnings.warn(f"{problem}; so every quote is taken as text", stacklevel=2)
        options["quoting"] = csv.QUOTE_NONE
    yield from _under_header(_delimited_rows(path, options), known)


def _delimited_rows(path: Path, options: dict[str, Any]) -> Rows:
    lines = bounded_lines(path, newline="")
    reader, line = csv.reader(lines, strict=True, skipinitialspace=True, **options), 1
    try:
        for row in reader:
            yield f"{path}, line {line}", [from_cell(cell) for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise _BadQuoting(
            f'{path}, line {line}: a quote is unclosed or out of place ({error}); write " as ""'
        ) from None


class _BadQuoting(UserError):
    pass


def _quoting_problem(path: Path, options: dict[str, Any]) -> str | None:
    """Tab-separated files come both with CSV's quoting and without any."""
    try:
        for _ in _delimited_rows(path, options):
            pass
    except _BadQuoting as error:
        return str(error).partition(" (")[0]
    return None


def read_sheets(path: Path, known: Set[str]) -> dict[str, list[Record]]:
    """Where some sheets have a known column, the others are notes, and are left out."""
    import pandas as pd
    from openpyxl.utils.escape import unescape

    try:
        with open_bytes(path) as stream, warnings.catch_warnings(action="ignore"):
            check_zip(zipfile.ZipFile(stream), path, most_bytes=2 * 10**9)
            frames = pd.read_excel(
                stream, None, header=None, dtype=str, keep_default_na=False, engine="openpyxl"
            )
    except (UserError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # openpyxl has no error class of its own for damage.
        raise UserError(f"{path}: not a whole Excel workbook ({error}); save it as .xlsx") from None
    sheets = {}
    for name, frame in frames.items():
        rows = [
            (f"{path}, sheet {name}, row {number}", [unescape(cell) for cell in cells])
            for number, cells in enumerate(frame.fillna("").to_numpy().tolist(), 1)
        ]
        if records := list(_under_header(rows, known)):
            sheets[str(name)] = records
    data = {name: rows for name, rows in sheets.items() if known & rows[0].row.keys()}
    notes = [name for name, frame in frames.items() if name not in data and not frame.empty]
    if data and notes:
        warnings.warn(f"{path}: left out sheets with no rows of data: {notes}", stacklevel=2)
    return data or sheets


def _merit(cells: Sequence[str], known: Set[str]) -> tuple[int, int]:
    """As a header."""
    names = {cell.strip().lower() for cell in cells} - {""}
    return len(names & known), len(names)


def _under_header(rows: Rows, known: Set[str]) -> Iterator[Record]:
    filled = (row for row in rows if any(map(str.strip, row[1])))
    top = list(itertools.islice(filled, _ROWS_ABOVE_HEADER))
    if not top:
        return
    merits = [_merit(cells, known) for _, cells in top]
    # Of equally good rows the first is the header, unless it is a title in one cell.
    at = max(range(len(top)), key=lambda row: (merits[row][0], min(merits[row][1], 2)))
    header = [cell.strip().lower() for cell in top[at][1]]
    named = [name for name in header if name]
    for name in {name for name in named if named.count(name) > 1 and merits[at][0]}:
        raise UserError(f"{top[at][0]}: two columns are called {name!r}; rename one")
    width = max(column for column, name in enumerate(header, 1) if name)
    for place, cells in itertools.chain(top[at + 1 :], filled):
        if len(cells) < width or any(map(str.strip, cells[len(header) :])):
            yield Record(place, {}, f"{len(cells)} cells under a header of {len(header)}")
        elif [cell.strip().lower() for cell in cells[:width]] != header[:width]:
            row = {name: _value(cell) for name, cell in zip(header, cells, strict=False) if name}
            yield Record(place, row)


def _value(cell: str) -> Any:
    """pandas writes a list into a cell as Python or NumPy would print it."""
    if not _LIST.fullmatch(cell):
        return cell
    try:
        with warnings.catch_warnings(action="ignore"):
            items = re.findall(_QUOTED, cell)
            return json.loads(cell) if "\\ud" in cell else list(map(ast.literal_eval, items))
    except (ValueError, SyntaxError):
        return cell
