import pytest

from tests import toy_model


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
