"""Starting a changed study from an earlier run's trials."""

import logging
from typing import Any

import optuna
from optuna.trial import TrialState

from swarmsum.errors import UserError
from swarmsum.experiments.folder import RunFolder, differences
from swarmsum.experiments.plan import Plan
from swarmsum.optimizers.distributions import distributions_of

log = logging.getLogger(__name__)


def import_trials(
    source: RunFolder, record: dict[str, Any], plan: Plan, study: optuna.Study
) -> int:
    """Copies the scored trials whose settings the new space could have suggested."""
    earlier = source.record()
    if changed := list(differences(_meaning(earlier), _meaning(record))):
        raise UserError(
            f"--from {source.name}: its scores mean something else: {'; '.join(changed)}"
        )
    same_rungs = _halving_factor(earlier) == _halving_factor(record)
    states = [TrialState.COMPLETE, TrialState.PRUNED] if same_rungs else [TrialState.COMPLETE]
    # A trial that was ended from optuna-dashboard has no usage, and no score of ours.
    trials = [t for t in source.study().get_trials(states=states) if "usage" in t.user_attrs]
    space = plan.search_space.space
    distributions, imported = distributions_of(space), 0
    for trial in trials:
        values = plan.search_space.values_for(trial.user_attrs["settings"])
        if values is None:
            continue
        params = space.flatten(values)
        study.add_trial(
            optuna.create_trial(
                state=trial.state,
                values=trial.values,
                params=params,
                distributions={name: distributions[name] for name in params},
                user_attrs=trial.user_attrs | {"from": f"{source.name}, trial {trial.number}"},
                intermediate_values=trial.intermediate_values if same_rungs else {},
            )
        )
        imported += 1
    log.info(
        f"Starting from the {imported} of {source.name}'s {len(trials)} scored trials that fit"
    )
    return imported


def _halving_factor(record: dict[str, Any]) -> int:
    return record["study"]["search"]["halving_factor"]


def _meaning(record: dict[str, Any]) -> dict[str, Any]:
    """All that a score depends on, beside the trial's settings and seed."""
    study = record["study"]
    return {
        **{key: study[key] for key in ("model", "objective", "rouge", "bertscore")},
        "data": {split: record["data"][split] for split in ("train", "validation")},
        "search": {key: study["search"][key] for key in ("train_examples", "validation_examples")},
    }
