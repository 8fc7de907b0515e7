"""A run or grid as it stands. This only reads, so it is safe beside a driver."""

from pathlib import Path
from typing import Any

from optuna.trial import FrozenTrial, TrialState

from swarmsum.experiments.finals import usage_of
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.grids.folder import GridFolder, cells_in
from swarmsum.experiments.ranking import Standings
from swarmsum.experiments.result import Result


def status(path: Path) -> dict[str, Any]:
    return _of_grid(path) if GridFolder(path).started else _of_run(RunFolder(path))


def _of_grid(path: Path) -> dict[str, Any]:
    cells, trials = [], []
    for each in cells_in(path):
        own = each.folder.study().get_trials(deepcopy=False) if each.folder.started else []
        trials += [{"cell": each.cell.name, **_describe(trial)} for trial in own]
        progress = {
            "folder": each.folder.name,
            "state": "finished" if each.result else "started" if own else "waiting",
            "trials": sum(trial.state.is_finished() for trial in own),
            "failed": sum(trial.state == TrialState.FAIL for trial in own),
            "value": each.validation_value() if each.result else None,
        }
        cells.append(each.cell.model_dump() | progress)
    return {"split": "validation", "cells": cells, "trials": trials}


def _of_run(folder: RunFolder) -> dict[str, Any]:
    record, study = folder.record(), folder.study()
    result = Result.current(folder.result, record["budget"])
    return {
        **{key: record["study"][key] for key in ("model", "optimizer", "objective")},
        "method": {key: record["study"][key] for key in ("rouge", "bertscore")},
        "usage": usage_of(study),
        "budget": record["budget"],
        "split": "validation",
        "trials": [_describe(trial) for trial in study.get_trials(deepcopy=False)],
        "front": [trial.number for trial in Standings.of(study).front()],
        "result": result and result.model_dump(),
    }


def _describe(trial: FrozenTrial) -> dict[str, Any]:
    # A stopped trial's last score comes from a half-trained model, and isn't comparable.
    values = trial.values if trial.state == TrialState.COMPLETE else None
    return {
        "number": trial.number,
        "state": trial.state.name,
        "value": values and values[0],
        "values": values,
        "params": trial.params,
        "curve": [value for _, value in sorted(trial.intermediate_values.items())],
        **{key: trial.user_attrs.get(key) for key in ("cause", "seconds", "from", "usage")},
        "scores": trial.user_attrs.get("scores"),
    }
