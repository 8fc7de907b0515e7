"""Rows as CSV or JSON Lines."""

import csv
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

from swarmsum.errors import UserError
from swarmsum.files import atomic

# A spreadsheet would run a cell that starts with one of these. A leading ' keeps it text.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_cell(value: Any) -> Any:
    risky = isinstance(value, str) and value.lstrip("'").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value


def from_cell(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'").startswith(_FORMULA_STARTS) else cell


def check_writable(
    path: Path, inputs: Iterable[str] = (), suffixes: tuple[str, ...] = (".csv", ".jsonl")
) -> None:
    if any(path.resolve() == Path(each).resolve() for each in inputs):
        raise UserError(f"{path} is also the input, and would be lost; choose another name")
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise UserError(f"{path}: name a file that ends in {' or '.join(suffixes)}")


def write_records(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    check_writable(path)
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        if path.suffix.lower() == ".csv":
            write_csv(stream, rows)
        else:
            stream.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write_csv(stream: IO[str], rows: Iterable[Mapping[str, Any]]) -> None:
    writer = csv.writer(stream)
    for index, row in enumerate(rows):
        if index == 0:
            writer.writerow(row.keys())
        writer.writerow(map(to_cell, row.values()))
