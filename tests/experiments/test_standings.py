"""The driver's running tallies against plain definitions, and against Optuna's pruner."""

import sys

import optuna
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmsum
from swarmsum.experiments.knowledge import Latest
from swarmsum.experiments.ranking import Standings
from swarmsum.optimizers.sampler import CubeSampler
from tests.in_process import InProcess, outcome_of, run_in_process

SMALL = st.integers(0, 5).map(float)


@given(st.integers(2, 4), st.lists(st.tuples(SMALL, SMALL), max_size=30))
def test_halving_gives_optunas_verdicts(factor, curves):
    pruner = optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=factor)
    study = optuna.create_study(direction="maximize", pruner=pruner)
    known = Latest(study.directions, factor)
    for curve in curves:
        trial = study.ask()
        for rung, value in enumerate(curve):
            trial.report(value, factor**rung)
            is_stopped = trial.should_prune()
            # Twice, as when the trial is redone.
            assert [known.judge_of(trial.number)(rung, value) for _ in "12"] == [is_stopped] * 2
            if is_stopped:
                break


@given(st.integers(1, 3), st.lists(st.tuples(SMALL, SMALL, SMALL), min_size=1), st.randoms())
def test_the_front_is_optunas_in_any_order_of_arrival(objectives, points, rng):
    study = optuna.create_study(directions=["maximize", "minimize", "maximize"][:objectives])
    for point in points:
        attrs = {"weights": str(point[2])}
        study.add_trial(optuna.create_trial(values=point[:objectives], user_attrs=attrs))
    standings = Standings(study.directions)
    for trial in rng.sample(study.trials, len(points)):
        standings.add(trial)
    by_first = sorted(study.best_trials, key=lambda trial: (-trial.values[0], trial.number))
    assert standings.front() == by_first
    finalists = standings.finalists(2)
    assert finalists[0] == by_first[0]
    assert len({trial.user_attrs["weights"] for trial in finalists}) == len(finalists) <= 2


def test_a_long_front_keeps_only_a_few_weights(study, tmp_path, in_process):
    space = {"x": 0.7, "padding": 0, "size": {"low": 1, "high": 10_000}}
    # Whatever has more parameters is better in one objective, and worse in the other.
    objectives = ["parameters", "rouge1 + parameters"]
    study |= {"space": space, "objective": objectives, "budget": {"trials": 20}}
    swarmsum.run(study | {"optimizer": "random"}, tmp_path, workers=1)
    assert len([*(tmp_path / "weights").glob("*/")]) == 8 + 1


@pytest.mark.extras
def test_a_late_trial_takes_the_driver_no_more_calls_than_an_early_one(
    study, tmp_path, monkeypatch
):
    calls = []

    def count(frame, event, argument):
        calls[-1] += 1

    class Counting(InProcess):
        def run(self, tasks):
            while True:
                calls.append(0)
                sys.setprofile(count)
                task = next(tasks, None)
                sys.setprofile(None)
                if not task:
                    return
                outcome = outcome_of(task)
                sys.setprofile(count)
                task.finish(outcome)

    run_in_process(monkeypatch, Counting)
    monkeypatch.setattr(CubeSampler, "sample_relative", lambda *arguments: {})
    swarmsum.run(study | {"budget": {"trials": 300}}, tmp_path, workers=1)
    assert min(calls[260:300]) < 1.02 * min(calls[20:60])
