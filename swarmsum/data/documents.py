"""What there is to summarize: a data set, a table, a text file or standard input."""

import sys
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from swarmsum.data.dataset import Dataset
from swarmsum.data.example import Example
from swarmsum.data.layouts.archives import is_archive
from swarmsum.data.layouts.lines import read_lines
from swarmsum.data.layouts.stories import read_stories
from swarmsum.data.layouts.tables import is_table
from swarmsum.data.names import split_name
from swarmsum.data.origin import Origin, is_named, partner_of
from swarmsum.data.reader import Losses, Reader, Row
from swarmsum.data.records import Part
from swarmsum.data.spec import DataSpec
from swarmsum.errors import UserError
from swarmsum.files import STANDARD_INPUT, format_of


def is_plain_text(data: str) -> bool:
    path = Path(data)
    is_set = is_named(data) or path.is_dir() or is_archive(data)
    return not is_set and not is_table(path.name, or_refused=True)


def read_documents(
    spec: DataSpec, split: str | None, by_line: bool, preferred: Sequence[str]
) -> list[Example]:
    """Plain text is one document, unless `by_line`. Empty and damaged ones keep their place."""
    path = Path(spec.path)
    if not is_plain_text(spec.path):
        rows = rows_of(spec, split, preferred)
    elif path == STANDARD_INPUT and sys.stdin.isatty():
        raise UserError("name a file to summarize, or pipe text in")
    else:
        by_line = by_line or format_of(path.name) in (".source", ".src") or _is_aligned(path)
        read = partial(read_lines, path) if by_line else partial(read_stories, [path], {})
        rows = list(Reader(spec).rows(Part(spec.path, None, read)))
    losses = Losses()
    for row in rows:
        if not row.example.source:
            kind = "get an empty summary, being " + ("damaged" if row.damage else "empty")
            losses.add(kind, f"{row.place}: {row.damage}" if row.damage else row.place)
    if not any(row.example.source for row in rows):
        cause = "".join(f"; {row.place}: {row.damage}" for row in rows[:1] if row.damage)
        raise UserError(f"{spec.path}: there is no text to summarize{cause}")
    for message in losses.messages():
        warnings.warn(message, stacklevel=2)
    return [row.example for row in rows]


def _is_aligned(path: Path) -> bool:
    """`article.txt` beside `summary.txt` may well be one document; `src.txt` never is."""
    return path.name.lower().startswith("src") and partner_of(path) is not None


def rows_of(spec: DataSpec, split: str | None, preferred: Sequence[str] = ()) -> list[Row]:
    """Every row of a split, in order. By default of the only split, or else of the test split."""
    origin, reader, wanted = Origin(spec), Reader(spec, preferred), split_name(split or "test")
    with origin.reporting() as messages:
        parts = list(origin.parts())
        named = [part for part in parts if part.split == wanted]
        rows = [row for part in named or parts for row in reader.rows(part)]
    for message in messages:
        warnings.warn(message, stacklevel=2)
    splits = {row.split for row in rows if not row.damage}
    if wanted in splits or not rows:
        rows = [row for row in rows if row.split == wanted or (row.damage and not row.split)]
    elif split or len(splits) > 1:
        with warnings.catch_warnings(action="ignore"):
            summarized = any(row.example.references for row in rows)
            examples = Dataset(spec, preferred, summarized).pick(wanted)[1]
        return [Row(f"{spec.path}, id {each.id}", each, wanted, None) for each in examples]
    return [row._replace(place=origin.shown(row.place)) for row in rows]
