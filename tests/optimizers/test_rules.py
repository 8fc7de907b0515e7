"""Each rule's step against its paper's equations, as distributions over many members."""

import numpy as np
import pytest

from swarmsum.optimizers.rules.ant_colony import AntColony
from swarmsum.optimizers.rules.pso import ParticleSwarm
from swarmsum.optimizers.rules.swarm import Swarm
from swarmsum.optimizers.rules.whale import Whale


def moved(rule, position, archive, velocity=0.0, own_best=0.0, categories=0, progress=0.0):
    state = (np.full((20_000, 1), value) for value in (position, velocity, own_best))
    swarm = Swarm(*state, np.array(archive)[:, None], np.array([categories]), np.array([False]))
    return rule.move(swarm, progress, np.random.default_rng(0))[0][:, 0]


def test_a_particle_keeps_its_inertia_and_is_pulled_both_ways():
    rule = ParticleSwarm(inertia=0.5, cognitive=1, social=2)
    found = moved(rule, 0.4, [0.5], velocity=0.1, own_best=0.2)
    assert found.mean() == pytest.approx(0.4 + 0.05 - 0.2 / 2 + 2 * 0.1 / 2, abs=0.002)
    assert found.var() == pytest.approx((0.2**2 + 0.2**2) / 12, rel=0.03)


def test_a_whale_spirals_around_the_best_and_closes_its_circle():
    turns = np.linspace(-1, 1, 10_001)
    curl = np.exp(turns) * np.cos(2 * np.pi * turns)
    found = moved(Whale(spiral_chance=1), 0.4, [0.5])
    assert [found.mean(), found.std()] == pytest.approx(
        [0.5 + 0.1 * curl.mean(), 0.1 * curl.std()], rel=0.02
    )
    assert moved(Whale(spiral_chance=0), 0.4, [0.7], progress=1) == pytest.approx(0.7)


def test_the_guided_whale_doesnt_care_where_the_origin_is():
    rule = Whale(shift_invariant=True)
    here, there = (moved(rule, 0.3 + shift, [0.35 + shift]) for shift in (0, 0.3))
    assert there - here == pytest.approx(0.3)


def test_ants_sample_around_the_archive_and_follow_pheromone():
    found = moved(AntColony(locality=0.001, spread=0.5), 0, [0.5, 0.4, 0.7])
    assert [found.mean(), found.std()] == pytest.approx([0.5, 0.5 * (0.1 + 0.2) / 2], rel=0.02)
    weights = np.exp(-0.5 * (np.arange(3) / 1.5) ** 2)
    found = moved(AntColony(locality=0.5, exploration=0), 0, [0.1, 0.9, 0.1], categories=3)
    assert np.mean(found == 0.9) == pytest.approx(weights[1] / weights.sum(), abs=0.01)
