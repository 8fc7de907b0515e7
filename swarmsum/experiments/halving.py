"""Optuna's successive halving, asked in a way that gives the same answer when a trial is redone."""

import copy

import optuna
from optuna.pruners import SuccessiveHalvingPruner

_RUNGS = 2


class Halving:
    def __init__(self, factor: int) -> None:
        self._factor = factor
        self._pruner = SuccessiveHalvingPruner(min_resource=1, reduction_factor=factor)
        self.rungs = [float(factor) ** (rung - _RUNGS) for rung in range(_RUNGS)]
        """Shares of training: a ninth and a third, for a factor of 3."""

    def should_stop(self, trial: optuna.Trial, rung: int, value: float) -> bool:
        step, study = self._factor**rung, trial.study
        trials = study.get_trials(deepcopy=False)
        fresh = copy.copy(trials[trial.number])
        if step not in fresh.intermediate_values:
            trial.report(value, step)
        # The pruner notes each rung that it has judged, and would count this trial's twice.
        fresh.intermediate_values = {step: value}
        fresh.system_attrs = {f"completed_rung_{earlier}": value for earlier in range(rung)}
        others = copy.copy(study)
        rivals = [each for each in trials if each.number != trial.number]
        others.get_trials = lambda *args, **kwargs: rivals  # type: ignore[method-assign]
        return self._pruner.prune(others, fresh)
