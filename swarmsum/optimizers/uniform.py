"""Random search."""

from dataclasses import dataclass

from swarmsum.optimizers.history import History
from swarmsum.optimizers.sampler import Proposal, Turn


@dataclass(frozen=True)
class Uniform:
    def propose(self, history: History, turn: Turn) -> Proposal:
        cube = history.cube
        positions = cube.random(64, turn.rng)
        return Proposal(positions[cube.feasible(cube.points(positions)).argmax()])
