import json

import openpyxl
import pytest

import swarmsum
from swarmsum.data.spec import DataSpec
from swarmsum.errors import UserError
from swarmsum.experiments.evaluation import Request, evaluate
from swarmsum.experiments.export import export
from swarmsum.experiments.grids.comparison import compare
from swarmsum.experiments.rating.sheets import write_sheets
from swarmsum.metrics.scoring import Scoring
from swarmsum.models.base import Context
from swarmsum.survey.model import SurveyModel, TopHits
from tests import command
from tests.in_process import run_in_process

pytestmark = pytest.mark.filterwarnings("ignore:.*(has no validation split|duplicate)")


@pytest.mark.parametrize("kind", [SurveyModel, TopHits])
def test_an_article_is_left_out_of_its_own_survey_whose_length_it_sets(wheat, kind):
    splits = kind.dataset(DataSpec(path=str(wheat))).splits
    examples = [example for split in splits.values() for example in split]
    assert len({example.id for example in examples}) == len(examples) == 12
    summaries = kind(kind.settings_class(index=str(wheat)), Context()).summarize(examples)
    for example, summary in zip(examples, summaries, strict=True):
        assert example.source.startswith("Wheat and ")
        assert not {*summary.splitlines()} & {*example.references[0].splitlines()}
        assert abs(len(summary.split()) - len(example.references[0].split())) <= 11


def test_a_section_that_no_article_has_is_an_error(wheat):
    for section, message in ("related work", "needs three articles"), ("intro", "unknown section"):
        with pytest.raises(UserError, match=message):
            SurveyModel.dataset(DataSpec(path=str(wheat), columns={"summary": section}))


@pytest.mark.extras
def test_a_study_tunes_exports_and_is_rated(wheat, tmp_path, monkeypatch):
    run_in_process(monkeypatch)
    study = {"data": wheat, "model": "survey", "budget": {"trials": 6}}
    result = swarmsum.run(study, tmp_path / "run", workers=1)
    assert list(result.scores["test"]) == ["winner", "top-hits"]
    assert list(compare([tmp_path / "run"]).baselines) == ["top-hits"]
    command.swarmsum("report", tmp_path / "run")
    assert " top-hits" in (tmp_path / "run/report.html").read_text()

    export(tmp_path / "run", tmp_path / "best")
    model, data = swarmsum.load(tmp_path / "best"), DataSpec(path=str(wheat))
    assert "leaf rust" in model.summarize(["leaf rust"])[0]
    found = evaluate(model, Request(data, None, Scoring()))
    assert found["rouge2"] == result.scores["test"]["winner"]["rouge2"]
    assert list(found["baselines"]) == ["top-hits"]
    arguments = "survey", "write", wheat, "wheat", "--json", "--settings", tmp_path / "best"
    used = json.loads(command.swarmsum(*arguments)[0])["settings"]
    assert used | {"index": str(wheat)} == result.settings

    write_sheets({"best": model}, data, "train", tmp_path / "rating", 2, 1, 0)
    rows = list(openpyxl.load_workbook(tmp_path / "rating/rater-1.xlsx").active.values)[1:]
    assert len(rows) == 4 and all(row[1].startswith("Wheat and ") for row in rows)
