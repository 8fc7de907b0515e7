import math

import numpy as np
import optuna
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.distributions import FloatDistribution, IntDistribution

from swarmsum.errors import UserError
from swarmsum.optimizers import create
from swarmsum.optimizers.axis import axis_of
from tests.optimizers.names import EVERY, GUIDED, SWARMS

FEATURES = [f"f{index}" for index in range(12)]
SPACE = {
    "attention": ["dot", "multi"],
    "heads": {"choices": [2, 3, 5, 8], "when": {"attention": "multi"}},
    "width": {"low": 16, "high": 64, "step": 4},
    "rate": FloatDistribution(1e-4, 1e-1, log=True),
    "features": {"subset": FEATURES, "min_size": 2, "max_size": 4},
    "epochs": 3,
}


def search(name, space, cost, trials, seed=0, **options):
    sampler, seen = create(name, seed, trials, space, **options), []

    def objective(trial):
        seen.append(sampler.suggest(trial))
        return cost(seen[-1])

    optuna.create_study(sampler=sampler).optimize(objective, trials)
    return seen


@given(st.integers(1, 50), st.integers(0, 200), st.booleans())
def test_every_integer_survives_encoding(low, width, log):
    axis, values = axis_of(IntDistribution(low, low + width, log=log)), range(low, low + width + 1)
    assert axis.decode(axis.encode(values)) == list(values)
    assert axis.decode(np.array([0.0, 1.0])) == [low, low + width]


@pytest.mark.parametrize("name", EVERY)
def test_conditions_constraints_and_sizes_hold_in_every_trial(name):
    def cost(values):
        return abs(math.log(values["rate"] / 0.01)) - values.get("heads", 0)

    seen = search(name, SPACE, cost, 16, constraints=["width % heads == 0"])
    assert any("heads" in values for values in seen)
    for values in seen:
        assert ("heads" in values) == (values["attention"] == "multi")
        assert values["width"] % values.get("heads", 1) == 0
        assert 2 <= len(values["features"]) <= 4 and values["epochs"] == 3


@pytest.mark.parametrize("name", SWARMS)
def test_each_binary_rule_selects_the_useful_features(name):
    def cost(values):
        return len(set(values["features"]) ^ {"f1", "f4", "f9"})

    seen = search(name, {"features": {"subset": FEATURES}}, cost, 40 if name in GUIDED else 250)
    assert min(map(cost, seen)) <= 1  # One random subset in 315 is as close.


@pytest.mark.parametrize("name", GUIDED)
def test_no_cell_is_tried_twice_while_others_remain(name):
    space = {"a": {"low": 0, "high": 3}, "b": ["x", "y", "z"]}
    seen = search(name, space, lambda values: values["a"], 14)
    assert len({str(values) for values in seen[:12]}) == 12


def test_an_impossible_constraint_is_an_error():
    with pytest.raises(UserError, match="loosen"):
        search("pso", {"a": [1, 2]}, len, 1, constraints=["a > 5"])


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("psoo", {}, "did you mean 'pso'"),
        ("pso-classic", {"inertya": 0.5}, "did you mean 'inertia'"),
        ("whale", {"population": 1}, "from 2"),
        ("ant-colony", {"generations": 2.5}, "whole number"),
        ("tpe", {"population": 3}, "unknown setting"),
    ],
)
def test_a_bad_name_or_setting_is_named(name, settings, message):
    with pytest.raises(UserError, match=message):
        create(name, **settings)
