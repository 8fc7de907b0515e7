"""The driver: it owns a run's folder, and feeds the workers until there is a winner."""

import logging
import os
import time
from collections.abc import Sequence
from pathlib import Path

from swarmsum.errors import UserError, placed
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.grids.comparison import Comparison, compare
from swarmsum.experiments.grids.folder import GridFolder
from swarmsum.experiments.grids.grid_run import GridRun
from swarmsum.experiments.machine import workers_and_threads
from swarmsum.experiments.pool import Pool
from swarmsum.experiments.result import Result
from swarmsum.experiments.study import StudySource, is_grid, name_of, read_content, study_of
from swarmsum.experiments.study_run import StudyRun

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
) -> Result | Comparison:
    """Runs a study to its winner, or a grid to its comparison. The same call resumes either.

    Progress goes to the `swarmsum` logger.

    Args:
        study: A study file, a recipe's name, or a mapping with a study file's keys.
        out: The run's folder. By default, `runs/` and the study's name.
        workers: How many trials run at once. By default, one for each core, up to 8.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        overrides: Changes to the study, each as `a.b=VALUE`.
        start_from: An earlier run, whose trials a new one takes over where they fit.
    """
    began, origin, path = time.time(), name_of(study), Path(out) if out else default_folder(study)
    content = read_content(study, overrides)
    if is_grid(content) or GridFolder(path).started:
        if start_from:
            raise UserError("--from starts one study, not a grid; leave it out")
        GridRun(content, origin, path, workers, device).run()
        return compare([path])

    with placed(origin):
        read, folder = study_of(content), RunFolder(path)
    fixed = folder.record()["threads"] if folder.started else read.threads
    workers, threads = workers_and_threads(workers, fixed)
    with Pool(workers, threads) as pool:
        pool.warm_up(read.model)
        own = StudyRun(read, origin, folder, device, threads)
        with folder.owned():
            own.open(RunFolder(Path(start_from)) if start_from else None)
            if not own.result:
                log.info(
                    f"Tuning {read.model} with {read.optimizer.name} in {folder.name}: {workers} "
                    f"worker(s) of {threads} thread(s), {own.machine.device}, "
                    f"{own.machine.precision}"
                )
                pool.run(own.tasks(workers, began))
            return Result.model_validate_json(folder.result.read_bytes())
