"""Examples by their value in a column, such as a subject."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from swarmsum.data.columns import listing
from swarmsum.data.example import Example
from swarmsum.data.store import Split
from swarmsum.errors import UserError, some, unknown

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


class Regrouping:
    """Replaces columns' values as `data.regroup` says. Other values stay."""

    def __init__(self, columns: Mapping[str, Mapping[str, Sequence[str | int]]]) -> None:
        self._new = {
            (column, str(old)): new
            for column, groups in columns.items()
            for new, values in groups.items()
            for old in values
        }
        self._columns, self._unused = list(columns), dict.fromkeys(self._new)

    def applied(self, example: Example) -> Example:
        for column in self._columns:
            key = column, str(example.columns.get(column))
            if key in self._new:
                self._unused.pop(key, None)
                example = replace(example, columns={**example.columns, column: self._new[key]})
        return example

    def warn_of_unused(self) -> None:
        if self._unused:
            values = some([f"{column} {value!r}" for column, value in self._unused])
            warnings.warn(f"data.regroup: no example has {values}", stacklevel=2)
