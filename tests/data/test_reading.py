import csv
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmsum.data.corpus import Corpus
from swarmsum.data.dataset import Dataset
from swarmsum.data.documents import read_documents
from swarmsum.data.example import Example
from swarmsum.data.layouts.grids import read_delimited
from swarmsum.data.spec import DataSpec
from swarmsum.data.store import Split
from swarmsum.data.summaries import Summaries, paired
from swarmsum.data.writers import write_records
from swarmsum.errors import UserError
from tests.toy_data import write_lines

ROW = {"id": "a", "source": "Café prices rose.", "summary": "Up.\nAgain."}
EXAMPLE = Example("a", {"source": "Café prices rose."}, ("Up.\nAgain.",))


def dataset_of(folder, rows, **spec):
    return Dataset(DataSpec(path=str(write_lines(folder / "a.jsonl", rows)), **spec))


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        ("Article", "HIGHLIGHTS"),
        ("abstract", "highlights"),
        ("article", "abstract"),
        ("text", "target"),
        ("document", "summary"),
    ],
)
def test_columns_are_known_by_their_usual_names(tmp_path, source, summary):
    row = {summary: "Short.", "Subject": "Law", source: "Long."}
    (example,) = dataset_of(tmp_path, [row]).given["all"]
    assert (example.source, example.references) == ("Long.", ("Short.",))
    assert example.columns == {"subject": "Law"}


@pytest.mark.parametrize("names", [("text", "article", "summary"), ("english", "x", "summary")])
def test_unclear_columns_are_listed_with_what_to_write(tmp_path, names):
    rows = [{name: name for name in names}]
    with pytest.raises(UserError, match=f"columns are '{names[0]}'.*data.columns.source=NAME"):
        dataset_of(tmp_path, rows)
    assert (
        dataset_of(tmp_path, rows, columns={"source": names[1]}).given["all"][0].source == names[1]
    )


def test_a_list_of_summaries_is_sentences_or_references(tmp_path):
    rows = [ROW | {"summary": ["Up.", "Again."]}]
    with pytest.warns(UserWarning, match="taken as one summary's sentences"):
        assert list(dataset_of(tmp_path, rows).given["all"]) == [EXAMPLE]
    alternatives = dataset_of(tmp_path, rows, summary_lists="references").given["all"]
    assert alternatives[0].references == ("Up.", "Again.")


def test_a_split_column_takes_the_usual_names_and_named_ones(tmp_path):
    rows = [ROW | {"split": name} for name in ("Train", "dev", "hidden")]
    with pytest.raises(UserError, match="line 3: unknown split 'hidden'"):
        dataset_of(tmp_path, rows)
    given = dataset_of(tmp_path, rows, splits={"test": "hidden"}).given
    assert list(given) == ["train", "validation", "test"]


def test_what_is_left_out_is_reported_with_its_place_every_time(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", [ROW, ROW | {"source": " "}, ROW | {"summary": None}])
    path.write_text(path.read_text() + '{"source": "cut')
    for _ in "read", "remembered":
        with pytest.warns(UserWarning) as caught:
            assert list(Dataset(str(path)).given["all"]) == [EXAMPLE]
        causes = "empty source: .*line 2", "empty summary: .*line 3", "damaged: .*line 4"
        for warning, cause in zip(caught, causes, strict=True):
            assert re.match(f"1 example.*{cause}", str(warning.message))


def test_a_changed_file_is_read_again_and_an_unchanged_one_is_not(tmp_path, monkeypatch):
    dataset_of(tmp_path, [ROW])
    assert dataset_of(tmp_path, [ROW | {"id": "b"}]).given["all"][0].id == "b"
    monkeypatch.setattr("swarmsum.data.dataset._read", lambda *_: pytest.fail("read twice"))
    assert Dataset(str(tmp_path / "a.jsonl")).given["all"][0].id == "b"


def test_data_without_summaries_can_only_be_summarized(tmp_path):
    with pytest.raises(UserError, match="no example has a summary"):
        dataset_of(tmp_path, [{"id": 7, "text": "One."}, {"id": 8, "text": ""}])
    with pytest.warns(UserWarning, match="empty summary.*line 2"):
        documents = read_documents(DataSpec(path=str(tmp_path)), None, False, ())
    assert [(each.id, each.source) for each in documents] == [("7", "One."), ("8", "")]


def test_the_embedded_papers_have_their_sections():
    assert [len(split) for split in Dataset("aclsum").splits.values()] == [100, 50, 100]
    first = Dataset(DataSpec(path="aclsum", sections=["conclusion", "title"])).splits["train"][0]
    assert list(first.sections) == ["conclusion", "title"]
    assert " ," not in first.source and first.references[0].count("\n") == 2
    with pytest.raises(UserError, match="no column 'methods'"):
        Dataset(DataSpec(path="aclsum", sections=["methods"]))


@given(st.text("=+-@'\",;\n\t aé", max_size=8).filter(lambda text: not text.startswith(" ")))
def test_csv_keeps_text_as_text(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    write_records(path, [{"id": "a", "summary": text}])
    assert [record.row["summary"] for record in read_delimited(path, {"id", "summary"})] == [text]
    with path.open(newline="", encoding="utf-8") as stream:
        assert not list(csv.reader(stream))[1][1].startswith(tuple("=+-@\t"))


def test_a_split_is_named_by_its_content_and_tokenized_once(monkeypatch):
    split = Split.store([EXAMPLE])
    assert list(Split(split.fingerprint)) == [EXAMPLE]
    assert Split.store([EXAMPLE] * 2).fingerprint != split.fingerprint
    Corpus.of(split)
    monkeypatch.setattr("swarmsum.data.corpus._prepare", lambda *_: pytest.fail("prepared twice"))
    corpus = Corpus.of(Split.store([EXAMPLE]))
    words = corpus.vocabulary(100, 1).forms
    assert [words[i] for i in corpus.summary(0)] == "up . <break> again . <break> <end>".split()


def summaries(origin, texts, ids=None):
    named = zip(ids or range(len(texts)), texts, strict=True)
    examples = [Example(str(name), {}, (text,) if text else ()) for name, text in named]
    return Summaries(origin, examples, ids is not None)


def test_predictions_pair_by_id_or_else_in_order():
    references = summaries("references", ["x", "y"], "12")
    assert paired(summaries("p", ["b", "a"], "21"), references)[0] == ["a", "b"]
    assert paired(summaries("p", ["a", "", "", ""]), references)[0] == ["a", ""]
    for ids, message in [("13", "lacks the id '3'"), ("11", "occurs 2 times")]:
        with pytest.raises(UserError, match=message):
            paired(summaries("p", ["a", "b"], ids), references)
    with pytest.raises(UserError, match="has 1 summaries and references has 2"):
        paired(summaries("p", ["a"]), references)
