"""The faults that users report of swarm libraries, looked for in every optimizer."""

import statistics

import optuna
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

from swarmsum.optimizers import create
from tests.optimizers.names import EVERY, GUIDED, LEARNERS, LIBRARIES, SWARMS


def study_of(name, seed=0, budget=None, **options):
    return optuna.create_study(sampler=create(name, seed=seed, budget=budget), **options)


def bowl(trial):
    return (trial.suggest_float("x", -5, 5) - 2) ** 2 + (trial.suggest_float("y", -5, 5) + 1) ** 2


def path(study):
    return [trial.params for trial in study.trials]


def trials_to_learn(name):
    return 24 if name in (*GUIDED, "gp") else 80


@pytest.mark.parametrize("name", LEARNERS)
def test_a_maximized_objective_takes_the_path_of_its_negative(name):
    down, up = study_of(name), study_of(name, direction="maximize")
    down.optimize(bowl, 16)
    up.optimize(lambda trial: -bowl(trial), 16)
    assert path(up) == path(down)


@pytest.mark.parametrize("name", LEARNERS)
def test_it_moves_towards_the_optimum(name):
    count = trials_to_learn(name)
    # With the settings in its documentation, pyswarms itself doesn't settle in eight generations.
    settings = {"w": 0.3, "c2": 1.0} if name.startswith("pyswarms") else {}
    study = optuna.create_study(sampler=create(name, seed=0, budget=count, **settings))
    study.optimize(bowl, count)
    # Half of all random points come within 17, and one in 300 within 0.1.
    late = statistics.median(trial.value for trial in study.trials[-12:])
    assert late < 8 or study.best_value < 0.1


@pytest.mark.parametrize("name", EVERY)
def test_values_arrive_as_they_were_declared(name):
    def objective(trial):
        layers = trial.suggest_int("layers", 1, 3)
        width = trial.suggest_int("width", 32, 128, step=32)
        rate = trial.suggest_float("rate", 0, 0.5, step=0.1)
        cell = trial.suggest_categorical("cell", ["lstm", None, 2.5])
        assert type(layers) is int and layers in (1, 2, 3)
        assert type(width) is int and width in (32, 64, 96, 128)
        assert round(rate, 9) in (0, 0.1, 0.2, 0.3, 0.4, 0.5)
        assert cell in ("lstm", None, 2.5)
        return layers + rate

    study_of(name).optimize(objective, 14)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_category_is_learned(name):
    def objective(trial):
        cell = trial.suggest_categorical("cell", ["a", "b", "c", "d", "e"])
        return (cell != "b") + 0.1 * trial.suggest_float("x", 0, 1)

    count, late = trials_to_learn(name), []
    for seed in range(2):
        study = study_of(name, seed, count)
        study.optimize(objective, count)
        late += [trial.params["cell"] for trial in study.trials[-12:]]
    assert statistics.mode(late) == "b"


@pytest.mark.parametrize("name", EVERY)
def test_a_log_scale_is_searched_as_one(name):
    rates = []
    for seed in range(4):
        study = study_of(name, seed)
        study.optimize(lambda trial: 0 * trial.suggest_float("rate", 1e-8, 1, log=True), 5)
        rates += [trial.params["rate"] for trial in study.trials]
    assert 1e-6 < statistics.median(rates) < 1e-2


@pytest.mark.parametrize("name", EVERY)
def test_a_seed_fixes_the_run_and_a_reloaded_study_continues_it(name, tmp_path):
    whole, other = study_of(name, 3, 15), study_of(name, 4, 15)
    whole.optimize(bowl, 15)
    other.optimize(bowl, 2)
    for count in 4, 8, 3:
        storage = JournalStorage(JournalFileBackend(str(tmp_path / "journal")))
        resumed = study_of(name, 3, 15, storage=storage, study_name="s", load_if_exists=True)
        resumed.optimize(bowl, count)
    assert path(resumed) == path(whole)
    assert path(other) != path(whole)[:2]
    assert len({str(params) for params in path(resumed)}) >= 13


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("fault", [RuntimeError, optuna.TrialPruned])
def test_a_generation_without_a_score_is_survived(name, fault):
    def objective(trial):
        value = bowl(trial)
        if trial.number < 12:
            raise fault
        return value

    study = study_of(name, budget=26)
    study.optimize(objective, 26, catch=RuntimeError)
    assert len({trial.value for trial in study.trials[12:]}) >= 10


# Optuna's GP sampler ignores pruned trials.
@pytest.mark.parametrize("name", [*SWARMS, "tpe", "cmaes", *LIBRARIES])
def test_pruned_trials_dont_stall_the_search(name):
    def objective(trial):
        value = bowl(trial)
        trial.report(value + 1, 1)
        if value > 4:
            raise optuna.TrialPruned
        return value

    count = trials_to_learn(name) + 10
    study = study_of(name, 1, count)
    study.optimize(objective, count)
    assert study.best_value < 1


@pytest.mark.parametrize("name", EVERY)
def test_more_workers_than_members_all_get_distinct_trials(name):
    study = study_of(name, budget=60)
    study.optimize(bowl, 12)
    pending = [bowl(study.ask()) for _ in range(15)]
    assert len(set(pending)) == 15
