import pytest

from tests import toy_model
from tests.in_process import run_in_process


@pytest.fixture
def in_process(monkeypatch):
    run_in_process(monkeypatch)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """The folder in which the toy model notes its calls and looks for faults."""
    folder = tmp_path / "toy"
    folder.mkdir()
    monkeypatch.setenv("TOY_FOLDER", str(folder))
    return folder


@pytest.fixture
def study(papers):
    return {"data": str(papers), "model": toy_model.NAME, "budget": {"trials": 8}}
