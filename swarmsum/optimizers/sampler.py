"""The one adapter between Optuna and anything that proposes positions in the unit cube."""

import threading
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from optuna import Study, Trial
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial
from threadpoolctl import ThreadpoolController

from swarmsum.errors import UserError
from swarmsum.optimizers.axis import axis_of
from swarmsum.optimizers.cube import Cube
from swarmsum.optimizers.distributions import distributions_of, suggest
from swarmsum.optimizers.history import PROPOSAL, History, learn_conditions, read_history
from swarmsum.space import Space

# Threads take turns, so that each sees the proposals of the others.
_ONE_AT_A_TIME = threading.Lock()
_LINEAR_ALGEBRA = ThreadpoolController()


@dataclass(frozen=True)
class Turn:
    """All that a proposal may depend on, beside the history."""

    seed: int
    number: int
    budget: int | None
    rng: np.random.Generator


@dataclass(frozen=True)
class Proposal:
    position: np.ndarray
    velocity: np.ndarray | float = 0.0


class Proposer(Protocol):
    def propose(self, history: History, turn: Turn) -> Proposal: ...


class SeededSampler(BaseSampler):
    """Keeps no state: a suggestion depends on the seed, the trial's number and the records."""

    def __init__(self, seed: int, space: Space | None) -> None:
        self._seed = seed
        self._space = space

    def suggest(self, trial: Trial) -> dict[str, Any]:
        """The trial's value for every setting in the `space` that this sampler was given."""
        if self._space is None:
            raise UserError("suggest() needs a sampler that was created with space=")
        return suggest(trial, self._space)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        if self._space is not None:
            return distributions_of(self._space)
        latest: dict[str, BaseDistribution] = {}
        for each in self._records(study):
            latest.update(each.distributions)
        return {name: latest[name] for name in sorted(latest) if not latest[name].single()}

    def _records(self, study: Study) -> Sequence[FrozenTrial]:
        # Under Hyperband, study.get_trials would show one bracket only.
        return study._storage.get_all_trials(study._study_id, deepcopy=False)

    def _rng(self, trial: FrozenTrial, name: str = "") -> np.random.Generator:
        return np.random.default_rng([self._seed, trial.number, zlib.crc32(name.encode())])

    def _cube(self, trial: FrozenTrial, search_space: dict[str, BaseDistribution]) -> Cube:
        return Cube(search_space, self._space, trial.system_attrs.get("fixed_params"))


class CubeSampler(SeededSampler):
    def __init__(
        self, proposer: Proposer, seed: int, budget: int | None = None, space: Space | None = None
    ) -> None:
        super().__init__(seed, space)
        self._proposer = proposer
        self._budget = budget

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        cube, rng = self._cube(trial, search_space), self._rng(trial)
        # On matrices this small, more threads are slower and change the rounding.
        with _ONE_AT_A_TIME, _LINEAR_ALGEBRA.limit(limits=1, user_api="blas"):
            others = [each for each in self._records(study) if each.number != trial.number]
            history = read_history(others, study.directions, cube)
            if self._space is None:
                learn_conditions(history)
            turn = Turn(self._seed, trial.number, self._budget, rng)
            proposal = self._proposer.propose(history, turn)
            position = cube.repair(proposal.position, rng)
            motion = np.column_stack(np.broadcast_arrays(position, proposal.velocity)).tolist()
            stored = dict(zip(cube.names, motion, strict=True))
            study._storage.set_trial_system_attr(trial._trial_id, PROPOSAL, stored)
        return cube.decode(position)

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """Reached only by a parameter that is new, or whose range has just changed."""
        return axis_of(param_distribution).decode(self._rng(trial, param_name).random(1))[0]
