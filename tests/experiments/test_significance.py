import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.false_winners import shares
from swarmsum.experiments.grids.significance import (
    Difference,
    correct,
    difference,
    estimate,
    verdict,
)


@given(st.integers(0, 10**6), st.integers(2, 12))
def test_intervals_and_paired_tests_are_scipys(seed, size):
    ours, theirs = np.random.default_rng(seed).normal(size=(2, size))
    found = difference(dict(enumerate(ours)), dict(enumerate(theirs)) | {99: 0})
    expected = stats.ttest_rel(ours, theirs)
    assert [found.low, found.high, found.p] == pytest.approx(
        [*expected.confidence_interval(), expected.pvalue]
    )


@given(st.lists(st.floats(0, 0.2), min_size=1, max_size=8))
def test_holms_correction_rejects_what_his_procedure_does(values):
    family = [Difference(mean=1, p=p) for p in sorted(values)]
    correct(family)
    passed = [p * (len(values) - rank) < 0.05 for rank, p in enumerate(sorted(values))]
    assert [each.is_clear for each in family] == [all(passed[: i + 1]) for i in range(len(passed))]


def test_one_seed_or_a_tie_names_no_winner():
    assert verdict({"a": {0: 9}, "b": {0: 1}}).winner is None
    assert verdict({"a": {0: 1, 1: 2}, "b": {0: 1, 1: 2}}).winner is None
    assert estimate([3.0]).low is None


def test_folds_get_nadeau_and_bengios_wider_interval():
    values = [1.0, 2.0, 4.0, 3.0, 5.0]
    plain, corrected = estimate(values), estimate(values, folds=5)
    assert (corrected.high - 3) / (plain.high - 3) == pytest.approx((1 + 5 / 4) ** 0.5)


def test_false_winners_are_rare_and_a_large_lead_is_found():
    assert sum(shares(optimizers=2, models=1, lead=0, grids=2000)) <= 0.06
    assert shares(optimizers=4, models=1, lead=3, grids=500)[0] >= 0.6
