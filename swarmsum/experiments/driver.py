"""The driver: it owns a run's folder, and feeds the workers until there is a winner."""

import json
import logging
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from swarmsum.errors import UserError
from swarmsum.experiments.finals import Finals
from swarmsum.experiments.folder import RunFolder, differences, lowered
from swarmsum.experiments.machine import Machine, cores, worker_count
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.pool import Pool, Tasks
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.result import Result
from swarmsum.experiments.schedule import Schedule
from swarmsum.experiments.search import SECONDS, Search
from swarmsum.experiments.study import StudySource, name_of, read_study
from swarmsum.experiments.warm_start import import_trials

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
) -> Result:
    """Runs a study to its winner, or resumes it. Progress goes to the `swarmsum` logger.

    Args:
        study: A study file, a recipe's name, or a mapping with a study file's keys.
        out: The run's folder. By default, `runs/` and the study's name.
        workers: How many trials run at once. By default, one for each core, up to 8.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        overrides: Changes to the study, each as `a.b=VALUE`.
        start_from: An earlier run, whose trials a new one takes over where they fit.
    """
    began = time.time()
    read, folder = (
        read_study(study, overrides),
        RunFolder(Path(out) if out else default_folder(study)),
    )
    first_start = folder.record() if folder.started else {}
    threads = first_start.get("threads", read.threads)
    workers = worker_count(workers, threads)
    threads = threads or max(cores() // workers, 1)
    machine = Machine.choose(model_class(read.model), device, threads, read.precision)
    gpu = first_start.get("gpu", machine.device != "cpu")
    plan = Plan(read, name_of(study), ("train", "validation"), gpu)
    with folder.owned():
        source = RunFolder(Path(start_from)) if start_from else None
        if folder.started:
            record = _resume(plan, folder, source)
        else:
            record = _start(plan, folder, machine, source)
        if result := Result.current(folder.result, plan.budget.model_dump()):
            return result
        machine = Machine(machine.device, record["threads"], record["precision"])
        log.info(
            f"Tuning {plan.study.model} with {plan.study.optimizer.name} in {folder.name}: "
            f"{workers} worker(s) of {machine.threads} thread(s), {machine.device}, "
            f"{machine.precision}"
        )
        tasks = _tasks(plan, folder, record["horizon"], workers, began)
        Pool(workers, machine, folder.weights).run(tasks)
        return Result.model_validate_json(folder.result.read_bytes())


def _tasks(plan: Plan, folder: RunFolder, horizon: int | None, workers: int, began: float) -> Tasks:
    study = folder.study(plan.sampler(horizon))
    schedule = Schedule(plan, workers, began - study.user_attrs.get(SECONDS, 0))
    search, finals = Search(plan, folder, study, schedule, workers), Finals(plan, study, schedule)
    # Scored first, so that the deadline needn't foresee them. The test scores stay unread.
    for split in plan.splits.keys() - {"train"}:
        yield from finals.outcomes(finals.baselines(split))
    yield from search.tasks()
    result = yield from finals.decide(search.train)
    result.save(folder.result)
    folder.keep_weights(search.weights_in_use() | {result.weights})


def _identity(plan: Plan) -> dict[str, Any]:
    """What can't change within a run, in the form in which it is stored."""
    study = plan.study.model_dump() | {"bertscore": plan.scoring.bertscore.model_dump()}
    # Data is known by its content, so it may move.
    del study["budget"], study["data"]
    study["sections"] = plan.sections
    return json.loads(json.dumps({"study": study, "data": plan.describe_data()}))


def _start(
    plan: Plan, folder: RunFolder, machine: Machine, source: RunFolder | None
) -> dict[str, Any]:
    record = _identity(plan)
    directions = ["maximize" if each.maximized else "minimize" for each in plan.objectives]
    study = folder.create_study(directions)
    imported = import_trials(source, record, plan, study) if source else 0
    record |= {
        "data_spec": plan.study.data.model_dump(exclude_defaults=True),
        "budget": plan.budget.model_dump(),
        "horizon": plan.budget.trials and plan.budget.trials + imported,
        "from": source and str(source.path),
        "defaults": plan.search_space.defaults,
        "summary_sentences": plan.profile.summary_sentences,
        "gpu": plan.gpu,
        "threads": machine.threads,
        "precision": machine.precision,
        "machine": machine.describe(),
    }
    folder.write_record(record)
    return record


def _resume(plan: Plan, folder: RunFolder, source: RunFolder | None) -> dict[str, Any]:
    record, now, budget = folder.record(), _identity(plan), plan.budget.model_dump()
    changes = [
        *differences(record["study"], now["study"]),
        *differences(record["data"], now["data"], "data"),
        *lowered(record["budget"], budget),
    ]
    if source and str(source.path) != record["from"]:
        changes.append(f"it did not start from {source.name}")
    if changes:
        raise UserError(
            f"{folder.name} holds another study: {'; '.join(changes)}. Only a higher budget "
            f"continues a run. Choose another --out; --from {folder.name} keeps the trials that fit"
        )
    updated = record | {
        "budget": budget,
        "data_spec": plan.study.data.model_dump(exclude_defaults=True),
    }
    if updated != record:
        folder.write_record(updated)
    return updated
