import csv
import json
import subprocess
import sys

import pytest

from swarmsum.experiments.presentation.tables import settings_text
from tests import toy_model
from tests.command import ROOT, swarmsum


@pytest.fixture(scope="module")
def home(tmp_path_factory, papers):
    """A folder with a finished run, and its winner as `best`."""
    folder = tmp_path_factory.mktemp("home")
    (folder / "a.yaml").write_text(
        f"data: {papers}\nmodel: {toy_model.NAME}\nbudget: {{trials: 9}}"
    )
    output, progress = swarmsum("run", "a.yaml", "--set", "budget.trials=3", cwd=folder)
    assert "[3/3]" in progress and "left" in progress
    assert all(part in output for part in ("Test split", "lead", "ROUGE-Lsum", "Reference:"))
    swarmsum(*output.splitlines()[-1].removeprefix("Next: swarmsum").split(), cwd=folder)
    return folder


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "swarmsum", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "summarize" in done.stdout
    assert not any(name in done.stderr for name in ("torch", "optuna", "numpy"))


def test_a_run_starts_its_first_worker_before_the_slow_imports():
    command = [sys.executable, "-X", "importtime", "-c", "import swarmsum.experiments.driver"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert imported & {"optuna", "torch", "scipy.stats", "pandas"} == {"optuna"}


def test_text_passes_through_in_any_locale(tmp_path, papers, monkeypatch):
    (tmp_path / "lead.yaml").write_text(f"data: {papers}\nmodel: lead")
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    swarmsum("train", "lead.yaml", "--out", "lead", cwd=tmp_path)
    text = "Café 鯨 sings.\n"
    assert swarmsum("summarize", "lead", text=text, cwd=tmp_path)[0] == text


def test_status_as_a_table_and_as_json(home):
    trials = json.loads(swarmsum("status", home / "runs/a", "--json")[0])["trials"]
    assert [trial["number"] for trial in trials] == [0, 1, 2]
    assert trials[0]["state"] == "COMPLETE" and trials[0]["params"] == {"x": 0.2, "padding": 2}
    assert f"{trials[0]['value']:.2f}" in swarmsum("status", home / "runs/a")[0]


def test_a_subset_is_shown_by_its_members():
    switches = {"use.a": True, "use.b": False, "use.c": True, "drop.a": False, "rate": 0.12345}
    assert settings_text(switches) == "use=[a,c] drop=[] rate=0.123"


@pytest.mark.extras
def test_compare_report_and_rate(home, papers):
    (cell,) = json.loads(swarmsum("compare", "runs/a", "--json", cwd=home)[0])["cells"]
    assert [cell[key] for key in ("optimizer", "seeds", "low", "high")] == ["pso", 1, None, None]
    swarmsum("report", "runs/a", cwd=home)
    assert f"{cell['mean']:.2f}" in (home / "runs/a/report.html").read_text("utf-8")
    swarmsum("rate", "sheets", "best", "--data", papers, "--out", "sheets", cwd=home)
    items = json.loads((home / "sheets/key.json").read_text())["items"]
    rows = "".join(f"{item},3,4\n" for item in items)
    (home / "one.csv").write_text(f"item,adequacy,fluency\n{rows}")
    output, _ = swarmsum("rate", "results", "sheets", "one.csv", cwd=home)
    assert "best 3.00 ±0.00 4.00 ±0.00" in " ".join(output.split())


def test_evaluate_summarize_and_score_agree_with_the_run(home, papers):
    stored = json.loads((home / "runs/a/result.json").read_text())["scores"]["test"]
    evaluated = swarmsum(
        "evaluate", "best", "--data", papers, "--json", "--out", "e.jsonl", cwd=home
    )
    swarmsum("summarize", "best", papers / "test.jsonl", "--out", "s.csv", cwd=home)
    scored = swarmsum("score", "s.csv", papers, "--json", cwd=home)
    rescored = swarmsum("score", "e.jsonl", "e.jsonl", "--json", cwd=home)
    for output, _ in evaluated, scored, rescored:
        assert json.loads(output)["rougeLsum"] == pytest.approx(stored["winner"]["rougeLsum"])
    assert json.loads(evaluated[0])["baselines"]["lead"]["rouge2"] == stored["lead"]["rouge2"]
    with (home / "s.csv").open(newline="") as rows:
        assert [row["id"] for row in csv.DictReader(rows)] == [f"test-{i}" for i in range(10)]


def test_train_then_summarize_standard_input(tmp_path):
    swarmsum("train", "quickstart", "--set", "model=lead", "--set", "space={}", "--out", tmp_path)
    text = "[bold]One[/bold]. Two is\r\nwrapped. Three. Four."
    output, _ = swarmsum("summarize", tmp_path, text=f"\ufeff{text}")
    assert output == "[bold]One[/bold].\nTwo is wrapped.\nThree.\n"
    output, _ = swarmsum("summarize", tmp_path, "--lines", "--set", "sentences=1", text=text)
    assert output == "[bold]One[/bold].\nwrapped.\n"


def test_score_reads_lines_and_warns_where_a_figure_would_mislead(tmp_path):
    (tmp_path / "p.txt").write_text("Dogs bark. Cats nap.\nКошки спят. Да.\n")
    (tmp_path / "r.txt").write_text("Cats nap. Dogs bark.\nКошки спят. Да.")
    output, warnings = swarmsum("score", "p.txt", "r.txt", "--json", cwd=tmp_path)
    assert json.loads(output)["rougeLsum"] == 25
    assert "--split-sentences" in warnings and "--tokenizer unicode" in warnings
    flags = "--json", "--split-sentences", "--tokenizer", "unicode"
    output, warnings = swarmsum("score", "p.txt", "r.txt", *flags, cwd=tmp_path)
    assert json.loads(output)["rougeLsum"] == 100 and warnings == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run quikstart", "did you mean 'quickstart'"),
        ("run a.yaml --set budget", "KEY=VALUE"),
        ("run a.yaml --out b --device gpu", "unknown device"),
        ("status best", "not a swarmsum run"),
        ("summarize runs/a", "swarmsum export"),
        ("summarize best missing.txt", "missing.txt: No such file"),
        ("summarize best", "no text"),
        ("export runs/a --to runs", "more than a model"),
        ("evaluate best --data aclsum --split tset", "did you mean 'test'"),
        ("score a.jsonl b.jsonl --out a.jsonl", "also the input"),
    ],
)
def test_a_mistake_exits_2_with_one_message(home, arguments, message):
    output, errors = swarmsum(*arguments.split(), status=2, cwd=home)
    assert output == "" and message in errors and errors.count("\n") == 1


@pytest.mark.extras
def test_the_wheel_runs_outside_the_checkout(tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    files = ["setup.cfg", "pyproject.toml", "README.md", "swarmsum"]
    source.mkdir()
    subprocess.run(["cp", "-r", *files, source], cwd=ROOT, check=True)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        target,
        source,
    ]
    subprocess.run(pip, check=True)
    command = "run quickstart --set model=lead --set space={} --set budget.trials=2 --json"
    code = f"import swarmsum.cli as c; assert c.__file__.startswith({str(target)!r}); c.main()"
    output = subprocess.check_output([sys.executable, "-c", code, *command.split()], cwd=target)
    assert json.loads(output)["scores"]["test"]["lead"]["rouge1"] == pytest.approx(40.7, abs=0.1)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_signal_that_strikes_within_a_finalizer_still_stops_the_command(stop):
    code = f"""
import signal, time
from swarmsum.cli import entry
class Struck:
    def __del__(self):
        signal.raise_signal(signal.{stop})
@entry.app.command()
def wait():
    Struck()
    time.sleep(20)
signal.signal(signal.SIGINT, signal.default_int_handler)
entry.main()
"""
    ended = subprocess.run([sys.executable, "-c", code, "wait"], capture_output=True, cwd=ROOT)
    assert (ended.returncode, ended.stderr) == (130, b"")
