"""How a network learns, and which choices go together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from neurosim.errors import InputError, listed, unknown
from neurosim.maths.decimals import ROUNDABLE
from neurosim.model.network import Network


@dataclass(frozen=True)
class Settings:
    """The keys of a scenario's `learning`. Those left None depend on the network or the data."""

    rate: float = 0.1
    rule: Literal["backprop", "perceptron", "rosenblatt", "hebb"] | None = None
    margin: float = 0.0
    loss: Literal["half_squared", "squared", "mean_squared", "cross_entropy"] | None = None
    biases: Literal["learn", "fixed", "none", "shared"] = "learn"
    batch: int | Literal["all"] = 1
    reduce: Literal["mean", "sum"] = "mean"
    shuffle: bool | None = None
    optimizer: Literal["sgd", "adam", "rprop"] = "sgd"
    momentum: float = 0.0
    l2: float = 0.0
    sparsity: float = 0.0
    round: int | Mapping[str, int] | None = None

    def __post_init__(self) -> None:
        for key in ("rate", "margin", "momentum", "l2", "sparsity"):
            if getattr(self, key) < 0:
                raise InputError(f"{key} cannot be negative. Leave out the minus sign.", key)
        if self.momentum > 1:
            raise InputError("momentum above 1 makes every change grow. Try 0.9.", "momentum")
        if self.momentum and self.optimizer != "sgd":
            message = f"{self.optimizer} takes no momentum. Leave it out, or use the optimizer sgd."
            raise InputError(message, "momentum")
        if self.batch != "all" and self.batch < 1:
            raise InputError("batch is a number of rows, from 1, or 'all'.", "batch")
        for name, places in self.places.items():
            if name not in ROUNDABLE:
                raise unknown("quantity to round", name, ROUNDABLE, "round", name)
            if not 0 <= places <= 15:
                raise InputError("round to between 0 and 15 decimals.", "round", name)

    @property
    def places(self) -> Mapping[str, int]:
        """The decimals to which each quantity is rounded."""
        if isinstance(self.round, int):
            return dict.fromkeys(ROUNDABLE, self.round)
        return self.round or {}

    def settled(self, network: Network) -> "Settings":
        """These settings with the rule and loss that suit `network`, or the reason they do not."""
        outputs = network.units("O")
        if not outputs:
            raise InputError("the network has no output unit. Add one.")
        steps = all(unit.activation.slope is None for unit in outputs)
        softmax = _has_softmax(network)
        settled = replace(
            self,
            rule=self.rule or ("perceptron" if steps else "backprop"),
            loss=self.loss or ("cross_entropy" if softmax else "half_squared"),
        )
        if softmax and settled.loss != "cross_entropy":
            raise InputError("softmax goes with loss: cross_entropy. Leave loss out.", "loss")
        for unit in outputs:
            if settled.loss == "cross_entropy" and unit.activation.name not in PROBABILITIES:
                raise InputError(
                    f"cross-entropy needs outputs that are probabilities, and {unit.name} is "
                    f"{unit.activation.name}. Use sigmoid or softmax outputs, or a squared loss.",
                    "loss",
                )
        if self.margin and settled.rule != "rosenblatt":
            raise InputError("margin is only used by rule: rosenblatt. Add that.", "margin")
        return settled

    def check_can_learn(self, network: Network) -> None:
        """Refuse a backward phase that has no meaning. Any network may still run forward."""
        if self.rule == "backprop":
            if steps := [unit.name for unit in network if unit.activation.slope is None]:
                raise InputError(
                    f"cannot backpropagate through the step of {listed(steps)}: its slope is 0 "
                    "wherever it has one. Use sigmoid, or rule: perceptron with no hidden units."
                )
        elif inner := [
            unit.name for unit in network.units("HO") if unit.set == "H" or unit.outgoing
        ]:
            raise InputError(
                f"rule: {self.rule} cannot train units that feed others or have no target "
                f"({listed(inner)}). Use rule: backprop with sigmoid units, or only run forward."
            )

    def check_targets(self, d: Sequence[float], softmax: bool) -> None:
        """Refuse targets for which the loss or the rule would give a wrong answer."""
        if self.loss == "cross_entropy" and not all(0 <= target <= 1 for target in d):
            raise InputError("cross-entropy needs targets between 0 and 1. Recode them so.")
        if softmax and abs(sum(d) - 1) > 1e-9:
            raise InputError(
                f"softmax targets must add up to 1, and these give {sum(d):.10g}. "
                "Put 1 for the right class and 0 for the others."
            )
        if self.rule == "rosenblatt" and any(abs(target) != 1 for target in d):
            raise InputError("rule: rosenblatt needs targets of 1 and -1. Use -1 in place of 0.")


PROBABILITIES = ("sigmoid", "softmax")


def _has_softmax(network: Network) -> bool:
    members = [unit for unit in network if unit.activation.name == "softmax"]
    if members and (members != network.units("O") or len(members) < 2):
        raise InputError(
            "softmax spans all the outputs, two or more, and no other unit. "
            "Give it as output_activation, or use sigmoid for a single output."
        )
    if feeding := [unit.name for unit in members if unit.outgoing]:
        raise InputError(f"softmax outputs cannot feed other units. Disconnect {listed(feeding)}.")
    return bool(members)
