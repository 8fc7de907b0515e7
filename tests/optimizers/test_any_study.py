"""The swarms as samplers in a study that knows nothing of swarmsum."""

import pickle
import statistics
import subprocess
import sys

import numpy as np
import optuna
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmsum.errors import UserError
from swarmsum.optimizers import create
from swarmsum.optimizers.pareto import front
from tests.optimizers.names import GUIDED, SWARMS
from tests.optimizers.test_reported_faults import bowl, path, study_of


@pytest.mark.parametrize("name", GUIDED)
def test_it_closes_in_without_a_budget_and_from_another_samplers_trials(name):
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(bowl, 20)
    before, study.sampler = study.best_value, create(name, seed=0)
    study.optimize(bowl, 8)
    assert study.best_value < before / 10


def test_the_rules_take_different_paths_and_their_settings_matter():
    paths = []
    for name, settings in [*((name, {}) for name in GUIDED), ("pso", {"inertia": 0.1})]:
        study = optuna.create_study(sampler=create(name, seed=0, **settings))
        study.optimize(bowl, 10)
        paths.append(str(path(study)))
    assert len(set(paths)) == 4


@pytest.mark.parametrize("name", SWARMS)
def test_enqueued_trials_threads_changed_ranges_and_pickling(name):
    study = study_of(name, pruner=optuna.pruners.HyperbandPruner())
    study.enqueue_trial({"x": 2.0})
    study.optimize(bowl, 16, n_jobs=3)
    assert study.trials[0].params["x"] == 2
    study.sampler = pickle.loads(pickle.dumps(study.sampler))
    study.optimize(lambda t: t.suggest_float("x", 10, 20) + t.suggest_int("new", 0, 9), 6)
    assert all(10 <= trial.params["x"] <= 20 for trial in study.trials[16:])


@pytest.mark.parametrize("name", GUIDED)
def test_a_define_by_run_branch_is_optimized(name):
    def objective(trial):
        if trial.suggest_categorical("kind", ["flat", "deep"]) == "flat":
            return 1 + trial.suggest_float("a", 0, 1)
        return 4 * abs(trial.suggest_float("b", 0, 1) - 0.3)

    study = study_of(name, budget=25)
    study.optimize(objective, 25)
    assert study.best_value < 0.05


@pytest.mark.parametrize("name", GUIDED)
@pytest.mark.parametrize("failure", [float("nan"), float("inf"), 1e9])
def test_a_failing_region_is_left_without_hiding_the_optimum_beside_it(name, failure):
    def objective(trial):
        value = bowl(trial)
        return failure if trial.params["x"] > 3 or trial.params["y"] > 1 else value

    study = study_of(name, budget=30)
    study.optimize(objective, 30)
    assert study.best_value < 0.1
    assert sum(trial.value is None or trial.value > 1e8 for trial in study.trials[15:]) <= 4


@pytest.mark.parametrize("name", GUIDED)
def test_noise_is_not_chased(name):
    rng, study = np.random.default_rng(0), study_of(name, budget=40)
    study.optimize(lambda trial: bowl(trial) + 2 * rng.normal(), 40)
    true = [bowl(optuna.trial.FixedTrial(params)) for params in path(study)[-12:]]
    assert statistics.median(true) < 2


@pytest.mark.parametrize("name", GUIDED)
def test_pending_trials_steer_the_next_away(name):
    study = study_of(name, budget=30)
    study.optimize(bowl, 8)
    pending = [study.ask() for _ in range(4)]
    points = np.array([[trial.suggest_float(n, -5, 5) for n in "xy"] for trial in pending])
    gaps = np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(4, 1)]
    assert gaps.min() > 0.05


@pytest.mark.parametrize("name", SWARMS)
def test_several_objectives_spread_along_the_front(name):
    def objectives(trial):
        x, off = trial.suggest_float("x", 0, 1), (trial.suggest_float("y", 0, 1) - 0.3) ** 2
        return x + 3 * off, x**2 - 3 * off

    study = study_of(name, directions=["minimize", "maximize"])
    study.optimize(objectives, 30 if name in GUIDED else 100)
    near = [trial.params["x"] for trial in study.trials if abs(trial.params["y"] - 0.3) < 0.1]
    assert len(near) > 0.35 * len(study.trials) and np.ptp(near) > 0.5


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=20))
def test_the_front_holds_the_undominated_rows(rows):
    def dominated(row):
        return any(other != row and all(map(int.__le__, other, row)) for other in rows)

    assert front(np.array(rows)).tolist() == [not dominated(row) for row in rows]


def test_the_optimizers_import_nothing_heavy():
    code = (
        "import sys, swarmsum; swarmsum.optimizers.create('pso');"
        "print(*{'torch', 'pydantic', 'pyarrow', 'typer', 'cmaes'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize("name", ["mealpy:PSO", "pyswarms:GlobalBestPSO"])
def test_a_missing_extra_says_what_to_install(name, monkeypatch):
    library = name.partition(":")[0]
    for module in library, f"{library}.single":
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UserError, match=rf"pip install 'swarmsum\[{library}\]'"):
        create(name)


@pytest.mark.extras
def test_pyswarms_leaves_no_log_file_and_no_trace_in_numpys_generator(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.random.seed(0)
    study_of("pyswarms:LocalBestPSO").optimize(bowl, 14)
    assert np.random.random() == np.random.RandomState(0).random()
    assert list(tmp_path.iterdir()) == []
