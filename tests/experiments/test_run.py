import json
import statistics
import time

import pytest

import swarmsum
from swarmsum.errors import UserError
from swarmsum.experiments.export import export, train
from swarmsum.experiments.status import status
from tests.toy_data import write_papers
from tests.toy_model import events


def run(study, folder, *overrides, workers=1, **options):
    result = swarmsum.run(study, folder, workers=workers, overrides=overrides, **options)
    return result, status(folder)["trials"]


def states(trials):
    return [trial["state"] for trial in trials]


def test_a_run_from_the_defaults_to_a_tested_winner(study, toy, tmp_path):
    result, trials = run(study, tmp_path / "run", "budget.trials=12", "search.train_examples=20")

    assert len(trials) == 12 and trials[0]["params"] == {"x": 0.2, "padding": 2}
    assert set(states(trials)) == {"COMPLETE", "PRUNED"}
    assert result.settings["x"] == pytest.approx(0.7, abs=0.15)
    assert list(result.scores["test"]) == ["winner", "lead", "last", "oracle"]
    assert result.scores["test"]["oracle"]["rouge2"] == 100

    fits = events(toy, "fit")
    assert len({pid for *_, pid, _ in fits}) == 1
    assert {(seed, size) for _, seed, size, *_ in fits} == {(0, 20), (1000, 160), (2000, 160)}
    # Every fourth trial varies only decoding, and trains nothing.
    assert sum(seed == 0 for _, seed, *_ in fits) == 9
    read = [splits for (splits,) in events(toy, "summarize")]
    assert read == [["val"]] * (len(read) - 1) + [["test"]]
    assert result.test_scorings == 1
    assert len([*(tmp_path / "run/weights").glob("*/")]) <= 4

    assert run(study, tmp_path / "run", "budget.trials=12", "search.train_examples=20")[0] == result
    assert len(events(toy, "summarize")) == len(read)


def test_test_data_changes_nothing_but_the_test_scores(study, tmp_path):
    other = write_papers(tmp_path / "other", test=3)
    (first, trials), (second, other_trials) = (
        run(study | {"data": data}, tmp_path / name)
        for name, data in [("a", study["data"]), ("b", other)]
    )
    assert [(t["params"], t["value"]) for t in trials] == [
        (t["params"], t["value"]) for t in other_trials
    ]
    assert first.finalists == second.finalists
    assert first.scores["test"]["winner"]["rouge1"] != second.scores["test"]["winner"]["rouge1"]


def test_a_lucky_trial_loses_on_fresh_seeds(study, tmp_path):
    lucky = "space={luck: 0.8, padding: 0}", "search.early_stopping=false"
    result, _ = run(study, tmp_path / "run", *lucky, "optimizer=random", "search.finalists=8")
    assert result.finalists[0].trial == 0 != result.trial
    means = {each.trial: statistics.fmean(each.values) for each in result.finalists}
    assert means[result.trial] == max(means.values())


def test_only_a_higher_budget_continues_a_run(study, tmp_path):
    folder, data = tmp_path / "run", write_papers(tmp_path / "data")
    _, before = run(study, folder, "budget.trials=3")
    result, after = run(study | {"data": data}, folder, "budget.trials=9")
    assert after[:3] == before and len(after) == 9
    assert result.test_scorings == 2

    write_papers(data, val=11)
    for override, message in [
        ("budget.trials=8", "budget.trials was 9"),
        ("seed=1", "seed was 0, and is now 1"),
        ("space.size=2", "space.size was not set, and is now 2"),
        (f"data={data}", "data.validation was 12 examples"),
    ]:
        with pytest.raises(UserError, match=message):
            run(study, folder, "budget.trials=9", override)


def test_a_folder_with_other_files_is_left_alone(study, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match="other files"):
        run(study, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_failures_are_recorded_and_only_failures_stop_the_run(study, tmp_path):
    _, trials = run(study, tmp_path / "some", "space.fails_above=0.5")
    failed = [trial for trial in trials if trial["params"]["x"] > 0.5]
    assert failed and set(states(failed)) == {"FAIL"} and len(trials) == 8
    assert "RuntimeError: x is too high (toy_model.py" in failed[0]["cause"]
    with pytest.raises(UserError, match=r"no trial has succeeded.*\n.*x is too high"):
        run(study, tmp_path / "all", "space.fails_above=-1", "budget.trials=50")
    assert states(status(tmp_path / "all")["trials"]) == ["FAIL"] * 5


def test_workers_dont_wait_for_each_other(study, toy, tmp_path):
    space = "space={seconds: {choices: [2.5], when: {size: 1}}, size: {low: 1, high: 1000}}"
    search = "search={early_stopping: false, finalists: 1, fresh_seeds: 1}"
    run(study, tmp_path / "run", space, search, "optimizer=pso-classic", "threads=1", workers=2)
    pids = [pid for _, seed, _, pid, _ in events(toy, "fit") if seed == 0]
    # The first trial is the slow one.
    assert len(set(pids)) == 2 and min(map(pids.count, pids)) == 1


def test_a_deadline_gives_a_winner_from_a_training_that_is_too_long(study, tmp_path):
    started = time.monotonic()
    result, _ = run(study, tmp_path / "run", "budget={minutes: 0.05}", "space.seconds=18")
    assert time.monotonic() - started < 17
    assert "deadline ended the winner's training" in result.notes[-1]
    assert "deadline" in "".join(export(tmp_path / "run", tmp_path / "model")["notes"])


def test_a_changed_study_starts_from_the_trials_that_fit(study, tmp_path):
    _, old = run(study, tmp_path / "old", "search.early_stopping=false")
    narrower = "space.x={low: 0.4, high: 1}", "budget.trials=3", "optimizer=whale"
    _, new = run(study, tmp_path / "new", *narrower, start_from=tmp_path / "old")
    fitting = [(t["params"], t["value"]) for t in old if t["params"]["x"] >= 0.4]
    assert fitting and [(t["params"], t["value"]) for t in new if t["from"]] == fitting
    assert len(new) == len(fitting) + 3
    _, unrelated = run(study, tmp_path / "size", "space.size=2", start_from=tmp_path / "old")
    assert not any(trial["from"] for trial in unrelated)
    with pytest.raises(UserError, match="objective was"):
        run(study, tmp_path / "other", "objective=rouge2", start_from=tmp_path / "old")


def test_several_objectives_give_a_front_whose_points_export(study, tmp_path):
    folder, space = tmp_path / "run", "space={size: [1, 2, 9], features: {subset: [good, bad]}}"
    result, trials = run(study, folder, "objective=[rouge1, parameters]", space, "budget.trials=10")
    assert set(states(trials)) == {"COMPLETE"}
    points = [trial["values"] for trial in trials]
    beaten = [any(o != p and o[0] >= p[0] and o[1] <= p[1] for o in points) for p in points]
    front = status(folder)["front"]
    assert sorted(front) == [number for number in range(10) if not beaten[number]]
    assert result.trial in front
    record = export(folder, tmp_path / "small", trial=front[-1])
    assert [point["trial"] for point in record["front"]] == front
    assert record["scores"]["validation"]["model"]["rouge1"] == points[front[-1]][0]


@pytest.mark.extras
def test_an_exported_configuration_retrains_to_the_same_weights(papers, tmp_path):
    space = {"hidden_size": 8, "embedding_size": 8, "epochs": 1}
    study = {"data": papers, "model": "pointer-generator", "space": space}
    result, _ = run(study, tmp_path / "run", "budget.trials=2", "search.fresh_seeds=1")
    export(tmp_path / "run", tmp_path / "best")
    again = train(tmp_path / "best/config.yaml", tmp_path / "again")
    assert (
        again["scores"]["validation"]["model"]["rouge1"]
        == result.scores["validation"]["winner"]["rouge1"]
    )
    first, second = (tmp_path / name / "weights.safetensors" for name in ("best", "again"))
    assert first.read_bytes() == second.read_bytes()

    moved = (tmp_path / "best").rename(tmp_path / "moved")
    source = json.loads((papers / "val.jsonl").read_text().splitlines()[0])["source"]
    assert swarmsum.load(moved).summarize([source, ""]) == [result.sample.summary, ""]
    assert swarmsum.load(moved, beam_size=3).settings["beam_size"] == 3
    with pytest.raises(UserError, match="decoding setting"):
        swarmsum.load(moved, hidden_size=3)


def test_a_model_is_written_over_only_a_model_and_newer_formats_are_refused(study, tmp_path):
    folder = tmp_path / "model"
    for _ in range(2):
        train(study, folder)
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match="more than a model"):
        train(study, folder)
    (folder / "model.json").write_text('{"format": 99}')
    with pytest.raises(UserError, match="upgrade swarmsum"):
        swarmsum.load(folder)
