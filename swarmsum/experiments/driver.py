"""The driver: it owns a run's folder, and feeds the workers until there is a winner."""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from swarmsum.errors import UserError, placed
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.grids.comparison import Comparison, compare
from swarmsum.experiments.grids.folder import GridFolder
from swarmsum.experiments.grids.grid_run import GridRun, Listing
from swarmsum.experiments.result import Result
from swarmsum.experiments.study import StudySource, is_grid, name_of, read_content, study_of
from swarmsum.experiments.study_run import StudyRun
from swarmsum.experiments.workers.cluster import Cluster
from swarmsum.experiments.workers.crew import Crew, Placement
from swarmsum.experiments.workers.local import Local
from swarmsum.experiments.workers.pool import Pool

log = logging.getLogger(__name__)


def default_folder(study: StudySource) -> Path:
    return Path("runs", Path(name_of(study)).stem)


def run(
    study: StudySource,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    device: str = "auto",
    overrides: Sequence[str] = (),
    start_from: str | os.PathLike[str] | None = None,
    ray: str | None = None,
    cpus_per_trial: int | None = None,
    gpus_per_trial: float | None = None,
    storage: str | None = None,
) -> Result | Comparison:
    """Runs a study to its winner, or a grid to its comparison. The same call resumes either.

    Progress goes to the `swarmsum` logger. A full disk or a lost database raises OSError.

    Args:
        study: A study file, a recipe's name, or a mapping with a study file's keys.
        out: The run's folder. By default, `runs/` and the study's name.
        workers: How many trials run at once. By default, as many as the machine or cluster holds.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        overrides: Changes to the study, each as `a.b=VALUE`.
        start_from: An earlier run, whose trials a new one takes over where they fit.
        ray: The address of a running Ray cluster, on which the trials then run.
        cpus_per_trial: The cores for each trial.
        gpus_per_trial: Each trial's share of a GPU, up to 1.
        storage: The URL of a PostgreSQL database, which then gets every trial too.
    """
    began, origin, path = time.time(), name_of(study), Path(out) if out else default_folder(study)
    content = read_content(study, overrides)
    placement = Placement(workers, device, ray, cpus_per_trial, gpus_per_trial)
    if is_grid(content) or GridFolder(path).started:
        if start_from:
            raise UserError("--from starts one study, not a grid; leave it out")
        listing = Listing(content, origin, path)
        with _database(storage) as database, crew_for(placement, *listing.threads) as crew:
            GridRun(listing, crew).run(Pool(crew), database)
        return compare([path])

    with placed(origin):
        read, folder = study_of(content), RunFolder(path)
    threads = folder.first_threads(), read.threads
    with _database(storage) as database, crew_for(placement, *threads) as crew:
        crew.warm_up(read.model)
        own, pool = StudyRun(read, origin, folder, crew), Pool(crew)
        with own.opened(pool.size(), database, RunFolder(Path(start_from)) if start_from else None):
            if not own.result:
                log.info(
                    f"Tuning {read.model} with {read.optimizer.name} in {folder.name}: "
                    f"{pool.size()} worker(s) of {crew.threads} thread(s), {own.machine.device}, "
                    f"{own.machine.precision}"
                )
                pool.run(own.tasks(pool.size, began))
            return Result.model_validate_json(folder.result.read_bytes())


def crew_for(placement: Placement, first_threads: int | None, study_threads: int | None) -> Crew:
    """Threads change rounding, so a run keeps those of its first start."""
    threads = first_threads or study_threads or placement.cpus_per_trial
    return (Local if placement.ray is None else Cluster)(placement, threads)


@contextmanager
def _database(url: str | None) -> Iterator[Any]:
    if url is None:
        yield None
        return
    from swarmsum.experiments.records.database import Database  # SQLAlchemy is slow to load.

    database = Database(url)
    try:
        yield database
    finally:
        database.close()
