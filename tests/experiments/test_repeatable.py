"""A repeatable run is the same whatever the order in which its trials end."""

import random
from contextlib import suppress

import pytest

import swarmsum
from swarmsum.errors import UserError
from swarmsum.experiments.workers.pool import Pool
from tests.experiments.runs import essence
from tests.in_process import outcome_of, run_in_process


class Cut(Exception):
    pass


def shuffling(seed, lifetime=10**9):
    """A pool that holds tasks back, and ends them in a random order."""

    class Shuffling(Pool):
        def run(self, tasks):
            rng, held, ended = random.Random(seed), [], 0
            for task in tasks:
                held += [task] * bool(task)
                while held and (not task or rng.random() < 0.2):
                    task = held.pop(rng.randrange(len(held)))
                    outcome, ended = outcome_of(task), ended + 1
                    if ended > lifetime:
                        raise Cut
                    task.finish(outcome)

    return Shuffling


@pytest.mark.parametrize(
    "change",
    [
        {"optimizer": "pso"},
        # So few settings that trials under way share their weights.
        {"optimizer": "random", "space": {"x": [0.2, 0.6, 0.9], "fails_above": 0.8}},
        pytest.param({"optimizer": "tpe"}, marks=pytest.mark.extras),
        pytest.param({"optimizer": "whale-classic"}, marks=pytest.mark.extras),
        pytest.param({"objective": ["rouge1", "words"]}, marks=pytest.mark.extras),
    ],
    ids=["pso", "shared-weights", "tpe", "classic", "two-objectives"],
)
def test_neither_order_nor_workers_nor_interruptions_matter(study, tmp_path, monkeypatch, change):
    study |= {"budget": {"trials": 18}, "threads": 1, "repeatable": 4} | change
    run_in_process(monkeypatch)
    swarmsum.run(study, tmp_path / "serial", workers=1)
    run_in_process(monkeypatch, shuffling(0))
    swarmsum.run(study, tmp_path / "shuffled", workers=8)
    for seed in range(12):
        run_in_process(monkeypatch, shuffling(seed, lifetime=7))
        with suppress(Cut):
            swarmsum.run(study, tmp_path / "cut", workers=2 + seed % 3)
            break
    assert seed > 2
    assert (
        essence(tmp_path / "shuffled") == essence(tmp_path / "serial") == essence(tmp_path / "cut")
    )


def test_otherwise_the_order_does_matter(study, tmp_path, monkeypatch):
    for seed in range(2):
        run_in_process(monkeypatch, shuffling(seed))
        swarmsum.run(study | {"budget": {"trials": 12}}, tmp_path / str(seed), workers=4)
    assert essence(tmp_path / "0")[0] != essence(tmp_path / "1")[0]


@pytest.mark.extras
def test_real_workers_of_erratic_speed_repeat_a_run(study, tmp_path):
    study |= {"budget": {"trials": 16}, "space": {"seconds": 0.3, "is_erratic": True}}
    for name in "ab":
        swarmsum.run(study | {"repeatable": True}, tmp_path / name, workers=3)
    assert essence(tmp_path / "a") == essence(tmp_path / "b")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"budget": {"minutes": 5}}, "repeatable: budget.minutes depends on timing"),
        ({"objective": "rouge1 - 0.1*train-seconds"}, "the objective train-seconds"),
        ({"repeatable": "yes please"}, "repeatable: write true, or how many"),
    ],
)
def test_what_cannot_be_repeated_is_refused(study, tmp_path, change, message):
    with pytest.raises(UserError, match=message):
        swarmsum.run(study | {"repeatable": True} | change, tmp_path)
