"""What the trials so far say about where the next one is worth its cost."""

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtri
from scipy.stats import rankdata, yeojohnson

from swarmsum.optimizers.cube import Cube
from swarmsum.optimizers.gaussian_process import GaussianProcess, Prior
from swarmsum.optimizers.history import History

MAX_POINTS = 200
K = dict(
    warp="yj",
    length=0.5,
    ls=1.0,
    noise=0.02,
    ns=2.0,
    plateau=True,
    doubt=0.1,
    inc="mean",
    ss=1.0,
    greedy=0.0,
    bad=0.0,
    stretch=1,
    explore=1.0,
    flen=1.0,
    fnoise=0.3,
    lam=1.0,
    trend=1e-3,
    curve=1.0,
    signal=1.0,
    near=0.0,
    npow=2,
    fw=1.0,
    hole=None,
    ftrend=1e-3,
    pess=0.0,
)


class Surrogate:
    """The logarithm of expected improvement, weighted by the chance that a trial succeeds."""

    def __init__(
        self, history: History, cost: np.ndarray, progress: float, rng: np.random.Generator
    ) -> None:
        """`cost` holds one number for each of the history's trials, NaN where there is none."""
        self._cube = cube = history.cube
        self._progress = progress
        groups = np.repeat(np.arange(cube.size), _widths(cube))
        x = features(cube, history.points)
        usable = ~np.isnan(cost)
        if K["plateau"]:
            usable &= ~_is_penalty(cost)
        if K["hole"] is not None:
            cost = np.where(usable, cost, np.quantile(cost[usable], K["hole"]))
            usable[:] = True
        length = K["length"] * np.sqrt(cube.size)

        rows = _sample(np.flatnonzero(usable), cost, rng)
        y = _warp(cost[rows])
        doubt = history.pruned[rows] * K["doubt"] + K["bad"] * np.maximum(y, 0) ** 2
        self._quality = GaussianProcess(
            x[rows],
            y,
            groups,
            doubt,
            Prior(
                length, K["ls"], K["noise"], K["ns"], K["ss"], K["trend"], K["curve"], K["signal"]
            ),
        )
        known = x[rows]
        self._best = known[y.argmin()]
        if K["pess"]:
            q = self._quality
            q._mean += K["pess"]
            q._alpha = q._root_inverse.T @ (q._root_inverse @ (y - q._mean))
        if history.pending.any():
            self._quality.believe(x[history.pending][-MAX_POINTS:])
            known = np.vstack([known, x[history.pending]])
        self._incumbent = self._quality.predict(known)[0].min() if K["inc"] == "mean" else y.min()

        self._success = None
        rows = np.flatnonzero(~history.pending)[-MAX_POINTS:]
        if not usable[rows].all():
            outcome = np.where(usable[rows], 1.0, -1.0)
            prior = Prior(length * K["flen"], noise=K["fnoise"], trend=K["ftrend"], iterations=8)
            self._success = GaussianProcess(x[rows], outcome, groups, np.zeros(len(rows)), prior)

    def promise(self, points: np.ndarray) -> np.ndarray:
        x = features(self._cube, points)
        mean, variance = self._quality.predict(x)
        spread = np.sqrt(variance) * K["explore"] * (1 - K["greedy"] * self._progress**2)
        promise = np.log(spread) + _log_improvement((self._incumbent - mean) / spread)
        if self._success is not None:
            mean, variance = self._success.predict(x)
            promise += K["fw"] * log_ndtr(mean / np.sqrt(variance + self._success.noise))
        if K["near"]:
            promise -= (
                K["near"] * self._progress ** K["npow"] * np.sqrt(((x - self._best) ** 2).sum(1))
            )
        return promise


def features(cube: Cube, points: np.ndarray) -> np.ndarray:
    """Points as the kernel sees them: any two categories, like an axis's ends, are 1 apart."""
    stretch = (
        np.where(cube.levels > 1, cube.levels / np.maximum(cube.levels - 1, 1), 1) ** K["stretch"]
    )
    centred = np.where(np.isnan(points), 0, (points - 0.5) * stretch)
    widths = _widths(cube)
    if widths.max() == 1:
        return centred
    return np.hstack(
        [
            centred[:, [axis]]
            if width == 1
            else (np.floor(points[:, [axis]] * width) == np.arange(width)) * np.sqrt(0.5)
            for axis, width in enumerate(widths)
        ]
    )


def _widths(cube: Cube) -> np.ndarray:
    return np.where(cube.unordered & (cube.levels > 2), cube.levels, 1)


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


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


def _warp(cost: np.ndarray) -> np.ndarray:
    if np.ptp(cost) == 0:
        return np.zeros_like(cost)
    w = K["warp"]
    if w == "yj":
        return _yj(_standard(cost))
    if w == "rank":
        return _standard(ndtri((rankdata(cost) - 0.5) / len(cost)))
    gap = cost - cost.min()
    scale = np.median(gap[gap > 0])
    if w == "log":
        return _standard(np.log(gap / scale + K["lam"]))
    if w == "sat":
        return _standard(gap / (gap + scale * K["lam"]))
    if w == "clip":
        return _standard(np.minimum(cost, np.quantile(cost, K["lam"])))
    if w == "lin":
        return _standard(rankdata(cost))
    if w == "none":
        return _standard(cost)
    raise ValueError


def _log_improvement(z: np.ndarray) -> np.ndarray:
    """log(pdf(z) + z cdf(z)), which keeps its slope where the plain form underflows to zero."""
    z = np.clip(z, -1e4, 30)
    ratio = np.sqrt(np.pi / 2) * erfcx(-z / np.sqrt(2))
    return -0.5 * z * z - 0.5 * np.log(2 * np.pi) + np.log1p(z * ratio)


_POWERS = np.linspace(-1.95, 1.05, 13)[:, None]


def _yj(z: np.ndarray) -> np.ndarray:
    """Yeo and Johnson's transform, with the likeliest of a few powers."""
    sign, logs = np.sign(z), np.log1p(np.abs(z))
    powers = np.where(z >= 0, _POWERS, 2 - _POWERS)
    warped = sign * np.expm1(powers * logs) / powers
    likelihood = (_POWERS[:, 0] - 1) * (sign * logs).mean() - np.log(warped.std(axis=1))
    return _standard(warped[likelihood.argmax()])
