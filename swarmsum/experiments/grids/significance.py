"""Whether scores over seeds, or over folds, really differ."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel
from scipy.special import stdtr, stdtrit

LEVEL = 0.05

Scores = Mapping[int, float]
"""By seed, or by fold."""


class Estimate(BaseModel):
    mean: float
    low: float | None = None
    """Of the 95% t interval. One value has none."""
    high: float | None = None


class Difference(Estimate):
    p: float | None = None
    """Of the two-sided paired t-test, after Holm's correction."""

    @property
    def is_clear(self) -> bool:
        return self.p is not None and self.p < LEVEL


class Verdict(BaseModel):
    leader: str
    """The best on average, which alone proves nothing."""
    leads: dict[str, Difference]
    """Over each of the others. A positive one is better, whichever way the objective runs."""
    winner: str | None
    """The leader, if it is clearly ahead of every other."""
    repeats: int
    """The seeds or folds that all have finished."""


def _error(values: np.ndarray, folds: int | None) -> float:
    # Folds share most of their training data, which Nadeau and Bengio (2003) correct for.
    overlap = 1 / (folds - 1) if folds else 0
    return float(np.sqrt(values.var(ddof=1) * (1 / len(values) + overlap)))


def estimate(values: Sequence[float], folds: int | None = None) -> Estimate:
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(mean=mean)
    margin = stdtrit(len(values) - 1, 1 - LEVEL / 2) * _error(np.array(values), folds)
    return Estimate(mean=mean, low=mean - margin, high=mean + margin)


def difference(ours: Scores, theirs: Scores, folds: int | None = None) -> Difference | None:
    """On the seeds that both have. Its p is not yet corrected."""
    gaps = np.array([ours[key] - theirs[key] for key in ours if key in theirs])
    if not len(gaps):
        return None
    found = Difference(**estimate(gaps.tolist(), folds).model_dump())
    if len(gaps) > 1:
        error, size = _error(gaps, folds), abs(found.mean)
        is_tie = size < 1e-9
        found.p = 1.0 if is_tie else 2 * stdtr(len(gaps) - 1, -size / error) if error else 0.0
    return found


def correct(family: Sequence[Difference]) -> None:
    """Holm's step-down correction (1979), in place."""
    tested = sorted((each for each in family if each.p is not None), key=lambda e: e.p or 0)
    floor = 0.0
    for rank, each in enumerate(tested):
        each.p = floor = min(max(floor, (len(tested) - rank) * float(each.p or 0)), 1.0)


def verdict(scores: Mapping[str, Scores], folds: int | None = None) -> Verdict | None:
    """Higher is better. A wrong winner must pass a test against the true best, so it is rare."""
    shared = set.intersection(*map(set, scores.values())) if len(scores) > 1 else set()
    if not shared:
        return None
    paired = {name: {key: own[key] for key in sorted(shared)} for name, own in scores.items()}
    leader = max(paired, key=lambda name: sum(paired[name].values()))
    leads = {
        name: lead
        for name in paired
        if name != leader and (lead := difference(paired[leader], paired[name], folds))
    }
    correct(list(leads.values()))
    winner = leader if all(lead.is_clear for lead in leads.values()) else None
    return Verdict(leader=leader, leads=leads, winner=winner, repeats=len(shared))
