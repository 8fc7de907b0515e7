import multiprocessing

import pytest

from swarmsum.data.cleaning import clean
from swarmsum.data.content_cache import cached
from swarmsum.data.example import Example
from swarmsum.data.preparation import Preparation
from swarmsum.errors import UserError
from swarmsum.experiments.export import train
from tests.toy_data import write_lines


@pytest.mark.parametrize(
    ("step", "before", "after"),
    [
        (
            "contractions",
            "Can't. We're sure it’s Ann's; U.S. won't, do n't.",
            "Can not. We are sure it is Ann's; U.S. will not, do not.",
        ),
        (
            "lead-in",
            "LONDON, England (CNN) -- Rain fell. (CNN) said so.",
            "Rain fell. (CNN) said so.",
        ),
        ("lead-in", "-lrb- cnn -rrb- rain fell .", "rain fell ."),
        ("lead-in", "Rain fell. So says a channel (CNN).", "Rain fell. So says a channel (CNN)."),
        ("html", '<p class="a">H<sub>2</sub>O &amp; x<y and z>1</p>', "\n\nH2O & x<y and z>1\n\n"),
        ("brackets", "It works (mostly) well [3, 4].", "It works well."),
        ("digits", "T5 and GPT-2 got 41.5 in 2020.", "T5 and GPT-2 got  in ."),
        ("symbols", "a$b%c^d&e#f, é!", "a b c d e f, é!"),
        ("lowercase", "BERT", "bert"),
    ],
)
def test_each_cleaning_step(step, before, after):
    assert clean(before, [step]) == after
    assert clean(before, []) == before


def test_sections_come_from_any_text_column_and_are_cut_one_by_one():
    example = Example(
        "a", {"abstract": "One two three."}, columns={"title": "Four five six", "year": 3}
    )
    assert Preparation(["title", "abstract"], 2).source(example) == ["Four five", "One two"]
    assert Preparation(["title"]).source(Example("", {"source": "Plain text."})) == ["Plain text."]
    for name in "methods", "year":
        with pytest.raises(UserError, match=f"no text column '{name}'"):
            Preparation(["title", name]).source(example)


def test_cleaning_never_touches_the_reference(tmp_path):
    row = {"source": "We can't go in 2020.", "summary": "We can't go in 2020."}
    for split in "train", "val":
        write_lines(tmp_path / f"{split}.jsonl", [row])
    study = {
        "data": tmp_path,
        "model": "selector",
        "space": {"cleaning": ["contractions", "digits"]},
    }
    record = train(study, tmp_path / "model")
    assert (record["sample"]["summary"], record["sample"]["reference"]) == (
        "We can not go in.",
        row["summary"],
    )
    assert record["scores"]["validation"]["model"]["rouge1"] == pytest.approx(100 * 2 * 4 / 11)


@pytest.mark.extras
@pytest.mark.parametrize(
    ("mode", "tokens"),
    [("merge", ["in", "new york", "."]), ("tag", ["in", "<entity:gpe>", "new", "york", "."])],
)
def test_entities_are_found_before_lowercasing(checkpoints, mode, tokens):
    preparation = Preparation(
        cleaning=["lowercase"], entities=mode, entity_model=checkpoints["spacy"]
    )
    ((sentence,),) = preparation.tokenized(
        [preparation.source(Example("", {"source": "In New York."}))]
    )
    assert sentence == ("in new york.", tokens)


def upper_noting(log, texts):
    def compute(new):
        with open(log, "a") as file:
            file.write("".join(new))
        return [text.upper().encode() for text in new]

    return cached("test", str(log), texts, compute)


def test_parallel_workers_compute_each_text_once(tmp_path):
    log, jobs = tmp_path / "log", ["abca", "cde", "eab", "abcde"]
    with multiprocessing.get_context("fork").Pool(4) as pool:
        found = pool.starmap(upper_noting, [(log, list(job)) for job in jobs])
    assert [b"".join(each).decode() for each in found] == [job.upper() for job in jobs]
    assert sorted(log.read_text()) == list("abcde")
