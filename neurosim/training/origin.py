"""How a simulation began, so that it can begin again with another seed, shape or settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from neurosim.data.dataset import Dataset
from neurosim.data.loading import dataset_for
from neurosim.errors import InputError
from neurosim.model.network import UnitGraph
from neurosim.model.settings import Settings
from neurosim.model.structure import Address, connection_at, copy_of, load_weights, parameters_of
from neurosim.training.evaluation import EngineName
from neurosim.training.initialise import Init, forget_drawn, initialise
from neurosim.training.trainer import Trainer
from neurosim.validation import validated

SHAPE_KEYS = "hidden", "activation", "folds"
NetworkMaker = Callable[[int, Mapping[str, object]], tuple[UnitGraph, Dataset]]
"""From a seed and changes of shape to a network whose random weights are not drawn yet."""


@dataclass
class Copier:
    """The builder for a network that was made by hand or loaded."""

    network: UnitGraph
    weights: list[float]
    data: Dataset
    redraws: bool = False
    """Whether to forget the values that were not given, though they may have been learnt."""

    def __call__(self, seed: int, shape: Mapping[str, object]) -> tuple[UnitGraph, Dataset]:
        if other := shape.keys() - {"folds"}:
            raise InputError(f"varying {min(other)} needs a scenario with `layers`.", min(other))
        network = copy_of(self.network)
        load_weights(network, self.weights)
        if self.redraws:
            forget_drawn(parameters_of(network))
        if self.data.spec is None and not shape:
            return network, self.data
        fixed = None if self.data.fitted_here else self.data.encoding
        data = dataset_for(network, self.data.respecified(shape), seed, Path(), fixed)
        data.check_fits(network)
        return network, data


@dataclass(frozen=True)
class Origin:
    """All that is needed to start a run afresh."""

    build: NetworkMaker
    settings: Settings
    init: Init
    init_biases: Init
    values: Mapping[Address, float] = field(default_factory=dict)
    """The weights and biases that have been `set` since the start."""

    def redrawing(self) -> "Origin":
        """For runs whose point is to start from other random weights."""
        if isinstance(self.build, Copier):
            return replace(self, build=replace(self.build, redraws=True))
        return self

    def varied(self, changes: Mapping[str, object]) -> "Origin":
        """`changes` are learning keys and init. Any SHAPE_KEYS are left for `trainer`."""
        keys = {k: v for k, v in changes.items() if k not in (*SHAPE_KEYS, "init")}
        init = validated(Init, changes["init"]) if "init" in changes else self.init
        return replace(self, settings=validated(Settings, vars(self.settings) | keys), init=init)

    def trainer(self, seed: int, changes: Mapping[str, object], engine: EngineName) -> Trainer:
        network, data = self.build(seed, {k: v for k, v in changes.items() if k in SHAPE_KEYS})
        initialise(parameters_of(network), self.init, self.init_biases, seed)
        trainer = Trainer(network, self.settings, data, seed, engine)
        trainer.check_rows(data.train, trainer.settings)
        for each in (trainer, *trainer.folds):
            self._amend(each)
        return trainer

    def redraw(self, trainer: Trainer, seed: int) -> list[float]:
        """Give one of its trainers the starting values of another seed, and return them."""
        if self.settings.biases == "shared":  # Each unit's bias is drawn before they are tied.
            trainer.configure(replace(trainer.settings, biases="learn"))
        initialise(forget_drawn(trainer.scheduler.learners.all), self.init, self.init_biases, seed)
        if self.settings.biases == "shared":
            trainer.configure(replace(trainer.settings, biases="shared"))
        self._amend(trainer)
        return trainer.scheduler.weights()

    def _amend(self, trainer: Trainer) -> None:
        """A network of another shape may lack some of the weights that were set."""
        network = trainer.network
        values = {
            connection_at(network, at).parameter: value
            for at, value in self.values.items()
            if _has(network, at)
        }
        trainer.assign(values)
        trainer.zero_absent_biases()


def _has(network: UnitGraph, at: Address) -> bool:
    if len(at) == 2:
        return network.graph.has_edge(*at)
    return at[0] in network or at[0] in network.named
