"""The report and the comparison's forms, on a grid whose labels and texts are hostile."""

import base64
import csv
import io
import json
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import optuna
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmsum
from swarmsum.cli import show
from swarmsum.data.writers import from_cell
from swarmsum.experiments.export import export
from swarmsum.experiments.grids.comparison import compare
from swarmsum.experiments.grids.folder import cells_in
from swarmsum.experiments.report.evidence import read_cells
from swarmsum.experiments.report.marking import marked
from swarmsum.experiments.report.page import write_report
from swarmsum.experiments.report.progress_plots import best_so_far
from swarmsum.experiments.report.setting_plots import importances
from swarmsum.experiments.result import Sample
from swarmsum.experiments.status import status
from tests.in_process import run_in_process
from tests.toy_data import write_papers
from tests.toy_model import NAME

LABEL = "=1+1 <script>$a_b$ & 5% \\x{#}|~^"
TEXT = "<script>alert(1)</script>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.images, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.images += [dict(attributes)] * (tag == "img")

    def handle_data(self, text):
        self.text += text


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    home = tmp_path_factory.mktemp("grid")
    for file in write_papers(home / "data").iterdir():
        file.write_text(file.read_text().replace("We show that", f"We show {TEXT}"))
    space = {"features": {"subset": ["good", "$bad$"]}, "size": [1, 2, 4], "fails_above": 0.8}
    content = {
        "data": str(home / "data"),
        "model": [{"name": NAME, "label": LABEL, "space": space}, "lead"],
        "optimizer": ["pso", "random"],
        "seed": [0, 1],
        "objective": ["rouge-mean", "parameters"],
        "budget": {"trials": 7},
        "search": {"finalists": 1, "fresh_seeds": 1},
    }
    with pytest.MonkeyPatch.context() as patch:
        run_in_process(patch)
        swarmsum.run(content, home / "run", workers=1)
    write_report(home / "run", ["svg"])
    return home / "run"


def test_the_report_leads_with_the_winner_and_has_every_part(grid):
    page, record = Page(grid / "report.html"), export(grid, grid.with_name("best"))
    score = record["scores"]["test"]["winner"]["rouge-mean"]
    assert re.search(f"The winner is .* test split is {score:.2f}, .* lead", page.text)
    assert page.text.index("The winner is") < page.text.index("Comparison")
    names = " ".join(path.stem for path in (grid / "plots").iterdir())
    parts = "baselines heat-map by-trials by-time importance slice-x features movement-pso loss"
    assert [part for part in [*parts.split(), "pareto", "carbon"] if part not in names] == []
    assert "x is too high" in page.text


def test_users_text_stays_text_in_the_report(grid):
    page = Page(grid / "report.html")
    assert "script" not in page.tags and LABEL in page.text and TEXT in page.text
    for image in page.images:
        drawn = ElementTree.fromstring(base64.b64decode(image["src"].partition(",")[2]))
        assert not [each for each in drawn.iter() if each.tag.endswith("script")]


def test_users_text_stays_text_in_every_form_of_the_comparison(grid, capsys):
    def shown(form):
        show.comparison(compare([grid]), form)
        return capsys.readouterr().out

    assert LABEL in shown("terminal")
    assert json.loads(shown("json"))["cells"][0]["model"] == LABEL
    cell = next(csv.DictReader(io.StringIO(shown("csv"))))["model"]
    assert not cell.startswith("=") and from_cell(cell) == LABEL
    assert r"=1+1 \<script\>\$a\_b\$ \& 5% \\x{#}\|\~^" in shown("markdown")
    escaped = r"\textless{}script\textgreater{}\$a\_b\$ \& 5\% \textbackslash{}x\{\#\}\textbar{}"
    assert escaped + r"\textasciitilde{}\textasciicircum{}" in shown("latex")


def test_the_comparisons_numbers_come_from_each_cells_test_score(grid):
    scores = {}
    for each in cells_in(grid):
        value = each.result.scores["test"]["winner"]["rouge-mean"]
        scores.setdefault((each.row, each.cell.optimizer), []).append(value)
    for cell in compare([grid]).cells:
        own = np.mean(scores[cell.model, cell.optimizer])
        assert cell.mean == pytest.approx(own) and cell.low <= own + 1e-9 <= cell.high + 2e-9
        assert cell.over_defaults.mean == pytest.approx(
            own - np.mean(scores[cell.model, "defaults"])
        )


def test_the_best_so_far_passes_over_failed_trials(grid):
    for cell in read_cells(cells_in(grid)):
        values = [trial["value"] or 0 for trial in status(cell.run.folder.path)["trials"]]
        assert list(best_so_far(cell)) == [max(values[: i + 1]) for i in range(len(values))]


@pytest.mark.extras
@pytest.mark.parametrize(("lines", "said"), [(1, "No trial is complete"), (40, "no winner yet")])
def test_an_unfinished_run_has_a_report(grid, tmp_path, lines, said):
    cell = cells_in(grid)[0].folder.path
    shutil.copy(cell / "run.json", tmp_path)
    journal = (cell / "journal.log").read_bytes().splitlines(keepends=True)
    (tmp_path / "journal.log").write_bytes(b"".join(journal[:lines]))
    page = Page(write_report(tmp_path, ["pdf"]))
    assert "Unfinished" in page.text and said in page.text and "test split" not in page.text
    saved = [path.read_bytes()[:4] for path in tmp_path.glob("plots/*.pdf")]
    assert saved == [b"%PDF"] * len(page.images)
    assert bool(re.search("(above|below) lead", page.text)) == (lines > 1)


def test_importance_finds_the_settings_that_matter():
    def objective(trial):
        trial.suggest_float("idle", 0, 1)
        kind = trial.suggest_categorical("kind", ["a", "b", None])
        return np.log10(trial.suggest_float("rate", 1e-4, 1, log=True)) + (kind is None)

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, 150)
    assert list(importances(study.trials).index) == ["rate", "kind", "idle"]


def test_words_are_marked_as_copied_novel_or_repeated():
    texts = {"source": "So, the cat sat down.", "reference": "A cat rested."}
    found = marked(Sample(id="", summary="The cat sat. Dogs! The cat sat", **texts))
    assert [span for span in found.summary if span[0]] == [
        ("copied", "The cat sat"),
        ("novel", "Dogs"),
        ("repeated", "The cat sat"),
    ]
    assert found.source == [("", "So, "), ("copied", "the cat sat"), ("", " down.")]
    assert [text for kind, text in found.reference if kind] == ["A", "rested"]


@given(st.text("ab 猫<.\n"), st.text("ab 猫<.\n"))
def test_marking_changes_no_text(source, summary):
    found = marked(Sample(id="", source=source, summary=summary, reference=""))
    assert ["".join(text for _, text in spans) for spans in found[1:3]] == [source, summary]


@pytest.mark.extras
@pytest.mark.parametrize("width", [1280, 360])
def test_chromium_draws_every_plot_offline_without_an_error(grid, width):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        seen = []
        for event in "console", "pageerror", "dialog", "requestfailed":
            page.on(event, lambda happened: seen.append(happened))
        page.goto((grid / "report.html").as_uri())
        inked = page.evaluate(
            """[...document.images].map(image => {
                const pen = new OffscreenCanvas(100, 100).getContext("2d");
                pen.drawImage(image, 0, 0, 100, 100);
                return new Set(pen.getImageData(0, 0, 100, 100).data).size;
            })"""
        )
        assert len(inked) == len(list((grid / "plots").iterdir())) and min(inked) > 20
        assert seen == [] and page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.extras
def test_optuna_dashboard_opens_a_run(grid):
    from wsgiref.util import setup_testing_defaults

    from optuna_dashboard import wsgi
    from optuna_dashboard._storage_url import get_storage

    request = {"PATH_INFO": "/api/studies/0"}
    setup_testing_defaults(request)
    app = wsgi(get_storage(str(cells_in(grid)[0].folder.path / "journal.log")))
    assert len(json.loads(b"".join(app(request, lambda *status: None)))["trials"]) == 7
