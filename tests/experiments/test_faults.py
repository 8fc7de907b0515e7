"""Real workers that die, hang and run out of memory, and a disk that fills."""

import errno
import os
import signal
import sqlite3
import subprocess
import sys

import pytest

import swarmsum
from swarmsum.experiments.faults import disk_error
from swarmsum.experiments.status import status
from swarmsum.experiments.yaml_text import to_yaml
from tests import command
from tests.toy_model import events
from tests.waiting import is_alive, wait_for

slow = pytest.mark.extras


@pytest.fixture
def run(study, tmp_path):
    def run(*overrides, workers=1):
        short = "budget.trials=2", "search={early_stopping: false, fresh_seeds: 0}"
        swarmsum.run(study, tmp_path / "run", workers=workers, overrides=[*short, *overrides])
        return status(tmp_path / "run")["trials"]

    return run


def first_trials_steps(toy):
    return [step for x, _, step, _ in events(toy, "step") if x == 0.2]


def test_the_machines_faults_never_count_against_a_trial(run, toy, tmp_path):
    (toy / "full-disk").touch()
    with pytest.raises(OSError, match="No space"):
        run()
    assert [trial["state"] for trial in status(tmp_path / "run")["trials"]] == ["WAITING"]
    (toy / "die").touch()
    (toy / "no-memory").touch()
    assert [trial["state"] for trial in run()] == ["COMPLETE"] * 2
    assert [x for x, *_ in events(toy, "fit")][:4] == [0.2] * 4


@slow
def test_a_trial_that_always_kills_its_worker_fails_alone(run, toy):
    for number in range(2):
        (toy / f"die-{number}").touch()
    first, second = run("faults.attempts=2")
    assert (first["state"], second["state"]) == ("FAIL", "COMPLETE")
    assert "after 2 attempt(s); its last worker was killed" in first["cause"]


def test_a_trial_is_not_charged_for_the_memory_of_the_one_before(run, toy):
    (toy / "fragment").touch()
    large, small = (trial["usage"]["peak_memory_gb"] for trial in run("space.seconds=0.3"))
    assert len({pid for _, _, _, pid, _ in events(toy, "fit")}) == 1
    assert large - small == pytest.approx(0.5, abs=0.1)


def test_a_trial_resumes_from_its_checkpoint_which_renews_its_attempts(run, toy, tmp_path):
    (toy / "at-4-die").touch()
    (toy / "at-7-die").touch()
    trials = run("faults={attempts: 2, checkpoint_minutes: 1e-9}")
    assert trials[0]["state"] == "COMPLETE"
    assert first_trials_steps(toy) == [1, 2, 3, 4, 4, 5, 6, 7, 7, 8, 9]
    assert not (tmp_path / "run/checkpoints").exists()


@slow
def test_a_hung_worker_is_replaced_and_a_slow_one_is_not(run, toy):
    (toy / "at-3-hang").touch()
    (first,) = run("faults.hang_minutes=0.1", "space.seconds=8", "budget.trials=1")
    assert first["state"] == "COMPLETE" and first_trials_steps(toy) == [1, 2, 3, *range(1, 10)]
    assert not is_alive(events(toy, "fit")[0][3]) and not is_alive(events(toy, "child")[0][0])


@slow
def test_a_worker_that_outgrows_the_schedulers_memory_is_retried_alone(study, toy, tmp_path):
    (tmp_path / "study.yaml").write_text(to_yaml(study | {"space": {"seconds": 0.5}}))
    (toy / "grow").touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_MEM_PER_NODE", "900")
        _, errors = command.swarmsum("run", "study.yaml", "--workers", 2, cwd=tmp_path)
    assert "its worker ran out of memory; trying again alone" in errors
    assert "1 trial(s) now run at once" in errors
    assert "FAIL" not in {trial["state"] for trial in status(tmp_path / "runs/study")["trials"]}


def test_a_stuck_worker_and_its_children_end_with_a_killed_driver(study, toy, tmp_path):
    (tmp_path / "study.yaml").write_text(to_yaml(study))
    (toy / "hang").touch()
    with command.start("run", "study.yaml", "--workers", 1, cwd=tmp_path) as driver:
        ((child,),) = wait_for(lambda: events(toy, "child"))
        driver.kill()
    wait_for(lambda: not is_alive(child) and not is_alive(events(toy, "fit")[0][3]), 20)


@slow
@pytest.mark.parametrize("to_all", [False, True])
def test_sigterm_has_a_running_trial_save_its_progress(study, toy, tmp_path, to_all):
    study |= {"space": {"seconds": 4.5}, "budget": {"trials": 1}, "search": {"fresh_seeds": 0}}
    (tmp_path / "study.yaml").write_text(to_yaml(study))
    with command.start("run", "study.yaml", cwd=tmp_path) as driver:
        wait_for(lambda: 5 in first_trials_steps(toy))
        if to_all:
            os.kill(events(toy, "fit")[0][3], signal.SIGTERM)
        driver.send_signal(signal.SIGTERM)
        assert "The same command resumes" in driver.communicate()[1]
    swarmsum.run(tmp_path / "study.yaml", tmp_path / "runs/study")
    assert first_trials_steps(toy) == list(range(1, 10))
    (trial,) = status(tmp_path / "runs/study")["trials"]
    assert trial["scores"]["train-seconds"] >= 4.5 and trial["usage"]["seconds"] >= 4.5


def test_a_full_disk_is_known_in_any_librarys_words():
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.OperationalError) as full:
        database.execute("CREATE TABLE results (key)")
    wrapped = RuntimeError("saving failed")
    wrapped.__cause__ = OSError(errno.EDQUOT, "quota")
    found = map(disk_error, [full.value, wrapped, FileNotFoundError(errno.ENOENT, "gone")])
    assert list(found) == [errno.ENOSPC, errno.EDQUOT, None]


@slow
def test_a_short_soak_loses_nothing():
    soak = [sys.executable, "-m", "benchmarks.soak", "--faults", "7", "--models", "selector"]
    ended = subprocess.run(soak, cwd=command.ROOT, capture_output=True, text=True, timeout=600)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "7 faults" in ended.stdout
