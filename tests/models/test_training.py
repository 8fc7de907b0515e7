import math

import numpy as np
import pytest
import torch

from swarmsum.models.base import Context
from swarmsum.models.neural.settings import TrainingSettings
from swarmsum.models.neural.training import rate_share, train_network


def fitted(target_of, **values):
    """One weight, trained towards each example's target. Returns it and the steps taken."""
    network, steps = torch.nn.Linear(1, 1, bias=False), []
    torch.nn.init.zeros_(network.weight)

    def loss_of(rows, progress):
        steps.extend([progress] * network.training)
        return (network.weight.sum() - target_of(network.training)) ** 2, len(rows)

    train_network(
        network, loss_of, np.ones(40), TrainingSettings(batch_size=10, **values), Context()
    )
    return network.weight.item(), len(steps)


@pytest.mark.parametrize("name", ["adam", "adagrad", "sgd"])
def test_each_optimizer_reaches_the_minimum(name):
    found = fitted(lambda training: 1, training_optimizer=name, learning_rate=0.3, epochs=30.5)
    assert found == (pytest.approx(1, abs=0.01), 122)


def test_a_step_is_clipped():
    plain = {"training_optimizer": "sgd", "learning_rate": 1.0, "epochs": 0.25}
    assert fitted(lambda training: 100, gradient_clip=0.5, **plain)[0] == pytest.approx(0.5)


def test_early_stopping_keeps_the_weights_with_the_lowest_held_out_loss():
    steady = {
        "training_optimizer": "sgd",
        "schedule": "constant",
        "warm_up": 0.0,
        "gradient_clip": 1.0,
    }
    found = fitted(
        lambda training: 9 if training else 0.8,
        learning_rate=0.1,
        epochs=50.0,
        patience=3,
        **steady,
    )
    assert found == (pytest.approx(0.8), 4 * (2 + 3))


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("linear", 0.61),
        ("cosine", math.cos(0.39 * math.pi / 2) ** 2),
        ("inverse-sqrt", 0.5),
        ("constant", 1),
    ],
)
def test_schedules(schedule, expected):
    settings = TrainingSettings(schedule=schedule, warm_up=0.1)
    assert [rate_share(step, 100, settings) for step in (4, 39)] == pytest.approx([0.5, expected])
