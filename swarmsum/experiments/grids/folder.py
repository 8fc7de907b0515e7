"""A grid's folder, and reading the cells of a grid or the one cell that a plain run is.

grid.json   the cells that the study file last listed, and where each one's run is
cells/      a run's folder for each
"""

import statistics
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from swarmsum.errors import UserError
from swarmsum.experiments.folder import FORMAT, RunFolder, claimed
from swarmsum.experiments.grids.cells import DEFAULTS, Cell
from swarmsum.experiments.objective import Objective
from swarmsum.experiments.result import Result
from swarmsum.experiments.study import Optimizer
from swarmsum.files import read_versioned, write_json


class GridFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._record = path, path / "grid.json"

    @property
    def started(self) -> bool:
        return self._record.exists()

    def record(self) -> dict[str, Any]:
        return read_versioned(self._record, "grid", FORMAT)

    def write_record(self, record: dict[str, Any]) -> None:
        write_json(self._record, {"format": FORMAT, **record})

    @contextmanager
    def owned(self) -> Iterator[None]:
        is_ours = self.started or RunFolder(self.path).started
        with claimed(self.path, str(self.path), "grid.lock", is_ours):
            yield


@dataclass
class CellRun:
    cell: Cell
    row: str
    """The model's or variant's name in tables."""
    folder: RunFolder
    budget: dict[str, Any]

    @cached_property
    def record(self) -> dict[str, Any]:
        return self.folder.record()

    @cached_property
    def result(self) -> Result | None:
        return Result.current(self.folder.result, self.budget)

    @property
    def objective(self) -> Objective:
        return Objective(self.record["study"]["objective"][0])

    @property
    def validated_on(self) -> tuple[Any, ...]:
        """Validation scores can be compared only between cells in which this is equal."""
        return self.cell.fold, self.record["data_spec"].get("train_on")

    def validation_value(self) -> float:
        """The winner's mean over its fresh seeds, where it had any."""
        assert self.result
        (winner,) = (each for each in self.result.finalists if each.trial == self.result.trial)
        alone = self.objective.value(self.result.scores["validation"]["winner"])
        return statistics.fmean(winner.values or [alone])


def cells_in(path: Path) -> list[CellRun]:
    grid = GridFolder(path)
    if not grid.started:
        folder = RunFolder(path)
        record = folder.record()
        study, fold = record["study"], record["data_spec"].get("fold", {}).get("number")
        label = Optimizer(**study["optimizer"]).label
        cell = Cell(model=study["model"], optimizer=label, seed=study["seed"], fold=fold)
        return [CellRun(cell, cell.model, folder, record["budget"])]
    entries = [(Cell(**entry), entry) for entry in grid.record()["cells"]]
    several_models = len({cell.model for cell, _ in entries}) > 1
    return [
        CellRun(
            cell,
            " / ".join(filter(None, [cell.model * several_models, cell.variant])) or cell.model,
            RunFolder(path / entry["folder"]),
            entry["budget"],
        )
        for cell, entry in entries
    ]


def best_on_validation(cells: Sequence[CellRun]) -> CellRun | None:
    """Among the finished cells that share the first one's validation data."""
    finished = [each for each in cells if each.result]
    if not finished:
        return None
    rivals = [each for each in finished if each.validated_on == finished[0].validated_on]
    sign = 1 if finished[0].objective.maximized else -1
    return max(rivals, key=lambda e: (sign * e.validation_value(), e.cell.optimizer != DEFAULTS))


def refuse_a_grid(path: Path, cause: str) -> None:
    if GridFolder(path).started:
        example = cells_in(path)[0].folder.name
        raise UserError(f"{path} is a grid, and {cause}; name one cell, such as {example}")
