"""The whale optimization algorithm.

Mirjalili and Lewis (2016). Switches flip by a V-shaped transfer function of the step, as in Hussien
et al.'s binary whale (2020).
"""

from dataclasses import dataclass

import numpy as np

from swarmsum.optimizers.options import Options, bounded
from swarmsum.optimizers.rules.swarm import Swarm, is_on, switched


@dataclass(frozen=True)
class Whale(Options):
    population: int = bounded(10, 2, 10_000)
    spiral_shape: float = bounded(1.0, 0, 5)
    spiral_chance: float = bounded(0.5, 0, 1)
    shift_invariant: bool = False
    """The published distance, |C X* - X|, grows with the prey's distance from the origin, which
    here is the cube's centre. If set, it is C |X* - X|."""

    def move(
        self, swarm: Swarm, progress: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        x, best = (self._centred(each, swarm) for each in (swarm.position, swarm.archive[0]))
        whales = len(x)
        a = 2 * (1 - progress)
        A = a * rng.uniform(-1, 1, x.shape)
        C = 2 * rng.random(x.shape)

        prey = np.where(np.abs(A) < 1, best, x[rng.integers(whales, size=whales)])
        D = np.abs(C * (prey - x) if self.shift_invariant else C * prey - x)
        encircling = prey - A * D

        turn = rng.uniform(-1, 1, x.shape if self.shift_invariant else (whales, 1))
        curl = np.exp(self.spiral_shape * turn) * np.cos(2 * np.pi * turn)
        spiralling = best + np.abs(best - x) * curl

        moved = np.where(rng.random((whales, 1)) < self.spiral_chance, spiralling, encircling)
        position = np.clip(moved + 0.5, 0, 1)
        if swarm.switches.any():
            flips = rng.random(x.shape) < np.abs(np.tanh(moved - x))
            position = np.where(swarm.switches, switched((x > 0) != flips), position)
        return position, np.zeros_like(position)

    @staticmethod
    def _centred(position: np.ndarray, swarm: Swarm) -> np.ndarray:
        return np.where(swarm.switches, is_on(position), position) - 0.5
