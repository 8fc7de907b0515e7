"""Seeded divisions of data: for splits that it lacks, and for cross-validation."""

import hashlib
from collections.abc import Iterator

import numpy as np

from swarmsum.data.columns import listing
from swarmsum.data.spec import Fold, Holdout
from swarmsum.data.store import Split
from swarmsum.errors import UserError


def divide(examples: Split, rule: Holdout, by_id: bool, with_test: bool) -> dict[str, Split]:
    """By hash, an example's split doesn't depend on the other examples or on their order."""
    if rule.date:
        dates = _dates(examples, rule.date)
        # The share of examples that are later, or as late: equal dates stay together.
        draws = 1 - (np.searchsorted(np.sort(dates), dates) + 0.5) / len(dates)
    else:
        texts = (example.id if by_id else example.source for example in examples)
        keys = _values(examples, rule.group) if rule.group else texts
        draws = np.array([_draw(key, rule.seed) for key in keys])
    distinct, held = np.unique(draws), ["test"] * (with_test and rule.test > 0) + ["validation"]
    if len(distinct) <= len(held):
        return {"train": examples}
    splits, start, share = {}, 0, 0.0
    for index, name in enumerate(held):
        share += getattr(rule, name)
        # However little data there is, every split gets some.
        end = int(
            np.clip(np.searchsorted(distinct, share), start + 1, len(distinct) - len(held) + index)
        )
        splits[name] = examples.take(
            np.flatnonzero((draws >= distinct[start]) & (draws < distinct[end]))
        )
        start = end
    return {
        "train": examples.take(np.flatnonzero(draws >= distinct[start])),
        **dict(reversed(splits.items())),
    }


def cross_validated(examples: Split, rule: Holdout, fold: Fold) -> dict[str, Split]:
    """The fold is the test split. Equal texts, or a group's, always share a fold."""
    if rule.date:
        raise UserError("folds mix earlier and later examples; remove folds or data.holdout.date")
    keys = _values(examples, rule.group) if rule.group else (each.source for each in examples)
    # Drawn apart from the validation share, which would otherwise come from one fold alone.
    distinct, ranks = np.unique([_draw(f"fold:{k}", rule.seed) for k in keys], return_inverse=True)
    if len(distinct) < fold.of:
        raise UserError(f"{fold.of} folds need more than {len(distinct)} distinct texts or groups")
    held = ranks % fold.of == fold.number - 1
    rest = divide(examples.take(np.flatnonzero(~held)), rule, by_id=False, with_test=False)
    return rest | {"test": examples.take(np.flatnonzero(held))}


def _draw(key: str, seed: int) -> float:
    return int.from_bytes(hashlib.sha256(f"{seed}:{key}".encode()).digest()[:6]) / 2**48


def _values(examples: Split, column: str) -> Iterator[str]:
    for example in examples:
        row = {"id": example.id, **example.sections, **example.columns}
        value = row.get(column.strip().lower())
        if value in (None, ""):
            raise UserError(f"data.holdout: example {example.id} has no {column!r}; {listing(row)}")
        yield str(value)


def _dates(examples: Split, column: str) -> np.ndarray:
    import pandas as pd

    values = list(_values(examples, column))
    dates = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
    for row in np.flatnonzero(dates.isna()).tolist():
        raise UserError(
            f"data.holdout: example {examples[row].id} has the date {values[row]!r:.40}; write "
            "dates as 2024-12-31 or 2024, since other orders are ambiguous"
        )
    return dates.tz_localize(None).to_numpy()
