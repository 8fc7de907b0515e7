"""Optuna's own suite for samplers."""

import pytest
from optuna.testing import pytest_samplers as suite

from swarmsum.optimizers import create
from tests.optimizers.names import SWARMS


class TestSwarms(
    suite.BasicSamplerTestCase, suite.RelativeSamplerTestCase, suite.MultiObjectiveSamplerTestCase
):
    @pytest.fixture(params=SWARMS)
    def sampler(self, request):
        return lambda: create(request.param, seed=0)
