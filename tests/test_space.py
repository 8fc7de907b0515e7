import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmsum.errors import UserError
from swarmsum.space import Choice, Constraint, Range, Space, Subset, parse_dimension


@given(st.integers(-20, 20), st.integers(0, 30), st.integers(1, 7), st.floats(-60, 60))
def test_the_nearest_step_is_the_nearest_of_all_steps(low, width, step, value):
    found = Range(low, low + width, step=step, integer=True).nearest(value)
    levels = range(low, low + width + 1, step)
    assert found in levels
    assert abs(found - value) == pytest.approx(min(abs(level - value) for level in levels))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"low": 2, "high": 1}, "swap"),
        ({"low": 0, "high": 1, "log": True}, "above zero"),
        ({"low": "a", "high": 1}, "numbers"),
        ({"low": 1, "hihg": 2}, "did you mean 'high'"),
        ({"low": 1}, "both"),
        ([], "at least one"),
        ([1, 1], "twice"),
        ({"subset": ["a"], "min_size": 2}, "min_size"),
    ],
)
def test_a_bad_dimension_says_why(spec, message):
    with pytest.raises(UserError, match=message):
        parse_dimension(spec)


@pytest.mark.parametrize(
    "text", ["open('x')", "a.real", "9 ** 9 ** 9", "a[0]", "a >", "1+" * 400 + "1"]
)
def test_a_constraint_is_only_arithmetic(text):
    with pytest.raises(UserError, match="can't read"):
        Constraint(text)


def test_a_constraint_cant_multiply_text():
    with pytest.raises(UserError, match="not a number"):
        Constraint("kind * 1000 == 1").holds({"kind": "x"})


def test_conditions_and_subsets_shape_the_values():
    dimensions = {
        "heads": Choice((2, 4), when={"attention": ("multi",)}),
        "attention": Choice(("dot", "multi")),
        "features": Subset(("a", "b"), min_size=1),
    }
    space = Space(dimensions, constraints=["heads != 2"])
    assert space.nearest({"heads": 5}) == {"attention": "dot", "features": ["a"]}
    assert space.nearest({"heads": 5, "attention": "multi"})["heads"] == 4
    assert space.allows({"attention": "dot"}) and not space.allows({"heads": 2})
    assert space.flatten({"features": ["b"]}) == {"features.a": False, "features.b": True}
    fixed = Space({"heads": dimensions["heads"]}, {"attention": "dot"})
    assert fixed.without_unreachable().dimensions == {}


def test_circular_conditions_are_refused():
    with pytest.raises(UserError, match="circle"):
        Space({"a": Choice((1, 2), when={"b": (1,)}), "b": Choice((1, 2), when={"a": (1,)})})
