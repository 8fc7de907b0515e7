"""CMA-ES from the cmaes library, rebuilt from the records for each suggestion."""

import math
from dataclasses import dataclass

import numpy as np

from swarmsum.optimizers.bridges.replay import single_cost
from swarmsum.optimizers.history import History
from swarmsum.optimizers.options import Options, bounded
from swarmsum.optimizers.sampler import Proposal, Turn


@dataclass(frozen=True)
class CmaEs(Options):
    sigma: float = bounded(1 / 6, 0.001, 1)
    """The first step size, as a share of each range. The default is Optuna's."""

    def propose(self, history: History, turn: Turn) -> Proposal:
        from cmaes import CMA

        finished = np.flatnonzero(~history.pending)
        positions, costs = history.motion(finished)[0], single_cost(history)[finished]
        size = history.cube.size
        population = 4 + math.floor(3 * math.log(size))
        strategy = CMA(np.full(size, 0.5), self.sigma, np.tile([0.0, 1.0], (size, 1)))
        for end in range(population, len(finished) + 1, population):
            generation = slice(end - population, end)
            strategy.tell(list(zip(positions[generation], costs[generation], strict=True)))
        strategy.reseed_rng(int(turn.rng.integers(2**32)))
        return Proposal(strategy.ask())
