import json
import re

import pytest

from swarmsum.data.spec import DataSpec
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.schema import study_schema
from swarmsum.experiments.starter import write_starter
from swarmsum.experiments.study import read_study, recipes
from swarmsum.experiments.yaml_text import parse_yaml
from tests.command import swarmsum


def test_init_writes_a_study_whose_comments_are_the_default_space(tmp_path):
    rows = "".join(f"Кошка {i} спит. Да.,Спит {i}.\n" for i in range(40))
    (tmp_path / "my #1: data.csv").write_text(f"body,gist\n{rows}", "utf-8")
    columns = "--set", "data.columns={source: body, summary: gist}"
    swarmsum("init", "my #1: data.csv", "--model", "selector", *columns, cwd=tmp_path)
    path, spaces = tmp_path / "study.yaml", []
    for text in (written := path.read_text("utf-8")), re.sub("(?m)^  # ", "  ", written):
        path.write_text(text, "utf-8")
        plan = Plan(read_study(path), "study", ("train", "validation"))
        spaces.append(plan.search_space.space.dimensions)
    assert spaces[0] == spaces[1] and plan.study.space.keys() == spaces[0].keys()
    assert plan.study.rouge.tokenizer == "unicode" and str(tmp_path) not in written
    assert "would be lost" in swarmsum("init", status=2, cwd=tmp_path)[1]


def test_init_has_a_copying_model_write_whole_sentences(tmp_path):
    write_starter(DataSpec(path="aclsum"), "transformer", tmp_path / "study.yaml")
    assert read_study(tmp_path / "study.yaml").space == {"wording": "source"}


def test_list_shows_names_and_a_models_settings():
    found = json.loads(swarmsum("list", "--json")[0])
    assert "pso" in found["optimizers"] and all(found["recipes"].values())
    assert re.search(r"svm_cost +[\d.]+ +train", swarmsum("list", "selector")[0])
    assert "did you mean 'models'" in swarmsum("list", "modles", status=2)[1]


def test_the_shell_completes_recipes(monkeypatch):
    monkeypatch.setenv("_SWARMSUM_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "swarmsum run gr")
    monkeypatch.setenv("COMP_CWORD", "2")
    assert swarmsum()[0].split() == ["grid", "grid-small"]


@pytest.mark.extras
def test_the_schema_takes_every_recipe_and_refuses_mistakes():
    from jsonschema import Draft202012Validator

    schema = study_schema()
    Draft202012Validator.check_schema(schema)
    validator, least = Draft202012Validator(schema), {"data": "aclsum", "model": "lead"}
    for path in recipes().values():
        validator.validate(parse_yaml(path.read_text(), path.name))
    validator.validate(least | {"variants": {"a": None, "b": {"space": {"x": 1}}}, "folds": 5})
    for mistake in {"optimiser": "pso"}, {"budget": {"trials": 0}}, {"seed": ["a"]}:
        assert not validator.is_valid(least | mistake)
