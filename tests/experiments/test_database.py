"""`--storage`, against a real PostgreSQL server."""

import json
import socket

import optuna
import pytest
from optuna.trial import TrialState

import swarmsum
from swarmsum.errors import UserError
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.grids.folder import cells_in
from swarmsum.experiments.status import status
from swarmsum.experiments.yaml_text import to_yaml
from tests import command
from tests.experiments.runs import essence
from tests.postgres import IN_A_URL, PASSWORD, Postgres
from tests.toy_model import Toy, events
from tests.waiting import wait_for

pytestmark = pytest.mark.extras


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("database")) as server:
        yield server


def assert_shared(server, folder):
    def described(trials):
        keys = "number", "state", "values", "params", "intermediate_values", "user_attrs"
        return [[getattr(trial, key) for key in keys] for trial in trials]

    run = RunFolder(folder)
    assert described(server.trials(run.record()["name"])) == described(run.study().trials) != []


def test_a_lost_database_stops_the_run_which_then_resumes(server, study, toy, tmp_path):
    (tmp_path / "study.yaml").write_text(to_yaml(study | {"space": {"seconds": 0.3}}))
    arguments = "run", "study.yaml", "--workers", 1, "--storage", server.url
    with command.start(*arguments, cwd=tmp_path) as driver:
        wait_for(lambda: len(events(toy, "fit")) > 2)
        server.crash()
        said = "".join(driver.communicate())
    assert driver.returncode == 1 and "Traceback" not in said
    assert f"error: the database postgresql://team@127.0.0.1:{server.port}/postgres is lost" in said
    assert "the same command resumes" in said
    said += "".join(command.swarmsum(*arguments, cwd=tmp_path, status=2))
    server.start()
    said += "".join(command.swarmsum(*arguments, cwd=tmp_path))

    assert_shared(server, tmp_path / "runs/study")
    swarmsum.run(tmp_path / "study.yaml", tmp_path / "plain", workers=1)
    assert essence(tmp_path / "runs/study") == essence(tmp_path / "plain")
    saved = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(secret in said + saved for secret in (PASSWORD, IN_A_URL, "s3cr"))


def test_a_grid_is_shared_with_the_cells_that_ended_before(
    server, study, tmp_path, in_process, monkeypatch
):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    swarmsum.run(study | {"seed": [0]}, tmp_path, workers=1)
    url = server.url.replace(f":{IN_A_URL}", "").replace("postgresql", "postgres")
    swarmsum.run(study | {"seed": [0, 1]}, tmp_path, workers=1, storage=url)
    assert len(cells_in(tmp_path)) == 4
    for cell in cells_in(tmp_path):
        assert_shared(server, cell.folder.path)


def test_a_dashboard_can_end_a_trial_and_add_its_own(
    server, study, tmp_path, in_process, monkeypatch
):
    fit = Toy.fit

    def interfering(self, train):
        name = json.loads((tmp_path / "run.json").read_text())["name"]
        shared = optuna.load_study(study_name=name, storage=server.url.replace(":", "+psycopg:", 1))
        if len(shared.trials) == 2 and shared.trials[1].state == TrialState.RUNNING:
            shared.tell(1, state=TrialState.FAIL)
            shared.enqueue_trial({"x": 0.5})
        fit(self, train)

    monkeypatch.setattr(Toy, "fit", interfering)
    swarmsum.run(study, tmp_path, workers=1, storage=server.url)
    ours = [trial["state"] for trial in status(tmp_path)["trials"]]
    theirs = [trial.state.name for trial in server.trials(RunFolder(tmp_path).record()["name"])]
    assert ours[1] == "FAIL" and len(ours) == 8 and theirs == [*ours[:2], "WAITING", *ours[2:]]


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://team:hunter2@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://team@127.0.0.1:{port}/postgres?password=hunter2", "authentication failed"),
        ("postgresql://team:hunter2@127.0.0.1:{closed}/postgres", "Connection refused"),
        ("postgresql://team:a@hunter2@127.0.0.1:{port}/postgres", "write @ as %40"),
        ("postgresql://team:hunter2/postgres", "write postgresql://USER@HOST/DATABASE"),
        ("host=127.0.0.1 password=hunter2", "write postgresql://USER@HOST/DATABASE"),
        ("mysql://team:hunter2@127.0.0.1:{closed}/db", "write postgresql://USER@HOST/DATABASE"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(server, study, tmp_path, url, message):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = url.format(port=server.port, closed=closed.getsockname()[1])
        with pytest.raises(UserError, match=message) as raised:
            swarmsum.run(study, tmp_path / "run", storage=url)
    assert "hunter2" not in str(raised.value) and raised.value.__cause__ is None
    assert not (tmp_path / "run").exists()
