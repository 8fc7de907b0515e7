"""Examples by their value in a column, such as a subject."""

from collections.abc import Iterable, Mapping

import numpy as np

from swarmsum.data.columns import listing
from swarmsum.data.example import Example
from swarmsum.data.store import Split
from swarmsum.errors import UserError, unknown

_MOST_GROUPS = 1000
_NONE = "(none)"


def groups_of(examples: Iterable[Example], column: str) -> dict[str, list[int]]:
    """The rows that have each of the column's values."""
    groups: dict[str, list[int]] = {}
    columns: Mapping[str, object] = {}
    for row, example in enumerate(examples):
        columns = example.columns
        value = columns.get(column.strip().lower())
        groups.setdefault(_NONE if value in (None, "") else str(value), []).append(row)
        if len(groups) > _MOST_GROUPS:
            raise UserError(f"{column!r} has over {_MOST_GROUPS} values; group by another column")
    if [*groups] == [_NONE]:
        raise UserError(f"no column {column!r} to group by; {listing(columns)}")
    return dict(sorted(groups.items()))


def members(split: Split, name: str, wanted: Mapping[str, str | int]) -> Split:
    """The examples that have each column's wanted value. `name` is the split's."""
    for column, value in wanted.items():
        groups = groups_of(split, column)
        if str(value) not in groups:
            raise UserError(f"data.train_on: in the {name} split, {unknown(column, value, groups)}")
        split = split.take(np.array(groups[str(value)]))
    return split
