"""Optimizers, context units and stalls."""

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

import neurosim

pytestmark = pytest.mark.usefixtures("each_engine")

XOR = [{"x": [a, b], "d": [a ^ b]} for a in (0, 1) for b in (0, 1)]


def load(network, rows, **learning):
    return neurosim.load({"network": network, "data": {"rows": rows}, "learning": learning})


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("optimizer", "momentum"), [("sgd", 0.9), ("adam", 0)])
def test_mini_batches_with_decay_follow_scikit_learn(optimizer, momentum):
    X, classes = np.random.default_rng(0).normal(size=(12, 3)), np.arange(12) % 3
    peer = MLPClassifier([4], "tanh", solver=optimizer, batch_size=4, alpha=0.04, shuffle=False)
    peer.set_params(learning_rate_init=1e-300, nesterovs_momentum=False, max_iter=1, random_state=0)
    peer.fit(X, classes)
    network = {
        "layers": [3, 4, 3],
        "activation": "tanh",
        "output_activation": "softmax",
        "weights": [matrix.T.tolist() for matrix in peer.coefs_],
        "biases": [vector.tolist() for vector in peer.intercepts_],
    }
    # Its Adam adds ε before the correction rather than after, so ε is taken out of the comparison.
    peer.set_params(learning_rate_init=0.05, max_iter=5, epsilon=1e-12).fit(X, classes)
    rows = [{"x": x, "d": np.eye(3)[k]} for x, k in zip(X, classes, strict=True)]
    sim = load(network, rows, rate=0.05, batch=4, l2=0.01, optimizer=optimizer, momentum=momentum)
    sim.train(epochs=5)
    ours = [list(sim.network[name].pre.values()) for name in sim.network.H]
    assert np.array(ours) == pytest.approx(peer.coefs_[0].T, abs=1e-12 if momentum else 1e-5)


def test_rprop_grows_its_step_and_then_halves_it_after_a_rest():
    network = {"layers": [1, 1], "output_activation": "linear", "init": 0}
    sim = load(network, [{"x": 1, "d": 0.3}], optimizer="rprop", biases="none")
    sim.train(updates=6, record="change W[i1,o1]")
    changes = sim.show("history")["ΔW[i1,o1]"]
    assert changes == pytest.approx([0.1, 0.12, 0.144, 0, -0.072, 0])


def test_a_context_unit_holds_the_last_rows_output_and_starts_each_epoch_at_zero():
    network = {"layers": [1, 1], "output_activation": "linear", "init": 1, "context": {"c": "o1"}}
    sim = load(network, [{"x": x, "d": 0} for x in (1, 2, 4)], rate=0)
    sim.train(updates=5, record="y[o1]")
    assert sim.show("history")["y[o1]"] == [1, 3, 7, 1, 3]
    assert sim.show("predictions")["y[o1]"] == [1, 3, 7]
    sim.forward()
    assert sim["y[c]"] == 3
    with pytest.raises(neurosim.InputError, match="in order"):
        sim.set(shuffle=True)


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
    assert words in load({"layers": [2, 2, 1], **network}, rows, rate=0.5).train(300).text


def test_healthy_training_gets_no_diagnosis():
    assert "\n" not in neurosim.load("xor-hidden").train(epochs=1000).text


def test_an_error_that_grows_is_pointed_out():
    network = {"layers": [2, 1], "output_activation": "linear"}
    assert "overshoots" in load(network, XOR, rate=5).train(20).text


def test_an_error_that_is_still_falling_is_no_stall():
    network = {"layers": [2, 2, 1], "activation": "relu", "init_biases": -5}
    assert "stalled" not in load(network, XOR, rate=0.5).train(300).text
    assert "stalled" in load(network, [{**row, "d": 1 - row["x"][0]} for row in XOR]).train(99).text


def test_stopping_early_is_no_stall():
    random = np.random.default_rng(0)
    a = random.normal(size=60)
    data = {"file": {"a": a, "y": a + random.normal(size=60)}, "validation": 0.3}
    sim = neurosim.load({"network": {"layers": [1, 4, 1]}, "data": data})
    text = sim.train(500, patience=10, until=0.001).text
    assert "went back" in text
    assert "\n" not in text


def test_a_row_that_rosenblatts_rule_corrects_is_a_mistake():
    """By hand: W goes (1, −1), (0, −2), (1, −2). Row 2 is answered rightly at s = 0."""
    network = {"layers": [2, 1], "weights": [[[1, -1]]], "output_activation": "sign"}
    rows = [{"x": [1, 0], "d": 1}, {"x": [1, 1], "d": -1}]
    sim = load(network, rows, rate=1, rule="rosenblatt", biases="none")
    sim.train(20, until=0)
    assert sim.show("history")["epoch.mistakes"] == [1, 1, 0]
    assert sim["train.accuracy"] == 1


@pytest.mark.parametrize("plan", [{}, {"patience": 2}, {"until": 1.8}])
def test_the_folds_are_recorded_as_they_learn(plan):
    random = np.random.default_rng(1)
    a = random.normal(size=40)
    data = {"file": {"a": a, "y": a + random.normal(size=40) > 0}, "folds": 2, "validation": 0.2}

    def sim():
        return neurosim.load({"network": {"layers": [1, 2, 1]}, "data": data})

    whole, shorter, swept = sim(), sim(), sim()
    whole.train(12, record="folds.E", **plan)
    shorter.train(1)
    curve = whole.show("history")["folds.E"]
    assert [curve[0], curve[-1]] == pytest.approx([shorter["folds.E"], whole["folds.E"]], abs=1e-12)
    assert curve[0] != curve[-1]
    _, curves = swept.sweep(epochs=12, record="folds.E", **plan).blocks
    assert curves["folds.E"] == pytest.approx(curve, abs=1e-12)


def test_rprops_step_stops_growing_at_50():
    network = {"layers": [1, 1], "output_activation": "linear", "init": 0}
    sim = load(network, [{"x": 1, "d": 1e6}], optimizer="rprop", biases="none", rate=30)
    sim.train(updates=5, record="change W[i1,o1]")
    assert sim.show("history")["ΔW[i1,o1]"] == pytest.approx([30, 36, 43.2, 50, 50])


@pytest.mark.parametrize(("before", "after"), [("adam", "rprop"), ("rprop", "adam")])
def test_another_optimizer_starts_with_no_memory(before, after):
    """The first step of either is η, whatever the size of the gradient."""
    network = {"layers": [1, 1], "output_activation": "linear", "init": 0}
    sim = load(network, [{"x": 1, "d": 9}], optimizer=before, rate=0.25)
    sim.train(updates=3)
    sim.set(optimizer=after)
    sim.train(updates=1)
    assert sim["change W[i1,o1]"] == pytest.approx(0.25)


@pytest.mark.parametrize("keys", [{"loss": "squared"}, {"round": 2}])
def test_backward_refuses_a_pass_that_was_worked_another_way(keys):
    sim = load({"layers": [2, 1]}, XOR)
    sim.forward()
    sim.set(**keys)
    with pytest.raises(neurosim.OrderError, match="has changed since the last pass"):
        sim.backward()
