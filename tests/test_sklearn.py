import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import neurosim
from neurosim.sklearn import NeurosimClassifier, NeurosimRegressor, from_mlp

X, CLASSES = load_iris(return_X_y=True)


@parametrize_with_checks([NeurosimClassifier(), NeurosimRegressor()])
@pytest.mark.slow
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_fitted_units_can_be_inspected():
    model = NeurosimClassifier(hidden=(5, 4), random_state=0).fit(X, CLASSES)
    assert model.score(X, CLASSES) > 0.9
    assert len(model.network_.H) == 9
    assert model.network_["o1"].delta is not None


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic", "identity"])
@pytest.mark.parametrize("task", ["two", "three", "numbers"])
def test_an_opened_mlp_gives_equal_outputs(activation, task):
    kind = MLPRegressor if task == "numbers" else MLPClassifier
    model = kind(hidden_layer_sizes=[5, 3], activation=activation, max_iter=20, random_state=0)
    model.fit(X, CLASSES > 0 if task == "two" else CLASSES)
    expected = model.predict(X)[:, None] if task == "numbers" else model.predict_proba(X)
    sim = neurosim.Simulation(network := from_mlp(model), (X, None))
    outputs = np.transpose([sim.show("predictions")[f"y[{name}]"] for name in network.O])
    assert outputs == pytest.approx(expected[:, -len(network.O) :], abs=1e-12)
    weights, biases = network.to_matrices()
    assert (weights[1], biases[2]) == (model.coefs_[1].T.tolist(), model.intercepts_[2].tolist())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("engine", ["objects", "compiled"])
@pytest.mark.parametrize("counts", [CLASSES, np.c_[CLASSES, 7 - CLASSES]], ids=["one", "two"])
def test_an_opened_poisson_regressor_gives_equal_counts(engine, counts):
    model = MLPRegressor(loss="poisson", hidden_layer_sizes=[5], max_iter=20, random_state=0)
    expected = model.fit(X, counts).predict(X).reshape(len(X), -1)
    sim = neurosim.Simulation(network := from_mlp(model), (X, None), engine=engine)
    outputs = np.transpose([sim.show("predictions")[f"y[{name}]"] for name in network.O])
    assert outputs == pytest.approx(expected, rel=1e-12)


def test_matrices_cannot_hold_a_skip_connection():
    with pytest.raises(neurosim.InputError, match="o does not keep to layers"):
        neurosim.load("xor-skip").network.to_matrices()
