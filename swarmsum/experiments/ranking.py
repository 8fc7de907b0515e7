"""Which of a study's trials are best."""

import numpy as np
import optuna
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from swarmsum.optimizers.pareto import best_first, front


def scored(study: optuna.Study) -> list[FrozenTrial]:
    """The complete trials, without any whose value was typed into optuna-dashboard."""
    trials = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
    return [trial for trial in trials if "weights" in trial.user_attrs]


def _complete(study: optuna.Study) -> tuple[list[FrozenTrial], np.ndarray]:
    trials = scored(study)
    signs = [-1 if way == StudyDirection.MAXIMIZE else 1 for way in study.directions]
    return trials, np.reshape([trial.values for trial in trials], (-1, len(signs))) * signs


def ranked(study: optuna.Study) -> list[FrozenTrial]:
    """The complete trials: those on the Pareto front first, by the first objective."""
    trials, costs = _complete(study)
    return [trials[row] for row in best_first(costs, costs[:, 0])]


def pareto_front(study: optuna.Study) -> list[FrozenTrial]:
    return ranked(study)[: front(_complete(study)[1]).sum()]


def finalists(study: optuna.Study, count: int) -> list[FrozenTrial]:
    """The best trials, no two of which share their weights."""
    best: dict[str, FrozenTrial] = {}
    for trial in ranked(study) if len(study.directions) == 1 else pareto_front(study):
        if len(best) < count:
            best.setdefault(trial.user_attrs["weights"], trial)
    return list(best.values())
