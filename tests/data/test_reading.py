import csv
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmsum.data.corpus import Corpus
from swarmsum.data.example import Example
from swarmsum.data.readers import complete_examples, read_examples
from swarmsum.data.records import read_records, write_records
from swarmsum.data.store import Split
from swarmsum.data.summaries import Summaries, paired
from swarmsum.errors import UserError
from tests.toy_data import write_lines

ROW = {"id": "a", "source": "Café prices rose.", "summary": "Up.\nAgain."}
EXAMPLE = Example("a", {"source": "Café prices rose."}, ("Up.\nAgain.",))
LINE = json.dumps(ROW, ensure_ascii=False)


def examples_in(path, split="train", **options):
    return list(complete_examples(read_examples(str(path), split, **options)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("train.jsonl", LINE.encode()),
        ("Train.JSONL", f"\ufeff\r\n{LINE}\r\n\r\n".encode()),
        ("train.jsonl.gz", gzip.compress(LINE.encode())),
        ("train.jsonl", json.dumps({key.upper(): value for key, value in ROW.items()}).encode()),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert examples_in(tmp_path) == [EXAMPLE]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("train.jsonl", f"{LINE}\n{LINE[:20]}".encode(), "line 2: not valid JSON"),
        ("train.jsonl", LINE.encode("cp1252"), "not UTF-8"),
        ("train.jsonl.gz", gzip.compress(LINE.encode())[:-9], "damaged"),
        ("train.jsonl", b'{"source": 5, "summary": "x"}', "must be text"),
        ("train.jsonl", b'{"source": "\\ud800", "summary": "x"}', "surrogate"),
        ("train.jsonl", b"", "no examples"),
        ("other.jsonl", LINE.encode(), "no train split"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        examples_in(tmp_path)


def test_empty_examples_are_reported_with_their_place(tmp_path):
    write_lines(tmp_path / "train.jsonl", [ROW, ROW | {"source": " "}])
    with pytest.warns(UserWarning, match="left out 1 .*line 2"):
        assert examples_in(tmp_path) == [EXAMPLE]


def test_the_embedded_papers_have_their_sections():
    sizes = [len(examples_in("aclsum", split)) for split in ("train", "val", "test")]
    assert sizes == [100, 50, 100]
    first = examples_in("aclsum", sections=["conclusion", "title"])[0]
    assert list(first.sections) == ["conclusion", "title"]
    assert " ," not in first.source and first.references[0].count("\n") == 2
    with pytest.raises(UserError, match="no column 'methods'"):
        examples_in("aclsum", sections=["methods"])


@given(st.text("=+-@'\",;\n\t aé", max_size=8))
def test_csv_keeps_text_as_text(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    write_records(path, [{"id": "a", "summary": text}])
    assert [row["summary"] for _, row in read_records(path)] == [text]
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


def test_predictions_pair_by_id_or_else_in_order():
    references = Summaries("references", ["x", "y"], ["1", "2"])
    assert paired(Summaries("p", ["b", "a"], ["2", "1"]), references)[1] == ["a", "b"]
    assert paired(Summaries("p", ["a", "", "", ""], None), references)[1] == ["a", ""]
    for ids, message in [(["1", "3"], "lacks the id '3'"), (["1", "1"], "occurs 2 times")]:
        with pytest.raises(UserError, match=message):
            paired(Summaries("p", ["a", "b"], ids), references)
    with pytest.raises(UserError, match="has 1 summaries and references has 2"):
        paired(Summaries("p", ["a"], None), references)
