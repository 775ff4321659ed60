"""The rules that follow no gradient."""

import pytest
from samples import one_unit, over_rows

from neurosim import OrderError

pytestmark = pytest.mark.usefixtures("each_engine")


@pytest.mark.parametrize(
    ("learning", "change"),
    [
        ({"rule": "perceptron"}, 0),
        ({"rule": "rosenblatt"}, 0),
        ({"rule": "rosenblatt", "margin": 1}, 0.2),
        ({"rule": "hebb"}, 0.2),
    ],
)
def test_perceptron_rules_on_a_row_that_is_already_right(learning, change):
    sim = one_unit([0.5], 0, "sign", [{"x": [2], "d": [1]}], **learning)
    sim.train(updates=1)
    assert sim["change W[i1,o]"] == change
    with pytest.raises(OrderError, match="no slopes or gradients"):
        sim["dE/dW[i1,o]"]


def test_a_row_that_rosenblatts_rule_corrects_is_a_mistake():
    """By hand: W goes (1, −1), (0, −2), (1, −2). Row 2 is answered rightly at s = 0."""
    network = {"layers": [2, 1], "weights": [[[1, -1]]], "output_activation": "sign"}
    rows = [{"x": [1, 0], "d": 1}, {"x": [1, 1], "d": -1}]
    sim = over_rows(network, rows, rate=1, rule="rosenblatt", biases="none")
    sim.train(20, until=0)
    assert sim.show("history")["epoch.mistakes"] == [1, 1, 0]
    assert sim["train.accuracy"] == 1
