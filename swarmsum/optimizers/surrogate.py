"""What the trials so far say about where the next one is worth its cost."""

import numpy as np
from scipy.special import erfcx, log_ndtr

from swarmsum.optimizers.features import Features
from swarmsum.optimizers.gaussian_process import GaussianProcess, Prior
from swarmsum.optimizers.history import History

MAX_POINTS = 200
_LENGTH = 0.35
"""The prior length scale, for each square root of the number of axes."""
_DOUBT_OF_PRUNED = 0.03
_CAUTION = 2
"""The power of the chance of success: a failed trial also teaches nothing about the score."""
_POWERS = np.linspace(-1.95, 1.05, 13)[:, None]


class Surrogate:
    """The logarithm of expected improvement, weighted by the chance that a trial succeeds."""

    def __init__(self, history: History, cost: np.ndarray, rng: np.random.Generator) -> None:
        """`cost` holds one number for each of the history's trials, NaN where there is none."""
        self._features = features = Features(history.cube)
        x, usable = features(history.points), ~np.isnan(cost) & ~_is_penalty(cost)
        length = _LENGTH * np.sqrt(history.cube.size)
        # A few levels say too little about their length scale for it to stray far.
        spreads = np.where(features.coarse, 0.6, 1.0)

        rows = _sample(np.flatnonzero(usable), cost, rng)
        doubt, known = history.pruned[rows] * _DOUBT_OF_PRUNED, x[rows]
        prior = Prior(length, spreads, noise=0.02, iterations=15, trend=features.trend)
        self._quality = GaussianProcess(known, _warp(cost[rows]), features.axes, doubt, prior)
        if history.pending.any():
            pending = x[history.pending][-MAX_POINTS:]
            self._quality.believe(pending)
            known = np.vstack([known, pending])
        # The best prediction, not the best score, which noise would flatter.
        self._incumbent = self._quality.predict(known)[0].min()

        failed = ~usable & ~history.pending
        if failed.any():
            # Or a region that always fails would stay unknown, and so look worth exploring.
            self._quality.believe(x[failed][-MAX_POINTS:])

        self._success = None
        rows = np.flatnonzero(~history.pending)[-MAX_POINTS:]
        if not usable[rows].all():
            outcome, doubt = np.where(usable[rows], 1.0, -1.0), np.zeros(len(rows))
            prior = Prior(1.5 * length, spreads, noise=0.1, iterations=8)
            self._success = GaussianProcess(x[rows], outcome, features.axes, doubt, prior)

    def promise(self, points: np.ndarray) -> np.ndarray:
        x = self._features(points)
        mean, variance = self._quality.predict(x)
        spread = np.sqrt(variance)
        promise = np.log(spread) + log_improvement((self._incumbent - mean) / spread)
        if self._success is not None:
            mean, variance = self._success.predict(x)
            promise += _CAUTION * log_ndtr(mean / np.sqrt(variance + self._success.noise))
        return promise


def log_improvement(z: np.ndarray) -> np.ndarray:
    """log(pdf(z) + z cdf(z)), which keeps its slope where the plain form underflows to zero."""
    z = np.clip(z, -1e4, 30)
    ratio = np.sqrt(np.pi / 2) * erfcx(-z / np.sqrt(2))
    return -0.5 * z * z - 0.5 * np.log(2 * np.pi) + np.log1p(z * ratio)


def _is_penalty(cost: np.ndarray) -> np.ndarray:
    """Trials tied at the very worst cost have usually crashed or learned nothing."""
    worst = cost == np.nanmax(cost)
    return worst & (worst.sum() > 1) & ((cost < np.nanmax(cost)).sum() > 1)


def _sample(rows: np.ndarray, cost: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Of a long study, the best trials and a random sample of the rest."""
    if len(rows) <= MAX_POINTS:
        return rows
    ranked, half = rows[cost[rows].argsort(kind="stable")], MAX_POINTS // 2
    return np.append(ranked[:half], rng.choice(ranked[half:], half, replace=False))


def _warp(cost: np.ndarray) -> np.ndarray:
    """Yeo and Johnson's transform towards a normal distribution, by the likeliest of a few powers.

    SciPy's search for the best power would take as long as the rest of a suggestion.
    """
    if cost.min() == cost.max():
        return np.zeros_like(cost)
    z = _standard(cost / np.abs(cost).max())
    sign, logs = np.sign(z), np.log1p(np.abs(z))
    powers = np.where(z >= 0, _POWERS, 2 - _POWERS)
    warped = sign * np.expm1(powers * logs) / powers
    likelihood = (_POWERS[:, 0] - 1) * (sign * logs).mean() - np.log(warped.std(axis=1))
    return _standard(warped[likelihood.argmax()])


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()
