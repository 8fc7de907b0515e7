"""A search space as the unit cube.

A *position* is anywhere in the cube. A *point* is the trial that a position stands for: snapped to
legal values, with NaN on each axis that a condition has switched off.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution

from swarmsum.errors import UserError
from swarmsum.optimizers.axis import ChoiceAxis, axis_of
from swarmsum.space import Space, Subset

_REPAIR_ROUNDS = 100
_REPAIR_DRAWS = 256


@dataclass(frozen=True)
class Condition:
    """Makes the child axis depend on its parent's value. It is off whenever the parent is."""

    child: int
    parent: int
    coordinates: np.ndarray
    on: bool
    """Whether `coordinates` are the parent's values that switch the child on, or those for off."""


class Cube:
    def __init__(
        self,
        distributions: Mapping[str, BaseDistribution],
        space: Space | None = None,
        pinned: Mapping[str, Any] | None = None,
    ) -> None:
        """`space` adds conditions and constraints. `pinned` holds an enqueued trial's values."""
        self.names = list(distributions)
        self.axes = [axis_of(distribution) for distribution in distributions.values()]
        self.size = len(self.axes)
        self.levels = np.array([axis.levels for axis in self.axes])
        self.switches = np.array([axis.is_switch for axis in self.axes])
        self.unordered = np.array([not axis.ordered for axis in self.axes])
        self.pinned = self.encode([pinned or {}])[0]
        self.conditions: list[Condition] = []
        self.unused = np.zeros(self.size, dtype=bool)
        self._space = space or Space({})
        self._index = {name: index for index, name in enumerate(self.names)}
        self._subsets: list[tuple[list[int], Subset]] = []
        for name, dimension in self._space.dimensions.items():
            params = dimension.switches(name).values() if isinstance(dimension, Subset) else [name]
            columns = [self._index[param] for param in params if param in self._index]
            if isinstance(dimension, Subset):
                self._subsets.append((columns, dimension))
            for parent, wanted in dimension.when.items():
                self._add_condition(columns, parent, wanted)
        constrained = {name for rule in self._space.constraints for name in rule.names}
        self._constrained = [self._index[name] for name in self.names if name in constrained]

    def _add_condition(self, children: list[int], parent: str, wanted: Sequence[Any]) -> None:
        if parent in self._index:
            index = self._index[parent]
            coordinates = self.axes[index].encode(wanted)
            self.conditions += [Condition(child, index, coordinates, True) for child in children]
        elif self._space.fixed.get(parent, wanted[0]) not in wanted:
            self.unused[children] = True

    def encode(self, params: Sequence[Mapping[str, Any]]) -> np.ndarray:
        """Trials' parameters as points, one a row."""
        points = np.empty((len(params), self.size))
        for column, (name, axis) in enumerate(zip(self.names, self.axes, strict=True)):
            # None can be a choice, so an absent choice needs a mark of its own.
            absent = ... if isinstance(axis, ChoiceAxis) else None
            points[:, column] = axis.encode([each.get(name, absent) for each in params])
        return points

    def decode(self, position: np.ndarray) -> dict[str, Any]:
        return {
            name: axis.decode(position[column : column + 1])[0]
            for column, (name, axis) in enumerate(zip(self.names, self.axes, strict=True))
        }

    def confine(self, positions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Moves positions inside the cube, onto pinned values and within subsets' size bounds."""
        free = np.isnan(self.pinned)
        positions = np.clip(np.where(free, positions, self.pinned), 0, 1)
        for columns, subset in self._subsets:
            chosen = positions[:, columns] >= 0.5
            size = np.clip(chosen.sum(axis=1, keepdims=True), subset.min_size, subset.largest)
            # Pinned switches rank outermost, so that the others give way first.
            priority = np.where(free[columns], chosen + rng.random(chosen.shape), 4 * chosen - 1)
            kept = (-priority).argsort(axis=1).argsort(axis=1) < size
            flipped = np.where(kept, 0.75, 0.25)
            positions[:, columns] = np.where(kept == chosen, positions[:, columns], flipped)
        return positions

    def points(self, positions: np.ndarray) -> np.ndarray:
        points = positions.copy()
        for column in np.flatnonzero(self.levels):
            points[:, column] = self.axes[column].snap(positions[:, column])
        points[:, self.unused] = np.nan
        for rule in self.conditions:
            parent = points[:, rule.parent]
            listed = np.isclose(parent[:, None], rule.coordinates).any(axis=1)
            points[(listed != rule.on) | np.isnan(parent), rule.child] = np.nan
        return points

    def feasible(self, points: np.ndarray) -> np.ndarray:
        """Which points satisfy every constraint."""
        if not self._constrained:
            return np.ones(len(points), dtype=bool)
        rows: list[dict[str, Any]] = [{} for _ in points]
        for column in self._constrained:
            active = np.flatnonzero(~np.isnan(points[:, column]))
            values = self.axes[column].decode(points[active, column])
            for row, value in zip(active, values, strict=True):
                rows[row][self.names[column]] = value
        return np.array([self._space.allows(row) for row in rows], dtype=bool)

    def repair(self, position: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The position itself if it is legal, or else a legal one nearby."""
        candidates = position = self.confine(position[None], rng)
        for attempt in range(_REPAIR_ROUNDS):
            legal = candidates[self.feasible(self.points(candidates))]
            if len(legal):
                return legal[np.abs(legal - position).sum(axis=1).argmin()]
            shape = _REPAIR_DRAWS, self.size
            redrawn = rng.random(shape) < (0.5 if attempt < 4 else 1)
            candidates = self.confine(np.where(redrawn, rng.random(shape), position), rng)
        texts = "; ".join(rule.text for rule in self._space.constraints)
        raise UserError(
            f"none of {_REPAIR_ROUNDS * _REPAIR_DRAWS:,} random settings satisfies the "
            f"constraints ({texts}); loosen them, or narrow the ranges to where they hold"
        )

    def random(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.confine(rng.random((count, self.size)), rng)
