"""Files as rows of named values, each row with its place for messages."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from swarmsum.errors import UserError
from swarmsum.files import atomic, open_text

Record = tuple[str, dict[str, Any]]

# A spreadsheet would run a cell that starts with one of these. A leading ' keeps it text.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def format_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_tabular(path: Path) -> bool:
    """Also for tables that can't be read yet, so that they aren't taken for plain text."""
    return format_of(path) in (*_READERS, ".json", ".tsv", ".parquet", ".xlsx")


def read_lines(path: Path) -> Iterator[Record]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            yield f"{path}, line {number}", {"source": line}


def read_records(path: Path) -> Iterator[Record]:
    """Column names come back in lower case."""
    if format_of(path) not in _READERS:
        raise UserError(f"{path}: can't read this kind of file; use JSON Lines (.jsonl) or CSV")
    for line, row in _READERS[format_of(path)](path):
        place = f"{path}, line {line}"
        named = {name.strip().lower(): value for name, value in row.items()}
        if len(named) < len(row):
            raise UserError(f"{place}: two columns differ only in case or spaces; rename one")
        yield place, named


def _read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", "too deeply nested")
                raise UserError(
                    f"{path}, line {number}: not valid JSON ({reason}); write one object a line"
                ) from None
            if not isinstance(row, dict):
                raise UserError(f"{path}, line {number}: write one JSON object, {{...}}, a line")
            yield number, row


def _read_csv(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    with open_text(path, newline="") as lines:
        reader = csv.reader(lines, strict=True)
        rows = (row for row in reader if any(cell.strip() for cell in row))
        try:
            header = next(rows, [])
            for row in rows:
                if len(row) != len(header):
                    raise csv.Error(f"{len(row)} cells under a header of {len(header)}")
                cells = zip(header, map(_from_cell, row), strict=True)
                yield reader.line_num, {name: cell for name, cell in cells if name.strip()}
        except csv.Error as error:
            raise UserError(
                f"{path}, line {reader.line_num}: {error}; save it comma-separated, with the "
                "column names in the first row"
            ) from None


_READERS = {".jsonl": _read_json_lines, ".ndjson": _read_json_lines, ".csv": _read_csv}


def _to_cell(value: Any) -> Any:
    risky = isinstance(value, str) and value.lstrip("'").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value


def _from_cell(cell: str) -> str:
    cell = cell.replace("\r\n", "\n")
    return cell.removeprefix("'") if cell.lstrip("'").startswith(_FORMULA_STARTS) else cell


def check_writable(path: Path, inputs: Iterable[str] = ()) -> None:
    if any(path.resolve() == Path(each).resolve() for each in inputs):
        raise UserError(f"{path} is also the input, and would be lost; choose another --out")
    if path.suffix.lower() not in (".csv", ".jsonl") or path.is_dir():
        raise UserError(f"{path}: name a file that ends in .csv or .jsonl")


def write_records(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    check_writable(path)
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        for index, row in enumerate(rows):
            if path.suffix.lower() == ".jsonl":
                stream.write(json.dumps(row, ensure_ascii=False) + "\n")
                continue
            if index == 0:
                writer.writerow(row.keys())
            writer.writerow(map(_to_cell, row.values()))
