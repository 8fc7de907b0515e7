"""A grid's cells, fed to one pool of workers."""

import logging
import math
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from swarmsum.errors import UserError, placed, some
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.grids.cells import Cell, expand
from swarmsum.experiments.grids.folder import GridFolder
from swarmsum.experiments.schedule import clock_text
from swarmsum.experiments.study import Study
from swarmsum.experiments.study_run import StudyRun
from swarmsum.experiments.workers.crew import Crew
from swarmsum.experiments.workers.pool import Pool, Tasks

if TYPE_CHECKING:
    from swarmsum.experiments.records.database import Database

log = logging.getLogger(__name__)

_SHARE_FOR_CELLS = 0.95
"""Of a deadline. The rest is for reading the data and starting the workers."""


class Listing:
    """A grid's studies, beside what its first start has fixed."""

    def __init__(self, content: Mapping[str, Any], origin: str, path: Path) -> None:
        with placed(origin):
            self.studies = expand(content)
        self.origin, self.path, grid, root = origin, path, GridFolder(path), RunFolder(path)
        self.known = grid.record() if grid.started else root.record() if root.started else {}
        self.threads = self.known.get("threads"), next(iter(self.studies.values())).threads


class GridRun:
    def __init__(self, listing: Listing, crew: Crew) -> None:
        """Checks every cell, and writes nothing."""
        studies, known, path = listing.studies, listing.known, listing.path
        self._grid, self._origin, self._crew = GridFolder(path), listing.origin, crew
        self._failures: list[str] = []
        self._ended, root = 0, RunFolder(path)
        for model, precision in {(study.model, study.precision) for study in studies.values()}:
            crew.machine(model, precision)
        self.workers = crew.capacity()
        # These stay as at first start, so that cells which are added later get the same.
        self.lanes = known.get("lanes", max(self.workers // len(studies), 1))
        rounds = math.ceil(len(studies) * self.lanes / self.workers)
        share = 1.0 if root.started else _SHARE_FOR_CELLS / rounds
        self._time_share = known.get("time_share", share)

        self._at_root: Cell | None = known.get("at_root") and Cell(**known["at_root"])
        if root.started and not self._grid.started:
            self._at_root = self._adopted(studies, root)
        self.runs = {
            cell: self._run_of(cell, study, RunFolder(path / self._place(cell)))
            for cell, study in studies.items()
        }
        for run in self.runs.values():
            if changes := run.changes():
                raise _another_study(run.folder, changes)

    def run(self, pool: Pool, database: "Database | None") -> None:
        with self._grid.owned():
            self._write_record()
            due = [cell for cell, run in self.runs.items() if not run.result]
            for run in self.runs.values():
                if database and run.result:
                    with run.opened(self.lanes, database):
                        pass  # Opening gives the database what it lacks.
            log.info(
                f"Running {len(due)} of {len(self.runs)} cells in {self._grid.path}: "
                f"{self.workers} worker(s) of {self._crew.threads} thread(s)"
            )
            cells = [self._tasks(cell, len(due), time.time(), database) for cell in due]
            try:
                pool.run(interleaved(iter(cells)))
            finally:
                for tasks in cells:
                    tasks.close()
        if self._failures:
            raise UserError(
                f"{len(self._failures)} of {len(self.runs)} cells failed; swarmsum compare "
                f"{self._grid.path} shows the others. {some(self._failures, 1)}"
            )

    def _place(self, cell: Cell) -> str:
        return "." if cell == self._at_root else f"cells/{cell.name}"

    def _run_of(self, cell: Cell, study: Study, folder: RunFolder) -> StudyRun:
        if minutes := study.budget.minutes:
            budget = study.budget.model_copy(update={"minutes": minutes * self._time_share})
            study = study.model_copy(update={"budget": budget})
        origin = ", ".join(filter(None, [self._origin, cell.model, cell.variant]))
        return StudyRun(study, origin, folder, self._crew)

    def _adopted(self, studies: Mapping[Cell, Study], root: RunFolder) -> Cell:
        """A single run that grows into a grid stays where it is, as one of the cells."""
        changes = {c: self._run_of(c, study, root).changes() for c, study in studies.items()}
        nearest = min(changes, key=lambda cell: len(changes[cell]))
        if changes[nearest]:
            raise _another_study(root, changes[nearest])
        return nearest

    def _write_record(self) -> None:
        places = {self._place(cell) for cell in self.runs}
        stored = {f"cells/{each.name}" for each in self._grid.path.glob("cells/*/")}
        if stored - places:
            log.info(f"{len(stored - places)} cell(s) are no longer listed. They stay on disk.")
        self._grid.write_record(
            {
                "threads": self._crew.threads,
                "lanes": self.lanes,
                "time_share": self._time_share,
                "at_root": self._at_root and self._at_root.model_dump(),
                "cells": [
                    cell.model_dump()
                    | {"folder": self._place(cell), "budget": run.plan.budget.model_dump()}
                    for cell, run in self.runs.items()
                ],
            }
        )

    def _tasks(self, cell: Cell, due: int, began: float, database: "Database | None") -> Tasks:
        run = self.runs[cell]
        try:
            with run.opened(self.lanes, database):
                yield from run.tasks(lambda: self.lanes, time.time(), cell.name)
        except UserError as error:
            self._failures.append(str(error))
            log.warning(f"{cell.name} failed: {error}")
        self._ended += 1
        left = (time.time() - began) / self._ended * (due - self._ended)
        log.info(f"Cell {self._ended} of {due} has ended; about {clock_text(left)} left")


def interleaved(waiting: Iterator[Tasks]) -> Tasks:
    """A cell starts only when those that have started can't use a free worker."""
    active: list[Tasks] = []
    while True:
        for tasks in list(active):
            try:
                task = next(tasks)
            except StopIteration:
                active.remove(tasks)
                continue
            if task:
                yield task
                break
        else:
            if new := next(waiting, None):
                active.append(new)
            elif active:
                yield None
            else:
                return


def _another_study(folder: RunFolder, changes: list[str]) -> UserError:
    return UserError(
        f"{folder.name} holds another study: {'; '.join(changes)}. A grid continues only with "
        "more cells or a higher budget; choose another --out"
    )
