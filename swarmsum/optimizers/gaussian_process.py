"""Gaussian process regression, sized for tens to hundreds of points."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

_JITTER = 1e-8


@dataclass(frozen=True)
class Prior:
    """Log-normal beliefs about the hyperparameters: a median, and the spread of its logarithm."""

    length: float = 1.0
    length_spread: float = 1.0
    noise: float = 0.02
    noise_spread: float = 2.0
    signal_spread: float = 1.0
    trend: float = 0.3
    curve: float = 1.0
    signal: float = 1.0
    iterations: int = 15


class GaussianProcess:
    """Matérn 5/2, with a length scale for each group of columns and learned noise.

    Targets should have about unit variance. `doubt` is further noise, known for each target.
    """

    def __init__(
        self, x: np.ndarray, y: np.ndarray, groups: np.ndarray, doubt: np.ndarray, prior: Prior
    ) -> None:
        self._x, self._y, self._groups, self._doubt = x, y, groups, doubt
        count = groups[-1] + 1
        self._curve = prior.curve
        self._trends = self._basis(x) @ self._basis(x).T
        self._centre = np.log([prior.length] * count + [prior.trend, prior.signal, prior.noise])
        self._spread = np.array(
            [prior.length_spread] * count
            + [prior.signal_spread, prior.signal_spread, prior.noise_spread]
        )
        bounds = np.log([(0.03, 100.0)] * count + [(1e-4, 50.0), (0.002, 50.0), (1e-6, 2.0)])
        fitted = minimize(
            self.loss,
            self._centre,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxiter": prior.iterations, "maxfun": 2 * prior.iterations, "ftol": 1e-4},
        )
        *lengths, self.trend, self.signal, self.noise = np.exp(fitted.x)
        self.lengths = np.array(lengths)
        self._condition()

    def loss(self, logs: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log posterior of the hyperparameters' logarithms, and its gradient."""
        trend, signal, noise = np.exp(logs[-3:])
        z = self._x / np.exp(logs[self._groups])
        r = _distances(z, z)
        decay = signal * np.exp(-r)
        slope = decay * (1 + r)
        covariance = slope + decay * r * r / 3
        root_inverse = _root_inverse(covariance + trend * self._trends, noise + self._doubt)
        precision = root_inverse.T @ root_inverse
        residual = self._y - _constant_mean(precision, self._y)
        alpha = precision @ residual
        outer = precision - np.outer(alpha, alpha)
        weights = outer * slope
        by_column = 5 / 3 * (weights.sum(axis=1) @ (z * z) - (z * (weights @ z)).sum(axis=0))
        gradient = np.concatenate(
            [
                np.bincount(self._groups, by_column),
                [
                    0.5 * trend * np.vdot(outer, self._trends),
                    0.5 * np.vdot(outer, covariance),
                    0.5 * noise * outer.trace(),
                ],
            ]
        )
        surprise = (logs - self._centre) / self._spread
        fit = 0.5 * residual @ alpha - np.log(root_inverse.diagonal()).sum()
        return fit + 0.5 * surprise @ surprise, gradient + surprise / self._spread

    def predict(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of the noiseless function."""
        cross = self._kernel(x, self._x)
        explained = cross @ self._root_inverse.T
        variance = (
            self.signal
            + self.trend * (self._basis(x) ** 2).sum(axis=1)
            - np.einsum("ij,ij->i", explained, explained)
        )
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
        return (
            self.signal * np.exp(-r) * (1 + r + r * r / 3)
            + self.trend * self._basis(a) @ self._basis(b).T
        )

    def _basis(self, x):
        return np.hstack([2 * x, self._curve * (4 * x * x - 0.5)]) / np.sqrt(x.shape[1])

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
