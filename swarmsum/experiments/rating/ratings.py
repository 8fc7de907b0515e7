"""Filled sheets, read back: each system's means, and how well the raters agree."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from swarmsum.data.layouts.grids import read_delimited, read_sheets
from swarmsum.data.records import Record
from swarmsum.errors import UserError
from swarmsum.experiments.grids.significance import estimate
from swarmsum.experiments.rating.sheets import CRITERIA, FORMAT, KEY, SCALE
from swarmsum.files import read_versioned

_COLUMNS = {"item", *CRITERIA}
_SUFFIXES = (".xlsx", ".csv", ".tsv")

Ratings = dict[tuple[str, str], int]
"""By item and criterion."""


def read_ratings(folder: Path, files: Sequence[Path] = ()) -> dict[str, Any]:
    """Each file is one rater's. By default they are the folder's spreadsheets."""
    key = read_versioned(folder / KEY, "rating folder", FORMAT)
    items = key["items"]
    found = {path: _read(path, items) for path in files or _sheets_in(folder)}
    sheets = {path: own for path, own in found.items() if own}
    if not sheets:
        raise UserError(f"{folder}: no sheet has a rating yet; fill in {' and '.join(CRITERIA)}")
    # A sheet that was saved under a second name would count as a second rater who agrees.
    for path in sheets:
        twin = next(other for other in sheets if other.stem == path.stem or other == path)
        if twin != path:
            raise UserError(f"{twin} and {path} seem to be one rater's; remove or rename one")
    for path, own in found.items():
        if missing := len(items) * len(CRITERIA) - len(own):
            warnings.warn(f"{path}: {missing} rating(s) are missing", stacklevel=2)

    systems: dict[str, dict[str, Any]] = {name: {} for name in key["systems"]}
    agreement = {}
    for criterion in CRITERIA:
        given = {
            item: [own[item, criterion] for own in sheets.values() if (item, criterion) in own]
            for item in items
        }
        agreement[criterion] = krippendorff_alpha(given.values())
        means: dict[str, list[float]] = defaultdict(list)
        for item, ratings in given.items():
            means[items[item]["system"]] += [fmean(ratings)] if ratings else []
        for name, own_means in means.items():
            summary = own_means and estimate(own_means).model_dump() | {"examples": len(own_means)}
            systems[name][criterion] = summary or None
    return {"raters": len(sheets), "systems": systems, "agreement": agreement}


def krippendorff_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """For interval data. None if nothing was rated twice, or all ratings are the same."""
    paired = [np.array(unit, float) for unit in units if len(unit) > 1]
    every = np.concatenate([np.empty(0), *paired])
    if not paired or not every.var():
        return None
    within = sum(len(unit) * unit.var(ddof=1) for unit in paired) / len(every)
    return float(1 - within / every.var(ddof=1))


def _sheets_in(folder: Path) -> list[Path]:
    """Without the lock files of a spreadsheet that is open."""
    files = (path for path in folder.iterdir() if not path.name.startswith(("~$", ".")))
    return sorted(path for path in files if path.suffix.lower() in _SUFFIXES)


def _records(path: Path) -> Iterator[Record]:
    if path.suffix.lower() not in _SUFFIXES:
        raise UserError(f"{path}: save it as .xlsx or CSV")
    if path.suffix.lower() == ".xlsx":
        return (record for rows in read_sheets(path, _COLUMNS).values() for record in rows)
    return read_delimited(path, _COLUMNS)


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return np.nan


def _read(path: Path, items: Mapping[str, Any]) -> Ratings:
    ratings: Ratings = {}
    for place, row, damage in _records(path):
        if damage:
            raise UserError(f"{place}: {damage}; save the sheet again")
        for name in sorted(_COLUMNS - row.keys()):
            raise UserError(f"{path} has no column {name!r}; keep the sheet's header as it was")
        item = str(row["item"]).strip().lower()
        if item not in items:
            raise UserError(
                f"{place}: {item[:40]!r} is no item of these sheets; restore or remove it"
            )
        for criterion in CRITERIA:
            if not (text := str(row[criterion]).strip()):
                continue
            if (rating := _number(text)) not in SCALE:
                raise UserError(
                    f"{place}: {criterion} is {text[:40]!r}; write a whole number from "
                    f"{SCALE[0]} to {SCALE[-1]}, or leave it empty"
                )
            if ratings.setdefault((item, criterion), int(rating)) != rating:
                raise UserError(f"{place}: {item} was rated before, differently; keep one row")
    return ratings
