"""What is said when training cannot get there."""

import numpy as np
import pytest
from samples import XOR, one_unit, over_rows

import neurosim

pytestmark = pytest.mark.usefixtures("each_engine")


@pytest.mark.parametrize(("activation", "d"), [("sigmoid", -1), ("sign", 0), ("relu", -2)])
def test_unreachable_targets_are_pointed_out(activation, d):
    with pytest.warns(neurosim.NeurosimWarning, match=f"never reach its target {d}"):
        one_unit([1], 0, activation, [{"x": [1], "d": [d]}])


@pytest.mark.parametrize(
    ("network", "scale", "words"),
    [
        ({"init": 0.5}, 1, "h1, h2 are identical"),
        ({"init": {"uniform": 1}, "init_biases": 30}, 1, "saturated"),
        ({"activation": "relu", "init_biases": -5}, 1, "h1, h2 dead"),
        ({"weights": [[[1, 2], [2, 1]], None]}, 1000, "unscaled: i1, i2 reach 1000"),
        ({"layers": [2, 1], "output_activation": "step"}, 1, "the perceptron cycles"),
    ],
)
def test_a_stall_is_explained(network, scale, words):
    rows = [{**row, "x": [x * scale for x in row["x"]]} for row in XOR]
    assert words in over_rows({"layers": [2, 2, 1], **network}, rows, rate=0.5).train(300).text


def test_healthy_training_gets_no_diagnosis():
    assert "\n" not in neurosim.load("xor-hidden").train(epochs=1000).text


def test_an_error_that_grows_is_pointed_out():
    network = {"layers": [2, 1], "output_activation": "linear"}
    assert "overshoots" in over_rows(network, XOR, rate=5).train(20).text


def test_an_error_that_is_still_falling_is_no_stall():
    network = {"layers": [2, 2, 1], "activation": "relu", "init_biases": -5}
    assert "stalled" not in over_rows(network, XOR, rate=0.5).train(300).text
    assert (
        "stalled"
        in over_rows(network, [{**row, "d": 1 - row["x"][0]} for row in XOR]).train(99).text
    )


def test_stopping_early_is_no_stall():
    random = np.random.default_rng(0)
    a = random.normal(size=60)
    data = {"file": {"a": a, "y": a + random.normal(size=60)}, "validation": 0.3}
    sim = neurosim.load({"network": {"layers": [1, 4, 1]}, "data": data})
    text = sim.train(500, patience=10, until=0.001).text
    assert "went back" in text
    assert "\n" not in text
