"""What every rule sees, and what it must offer."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


@dataclass
class Swarm:
    position: np.ndarray
    """(members, axes), as are the next two."""
    velocity: np.ndarray
    own_best: np.ndarray
    archive: np.ndarray
    """The best positions that any member has found, best first; at most one for each member."""
    categories: np.ndarray
    """For each axis, the number of its unordered values, or 0 if it is ordered."""
    switches: np.ndarray
    """Which axes are on or off, as a subset's features are. The upper half is on."""


class Rule(Protocol):
    @property
    def population(self) -> int: ...

    def move(
        self, swarm: Swarm, progress: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Every member's next position and velocity. `progress` runs from 0 to 1."""


def is_on(position: np.ndarray) -> np.ndarray:
    return (position >= 0.5).astype(float)


def switched(on: np.ndarray) -> np.ndarray:
    return np.where(on, 0.75, 0.25)
