"""What earlier releases stored."""

import shutil
from pathlib import Path

import pytest

import swarmsum
from swarmsum.experiments.grids.comparison import compare
from swarmsum.experiments.status import status
from swarmsum.survey.index import Index
from swarmsum.survey.indexing import add
from swarmsum.survey.settings import WritingSettings
from swarmsum.survey.writer import Writer
from tests.in_process import run_in_process
from tests.released.make import MODELS, TEXT
from tests.survey.jats import TOPICS, write_corpus

RESULT = "We show that Zorblat beats the parser."


@pytest.fixture(autouse=True, params=sorted(Path(__file__).parent.glob("format-*")))
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "stored"))
    run_in_process(monkeypatch)


@pytest.mark.parametrize("model", ["selector", *MODELS])
def test_a_model_summarizes(model):
    assert swarmsum.load(f"models/{model}").summarize([TEXT]) == [RESULT]


def test_a_run_exports_and_goes_on():
    before = status(Path("run"))["trials"]
    swarmsum.export("run", "again")
    assert swarmsum.load("again").summarize([TEXT]) == [RESULT]
    swarmsum.run("run.yaml", "run", overrides=["budget.trials=4"], workers=1)
    after = status(Path("run"))["trials"]
    assert len(after) == 4 and after[:3] == before


def test_a_grid_compares_and_grows():
    assert [cell.seeds for cell in compare([Path("grid")]).cells] == [1]
    grown = swarmsum.run("grid.yaml", "grid", overrides=["seed=[0, 1]"], workers=1)
    assert [cell.seeds for cell in grown.cells] == [2]


def test_an_index_is_searched_and_takes_additions():
    assert Index(Path("index")).count("sentence") == 4 * 12 + 1
    survey = Writer(Index(Path("index"))).write("wheat", WritingSettings(share=0.5, merging="none"))
    assert {section.label.lower() for section in survey.sections} == set(TOPICS)
    add([str(write_corpus(Path("articles"), 6))], Path("index"))
    assert Index(Path("index")).count("article") == 7
