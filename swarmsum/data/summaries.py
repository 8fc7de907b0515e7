"""Files of predictions or references, and pairing one with the other."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from swarmsum.data.columns import listing
from swarmsum.data.documents import is_plain_text, rows_of
from swarmsum.data.example import Example
from swarmsum.data.layouts.lines import read_lines
from swarmsum.data.markup import Damaged, TooLong, summary_text
from swarmsum.data.names import ABSTRACTS, IDS, PREDICTIONS, SOURCES, SUMMARIES
from swarmsum.data.origin import Origin
from swarmsum.data.records import Record
from swarmsum.data.spec import DataSpec
from swarmsum.errors import UserError

_REFERENCES = ("reference", "references", "ref")


@dataclass(frozen=True)
class Summaries:
    origin: str
    examples: list[Example]
    """A prediction is its example's one reference."""
    has_ids: bool


def read_predictions(data: str, split: str | None, column: str | None) -> Summaries:
    """From a table, a folder with a file for each, or text with one a line."""
    if is_plain_text(data):
        return _of_records(data, list(read_lines(Path(data), "summary")), "summary", False)
    records = _records(DataSpec(path=data), split, column)
    return _of_records(data, records, _column(data, records, column, "prediction"), False)


def read_references(spec: DataSpec, split: str | None, column: str | None) -> Summaries:
    """From the same, or from any data set, whose sources then come with them."""
    data, alternatives = spec.path, spec.summary_lists
    if is_plain_text(data):
        return _of_records(data, list(read_lines(Path(data), "summary")), "summary", False)
    origin = Origin(spec)
    with origin.reporting():
        first = next((r for part in origin.parts() for r in part.read() if not r.damage), None)
    if first and (spec.named_columns() or _is_data(first.row)):
        if column:
            spec = spec.model_copy(
                update={"columns": spec.columns.model_copy(update={"summary": column})}
            )
        rows = rows_of(spec, split)
        for row in rows:
            if row.damage:
                raise UserError(f"{row.place}: {row.damage}")
        has_ids = bool(spec.columns.id or first.row.keys() & IDS)
        return Summaries(data, [row.example for row in rows], has_ids)
    records = _records(spec, split, column)
    column = _column(data, records, column, "reference")
    return _of_records(data, records, column, alternatives != "sentences")


def _is_data(row: dict[str, object]) -> bool:
    """A file without highlights is read as a source with an empty summary, and is no data."""
    has_source = row.keys() & (SOURCES | ABSTRACTS)
    return (
        bool(has_source)
        and len(row.keys() & (SOURCES | ABSTRACTS | SUMMARIES)) > 1
        and row.get("summary") != ""
    )


def _records(spec: DataSpec, split: str | None, column: str | None) -> list[Record]:
    if column:
        spec = spec.model_copy(update={"sections": [column]})  # So that its header is found.
    origin = Origin(spec)
    with origin.reporting():
        parts = list(origin.parts())
        named = [part for part in parts if part.split == (split or "test")]
        return [_as_summary(record) for part in named or parts for record in part.read()]


def _as_summary(record: Record) -> Record:
    is_bare_file = record.row.keys() >= {"id", "source"} and record.place.endswith(
        (".txt", ".txt.gz")
    )
    if is_bare_file and not record.row["summary"]:
        return record._replace(row={"id": record.row["id"], "summary": record.row["source"]})
    return record


def _column(data: str, records: list[Record], named: str | None, role: str) -> str:
    present = list(dict.fromkeys(name for record in records[:200] for name in record.row))
    own = PREDICTIONS if role == "prediction" else _REFERENCES
    for names in [[named.strip().lower()]] if named else [own, ["summary"], SUMMARIES, ABSTRACTS]:
        if len(found := [name for name in present if name in names]) == 1:
            return found[0]
        if found:
            break
    if not present:
        return ""
    raise UserError(
        f"{data}: which column is the {role}? ({listing(present)}). Name it with --{role}-column"
    )


def _of_records(data: str, records: list[Record], column: str, alternatives: bool) -> Summaries:
    def texts(record: Record) -> Iterator[str]:
        if record.damage or column not in record.row:
            raise UserError(f"{record.place}: {record.damage or f'no column {column!r}'}")
        value = record.row[column]
        several = alternatives and isinstance(value, list) and column in ("references", "summaries")
        try:
            yield from map(summary_text, value if several else [value])
        except (Damaged, TooLong) as error:
            raise UserError(f"{record.place}: {column!r} {error}") from None

    id_column = next((name for name in IDS if records and name in records[0].row), "")
    ids = [
        str(record.row.get(id_column) or number).strip() for number, record in enumerate(records, 1)
    ]
    examples = [
        Example(name, {}, tuple(filter(None, texts(record))))
        for name, record in zip(ids, records, strict=True)
    ]
    return Summaries(data, examples, bool(id_column))


def paired(predicted: Summaries, expected: Summaries) -> tuple[list[str], list[Example]]:
    """Each prediction and its example: by id if both files have ids, or else in order."""
    size = max(_length(predicted), _length(expected))
    if not size:
        raise UserError(f"{expected.origin}: there is nothing to score")
    ours, theirs = ([example.id for example in each.examples] for each in (predicted, expected))
    texts = ["".join(example.references) for example in predicted.examples]
    if not predicted.has_ids or not expected.has_ids or ours == theirs:
        if min(len(ours), len(theirs)) < size:
            raise UserError(
                f"{predicted.origin} has {len(ours)} summaries and {expected.origin} "
                f"has {len(theirs)}; they must pair up, one to a line or row"
            )
        ids = theirs if expected.has_ids else ours
        return texts[:size], [
            replace(e, id=i) for e, i in zip(expected.examples[:size], ids, strict=False)
        ]
    for one, ids, other, others in (
        (predicted, ours, expected, {*theirs}),
        (expected, theirs, predicted, {*ours}),
    ):
        for name, count in Counter(ids).items():
            if count > 1:
                raise UserError(f"{one.origin}: the id {name!r} occurs {count} times; keep one")
            if name not in others:
                raise UserError(f"{other.origin} lacks the id {name!r}, which {one.origin} has")
    by_id = dict(zip(ours, texts, strict=True))
    return [by_id[name] for name in theirs], expected.examples


def _length(summaries: Summaries) -> int:
    """Blank lines at a file's end count only if the other file has something there."""
    length = len(summaries.examples)
    while not summaries.has_ids and length and not summaries.examples[length - 1].references:
        length -= 1
    return length
