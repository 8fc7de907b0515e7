"""The cells of several runs and grids, if their scores mean the same."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from swarmsum.errors import UserError
from swarmsum.experiments.folder import differences
from swarmsum.experiments.grids.cells import DEFAULTS
from swarmsum.experiments.grids.folder import CellRun, cells_in
from swarmsum.experiments.study import NO_SEARCH


def gather(paths: Sequence[Path]) -> list[CellRun]:
    """A model that two folders set up differently gets a row for each, named by its folder."""
    found = {path: cells_in(path) for path in paths}
    started = {path: [c for c in cells if c.folder.started] for path, cells in found.items()}
    meanings = {path: _meaning(cells) for path, cells in started.items() if cells}
    for path, meaning in meanings.items():
        first = next(iter(meanings))
        if changes := list(differences(meanings[first], meaning)):
            raise UserError(
                f"{first} and {path} can't be compared, since their scores mean different things: "
                f"{'; '.join(changes)}. Compare each alone"
            )

    setups: dict[str, dict[str, Path]] = defaultdict(dict)
    homes = {}
    for path, cells in started.items():
        # A search tells more of its row's setup than the defaults do.
        for each in sorted(
            cells, key=lambda c: c.record["study"]["optimizer"]["name"] == NO_SEARCH
        ):
            if (path, each.row) not in homes:
                homes[path, each.row] = setups[each.row].setdefault(_setup(each), path)
    seen: dict[tuple[Any, ...], Path] = {}
    for path, cells in found.items():
        for each in cells:
            if len(setups[each.row]) > 1:
                each.row = f"{each.row} ({homes.get((path, each.row), path)})"
            key = each.row, each.cell.optimizer, each.cell.seed, each.cell.fold
            if seen.setdefault(key, path) != path and each.cell.optimizer != DEFAULTS:
                raise UserError(
                    f"{seen[key]} and {path} both hold {each.row} with {each.cell.optimizer} on "
                    f"seed {each.cell.seed}, which would count twice; leave one out"
                )
    return [each for cells in found.values() for each in cells]


def _meaning(cells: Sequence[CellRun]) -> dict[str, Any]:
    """A grid's variants may read the data differently, so all their readings count."""
    study, record = cells[0].record["study"], cells[0].record
    folds = record["data_spec"].get("fold", {}).get("of")
    splits = [name for name in ("train", "validation", "test") if name in record["data"]]
    data = {name: " and ".join(sorted({c.record["data"][name] for c in cells})) for name in splits}
    scoring = ["objective", "rouge", *["bertscore"] * ("bertscore" in cells[0].objective.weights)]
    return {key: study[key] for key in scoring} | {"data": data, "folds": folds}


def _setup(cell: CellRun) -> str:
    study = cell.record["study"]
    kept = {key: study[key] for key in ("model", "space", "constraints", "search")}
    return json.dumps([kept, cell.budget], sort_keys=True)
