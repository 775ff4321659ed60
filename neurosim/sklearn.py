"""scikit-learn estimators whose fitted units can be inspected, and a way to open its own MLPs."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from neurosim.building.layers import layered
from neurosim.building.network import Network
from neurosim.data.classes import classes_of
from neurosim.errors import InputError
from neurosim.model.activations import ActivationSpec
from neurosim.model.records import RecordSpec
from neurosim.simulation import Simulation
from neurosim.training.evaluation import EngineName

Floats = NDArray[np.float64]


class _Estimator(BaseEstimator):
    """The parameters are the keys of `learning`. Inputs are used as given, so scale them first."""

    def __init__(
        self,
        hidden: int | Sequence[int] = (32,),
        activation: ActivationSpec = "relu",
        epochs: int = 200,
        rate: float = 0.01,
        batch: int | str = 32,
        optimizer: RecordSpec = "adam",
        momentum: float = 0.0,
        l2: float = 0.0001,
        engine: EngineName = "auto",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden, self.activation, self.epochs = hidden, activation, epochs
        self.rate, self.batch, self.optimizer = rate, batch, optimizer
        self.momentum, self.l2, self.engine, self.random_state = momentum, l2, engine, random_state

    def _learn(self, X: Floats, d: Floats, output: str, loss: str) -> Self:
        hidden = [int(size) for size in np.atleast_1d(self.hidden) if size]
        sizes = [X.shape[1], *hidden, d.shape[1]]
        network = Network.of(layered(sizes, None, None, self.activation, output))
        keys = {key: getattr(self, key) for key in ("rate", "batch", "optimizer", "momentum", "l2")}
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        sim = Simulation(
            network, (X, d), seed=seed, engine=self.engine, loss=loss, shuffle=True, **keys
        )
        sim.train(self.epochs)
        self.network_ = network
        """Its units hold the last step of training."""
        self.loss_ = sim["train.E"]
        return self

    def _outputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        x = validate_data(self, X, reset=False, dtype=np.float64)
        sim = Simulation(self.network_.copy(), (x, None), engine=self.engine)
        return np.array(sim.trainer.evaluator.outputs(sim.data.train))


class NeurosimClassifier(ClassifierMixin, _Estimator):
    """One sigmoid output for two classes, and softmax for more."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        x, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, places = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("there is only one class in y, so there is nothing to learn.")
        d = np.eye(len(self.classes_))[places]
        two = len(self.classes_) == 2
        return self._learn(x, d[:, two:], "sigmoid" if two else "softmax", "cross_entropy")

    def predict_proba(self, X: ArrayLike) -> Floats:
        outputs = self._outputs(X)
        return np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        places = classes_of(self.predict_proba(X), [])
        return np.asarray(self.classes_[places])


class NeurosimRegressor(RegressorMixin, _Estimator):
    """A linear output for each target."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        x, d = validate_data(self, X, y, dtype=np.float64, y_numeric=True, multi_output=True)
        self._target_shape = d.shape[1:]
        return self._learn(x, d.reshape(len(d), -1), "linear", "half_squared")

    def predict(self, X: ArrayLike) -> Floats:
        return self._outputs(X).reshape(-1, *self._target_shape)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def from_mlp(model: BaseEstimator) -> Network:
    """A fitted MLPClassifier or MLPRegressor as a network with the same outputs."""
    check_is_fitted(model)
    names = {"identity": "linear", "logistic": "sigmoid"}
    hidden, output = (names.get(name, name) for name in (model.activation, model.out_activation_))
    return Network.from_matrices([W.T for W in model.coefs_], model.intercepts_, hidden, output)
