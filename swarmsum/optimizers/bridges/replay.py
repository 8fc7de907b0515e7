"""Ask and tell for a library that insists on calling the objective itself.

For each suggestion the library is run afresh from its seed. Its calls are answered from the
study's records, and the first call that has no record is the suggestion.
"""

import itertools
import math
from abc import ABC, abstractmethod

import numpy as np

from swarmsum.errors import UserError
from swarmsum.optimizers.classic import ASSUMED_BUDGET
from swarmsum.optimizers.history import History
from swarmsum.optimizers.sampler import Proposal, Turn


class _Unrecorded(BaseException):
    """Carries the suggestion out through the library, past its `except Exception`."""


class Playback:
    def __init__(self, positions: np.ndarray, costs: np.ndarray) -> None:
        self._positions, self._costs, self._played = positions, costs, 0

    def starts(self, count: int, seed: int) -> np.ndarray:
        """A first population: the next records, and random positions once those run out."""
        starts = np.random.default_rng(seed).random((count, self._positions.shape[1]))
        recorded = self._positions[self._played : self._played + count]
        starts[: len(recorded)] = recorded
        return starts

    def cost(self, position: np.ndarray) -> float:
        if self._played == len(self._costs):
            raise _Unrecorded(position.copy())
        # In place, so that the library learns where the trial really ran. That differs when it was
        # enqueued or repaired, or was suggested while others were pending.
        position[:] = self._positions[self._played]
        self._played += 1
        return float(self._costs[self._played - 1])


def single_cost(history: History) -> np.ndarray:
    """One finite cost for each trial: a failed or pending one ranks behind all the others."""
    if history.costs.shape[1] > 1:
        raise UserError("this optimizer takes one objective; for several use a swarm, tpe or gp")
    cost, known = history.costs[:, 0], history.costs[history.scored, 0]
    return np.where(history.scored, cost, known.max() + np.ptp(known) + 1 if len(known) else 1.0)


class Replayed(ABC):
    population: int

    @abstractmethod
    def solve(self, playback: Playback, starts: np.ndarray, generations: int, seed: int) -> None:
        """Minimizes `playback.cost` over the unit cube."""

    def propose(self, history: History, turn: Turn) -> Proposal:
        positions, _ = history.motion(np.arange(len(history.trials)))
        playback = Playback(positions, single_cost(history))
        generations = max(2, math.ceil((turn.budget or ASSUMED_BUDGET) / self.population))
        users_state = np.random.get_state()
        try:
            # A library that finishes before the study does is started again.
            for restart in itertools.count():
                seed = (turn.seed + 7919 * restart) % 2**32
                np.random.seed(seed)  # Both libraries also draw from the global generator.
                self.solve(playback, playback.starts(self.population, seed), generations, seed)
        except _Unrecorded as unrecorded:
            position = np.nan_to_num(unrecorded.args[0], nan=0.5)
        finally:
            np.random.set_state(users_state)
        return Proposal(position)
