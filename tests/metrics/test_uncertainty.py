import numpy as np
import pytest
from scipy import stats

from swarmsum.metrics.measure import Measure
from swarmsum.metrics.uncertainty import intervals, paired_test


def test_an_interval_is_scipys_also_for_a_ratio():
    rng = np.random.default_rng(0)
    wholes = rng.integers(1, 30, 200)
    parts = rng.binomial(wholes, rng.beta(1, 3, 200))
    ours = intervals(
        {
            "mean": Measure.mean(parts),
            "share": Measure.percentage([*zip(parts, wholes, strict=True)]),
        }
    )
    formulas = {
        "mean": lambda parts, wholes, axis: parts.mean(axis),
        "share": lambda parts, wholes, axis: 100 * parts.sum(axis) / wholes.sum(axis),
    }
    for name, formula in formulas.items():
        theirs = stats.bootstrap((parts, wholes), formula, paired=True, method="percentile", rng=1)
        assert ours[name] == pytest.approx(
            theirs.confidence_interval, abs=theirs.standard_error / 4
        )


@pytest.mark.parametrize("lead", [0, 0.15, 1])
def test_the_paired_test_agrees_with_students(lead):
    rng = np.random.default_rng(1)
    theirs = rng.normal(40, 10, 300)
    ours = theirs + rng.normal(lead, 1, 300)
    found = paired_test({"m": Measure.mean(ours)}, {"m": Measure.mean(theirs)})["m"]
    expected = stats.ttest_rel(ours, theirs)
    assert found["p"] == pytest.approx(expected.pvalue, abs=0.03)
    assert (found["low"], found["high"]) == pytest.approx(expected.confidence_interval(), abs=0.02)


def test_a_system_does_not_differ_from_itself():
    same = {"m": Measure.mean([1, 5, 9])}
    assert paired_test(same, same)["m"] == {"difference": 0, "low": 0, "high": 0, "p": 1}
