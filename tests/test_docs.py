import importlib
import re
import runpy
import shlex

import pytest
from typer.main import get_command

from swarmsum.cli.app import app
from swarmsum.experiments.grids.cells import expand
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.study import read_content
from tests import command
from tests.command import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    return [
        pytest.param(code, id=page.stem)
        for page in PAGES
        for code in re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]


@pytest.mark.extras
@pytest.mark.parametrize("code", examples("python"))
def test_a_python_example_runs_and_its_own_assertions_hold(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "example"})


@pytest.mark.parametrize("text", examples("yaml"))
def test_a_study_example_is_valid(text, tmp_path):
    (tmp_path / "papers.csv").write_text("doi,body,gist,fold\n1,One.,A,train\n2,Two.,B,tuning\n")
    (tmp_path / "study.yaml").write_text(text)
    for study in expand(read_content(tmp_path / "study.yaml")).values():
        plan = Plan(study, "study.yaml", ("train", "validation"))
        assert bool(plan.search_space.space.dimensions) == plan.searches


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.extras
def test_the_reference_pages_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == text


def commands_in(script):
    lines = re.findall(r"\bswarmsum (.*?)(?= && | > | +#|$)", script, re.MULTILINE)
    return [shlex.split(line) for line in lines]


@pytest.mark.parametrize("script", examples("sh"))
def test_a_shell_examples_commands_and_flags_exist(script):
    for arguments in commands_in(script):
        found = get_command(app)
        while hasattr(found, "commands"):
            found = found.commands[arguments.pop(0)]
        assert found.make_context("swarmsum", arguments).args == []


@pytest.mark.extras
def test_the_page_on_exporting_runs_as_written(tmp_path):
    (tmp_path / "paper.txt").write_text("We present a parser for old maps. It reads them all.")
    (script,) = (each.values[0] for each in examples("sh") if each.id == "exporting")
    outputs = [command.swarmsum(*each, cwd=tmp_path)[0] for each in commands_in(script)]
    assert "old maps" in outputs[2]
    first, again = (tmp_path / name / "weights.safetensors" for name in ("best", "again"))
    assert first.read_bytes() == again.read_bytes()


def test_the_public_names_are_listed():
    listed = (ROOT / "docs/formats.md").read_text("utf-8")
    for name in "swarmsum", "swarmsum.optimizers", "swarmsum.metrics", "swarmsum.models":
        (line,) = re.findall(rf"^\| `{name}` \|(.*)", listed, re.MULTILINE)
        names = {*importlib.import_module(name).__all__} - {"metrics", "optimizers"}
        assert {*re.findall(r"`(\w+)`", line)} - {"suggest"} == names
