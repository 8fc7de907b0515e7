"""Files of predictions or references, and pairing one with the other."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from swarmsum.data.readers import is_split_data, read_split, text_of
from swarmsum.data.records import is_tabular, read_lines
from swarmsum.errors import UserError


@dataclass(frozen=True)
class Summaries:
    origin: str
    texts: list[str]
    ids: list[str] | None


def read_summaries(data: str, split: str, column: str | None, role: str) -> Summaries:
    """From a data set, a table, or text with one summary a line.

    A table's column is `column`, or else the one called `role`, or else `summary`.
    """
    if not is_split_data(data) and not is_tabular(Path(data)):
        return Summaries(data, [text_of(line, "source") for line in read_lines(Path(data))], None)
    texts, ids = [], []
    for record in read_split(data, split):
        usual = role if role in record[1] else "summary"
        texts.append(text_of(record, column.lower() if column else usual))
        ids.append(record[1].get("id"))
    return Summaries(data, texts, None if None in ids else [str(each).strip() for each in ids])


def paired(predicted: Summaries, expected: Summaries) -> tuple[list[str], list[str], list[str]]:
    """Ids, predictions and references: by id if both files have ids, or else in order."""
    size = max(_length(predicted), _length(expected))
    if not size:
        raise UserError(f"{expected.origin}: there is nothing to score")
    if predicted.ids is None or expected.ids is None or predicted.ids == expected.ids:
        if min(len(predicted.texts), len(expected.texts)) < size:
            raise UserError(
                f"{predicted.origin} has {len(predicted.texts)} summaries and {expected.origin} "
                f"has {len(expected.texts)}; they must pair up, one to a line or row"
            )
        ids = expected.ids or predicted.ids or [str(number + 1) for number in range(size)]
        return ids[:size], predicted.texts[:size], expected.texts[:size]
    for one, other in (predicted, expected), (expected, predicted):
        counts, others = Counter(one.ids), set(other.ids or ())
        for name, count in counts.items():
            if count > 1:
                raise UserError(f"{one.origin}: the id {name!r} occurs {count} times; keep one")
            if name not in others:
                raise UserError(f"{other.origin} lacks the id {name!r}, which {one.origin} has")
    by_id = dict(zip(predicted.ids, predicted.texts, strict=True))
    return expected.ids, [by_id[name] for name in expected.ids], expected.texts


def _length(summaries: Summaries) -> int:
    """Blank lines at a file's end count only if the other file has something there."""
    texts = summaries.texts
    length = len(texts)
    while summaries.ids is None and length and not texts[length - 1]:
        length -= 1
    return length
