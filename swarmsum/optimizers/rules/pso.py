"""Particle swarm optimization.

Kennedy and Eberhart (1995), with Shi and Eberhart's inertia (1998). Switches follow Kennedy and
Eberhart's binary swarm (1997).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from swarmsum.optimizers.options import Options, bounded
from swarmsum.optimizers.rules.swarm import Swarm, is_on, switched

_MAX_LOG_ODDS = 4.0


@dataclass(frozen=True)
class ParticleSwarm(Options):
    population: int = bounded(10, 2, 10_000)
    inertia: float = bounded(0.6, 0, 1)
    cognitive: float = bounded(1.5, 0, 4)
    social: float = bounded(1.5, 0, 4)
    max_speed: float = bounded(0.5, 0.001, 1)

    def move(
        self, swarm: Swarm, progress: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        x, v, own, leader = swarm.position, swarm.velocity, swarm.own_best, swarm.archive[0]
        to_own = self.cognitive * rng.random(x.shape)
        to_leader = self.social * rng.random(x.shape)

        velocity = self.inertia * v + to_own * (own - x) + to_leader * (leader - x)
        velocity = np.clip(velocity, -self.max_speed, self.max_speed)
        position = np.clip(x + velocity, 0, 1)
        velocity = position - x  # A wall absorbs the speed that would carry a particle through it.
        if not swarm.switches.any():
            return position, velocity

        # A switch's velocity is its log-odds of being on. At rest, it leans the way it is set.
        on = is_on(x)
        log_odds = np.where(v == 0, (on - 0.5) * _MAX_LOG_ODDS, v)
        log_odds += to_own * (is_on(own) - on) + to_leader * (is_on(leader) - on)
        log_odds = np.clip(log_odds, -_MAX_LOG_ODDS, _MAX_LOG_ODDS)
        drawn = switched(rng.random(x.shape) < expit(log_odds))
        return (
            np.where(swarm.switches, drawn, position),
            np.where(swarm.switches, log_odds, velocity),
        )
