import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmsum.data.dataset import Dataset
from swarmsum.data.example import Example
from swarmsum.data.holdout import divide
from swarmsum.data.leakage import Leak, find_leaks
from swarmsum.data.spec import DataSpec, Holdout
from swarmsum.data.store import Split
from swarmsum.errors import UserError
from swarmsum.validation import validated
from tests.toy_data import write_lines


def example(number):
    columns = {"author": f"a{number % 17}", "year": str(1900 + number % 100)}
    return Example(str(number), {"source": f"Text {number}."}, ("Short.",), columns)


def divided(numbers, by_id=True, **rule):
    splits = divide(Split.store(map(example, numbers)), Holdout(**rule), by_id, with_test=True)
    return {name: {int(each.id) for each in split} for name, split in splits.items()}


@settings(max_examples=20)
@given(st.sets(st.integers(0, 999), min_size=3, max_size=40), st.integers(0, 9))
def test_every_example_is_in_one_split_and_no_split_is_empty(numbers, seed):
    splits = divided(numbers, seed=seed)
    assert len(splits) == 3 and all(splits.values())
    assert sorted(number for split in splits.values() for number in split) == sorted(numbers)


@pytest.mark.parametrize("by_id", [True, False])
def test_an_example_keeps_its_split_when_data_is_added_or_reordered(by_id):
    few, more = divided(range(500), by_id), divided(reversed(range(2000)), by_id)
    assert all(few[name] <= more[name] for name in few)
    assert len(more["test"]) == pytest.approx(200, abs=45)
    assert divided(range(500), by_id, seed=1)["test"] != few["test"]


def test_groups_stay_together_and_the_latest_are_the_test_split():
    groups = [{n % 17 for n in split} for split in divided(range(300), group="Author").values()]
    assert sum(map(len, groups)) == 17
    years = {
        name: {n % 100 for n in split} for name, split in divided(range(300), date="year").items()
    }
    assert years["test"] == {*range(90, 100)} and years["validation"] == {*range(80, 90)}
    with pytest.raises(UserError, match="write dates as 2024-12-31"):
        divided(range(9), date="author")


def test_a_given_test_split_is_kept_and_its_leaks_are_named(tmp_path):
    rows = [{"id": f"t{n}", "source": f"Text {n}.", "summary": "Short."} for n in range(30)]
    write_lines(tmp_path / "train.jsonl", rows)
    write_lines(tmp_path / "test.jsonl", [rows[3] | {"id": "twin"}])
    with pytest.warns(UserWarning) as caught:
        splits = Dataset(str(tmp_path)).for_study(["validation"])
    assert [each.id for each in splits["test"]] == ["twin"]
    assert len(splits["train"]) + len(splits["validation"]) == 30
    assert "no validation split" in str(caught[0].message)
    assert "1 duplicate(s)" in str(caught[1].message) and "twin is like t3" in str(
        caught[1].message
    )


def test_near_duplicates_are_found_and_a_shared_opening_is_not_one():
    rng = random.Random(0)
    texts = [[f"w{rng.randrange(500)}" for _ in range(200)] for _ in range(60)]
    held = {
        "recased": [f"{word.upper()}," for word in texts[1]],
        "edited": ["Updated", "today", *texts[2][:100], "really", *texts[2][101:]],
        "same-opening": texts[3][:50] + texts[-1][50:],
    }
    train = [Example(str(n), {"source": " ".join(words)}) for n, words in enumerate(texts[:-1])]
    test = [Example(name, {"source": " ".join(words)}) for name, words in held.items()]
    expected = [Leak("test", "recased", "1", True), Leak("test", "edited", "2", False)]
    assert find_leaks(train, {"test": test}) == expected


def test_regrouped_values_are_trained_on_together(tmp_path):
    subjects = ["optics", "botany", "acoustics", 7] * 50
    rows = [{"text": f"T {n}.", "summary": "S.", "Subject": s} for n, s in enumerate(subjects)]
    path = str(write_lines(tmp_path / "all.jsonl", rows))
    regroup = {"Subject": {"physics": ["optics", "acoustics", 7, "optcs"]}}
    with pytest.warns(UserWarning, match="no example has subject 'optcs'$"):
        splits = Dataset(
            DataSpec(path=path, regroup=regroup, train_on={"subject": "physics"})
        ).splits
    assert {int(each.source[2:-1]) % 4 for each in splits["train"]} == {0, 2, 3}
    assert {each.columns["subject"] for each in splits["test"]} == {"physics", "botany"}
    with pytest.raises(UserError, match="'7' is listed twice"):
        validated(DataSpec, {"path": path, "regroup": {"subject": {"a": [7], "b": ["7"]}}})


def test_a_sample_shrinks_only_its_splits_and_lies_within_a_larger_one(tmp_path):
    rows = [{"id": n, "text": f"T {n}.", "summary": "S.", "odd": n % 2} for n in range(400)]
    path = str(write_lines(tmp_path / "all.jsonl", rows))

    def ids(**spec):
        splits = Dataset(validated(DataSpec, {"path": path, **spec})).splits
        return {name: {each.id for each in split} for name, split in splits.items()}

    whole, large = ids(), ids(sample={"train": 100, "test": 1000})
    small = ids(sample={"train": 30, "test": 5})
    assert [len(small["train"]), len(large["train"]), len(small["test"])] == [30, 100, 5]
    assert small["train"] < large["train"] < whole["train"]
    assert small["test"] < large["test"] == whole["test"]
    assert small["validation"] == whole["validation"]
    odd = ids(sample={"train": 30}, train_on={"odd": 1})["train"]
    assert [int(each) % 2 for each in odd] == [1] * 30
    with pytest.raises(UserError, match=r"sample\.train"):
        ids(sample={"train": 0})
