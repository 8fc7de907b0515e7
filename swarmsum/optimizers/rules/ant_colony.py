"""Ant colony optimization for continuous domains.

Socha and Dorigo's ACO-R (2008). Categories and switches are drawn by the pheromone that the
archive's solutions lay on them, after Liao et al.'s mixed-variable colony (2014).
"""

from dataclasses import dataclass

import numpy as np

from swarmsum.optimizers.options import Options, bounded
from swarmsum.optimizers.rules.swarm import Swarm


@dataclass(frozen=True)
class AntColony(Options):
    population: int = bounded(10, 2, 1000)
    """The size of the archive, k."""
    locality: float = bounded(0.2, 0.0001, 10)
    """q: the smaller, the more the ants follow the best solution alone."""
    spread: float = bounded(0.85, 0.001, 5)
    """xi, which acts as evaporation: the larger, the slower the colony converges."""
    exploration: float = bounded(0.1, 0, 1)
    """The chance that an ant picks a category without regard to pheromone."""

    def move(
        self, swarm: Swarm, progress: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        archive, shape = swarm.archive, swarm.position.shape
        k = len(archive)
        weights = np.exp(-0.5 * (np.arange(k) / (self.locality * k)) ** 2)
        weights /= weights.sum()

        guides = archive[rng.choice(k, size=shape[0], p=weights)]
        distance = np.abs(archive - guides[:, None]).sum(axis=1) / max(k - 1, 1)
        position = np.clip(rng.normal(guides, self.spread * distance), 0, 1)

        if swarm.categories.any():
            # A value's pheromone is the summed weight of the solutions that use it, so drawing
            # a solution for each axis draws a value by its pheromone.
            followed = archive[rng.choice(k, size=shape, p=weights), np.arange(shape[1])]
            drawn = np.where(rng.random(shape) < self.exploration, rng.random(shape), followed)
            position = np.where(swarm.categories > 0, drawn, position)
        return position, np.zeros(shape)
