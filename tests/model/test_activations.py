"""Activations at their extremes and thresholds."""

import pytest
from samples import one_unit

pytestmark = pytest.mark.usefixtures("each_engine")


@pytest.mark.parametrize(
    ("activation", "low"), [("sigmoid", 0), ("bipolar_sigmoid", -1), ("tanh", -1)]
)
def test_huge_states_saturate(activation, low):
    sim = one_unit([3000], activation=activation)
    for x, y in [(1, 1), (-1, low)]:
        sim.forward(x=[x], d=[0.5])
        sim.backward()
        assert (sim["y[o]"], sim["delta[o]"]) == (y, 0)


def test_cross_entropy_stays_finite_where_y_rounds_to_the_wrong_end():
    sim = one_unit([3000], loss="cross_entropy")
    sim.forward(x=[1], d=[0])
    sim.backward()
    assert (sim["E"], sim["delta[o]"]) == (3000, -1)


@pytest.mark.parametrize(
    ("activation", "y"),
    [("step", 1), ("sign", -1), ({"step": {"low": -1, "at_threshold": "low"}}, -1), ("relu", 0)],
)
@pytest.mark.parametrize("side", [1, -1])
def test_the_threshold_is_where_it_is_on_paper(activation, y, side):
    sim = one_unit([0.3, -0.1, -0.2], activation=activation)
    sim.forward(x=[side] * 3)
    assert (sim["s[o]"], sim["y[o]"]) == (0, y)
