"""A study's records as arrays, with every objective turned into a cost to minimize."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from swarmsum.optimizers.cube import Condition, Cube

PROPOSAL = "swarmsum:proposal"
"""The system attribute that holds a trial's position and velocity, by parameter name."""

_RECENT = 3


@dataclass(frozen=True)
class History:
    """One row for each trial that has started, but for the one being sampled."""

    cube: Cube
    trials: Sequence[FrozenTrial]
    points: np.ndarray
    costs: np.ndarray
    """(trials, objectives). NaN for a pending or failed trial; an estimate for a pruned one."""
    pending: np.ndarray
    pruned: np.ndarray

    @property
    def scored(self) -> np.ndarray:
        return ~np.isnan(self.costs[:, 0])

    def motion(self, rows: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These trials' unsnapped positions, and the velocities that they arrived with."""
        cube, points = self.cube, self.points[rows]
        proposals = [self.trials[row].system_attrs.get(PROPOSAL, {}) for row in rows]
        stored = np.array(
            [[proposal.get(name, (0.5, 0.0)) for name in cube.names] for proposal in proposals]
        ).reshape(len(points), cube.size, 2)
        # What ran can differ from what was proposed: after a changed range, or when enqueued.
        followed = np.isnan(points) | np.isclose(cube.points(stored[..., 0]), points, atol=1e-12)
        return np.where(followed, stored[..., 0], np.clip(points, 0, 1)), stored[..., 1] * followed


def read_history(
    trials: Sequence[FrozenTrial], directions: Sequence[StudyDirection], cube: Cube
) -> History:
    trials = [trial for trial in trials if trial.state != TrialState.WAITING]
    pending = np.array([trial.state == TrialState.RUNNING for trial in trials], dtype=bool)
    pruned = np.array([trial.state == TrialState.PRUNED for trial in trials], dtype=bool)
    points = cube.encode([trial.params for trial in trials])
    for row in np.flatnonzero(pending):
        # Another thread or process may be halfway through asking for its parameters.
        proposal = trials[row].system_attrs.get(PROPOSAL, {})
        if proposal.keys() >= set(cube.names):
            proposed = cube.points(np.array([[proposal[name][0] for name in cube.names]]))[0]
            points[row] = np.where(np.isnan(points[row]), proposed, points[row])
    unknown = [np.nan] * len(directions)
    values = np.array(
        [trial.values if trial.state == TrialState.COMPLETE else unknown for trial in trials],
        dtype=float,
    ).reshape(len(trials), len(directions))
    signs = np.array([-1 if way == StudyDirection.MAXIMIZE else 1 for way in directions])
    costs = values * signs
    if pruned.any() and len(directions) == 1:
        costs[pruned, 0] = _estimate_pruned(trials, costs[:, 0], pruned, signs[0])
    costs[~np.isfinite(costs).all(axis=1)] = np.nan
    return History(cube, trials, points, costs, pending, pruned)


def _estimate_pruned(
    trials: Sequence[FrozenTrial], costs: np.ndarray, pruned: np.ndarray, sign: int
) -> list[float]:
    """A stopped trial is taken to end as far behind the complete ones as it was when it stopped."""
    stopped = list(compress(trials, pruned))
    last_steps = {max(trial.intermediate_values) for trial in stopped if trial.intermediate_values}
    gains = defaultdict(list)
    for row in np.flatnonzero(np.isfinite(costs)).tolist():
        curve = trials[row].intermediate_values
        for step in last_steps & curve.keys():
            if np.isfinite(curve[step]):
                gains[step].append(costs[row] - sign * curve[step])
    typical_gain = {step: float(np.median(each)) for step, each in gains.items()}
    return [
        np.nan
        if trial.last_step is None
        else sign * trial.intermediate_values[trial.last_step]
        + typical_gain.get(trial.last_step, 0.0)
        for trial in stopped
    ]


def learn_conditions(history: History) -> None:
    """Gives a define-by-run space's cube the conditions that its records show."""
    cube, points = history.cube, history.points[history.scored]
    absent = np.isnan(points)
    for child in np.flatnonzero(absent.any(axis=0)).tolist():
        for parent in sorted(np.flatnonzero(cube.levels).tolist(), key=cube.levels.__getitem__):
            on, off = points[~absent[:, child], parent], points[absent[:, child], parent]
            # A parent with many levels could separate a few trials by chance.
            plausible = parent != child and cube.levels[parent] <= len(points) / 2
            if plausible and not np.isnan(on).any() and not np.isin(off, on).any():
                cube.conditions.append(Condition(child, parent, np.unique(off), on=False))
                break
        else:
            cube.unused[child] = absent[-_RECENT:, child].all()
