"""Optimizers, against scikit-learn and against working by hand."""

import numpy as np
import pytest
from samples import over_rows
from sklearn.neural_network import MLPClassifier

pytestmark = pytest.mark.usefixtures("each_engine")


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
    sim = over_rows(
        network, rows, rate=0.05, batch=4, l2=0.01, optimizer=optimizer, momentum=momentum
    )
    sim.train(epochs=5)
    ours = [list(sim.network[name].pre.values()) for name in sim.network.H]
    assert np.array(ours) == pytest.approx(peer.coefs_[0].T, abs=1e-12 if momentum else 1e-5)


def test_rprop_grows_its_step_and_then_halves_it_after_a_rest():
    network = {"layers": [1, 1], "output_activation": "linear", "init": 0}
    sim = over_rows(network, [{"x": 1, "d": 0.3}], optimizer="rprop", biases="none")
    sim.train(updates=6, record="change W[i1,o1]")
    changes = sim.show("history")["ΔW[i1,o1]"]
    assert changes == pytest.approx([0.1, 0.12, 0.144, 0, -0.072, 0])


def test_rprops_step_stops_growing_at_50():
    network = {"layers": [1, 1], "output_activation": "linear", "init": 0}
    sim = over_rows(network, [{"x": 1, "d": 1e6}], optimizer="rprop", biases="none", rate=30)
    sim.train(updates=5, record="change W[i1,o1]")
    assert sim.show("history")["ΔW[i1,o1]"] == pytest.approx([30, 36, 43.2, 50, 50])


@pytest.mark.parametrize(("before", "after"), [("adam", "rprop"), ("rprop", "adam")])
def test_another_optimizer_starts_with_no_memory(before, after):
    """The first step of either is η, whatever the size of the gradient."""
    network = {"layers": [1, 1], "output_activation": "linear", "init": 0}
    sim = over_rows(network, [{"x": 1, "d": 9}], optimizer=before, rate=0.25)
    sim.train(updates=3)
    sim.set(optimizer=after)
    sim.train(updates=1)
    assert sim["change W[i1,o1]"] == pytest.approx(0.25)
