"""Activations at their extremes and thresholds."""

import pytest
from reference import FUNCTIONS, OUTPUT_LOSSES, SLOPED
from samples import one_unit

from neurosim.model.activations import ACTIVATIONS
from neurosim.model.losses import LOSSES

pytestmark = pytest.mark.usefixtures("each_engine")

STATES = [0.001, 0.4, 1, 2.5, 9, 20]


def test_the_reference_has_a_formula_for_all_that_is_built_in():
    assert set(FUNCTIONS) == set(ACTIVATIONS.built_in)
    assert set(OUTPUT_LOSSES) == set(LOSSES.built_in)


@pytest.mark.parametrize("name", [name for name in ACTIVATIONS.built_in if name != "softmax"])
def test_each_activation_and_its_slope_follow_the_published_formula(name):
    f, states = FUNCTIONS[name], STATES if name == "ln" else [*STATES, *(-s for s in STATES)]
    for s in states:
        sim = one_unit([1], 0, name, [{"x": [s], "d": [1]}], rate=0)
        sim.train(updates=1)
        assert sim["y[o]"] == pytest.approx(f(s), rel=1e-12, abs=1e-14)
        if name in SLOPED:
            slope = (f(s * (1 + 1e-5)) - f(s * (1 - 1e-5))) / (2e-5 * s)
            assert sim["slope[o]"] == pytest.approx(slope, rel=1e-6, abs=1e-7)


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
