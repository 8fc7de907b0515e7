"""Gaussian process regression, sized for tens to hundreds of points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

_JITTER = 1e-8
_SIGNAL_SPREAD, _NOISE_SPREAD = 1.0, 2.0


@dataclass(frozen=True)
class Prior:
    """Log-normal beliefs about the hyperparameters: medians, and their logarithms' spreads."""

    length: float
    length_spreads: np.ndarray
    noise: float
    iterations: int
    trend: Callable[[np.ndarray], np.ndarray] = lambda x: x[:, :0]
    """Columns that are added to the function, each with a standard normal weight."""


class GaussianProcess:
    """Matérn 5/2, with a length scale for each group of columns and learned noise.

    Targets should have about unit variance. `doubt` is further noise, known for each target.
    """

    def __init__(
        self, x: np.ndarray, y: np.ndarray, groups: np.ndarray, doubt: np.ndarray, prior: Prior
    ) -> None:
        self._x, self._y, self._groups, self._doubt = x, y, groups, doubt
        self._trend = prior.trend
        self._trend_covariance = prior.trend(x) @ prior.trend(x).T
        count = len(prior.length_spreads)
        self._centre = np.log([prior.length] * count + [1.0, prior.noise])
        self._spread = np.append(prior.length_spreads, [_SIGNAL_SPREAD, _NOISE_SPREAD])
        fitted = minimize(
            self.loss,
            self._centre,
            jac=True,
            method="L-BFGS-B",
            bounds=np.log([(0.03, 100.0)] * count + [(0.002, 50.0), (1e-6, 2.0)]),
            options={"maxiter": prior.iterations, "maxfun": 2 * prior.iterations, "ftol": 1e-4},
        )
        self.lengths, (self.signal, self.noise) = np.split(np.exp(fitted.x), [count])
        self._condition()

    def loss(self, logs: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log posterior of the hyperparameters' logarithms, and its gradient."""
        signal, noise = np.exp(logs[-2:])
        z = self._x / np.exp(logs[self._groups])
        r = _distances(z, z)
        decay = signal * np.exp(-r)
        slope = decay * (1 + r)
        covariance = slope + decay * r * r / 3
        root_inverse = _root_inverse(covariance + self._trend_covariance, noise + self._doubt)
        precision = root_inverse.T @ root_inverse
        residual = self._y - _constant_mean(precision, self._y)
        alpha = precision @ residual
        outer = precision - np.outer(alpha, alpha)
        weights = outer * slope
        by_column = 5 / 3 * (weights.sum(axis=1) @ (z * z) - (z * (weights @ z)).sum(axis=0))
        by_variances = [0.5 * np.vdot(outer, covariance), 0.5 * noise * outer.trace()]
        gradient = np.append(np.bincount(self._groups, by_column), by_variances)
        surprise = (logs - self._centre) / self._spread
        fit = 0.5 * residual @ alpha - np.log(root_inverse.diagonal()).sum()
        return fit + 0.5 * surprise @ surprise, gradient + surprise / self._spread

    def predict(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of the noiseless function."""
        cross = self._kernel(x, self._x)
        explained = cross @ self._root_inverse.T
        prior_variance = self.signal + (self._trend(x) ** 2).sum(axis=1)
        variance = prior_variance - np.einsum("ij,ij->i", explained, explained)
        return self._mean + cross @ self._alpha, np.maximum(variance, 1e-12)

    def believe(self, x: np.ndarray) -> None:
        """Takes the predictions at x as observed, which removes the uncertainty there."""
        self._y = np.append(self._y, self.predict(x)[0])
        self._x = np.vstack([self._x, x])
        self._doubt = np.append(self._doubt, np.full(len(x), -0.99 * self.noise))
        self._condition()

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        lengths = self.lengths[self._groups]
        r = _distances(a / lengths, b / lengths)
        return self.signal * np.exp(-r) * (1 + r + r * r / 3) + self._trend(a) @ self._trend(b).T

    def _condition(self) -> None:
        covariance = self._kernel(self._x, self._x)
        self._root_inverse = _root_inverse(covariance, self.noise + self._doubt)
        precision = self._root_inverse.T @ self._root_inverse
        self._mean = _constant_mean(precision, self._y)
        self._alpha = precision @ (self._y - self._mean)


def _constant_mean(precision: np.ndarray, y: np.ndarray) -> float:
    """The likeliest mean. Unlike the average, it counts a cluster of good trials about once."""
    weights = precision.sum(axis=0)
    return weights @ y / weights.sum()


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Euclidean distances between rows, times the square root of five."""
    squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    return np.sqrt(5 * np.maximum(squares, 0))


def _root_inverse(covariance: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The inverse of the noisy covariance's Cholesky factor."""
    root = np.linalg.cholesky(covariance + np.diag(noise + _JITTER))
    return lapack.dtrtri(root, lower=True)[0]
