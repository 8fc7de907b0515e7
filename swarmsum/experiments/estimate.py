"""How long a study or grid will take, from a few seconds of training each model."""

import math
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from swarmsum.errors import UserError, placed
from swarmsum.experiments.driver import crew_for
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.grids.folder import GridFolder
from swarmsum.experiments.grids.grid_run import GridRun, Listing
from swarmsum.experiments.job import execute
from swarmsum.experiments.study import StudySource, is_grid, name_of, read_content, study_of
from swarmsum.experiments.study_run import StudyRun
from swarmsum.experiments.workers.crew import Placement
from swarmsum.models.devices import gpu_number

_PROBE_SECONDS, _PROBE_EXAMPLES = 3, 32
_LEAST_SHARE_TRAINED = 0.4
"""With successive halving and trials that reuse weights, at tens of trials."""
_DEARER_SETTINGS = 1.5
"""A search also tries larger models and wider beams than the defaults."""


@dataclass(frozen=True)
class _Pace:
    """Seconds for one example, with the default settings."""

    training: float
    scoring: float


def dry_run(
    study: StudySource, path: Path, placement: Placement, overrides: Sequence[str]
) -> dict[str, Any]:
    """Checks all that `run` would, and writes nothing but the cache."""
    if placement.ray is not None:
        raise UserError("--dry-run times this machine; leave out --ray, and give --workers")
    origin, content = name_of(study), read_content(study, overrides)
    if is_grid(content) or GridFolder(path).started:
        listing = Listing(content, origin, path)
        crew = crew_for(placement, *listing.threads)
        runs = [((c.model, c.variant), run) for c, run in GridRun(listing, crew).runs.items()]
    else:
        with placed(origin):
            read, folder = study_of(content), RunFolder(path)
        crew = crew_for(placement, folder.first_threads(), read.threads)
        runs = [((read.model, None), StudyRun(read, origin, folder, crew))]
        if changes := runs[0][1].changes():
            raise UserError(f"{path} holds another study: {'; '.join(changes)}")
    workers, gpu = crew.capacity(), gpu_number(placement.device) or 0
    due = [(row, run) for row, run in runs if not run.result]
    paces = {row: _probe(run, gpu) for row, run in dict(due).items()}
    at_once = 1 if len(runs) == 1 else min(workers, len(due) or 1)
    bounds = [_seconds(run, paces[row], workers / at_once) for row, run in due]
    return {
        "studies": len(runs),
        "to_run": len(due),
        "workers": workers,
        "low_seconds": sum(low for low, _ in bounds) / at_once,
        "high_seconds": sum(high for _, high in bounds) / at_once,
    }


def _probe(run: StudyRun, gpu: int) -> _Pace:
    machine = run.machine.on_gpu(gpu)
    plan, space = run.plan, run.plan.search_space
    train = plan.splits["train"].sample(plan.study.search.train_examples)
    scored = plan.splits["validation"].sample(_PROBE_EXAMPLES)
    settings = space.settings(space.space.nearest(space.defaults))
    job = replace(plan.job(settings, plan.study.seed, train, scored), by=None)
    # The first round prepares the data, which a run does only once.
    for seconds in 0, _PROBE_SECONDS:
        with tempfile.TemporaryDirectory() as store:
            found = execute(replace(job, deadline=time.time() + seconds), machine, Path(store))
    training = found.scores["train-seconds"] / found.trained
    return _Pace(training / len(train), found.scores["decode-seconds"] / len(scored))


def _seconds(run: StudyRun, pace: _Pace, workers: float) -> tuple[float, float]:
    plan, search = run.plan, run.plan.study.search
    sizes = {name: len(split) for name, split in plan.splits.items()}
    training = pace.training * min(search.train_examples or math.inf, sizes["train"])
    scoring = pace.scoring * min(search.validation_examples or math.inf, sizes["validation"])
    trials = plan.budget.trials or math.inf
    retraining = pace.training * sizes["train"] + pace.scoring * sizes["validation"]
    ending = min(search.finalists, trials) * search.fresh_seeds * retraining
    ending += pace.scoring * sizes.get("test", 0)
    halves = search.early_stopping and plan.searches
    low = trials * (training * (_LEAST_SHARE_TRAINED if halves else 1) + scoring) + ending
    high = _DEARER_SETTINGS * (trials * (training + scoring * (3 if halves else 1)) + ending)
    deadline = 60 * (plan.budget.minutes or math.inf)
    return min(low / workers, deadline), min(high / workers, deadline)
