import numpy as np
import pytest
from scipy import integrate, optimize, stats

from swarmsum.optimizers.gaussian_process import GaussianProcess, Prior
from swarmsum.optimizers.surrogate import log_improvement


def fitted(noise):
    rng = np.random.default_rng(0)
    x = rng.random((60, 3))
    y = 1.4 * np.sin(6 * x[:, 0]) + noise * rng.normal(size=60)
    prior = Prior(0.5, np.ones(2), noise=0.02, iterations=40, trend=lambda rows: rows[:, :1])
    return GaussianProcess(x, y, np.array([0, 1, 1]), np.zeros(60), prior), x, y


def test_the_gradient_is_the_numerical_one():
    process, logs = fitted(0.1)[0], np.log([0.4, 0.9, 1.3, 0.05])
    numerical = optimize.approx_fprime(logs, lambda at: process.loss(at)[0], 1e-6)
    assert process.loss(logs)[1] == pytest.approx(numerical, abs=1e-3)


@pytest.mark.parametrize("noise", [0.1, 0.5])
def test_noise_and_relevance_are_learned(noise):
    process = fitted(noise)[0]
    assert np.sqrt(process.noise) == pytest.approx(noise, rel=0.3)
    assert process.lengths[1] > 3 * process.lengths[0]


def test_predictions_follow_the_textbook_formulas():
    (process, x, y), new = fitted(0.1), np.random.default_rng(1).random((4, 3))

    def kernel(a, b):
        r = np.sqrt(5) * np.linalg.norm((a[:, None] - b) / process.lengths[[0, 1, 1]], axis=2)
        return process.signal * (1 + r + r**2 / 3) * np.exp(-r) + np.outer(a[:, 0], b[:, 0])

    inverse = np.linalg.inv(kernel(x, x) + process.noise * np.eye(60))
    level, cross = (inverse @ y).sum() / inverse.sum(), kernel(new, x)
    mean, variance = process.predict(new)
    assert mean == pytest.approx(level + cross @ inverse @ (y - level), abs=1e-5)
    assert variance == pytest.approx(
        np.diag(kernel(new, new) - cross @ inverse @ cross.T), abs=1e-5
    )


@pytest.mark.parametrize("z", [-8.0, -1.0, 0.0, 3.0])
def test_expected_improvement_is_its_integral(z):
    expected = integrate.quad(lambda gain: gain * stats.norm.pdf(gain - z), 0, 20, epsabs=0)[0]
    assert log_improvement(np.array(z)) == pytest.approx(np.log(expected))
