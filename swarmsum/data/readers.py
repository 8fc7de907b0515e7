"""From a data set's name, folder or file to its examples."""

import itertools
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from swarmsum.data import embedded
from swarmsum.data.example import Example
from swarmsum.data.records import Record, format_of, read_records
from swarmsum.errors import UserError, unknown

SPLITS = {
    "train": ("train",),
    "validation": ("val", "valid", "validation", "dev"),
    "test": ("test",),
}
MAX_CHARACTERS = 2_000_000


def split_name(name: str) -> str:
    for split, spellings in SPLITS.items():
        if name.lower() in spellings:
            return split
    raise UserError(unknown("split", name, SPLITS))


def split_file(folder: Path, split: str) -> Path | None:
    found = [
        file
        for file in sorted(folder.iterdir())
        if format_of(file) in (".jsonl", ".ndjson")
        and file.name.lower().removesuffix(".gz").removesuffix(format_of(file)) in SPLITS[split]
    ]
    if len(found) > 1:
        names = " and ".join(file.name for file in found)
        raise UserError(f"{folder}: both {names} could be the {split} split; keep one")
    return found[0] if found else None


def is_named(data: str) -> bool:
    return data == embedded.NAME


def is_split_data(data: str) -> bool:
    return is_named(data) or Path(data).is_dir()


def has_split(data: str, split: str, required: bool) -> bool:
    """True also if a required split is absent, so that reading it says what to add."""
    if Path(data).is_file() and split != "train" and required:
        raise UserError(
            f"{data}: a study needs a folder with train.jsonl and val.jsonl, not one file"
        )
    return (
        required or is_named(data) or (is_split_data(data) and bool(split_file(Path(data), split)))
    )


def read_split(data: str, split: str) -> Iterator[Record]:
    """`data` is a known name, a folder of splits, or one file, which is then read whole."""
    path, split = Path(data), split_name(split)
    if data == embedded.NAME:
        return embedded.read_aclsum(split)
    if not path.exists():
        raise UserError(f"{path}: no such file or folder (the built-in data set is 'aclsum')")
    if not path.is_dir():
        return read_records(path)
    if file := split_file(path, split):
        return read_records(file)
    raise UserError(f"{path}: no {split} split; add {SPLITS[split][0]}.jsonl, plain or gzipped")


def text_of(record: Record, column: str) -> str:
    place, row = record
    if column not in row:
        raise UserError(f"{place}: no column {column!r}; it has {', '.join(map(repr, row))}")
    text = "" if row[column] is None else row[column]
    if not isinstance(text, str):
        raise UserError(f"{place}: {column!r} must be text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{place}: {column!r} is over {MAX_CHARACTERS:,} characters; shorten it")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UserError(f"{place}: {column!r} holds half of a \\u surrogate pair") from None
    return text.replace("\r\n", "\n").strip()


def read_examples(
    data: str, split: str, sections: Sequence[str] = (), preferred: Sequence[str] = ()
) -> Iterator[tuple[str, Example]]:
    """Every row, with its place.

    The source is made of `sections` if given, else of `preferred` if the data has them all, else
    of the data's usual ones.
    """
    records = read_split(data, split)
    first = next(records, None)
    if first is None:
        raise UserError(f"{data}: there are no examples in the {split_name(split)} data")
    if not sections:
        usual = embedded.SECTIONS if data == embedded.NAME else ("source",)
        sections = preferred if preferred and first[1].keys() >= set(preferred) else usual
    for number, record in enumerate(itertools.chain([first], records), 1):
        yield record[0], _example(record, [name.lower() for name in sections], number)


def _example(record: Record, sections: Sequence[str], number: int) -> Example:
    row = record[1]
    if "summary" in sections:
        raise UserError("data.sections: 'summary' is what is predicted, so it can't be a section")
    summary = text_of(record, "summary") if "summary" in row else ""
    columns: dict[str, Any] = {
        name: value for name, value in row.items() if name not in ("id", "summary", *sections)
    }
    return Example(
        id=str(number if row.get("id") is None else row["id"]),
        sections={name: text_of(record, name) for name in sections},
        references=(summary,) if summary else (),
        columns=columns,
    )


def complete_examples(placed: Iterable[tuple[str, Example]]) -> Iterator[Example]:
    """Those that have both a source and a summary. The others are reported."""
    kept, skipped = 0, []
    for place, example in placed:
        if example.source and example.references:
            kept += 1
            yield example
        else:
            skipped.append(place)
    if not kept:
        raise UserError(
            f"{skipped[0]}: neither this row nor any other has a source and a 'summary'"
        )
    if skipped:
        places = "; ".join(skipped[:3]) + ("; ..." if len(skipped) > 3 else "")
        warnings.warn(
            f"left out {len(skipped)} example(s) with an empty source or summary: {places}",
            stacklevel=2,
        )
