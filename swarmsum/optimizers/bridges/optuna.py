"""Optuna's own samplers, reseeded for each trial so that a resumed study takes the same path."""

import inspect
import warnings
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.exceptions import ExperimentalWarning
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial

from swarmsum.errors import UserError, unknown
from swarmsum.optimizers.sampler import SeededSampler
from swarmsum.space import Space


class OptunaSampler(SeededSampler):
    def __init__(
        self, kind: type[BaseSampler], settings: dict[str, Any], seed: int, space: Space | None
    ) -> None:
        super().__init__(seed, space)
        accepted = inspect.signature(kind).parameters
        for key in settings.keys() - accepted.keys():
            raise UserError(unknown("setting", key, accepted))
        self._kind, self._settings = kind, settings

    def _fresh(self, rng: np.random.Generator) -> BaseSampler:
        with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
            return self._kind(**self._settings | {"seed": int(rng.integers(2**32))})

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        rng = self._rng(trial)
        sampler = self._fresh(rng)
        joint = sampler.infer_relative_search_space(study, trial)
        params = sampler.sample_relative(study, trial, joint)
        params = {name: value for name, value in params.items() if name in search_space}
        if self._space is None or not search_space:
            return params
        for name, distribution in search_space.items():
            if name not in params and not distribution.single():
                params[name] = sampler.sample_independent(study, trial, name, distribution)
        cube = self._cube(trial, search_space)
        return cube.decode(cube.repair(np.nan_to_num(cube.encode([params])[0], nan=0.5), rng))

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        sampler = self._fresh(self._rng(trial, param_name))
        return sampler.sample_independent(study, trial, param_name, param_distribution)
