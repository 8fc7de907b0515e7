"""Optuna's own suite for samplers."""

import pytest

from swarmsum.optimizers import create
from tests.optimizers.names import SWARMS

suite = pytest.importorskip("optuna.testing.pytest_samplers", reason="older Optunas lack it")


class TestSwarms(
    suite.BasicSamplerTestCase, suite.RelativeSamplerTestCase, suite.MultiObjectiveSamplerTestCase
):
    @pytest.fixture(params=SWARMS)
    def sampler(self, request):
        return lambda: create(request.param, seed=0)
