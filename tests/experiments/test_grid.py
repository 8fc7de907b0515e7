import json
import shutil
import signal

import numpy as np
import pytest
from optuna.trial import TrialState
from scipy import stats

import swarmsum
from swarmsum.data.dataset import Dataset
from swarmsum.errors import UserError
from swarmsum.experiments import estimate
from swarmsum.experiments.export import export, train
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.grids.cells import expand
from swarmsum.experiments.grids.comparison import compare
from swarmsum.experiments.grids.folder import cells_in
from swarmsum.experiments.presentation.comparison import comparison_tables
from swarmsum.experiments.status import status
from swarmsum.experiments.study import read_content
from swarmsum.experiments.workers.crew import Placement
from swarmsum.experiments.yaml_text import to_yaml
from tests import command
from tests.experiments.test_resume import essence, wait_for
from tests.toy_data import write_lines
from tests.toy_model import NAME, Toy, events


@pytest.fixture
def grid(study):
    return study | {"optimizer": ["pso", "random"], "seed": [0, 1], "budget": {"trials": 4}}


@pytest.fixture
def subjects(papers, tmp_path):
    """One file without splits, in which a third is physics."""
    rows = [json.loads(line) for line in (papers / "train.jsonl").read_text().splitlines()]
    rows = [row | {"subject": "law" if i % 3 else "physics"} for i, row in enumerate(rows)]
    return str(write_lines(tmp_path / "subjects.jsonl", rows))


def test_a_cell_is_the_study_that_would_have_run_alone(grid, tmp_path, in_process):
    found = swarmsum.run(grid, tmp_path / "grid", workers=1)
    assert [(c.optimizer, c.seeds) for c in found.cells] == [("pso", 2), ("random", 2)]
    alone = swarmsum.run(grid | {"optimizer": "random", "seed": 1}, tmp_path / "one", workers=1)
    (cell,) = (tmp_path / "grid/cells").glob("*random--seed-1*")
    assert essence(cell) == essence(tmp_path / "one")
    assert found.cells[1].values[1] == alone.scores["test"]["winner"]["rouge-mean"]


def test_a_run_grows_into_a_grid_and_only_new_cells_run(grid, toy, tmp_path, in_process):
    swarmsum.run(grid | {"optimizer": "pso", "seed": 0}, tmp_path / "run", workers=1)
    journal = (tmp_path / "run/journal.log").read_bytes()
    swarmsum.run(grid, tmp_path / "run", workers=1)
    assert (tmp_path / "run/journal.log").read_bytes() == journal
    before = len(events(toy, "fit"))
    found = swarmsum.run(grid | {"seed": [2, 0, 1]}, tmp_path / "run", workers=1)
    assert {seed % 1000 for _, seed, *_ in events(toy, "fit")[before:]} == {2}
    assert [cell.seeds for cell in found.cells] == [3, 3]
    with pytest.raises(UserError, match=r"another study: space\.size"):
        swarmsum.run(grid | {"space": {"size": 2}}, tmp_path / "run")


@pytest.mark.extras
def test_a_killed_grid_resumes_to_the_same_cells(grid, toy, tmp_path):
    path = tmp_path / "grid.yaml"
    path.write_text(to_yaml(grid | {"space": {"seconds": 0.03}, "threads": 1}))
    with command.start("run", path, "--out", tmp_path / "killed", "--workers", 2) as process:
        wait_for(lambda: len(events(toy, "fit")) >= 14)
        process.send_signal(signal.SIGKILL)
        process.communicate()
    assert {cell["state"] for cell in status(tmp_path / "killed")["cells"]} != {"finished"}
    for name in "killed", "whole":
        swarmsum.run(path, tmp_path / name, workers=2)
    killed, whole = (cells_in(tmp_path / name) for name in ("killed", "whole"))
    assert [essence(e.folder.path) for e in killed] == [essence(e.folder.path) for e in whole]


def test_a_failing_cell_leaves_the_others_to_finish(grid, tmp_path, in_process):
    broken = {"name": NAME, "label": "broken", "space": {"fails_above": -1}}
    with pytest.raises(UserError, match=r"(?s)3 of 6 cells failed.*x is too high"):
        swarmsum.run(grid | {"model": [broken, NAME], "seed": 0}, tmp_path, workers=1)
    found = compare([tmp_path])
    assert {cell.model for cell in found.cells} == {NAME}
    assert found.notes == ["3 of 6 cells have no winner yet."]


def test_variants_train_once_each_with_their_own_settings(study, toy, tmp_path, in_process):
    del study["budget"]
    variants = {"plain": None, "better": {"space": {"x": 0.7}}, "first": {"model": "lead"}}
    found = swarmsum.run(study | {"variants": variants}, tmp_path / "run", workers=1)
    assert [x for x, *_ in events(toy, "fit")] == [0.2, 0.7]
    means = {cell.model: cell.mean for cell in found.cells}
    assert means["plain"] < means["better"]
    assert means["first"] == found.baselines["lead"]["rouge-mean"]


def test_folds_test_each_example_once_and_score_groups(subjects, tmp_path, in_process):
    study = {"data": subjects, "model": NAME, "optimizer": "none", "folds": 3, "by": "subject"}
    (cell,) = swarmsum.run(study, tmp_path / "run", workers=1).cells
    assert list(cell.values) == [1, 2, 3] and list(cell.groups) == ["law", "physics"]
    tested = []
    for content in expand(read_content(study)).values():
        splits = Dataset(content.data).splits
        ids = [{example.id for example in split} for split in splits.values()]
        assert sum(map(len, ids)) == len(set.union(*ids)) == 160
        tested += [example.id for example in splits["test"]]
    assert len(tested) == len(set(tested)) == 160
    with pytest.raises(UserError, match="name one cell"):
        export(tmp_path / "run", tmp_path / "best")


def test_training_on_one_group_keeps_the_whole_test_split(subjects, toy, tmp_path, in_process):
    variants = {"all": {}, "physics": {"data": {"train_on": {"subject": "physics"}}}}
    swarmsum.run({"data": subjects, "model": NAME, "variants": variants}, tmp_path / "r", workers=1)
    everything, physics = (size for _, _, size, *_ in events(toy, "fit"))
    assert 0.2 < physics / everything < 0.45
    assert len({each.record["data"]["test"] for each in cells_in(tmp_path / "r")}) == 1


def test_groups_have_intervals_and_baselines(subjects, tmp_path, in_process):
    study = {"data": subjects, "model": NAME, "optimizer": "none", "by": "subject"}
    found = swarmsum.run(study | {"seed": [0, 1, 2]}, tmp_path / "run", workers=1)
    stored = [each.result.groups["test"] for each in cells_in(tmp_path / "run")]
    values = [each["winner"]["law"]["rouge-mean"] for each in stored]
    law = found.cells[0].groups["law"]
    assert law.mean == pytest.approx(np.mean(values))
    assert law.high - law.mean == pytest.approx(stats.sem(values) * stats.t.ppf(0.975, 2))
    table = list(comparison_tables(found))[-1]
    shown = dict(zip(table.header, table.rows[0], strict=True))
    assert shown["baseline: last"] == pytest.approx(stored[0]["last"]["law"]["rouge-mean"])


def test_rows_that_read_other_sections_show_their_own_baselines(tmp_path, in_process):
    variants = {name: {"data": {"sections": [name]}} for name in ("abstract", "conclusion")}
    found = swarmsum.run(
        {"data": "aclsum", "model": "lead", "variants": variants}, tmp_path / "r", workers=1
    )
    table = next(comparison_tables(found))
    shown = [row[table.header.index("Mean ROUGE of lead")] for row in table.rows]
    assert shown == [cell.mean for cell in found.cells] and shown[0] != shown[1]


def test_export_takes_the_best_on_validation_and_it_retrains_alike(grid, tmp_path, in_process):
    swarmsum.run(grid, tmp_path / "run", workers=1)
    record = export(tmp_path / "run", tmp_path / "best")
    best = max(status(tmp_path / "run")["cells"], key=lambda cell: cell["value"])
    stored = status(tmp_path / best["folder"])["result"]
    assert record["config"]["space"] == stored["settings"]
    for name in "alone.yaml", "alone.json":
        export(tmp_path / "run", tmp_path / name)
        again = train(tmp_path / name, tmp_path / "again")["scores"]["validation"]["model"]
        assert again["rouge-mean"] == stored["scores"]["validation"]["winner"]["rouge-mean"]
    expected = swarmsum.load(tmp_path / "best").summarize(["We show that it moves."])
    shutil.rmtree(tmp_path / "run")
    moved = (tmp_path / "best").rename(tmp_path / "moved")
    assert swarmsum.load(moved).summarize(["We show that it moves."]) == expected


def test_runs_whose_scores_mean_different_things_are_not_mixed(
    study, subjects, tmp_path, in_process
):
    changes = {"a": {}, "b": {"seed": 1}, "c": {"objective": "rouge2"}, "d": {"data": subjects}}
    for name, change in changes.items():
        swarmsum.run(study | {"budget": {"trials": 2}} | change, tmp_path / name, workers=1)
    assert compare([tmp_path / "a", tmp_path / "b"]).cells[0].seeds == 2
    shutil.copytree(tmp_path / "a", tmp_path / "e")
    for name, cause in ("c", "objective"), ("d", r"data\.test"), ("e", "count twice"):
        with pytest.raises(UserError, match=cause):
            compare([tmp_path / "a", tmp_path / name])


def test_a_dry_run_writes_nothing_and_counts_what_is_left(grid, tmp_path, in_process):
    def dry(content):
        return estimate.dry_run(content, tmp_path / "run", Placement(1, "cpu"), ())

    found = dry(grid)
    assert found["to_run"] == 6 and 0 < found["low_seconds"] < found["high_seconds"]
    assert not (tmp_path / "run").exists()
    swarmsum.run(grid | {"seed": [0]}, tmp_path / "run", workers=1)
    assert dry(grid)["to_run"] == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": [1, 1]}, "listed twice"),
        ({"seed": []}, "list at least one"),
        ({"seed": [0, "one"]}, "seed: should be"),
        ({"optimizer": ["pso", "wale"]}, "did you mean 'whale'"),
        ({"model": [NAME, {"name": "lead", "space": {"x": 1}}]}, "unknown lead setting 'x'"),
        ({"space": {"sise": 1}}, "did you mean 'size'"),
        ({"variants": {"a": {"x": 1}}}, r"variants\.a: unknown key 'x'"),
        ({"folds": 1}, "folds: should be greater"),
        ({"by": "subject"}, "subject"),
        ({"seed": list(range(3000))}, "the limit is 5,000"),
    ],
)
def test_a_mistake_in_any_cell_is_found_before_one_runs(grid, tmp_path, change, message):
    with pytest.raises(UserError, match=message):
        swarmsum.run(grid | change, tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("state", [TrialState.FAIL, TrialState.PRUNED, TrialState.COMPLETE])
def test_a_trial_that_is_ended_from_elsewhere_stops_nothing(
    study, tmp_path, in_process, monkeypatch, state
):
    fit = Toy.fit

    def interfering(self, train):
        other = RunFolder(tmp_path).study()
        if len(other.trials) == 2 and other.trials[1].state == TrialState.RUNNING:
            other.tell(1, 99 if state == TrialState.COMPLETE else None, state)
        fit(self, train)

    monkeypatch.setattr(Toy, "fit", interfering)
    result = swarmsum.run(study, tmp_path, workers=1)
    trials = status(tmp_path)["trials"]
    assert len(trials) == 8 and trials[1]["state"] == state.name and result.trial != 1
