"""A guided swarm: the rule flies over a surrogate, and only the best place it finds is tried."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from swarmsum.optimizers.cube import Cube
from swarmsum.optimizers.features import Features
from swarmsum.optimizers.history import History
from swarmsum.optimizers.options import Options, bounded
from swarmsum.optimizers.pareto import best_first, scalarize
from swarmsum.optimizers.rules.swarm import Rule, Swarm
from swarmsum.optimizers.sampler import Proposal, Turn
from swarmsum.optimizers.surrogate import Surrogate

_NESTS = 4
_MIN_SCORED = 3
_SPREAD_CANDIDATES = 8


@dataclass(frozen=True)
class Guided(Options):
    rule: Rule
    generations: int = bounded(12, 1, 1000)
    startup: int = bounded(0, 0, 10_000)
    """How many trials are spread over the space before the surrogate takes over. If 0, a third
    of the number of axes, and at least 4."""

    def propose(self, history: History, turn: Turn) -> Proposal:
        cube, rng = history.cube, turn.rng
        tried = set(_keys(history.points))
        scored = np.flatnonzero(history.scored)
        startup = self.startup or max(4, cube.size // 3)
        if len(history.trials) < startup or len(scored) < _MIN_SCORED:
            return Proposal(_spread_out(history, tried, rng))

        cost = np.full(len(history.trials), np.nan)
        cost[scored] = scalarize(history.costs[scored], rng)
        surrogate = Surrogate(history, cost, rng)
        nests = history.points[scored[best_first(history.costs[scored], cost[scored])[:_NESTS]]]

        def assess(positions: np.ndarray) -> np.ndarray:
            points = cube.points(positions)
            return np.where(_is_open(cube, points, tried), surrogate.promise(points), -np.inf)

        position, promise = self.fly(cube, nests, assess, rng)
        return Proposal(position if promise > -np.inf else _spread_out(history, tried, rng))

    def launch(self, cube: Cube, nests: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Two thirds start near the best trials, at all distances, and the rest anywhere."""
        anywhere = rng.random((self.rule.population, cube.size))
        count = 2 * len(anywhere) // 3
        near = nests[np.arange(count) % len(nests)]
        near = near + 10 ** rng.uniform(-2, -0.6, (count, 1)) * rng.normal(size=near.shape)
        redrawn = np.isnan(near) | (rng.random(near.shape) < (cube.levels > 0) * 2 / cube.size)
        return np.vstack([np.where(redrawn, anywhere[:count], near), anywhere[count:]])

    def fly(
        self,
        cube: Cube,
        nests: np.ndarray,
        assess: Callable[[np.ndarray], np.ndarray],
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, float]:
        """The most promising untried position that the swarm finds, and its promise."""

        position = cube.confine(self.launch(cube, nests, rng), rng)
        own_promise = assess(position)
        order = np.argsort(-own_promise, kind="stable")
        archive_promise = own_promise[order]
        swarm = Swarm(
            position,
            velocity=np.zeros_like(position),
            own_best=position.copy(),
            archive=position[order],
            categories=cube.levels * cube.unordered,
            switches=cube.switches,
        )
        for generation in range(self.generations):
            position, swarm.velocity = self.rule.move(swarm, generation / self.generations, rng)
            swarm.position = position = cube.confine(position, rng)
            promise = assess(position)
            improved = promise > own_promise
            swarm.own_best[improved], own_promise[improved] = position[improved], promise[improved]
            pooled = np.append(archive_promise, promise)
            order = np.argsort(-pooled, kind="stable")[: len(position)]
            swarm.archive = np.vstack([swarm.archive, position])[order]
            archive_promise = pooled[order]
        return swarm.archive[0], archive_promise[0]


def _keys(points: np.ndarray) -> list[bytes]:
    return [row.tobytes() for row in np.rint(np.nan_to_num(points, nan=-1) * 1e9).astype(np.int64)]


def _is_open(cube: Cube, points: np.ndarray, tried: set[bytes]) -> np.ndarray:
    return cube.feasible(points) & [key not in tried for key in _keys(points)]


def _spread_out(history: History, tried: set[bytes], rng: np.random.Generator) -> np.ndarray:
    """Of a few random untried positions, the one farthest from every trial."""
    cube = history.cube
    positions = cube.random(512, rng)
    untried = positions[_is_open(cube, cube.points(positions), tried)][:_SPREAD_CANDIDATES]
    if not len(untried) or not tried:
        return (untried if len(untried) else positions)[0]
    features = Features(cube)
    gaps = cdist(features(cube.points(untried)), features(history.points))
    return untried[gaps.min(axis=1).argmax()]
