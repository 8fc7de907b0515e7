import re
import runpy

import pytest

from swarmsum.experiments.grids.cells import expand
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.study import read_content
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
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.extras
def test_the_settings_page_is_current():
    script = runpy.run_path(str(ROOT / "docs/settings.py"))
    assert script["page"]() == script["PAGE"].read_text("utf-8")
