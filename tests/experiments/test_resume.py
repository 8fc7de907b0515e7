"""A run that is stopped at any moment continues to the result of one that never was."""

import shutil
import signal

import pytest

import swarmsum
from swarmsum.errors import UserError
from swarmsum.experiments.status import status
from swarmsum.experiments.yaml_text import to_yaml
from tests import command
from tests.experiments.runs import essence
from tests.toy_model import events
from tests.waiting import is_alive, wait_for


@pytest.mark.parametrize(
    ("optimizer", "stride"),
    [
        pytest.param("pso", 1, marks=pytest.mark.extras),
        ("pso", 11),
        pytest.param("whale-classic", 13, marks=pytest.mark.extras),
        pytest.param("tpe", 13, marks=pytest.mark.extras),
    ],
)
def test_a_journal_cut_in_any_line_resumes_to_the_same_run(
    study, tmp_path, in_process, optimizer, stride
):
    study |= {"optimizer": optimizer, "budget": {"trials": 8 if stride == 1 else 14}}
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    swarmsum.run(study, whole, workers=1)
    lines = (whole / "journal.log").read_bytes().splitlines(keepends=True)
    for kept in range(1, len(lines), stride):
        shutil.rmtree(cut, ignore_errors=True)
        cut.mkdir()
        shutil.copy(whole / "run.json", cut)
        (cut / "journal.log").write_bytes(b"".join(lines[:kept]) + lines[kept][:-9])
        (cut / "journal.log.lock").symlink_to(cut / "journal.log")
        swarmsum.run(study, cut, workers=1)
        assert essence(cut) == essence(whole), f"cut after line {kept}"


def test_signals_lose_nothing_and_leave_no_worker(study, toy, tmp_path):
    path, folder = tmp_path / "study.yaml", tmp_path / "run"
    path.write_text(to_yaml(study | {"space": {"seconds": 0.2}}))
    for stop, exit_status in (signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 130):
        wanted = len(events(toy, "fit")) + 2
        with command.start("run", path, "--out", folder, "--workers", 1) as process:
            wait_for(lambda wanted=wanted: len(events(toy, "fit")) >= wanted)
            process.send_signal(signal.SIGSTOP)
            assert status(folder)["trials"]
            with pytest.raises(UserError, match="another swarmsum is running"):
                swarmsum.run(path, folder)
            process.send_signal(stop)
            process.send_signal(signal.SIGCONT)
            assert "Traceback" not in process.communicate()[1]
        assert process.returncode == exit_status
        states = {trial["state"] for trial in status(folder)["trials"]}
        assert stop == signal.SIGKILL or "RUNNING" not in states
        wait_for(lambda: not is_alive(events(toy, "fit")[-1][3]))
    swarmsum.run(path, folder, workers=1)
    swarmsum.run(path, tmp_path / "whole", workers=1)
    assert essence(folder) == essence(tmp_path / "whole")
