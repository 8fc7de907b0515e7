import os

import pytest

from swarmsum.errors import UserError
from swarmsum.experiments.grids.cells import expand
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.study import RECIPES, read_content, read_study
from swarmsum.space import Range
from tests.toy_data import write_lines
from tests.toy_model import NAME, Toy

HEAD = "data: papers\nmodel: pointer-generator\n"


@pytest.fixture
def plan_of(tmp_path, papers):
    (tmp_path / "papers").symlink_to(papers)

    def plan(text, *overrides):
        path = tmp_path / "study.yaml"
        path.write_bytes(text.encode())
        return Plan(read_study(path, overrides), str(path), ("train", "validation"))

    return plan


def test_numbers_choices_and_fixed_values(plan_of):
    space = """space:
      learning_rate: {low: 1e-3, high: 2e-2, log: true}
      dropout: {low: 0, high: 0}
      hidden_size: [48, 64]
      vocabulary_size: 5e3
      coverage: false
      epochs: 12
    """
    found = plan_of(f"\ufeff{HEAD}{space}".replace("\n", "\r\n")).search_space
    assert found.space.dimensions["learning_rate"] == Range(0.001, 0.02, log=True)
    assert not found.space.dimensions["dropout"].integer
    assert "coverage_weight" not in found.space.dimensions
    settings = found.settings(found.first_values())
    assert [settings[name] for name in ("vocabulary_size", "epochs", "hidden_size")] == [
        5000,
        12,
        64,
    ]


def test_no_break_spaces_in_pasted_text_are_spaces(plan_of):
    text = "data:\n  path: papers\nmodel: selector\noptimizer: {name: pso, inertia: 0.5}\n"
    assert plan_of(text.replace(" ", "\xa0")).study == plan_of(text).study


def test_lengths_follow_the_summaries_and_give_way_to_the_study(plan_of):
    assert plan_of(HEAD).search_space.defaults["min_length"] == 8
    assert plan_of(HEAD, "space.max_length=5").search_space.space.dimensions["min_length"].high <= 5
    assert plan_of(HEAD, "space.min_length=90").search_space.defaults["max_length"] > 90


def test_overrides_reach_any_key_and_their_paths_start_here(tmp_path):
    path = tmp_path / "study.yaml"
    path.write_text(HEAD + "optimizer: whale")
    assert read_study(path).data.path == str(tmp_path / "papers")
    study = read_study(path, ["data.path=2024 #1", "optimizer.population=5", "space.x=[1e-3, 2]"])
    assert study.data.path == os.path.abspath("2024 #1")
    assert study.optimizer.model_dump() == {"name": "whale", "population": 5}
    assert study.space == {"x": [0.001, 2]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "optimiser: pso", "unknown key 'optimiser'; did you mean 'optimizer'"),
        (HEAD + "budget: {trails: 3}", "budget: unknown key 'trails'; did you mean 'trials'"),
        (HEAD + "optimizer: cmaes\nobjective: [rouge1, words]", "cmaes takes one objective"),
        (HEAD + "budget: {trials: 0}", "budget.trials: should be greater"),
        (HEAD + "budget: {minutes: 1:30}", "budget.minutes: should be a valid number"),
        (HEAD + "budget: 5", "budget: should be `key: value` pairs"),
        (HEAD + "model: lead", "line 3: .*duplicate key"),
        (HEAD + "space:\n\tepochs: 1", "line 4: not valid YAML"),
        (HEAD + "space: {epoch: 1}", "did you mean 'epochs'"),
        (HEAD + "space: {dropout: [0.1, 2]}", "space.dropout: should be less than 1"),
        (HEAD + "space: {hidden_size: {low: 1.5, high: 4}}", "space.hidden_size: .*whole"),
        (HEAD + "space: {min_length: 50, max_length: 9}", "min_length <= max_length"),
        (HEAD + "constraints: [hiden_size > 3]", "did you mean 'hidden_size'"),
        (HEAD + "objective: rouge-2", "did you mean 'rouge2'"),
        (HEAD + "optimizer: {name: pso, seed: 1}", "top level"),
        (HEAD + "optimizer: wale", "optimizer: .*did you mean 'whale'"),
        (HEAD + "space: {sections: {subset: [source, title]}}", "unknown text column 'title'"),
        (HEAD + "space: {cleaning: [htlm]}", "space.cleaning.0: should be 'html'"),
        (HEAD + "space: {embeddings: [learned, file]}", "needs `vectors`"),
        ("data: papers\nmodel: leed", "did you mean 'lead'"),
        ("data: papers\nmodel: os:getcwd", "no subclass"),
        ("data: papers", "model: this key is required"),
        ("Data: papers\nmodel: lead", "did you mean 'data'"),
        ("", "a study has lines such as"),
        ("a: &a [*a, *a]", "aliases expand"),
        pytest.param("#" * 300_000, "over 200,000 characters", id="huge"),
    ],
)
def test_a_mistake_names_the_file_the_place_and_the_mend(plan_of, text, message):
    with pytest.raises(UserError, match=rf"study\.yaml.*{message}"):
        plan_of(text)


NEED_EXTRAS = ("keras-lstm", "paper-entities", "paper-scibert", "paper-pretrained", "survey")
NEED_EXTRAS += ("cspubsum-record", "mixsub-record", "table-sections", "table-features")
NEED_EXTRAS += ("table-pretrained",)


@pytest.mark.parametrize("gpu", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(path.stem, marks=[pytest.mark.extras] * (path.stem in NEED_EXTRAS))
        for path in sorted(RECIPES.glob("*.yaml"))
    ],
)
def test_every_recipe_resolves_to_a_legal_first_trial(name, gpu, papers, tmp_path):
    pipeline = ["space.entity_model=blank:en"] * (name in ("paper-entities", "table-features"))
    if name == "table-domains":
        domains = read_content(name)["data"]["regroup"]["subject"]
        row = {"source": "Ants march.", "summary": "Ants."}
        papers = tmp_path / "subjects"
        papers.mkdir()
        for split in "train", "val":
            rows = (row | {"source": f"{split} {each}.", "subject": each} for each in domains)
            write_lines(papers / f"{split}.jsonl", rows)
    data = [f"data={{path: '{papers}'}}"] * (name not in ("survey", "table-sections"))
    content = read_content(name, [*data, *pipeline])
    for study in expand(content).values():
        found = Plan(study, name, ("train", "validation"), gpu).search_space
        settings = found.settings(found.first_values())
        assert found.space.allows(settings)
        assert found.settings_class(**settings).model_dump() == settings


def test_a_files_path_starts_at_the_study_and_its_content_identifies_the_run(plan_of, tmp_path):
    seen = []
    for vector in "1 2", "1 3":
        (tmp_path / "vectors.txt").write_text(f"the {vector}")
        seen.append(
            plan_of(HEAD + "space: {embeddings: file, vectors: vectors.txt}").describe_data()
        )
    assert seen[0]["vectors"] != seen[1]["vectors"]


def test_a_model_is_found_by_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "toy-1.dist-info").mkdir()
    (tmp_path / "toy-1.dist-info/METADATA").write_text("Name: toy\nVersion: 1")
    (tmp_path / "toy-1.dist-info/entry_points.txt").write_text(f"[swarmsum.models]\ntoy = {NAME}")
    monkeypatch.syspath_prepend(tmp_path)
    assert model_class("toy") is Toy
