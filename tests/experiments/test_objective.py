import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmsum
from swarmsum.experiments.objective import Objective
from swarmsum.experiments.status import status


@given(st.floats(1e-9, 1e9), st.floats(-1e9, 1e9))
def test_a_sums_name_reads_back_as_the_same_sum(first, second):
    weights = {"rouge2": first, "train-seconds": second}
    assert Objective(Objective(weights).name).weights == pytest.approx(weights, rel=1e-11)


@pytest.mark.parametrize(
    ("given", "maximized"),
    [("ROUGE2", True), ("words", False), ("carbon", False), ("bleu - 0.1*words", True)],
)
def test_scores_are_maximized_and_costs_minimized(given, maximized):
    assert Objective(given).maximized == maximized


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("meteorr", "did you mean 'meteor'"),
        ("rouge1 rouge2", "weights"),
        ({"words": 2}, "negative"),
    ],
)
def test_a_bad_objective_is_refused(given, message):
    with pytest.raises(swarmsum.UserError, match=message):
        Objective(given)


def test_a_run_searches_a_weighted_sum_and_accounts_for_its_trials(study, tmp_path):
    changes = {"objective": {"rouge1": 1, "novel-unigrams": -0.5}, "energy": {"grams_per_kwh": 100}}
    result = swarmsum.run(study | changes | {"budget": {"trials": 2}}, tmp_path, workers=1)
    first = status(tmp_path)["trials"][0]
    scores, usage = first["scores"], first["usage"]
    assert first["value"] == pytest.approx(scores["rouge1"] - 0.5 * scores["novel-unigrams"])
    assert usage["estimated_co2e_g"] == pytest.approx(usage["estimated_wh"] / 10)
    assert result.usage["estimated_wh"] > usage["estimated_wh"] > 0
    low, high = result.intervals["test"]["winner"]["rouge1"]
    assert low < result.scores["test"]["winner"]["rouge1"] < high
