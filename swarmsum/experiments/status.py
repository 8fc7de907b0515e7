"""A run as it stands. This only reads, so it is safe beside a driver."""

from pathlib import Path
from typing import Any

from optuna.trial import FrozenTrial, TrialState

from swarmsum.experiments import ranking
from swarmsum.experiments.finals import usage_of
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.result import Result


def status(path: Path) -> dict[str, Any]:
    folder = RunFolder(path)
    record, study = folder.record(), folder.study()
    result = Result.current(folder.result, record["budget"])
    return {
        **{key: record["study"][key] for key in ("model", "optimizer", "objective")},
        "method": {key: record["study"][key] for key in ("rouge", "bertscore")},
        "usage": usage_of(study),
        "budget": record["budget"],
        "split": "validation",
        "trials": [_describe(trial) for trial in study.get_trials(deepcopy=False)],
        "front": [trial.number for trial in ranking.pareto_front(study)],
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
