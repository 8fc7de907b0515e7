"""A rule as published: every move of a member is a real trial.

Trial n belongs to member n modulo the population. It moves at once, on whatever results have
arrived, so no worker waits for a generation to end.
"""

from dataclasses import dataclass

import numpy as np

from swarmsum.optimizers.history import History
from swarmsum.optimizers.pareto import best_first, scalarize
from swarmsum.optimizers.rules.swarm import Rule, Swarm
from swarmsum.optimizers.sampler import Proposal, Turn
from swarmsum.optimizers.uniform import Uniform

ASSUMED_BUDGET = 100
_REDRAWS = 8


@dataclass(frozen=True)
class Classic:
    rule: Rule

    def propose(self, history: History, turn: Turn) -> Proposal:
        cube, population = history.cube, self.rule.population
        numbers = np.array([trial.number for trial in history.trials], dtype=int)
        if turn.number < population or history.scored.sum() < 2:
            position = Uniform().propose(history, turn).position
            return Proposal(position, (turn.rng.random(cube.size) - position) / 2 * ~cube.switches)

        swarm = self._swarm(history, numbers % population, turn)
        member, horizon = turn.number % population, turn.budget or ASSUMED_BUDGET
        # Past the horizon the schedule starts again, where standing still would waste trials.
        progress = turn.number % horizon / horizon
        pending = history.points[history.pending]
        for _ in range(_REDRAWS):
            positions, velocities = self.rule.move(swarm, progress, turn.rng)
            point = cube.points(positions[member : member + 1])
            if not np.isclose(pending, point, equal_nan=True).all(axis=1).any():
                break
        return Proposal(positions[member], velocities[member])

    def _swarm(self, history: History, members: np.ndarray, turn: Turn) -> Swarm:
        cube, population = history.cube, self.rule.population
        scored = np.flatnonzero(history.scored)
        costs = history.costs[scored]
        ranked = scored[best_first(costs, scalarize(costs, turn.rng))]

        latest = np.full(population, ranked[0])
        np.put(latest, members, np.arange(len(members)))
        own_best = latest.copy()
        np.put(own_best, members[ranked[::-1]], ranked[::-1])
        return Swarm(
            *history.motion(latest),
            own_best=history.motion(own_best)[0],
            archive=history.motion(ranked[:population])[0],
            categories=cube.levels * cube.unordered,
            switches=cube.switches,
        )
