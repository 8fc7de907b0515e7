"""Records as examples. Whatever can't become one is counted, with its place."""

import itertools
import json
import math
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from swarmsum.data.columns import Roles, find_roles, listing
from swarmsum.data.example import Example
from swarmsum.data.markup import Damaged, TooLong, marked_sentences, source_text, summary_text
from swarmsum.data.names import SplitNamer
from swarmsum.data.records import Part, Record
from swarmsum.data.spec import DataSpec
from swarmsum.data.text import split_sentences
from swarmsum.errors import UserError, some

_ROWS_TO_JUDGE_BY = 200
_ALTERNATIVES = ("references", "summaries", "targets")


class Row(NamedTuple):
    place: str
    example: Example
    """Empty, if the record is damaged."""
    split: str | None
    damage: str | None


class Reader:
    def __init__(self, spec: DataSpec, preferred: Sequence[str] = ()) -> None:
        """`preferred` are the sections to read if the spec names none and the data has them."""
        self._spec, self._preferred, self._namer = spec, preferred, SplitNamer(spec.splits)
        self._count = 0
        self.has_ids = True
        self.columns = ""
        """Of the first part, for messages."""

    def rows(self, part: Part) -> Iterator[Row]:
        records = part.read()
        top = list(itertools.islice(records, _ROWS_TO_JUDGE_BY))
        present = list(dict.fromkeys(name for record in top for name in record.row))
        if not present:
            if top:
                raise UserError(f"{top[0].place}: {top[0].damage or 'there are no columns'}")
            warnings.warn(f"{part.name} holds no examples", stacklevel=2)
            return
        self.columns = self.columns or listing(present)
        roles = find_roles(part.name, present, self._spec, [self._preferred, part.sections])
        self.has_ids &= roles.id is not None
        summaries = [record.row.get(roles.summary or "") for record in top]
        as_references = self._lists_are_references(part, roles, summaries)
        # Where no summary marks its sentences, as in line-aligned files, they have to be found.
        unmarked = not any(map(_marks_sentences, summaries))
        for place, row, damage in itertools.chain(top, records):
            self._count += 1
            split, name = part.split, _id(row.get(roles.id or "")) or str(self._count)
            try:
                if damage:
                    raise Damaged(damage)
                if roles.split and row.get(roles.split) not in (None, ""):
                    split = self._split(Record(place, row), roles.split)
                example = _example(name, place, row, roles, as_references, unmarked)
                yield Row(place, example, split, None)
            except Damaged as error:
                yield Row(
                    place, Example(name, dict.fromkeys(roles.sections, "")), split, str(error)
                )

    def _split(self, record: Record, column: str) -> str:
        value = str(record.row[column])
        if split := self._namer.exactly(value):
            return split
        if any(self._spec.splits.model_dump().values()):
            raise Damaged(f"its split, {value!r:.40}, is none of data.splits")
        raise UserError(
            f"{record.place}: unknown split {value!r:.40} in the column {column!r}; say what it "
            "is, as with --set data.splits.validation=NAME"
        )

    def _lists_are_references(self, part: Part, roles: Roles, summaries: list[Any]) -> bool:
        if self._spec.summary_lists:
            return self._spec.summary_lists == "references"
        assumed = "references" if roles.summary in _ALTERNATIVES else "sentences"
        lists = (each for each in summaries if isinstance(each, list) and len(each) > 1)
        # Lists of tokens leave no doubt.
        if any(isinstance(each[0], str) for each in lists):
            meaning = (
                "alternative references" if assumed == "references" else "one summary's sentences"
            )
            warnings.warn(
                f"{roles.summary!r} holds lists, which were taken as {meaning}; say which with "
                "--set data.summary_lists=sentences or =references",
                stacklevel=2,
            )
        return assumed == "references"


def _marks_sentences(value: Any) -> bool:
    if isinstance(value, list):
        return True
    try:
        return len(marked_sentences(value) or []) > 1 or "\n" in summary_text(value)
    except (Damaged, TooLong):
        return False


def _id(value: Any) -> str:
    if isinstance(value, float):  # As pandas makes of whole numbers beside a gap.
        value = int(value) if value.is_integer() else value if math.isfinite(value) else None
    return "" if value is None else str(value).strip()


def _example(
    name: str, place: str, row: dict[str, Any], roles: Roles, as_references: bool, unmarked: bool
) -> Example:
    column, sections = None, {}
    try:
        for section, column in roles.sections.items():
            sections[section] = source_text(_unless_nan(row.get(column)))
        column = roles.summary
        value = _unless_nan(row.get(column or ""))
        alternatives = value if as_references and isinstance(value, list) else [value]
        references = [summary_text(each) for each in alternatives]
    except Damaged as error:
        raise Damaged(f"{column!r} {error}") from None
    except TooLong as error:
        raise UserError(f"{place}: {column!r} {error}") from None
    if unmarked or (as_references and not any("\n" in each for each in references)):
        references = ["\n".join(split_sentences(each)) for each in references]
    taken = roles.columns()
    columns = {key: _kept(value) for key, value in row.items() if key not in taken}
    try:
        json.dumps([name, columns], ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise Damaged("it holds half of a \\u surrogate pair") from None
    return Example(name, sections, tuple(filter(None, references)), columns)


def _unless_nan(value: Any) -> Any:
    return None if isinstance(value, float) and math.isnan(value) else value


def _kept(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, str):
        return value.strip()
    return json.loads(json.dumps(value, default=str), parse_constant=lambda name: None)


class Losses:
    """The examples that were left out, by cause."""

    def __init__(self) -> None:
        self._places: dict[str, list[str]] = defaultdict(list)

    def add(self, kind: str, place: str) -> None:
        self._places[kind].append(place)

    def counts(self) -> dict[str, int]:
        return {kind: len(places) for kind, places in self._places.items()}

    def messages(self) -> list[str]:
        return [f"{len(at)} example(s) {kind}: {some(at)}" for kind, at in self._places.items()]
