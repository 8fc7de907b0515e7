"""The two ways to a model's folder: exporting from a run, and training one configuration."""

import json
import logging
import os
import tempfile
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from swarmsum.errors import UserError, placed
from swarmsum.experiments.folder import RunFolder, differences
from swarmsum.experiments.grids.folder import (
    GridFolder,
    best_on_validation,
    cells_in,
    refuse_a_grid,
)
from swarmsum.experiments.job import execute
from swarmsum.experiments.limits import cores
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.ranking import Standings
from swarmsum.experiments.result import Result
from swarmsum.experiments.study import StudySource, name_of, read_study
from swarmsum.experiments.supervisor import Supervisor
from swarmsum.experiments.trained import check_replaceable, write_model
from swarmsum.experiments.yaml_text import to_yaml
from swarmsum.files import atomic
from swarmsum.models.base import Diverged
from swarmsum.models.devices import is_out_of_memory

log = logging.getLogger(__name__)

_SECONDS_A_MESSAGE = 10
_CONFIG_SUFFIXES = (".yaml", ".yml", ".json")


def export(
    run: str | os.PathLike[str],
    to: str | os.PathLike[str],
    trial: int | None = None,
    device: str = "auto",
) -> dict[str, Any]:
    """Writes the winner, or a chosen trial, and returns the model's record.

    If `to` names a YAML or JSON file, only the configuration is written.
    """
    run, to = Path(run), Path(to)
    folder, chosen = _chosen_run(run, trial)
    record, study = folder.record(), folder.study()
    is_file = to.suffix.lower() in _CONFIG_SUFFIXES and not to.is_dir()
    if not is_file:
        check_replaceable(to)
    objectives = record["study"]["objective"]
    front = [
        {"trial": each.number, **dict(zip(objectives, each.values, strict=True))}
        for each in (Standings.of(study).front() if len(objectives) > 1 else [])
    ]
    result = Result.current(folder.result, record["budget"])
    if trial is not None:
        known = {each.number: each.user_attrs.get("settings", {}) for each in study.trials}
        if not known.get(trial):
            raise UserError(f"{run} has no trial {trial}; see swarmsum status {run}")
        config = _config(record, known[trial], record["study"]["seed"])
        if is_file:
            return _write_config(to, config)
        plan = Plan(read_study(config), str(run), required=("train",))
        if changes := list(differences(record["data"], plan.describe_data(), "data")):
            raise UserError(f"{run}: its data has changed: {'; '.join(changes)}")
        about = {
            "origin": f"Trial {trial} of a swarmsum study, on all training data.",
            "front": front,
        }
        with folder.owned():
            return _train(plan, known[trial], to, device, folder.weights, about)
    if result is None:
        raise UserError(f"{run} has no winner yet; finish the run, or choose a trial with --trial")
    if is_file:
        return _write_config(to, _config(record, result.settings, result.seed))
    if not (folder.weights / result.weights).exists():
        raise UserError(
            f"{run}: the winner's weights are gone; retrain with --trial {result.trial}"
        )
    model = {
        "config": _config(record, result.settings, result.seed),
        "origin": (
            f"The winner, trial {result.trial}, of {len(study.trials)} trials that swarmsum's "
            f"{record['study']['optimizer']['name']} optimizer searched for {result.objective}. "
            f"The run scored {result.test_scorings} model(s) on test data.{chosen}"
        ),
        **{key: record[key] for key in ("data", "baselines", "machine")},
        **result.model_dump(include={"scores", "intervals", "groups", "usage", "notes"}),
        "sample": result.sample.model_dump(exclude={"source"}),
        "front": front,
    }
    write_model(to, folder.weights / result.weights, model)
    return model


def _chosen_run(path: Path, trial: int | None) -> tuple[RunFolder, str]:
    """A grid's best cell on validation data, with a sentence for the card."""
    if not GridFolder(path).started:
        return RunFolder(path), ""
    if trial is not None:
        refuse_a_grid(path, "each cell has its own trials")
    cells = cells_in(path)
    best, finished = best_on_validation(cells), [each for each in cells if each.result]
    if best is None:
        raise UserError(f"{path} has no winner yet; finish the run")
    if any(each.validated_on != best.validated_on for each in finished):
        refuse_a_grid(path, "its folds or groups have different validation data")
    if len(finished) < len(cells):
        warnings.warn(f"only {len(finished)} of {len(cells)} cells have finished", stacklevel=2)
    chosen = f"Its cell, {best.cell.name}, was the best of {len(finished)} on validation data."
    log.info(chosen.replace("Its cell", "The cell", 1))
    return best.folder, f" {chosen}"


def _write_config(path: Path, config: dict[str, Any]) -> dict[str, Any]:
    as_json = path.suffix.lower() == ".json"
    text = json.dumps(config, indent=2, ensure_ascii=False) + "\n" if as_json else to_yaml(config)
    if path.exists() and path.read_bytes() != text.encode():
        raise UserError(f"{path} exists, and would be lost; choose another name")
    with atomic(path) as partial:
        partial.write_bytes(text.encode())
    return {"config": config}


def train(
    config: StudySource, out: Path, overrides: Sequence[str] = (), device: str = "auto"
) -> dict[str, Any]:
    """Trains a study's fixed values, with defaults for the rest. Returns the model's record."""
    check_replaceable(out)
    plan = Plan(read_study(config, overrides), name_of(config), required=("train",))
    with placed(name_of(config)):
        settings = plan.search_space.unsearched()
    searched = [name for name in plan.study.space if name in plan.search_space.space.dimensions]
    if ranges := [f"{name}={settings[name]}" for name in searched]:
        warnings.warn(f"train searches nothing, so it takes {', '.join(ranges)}", stacklevel=2)
    about = {"origin": "Trained by swarmsum from one configuration."}
    with tempfile.TemporaryDirectory() as store:
        return _train(plan, settings, out, device, Path(store), about)


class _Progress(Supervisor):
    def __init__(self) -> None:
        self._shown = time.monotonic()

    def progress(self, fraction: float, losses: Mapping[str, float]) -> None:
        if time.monotonic() - self._shown > _SECONDS_A_MESSAGE:
            self._shown = time.monotonic()
            shown = "".join(f", {name} {value:.3f}" for name, value in losses.items())
            log.info(f"{fraction:.0%} trained{shown}")


def _train(
    plan: Plan, settings: dict[str, Any], out: Path, device: str, store: Path, about: dict[str, Any]
) -> dict[str, Any]:
    study, validation = plan.study, plan.splits.get("validation")
    machine = Machine.choose(plan.model, device, study.threads or cores(), study.precision)
    job = plan.job(settings, study.seed, plan.splits["train"], validation)
    try:
        outcome = execute(job, machine, store, _Progress())
    except Diverged as error:
        raise UserError(f"training diverged: {error}") from None
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise UserError(f"{machine.device} ran out of memory; choose a smaller model") from None
    as_run = {
        "study": study.model_dump()
        | {"sections": plan.sections, "bertscore": plan.scoring.bertscore.model_dump()},
        "data_spec": study.data.model_dump(exclude_defaults=True),
        "threads": machine.threads,
        "precision": machine.precision,
    }
    model: dict[str, Any] = {
        "config": _config(as_run, settings, study.seed),
        **about,
        "data": plan.describe_data(),
        "baselines": plan.baselines,
        "machine": machine.describe(),
        "scores": {},
        "intervals": {},
        "usage": outcome.usage,
        "notes": [],
    }
    if validation is not None:
        outcomes = {"model": outcome} | {
            name: execute(plan.baseline_job(name, "validation"), machine, store)
            for name in plan.baselines
        }
        for key in "scores", "intervals":
            model[key]["validation"] = {name: getattr(each, key) for name, each in outcomes.items()}
        first = validation[0]
        model["sample"] = {
            "id": first.id,
            "summary": outcome.samples[0],
            "reference": first.references[0],
        }
    write_model(out, store / outcome.weights, model)
    return model


def _config(record: Mapping[str, Any], settings: dict[str, Any], seed: int) -> dict[str, Any]:
    """A study with every value fixed. Threads and precision count, as they change rounding."""
    study = record["study"]
    return {
        "data": record["data_spec"] | {"sections": study["sections"]},
        "model": study["model"],
        "seed": seed,
        **{key: record[key] for key in ("threads", "precision")},
        **{key: study[key] for key in ("objective", "rouge", "metrics", "bertscore")},
        "space": settings,
    }
