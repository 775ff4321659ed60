"""How a network learns, and which choices go together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from neurosim.errors import InputError, listed, unknown, within
from neurosim.maths.decimals import ROUNDABLE
from neurosim.model.losses import LOSSES, Loss
from neurosim.model.network import UnitGraph
from neurosim.model.optimizers import OPTIMIZERS, Optimizer
from neurosim.model.perceptrons import RULES, Rule
from neurosim.model.records import Registry
from neurosim.model.softmax import Groups
from neurosim.model.unit import Unit

_REGISTRIES: dict[str, Registry[Any]] = {"rule": RULES, "loss": LOSSES, "optimizer": OPTIMIZERS}


def droppable(network: UnitGraph) -> list[Unit]:
    return [u for u in network.units("H") if not u.part_of and u.activation.group is None]


@dataclass(frozen=True)
class Settings:
    """The keys of a scenario's `learning`. Those left None depend on the network or the data."""

    rate: float = 0.1
    rule: str | None = None
    margin: float = 0.0
    loss: str | None = None
    biases: Literal["learn", "fixed", "none", "shared"] = "learn"
    batch: int | Literal["all"] = 1
    reduce: Literal["mean", "sum"] = "mean"
    shuffle: bool | None = None
    optimizer: Any = "sgd"
    """A name, or a name with options."""
    momentum: float = 0.0
    l2: float = 0.0
    sparsity: float = 0.0
    round: int | Mapping[str, int] | None = None
    frozen: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    dropout: float = 0.0
    clip: float = 0.0

    def __post_init__(self) -> None:
        for key, registry in _REGISTRIES.items():
            if getattr(self, key) is not None or key == "optimizer":
                with within(key):
                    object.__setattr__(self, key, registry.choose(getattr(self, key)).spec())
        for key in ("rate", "margin", "momentum", "l2", "sparsity", "dropout", "clip"):
            if getattr(self, key) < 0:
                raise InputError(f"{key} cannot be negative. Leave out the minus sign.", key)
        if self.momentum > 1:
            raise InputError("momentum above 1 makes every change grow. Try 0.9.", "momentum")
        optimizer = self.optimizer_record
        if self.momentum and "momentum" not in optimizer.reads:
            message = f"{optimizer.name} takes no momentum. Leave it out, or use the optimizer sgd."
            raise InputError(message, "momentum")
        if "momentum" in optimizer.reads and not self.momentum:
            raise InputError(f"{optimizer.name} needs momentum. Add `momentum: 0.9`.", "optimizer")
        if self.batch != "all" and self.batch < 1:
            raise InputError("batch is a number of rows, from 1, or 'all'.", "batch")
        if self.dropout >= 1:
            raise InputError("dropout is the share that is dropped, under 1. Try 0.2.", "dropout")
        if self.frozen and self.only:
            raise InputError("give frozen or only, not both: each says it all.", "only")
        for name, places in self.places.items():
            if name not in ROUNDABLE:
                raise unknown("quantity to round", name, ROUNDABLE, "round", name)
            if not 0 <= places <= 15:
                raise InputError("round to between 0 and 15 decimals.", "round", name)

    @property
    def rule_record(self) -> Rule:
        return RULES[self.rule or "backprop"]

    @property
    def loss_record(self) -> Loss:
        return LOSSES[self.loss or "half_squared"]

    @property
    def optimizer_record(self) -> Optimizer:
        optimizer = OPTIMIZERS.choose(self.optimizer)
        return (optimizer.with_momentum or optimizer) if self.momentum else optimizer

    @property
    def follows_gradient(self) -> bool:
        return self.rule_record.signal is None

    @property
    def needs_targets(self) -> bool:
        return self.loss_record.needs_targets

    @property
    def has_biases(self) -> bool:
        return self.biases != "none"

    @property
    def which_learn(self) -> object:
        return self.biases, self.frozen, self.only

    @property
    def places(self) -> Mapping[str, int]:
        """The decimals to which each quantity is rounded."""
        if isinstance(self.round, int):
            return dict.fromkeys(ROUNDABLE, self.round)
        return self.round or {}

    def settled(self, network: UnitGraph, groups: Groups) -> "Settings":
        """These settings with the rule and loss that suit `network`, or the reason they do not."""
        outputs = network.units("O")
        steps = all(unit.activation.slope is None for unit in outputs)
        needs_targets = self.loss is None or self.needs_targets
        mixed = [unit.name for unit, group in groups.items() if unit.set != group[0].set]
        softmax = all(unit in groups for unit in outputs) and not mixed
        settled = replace(
            self,
            rule=self.rule or ("perceptron" if steps and needs_targets else "backprop"),
            loss=self.loss or ("cross_entropy" if softmax else "half_squared"),
        )
        for unit in outputs:
            settled.loss_record.form_at(unit)
        if mixed and settled.loss_record.direct:
            raise InputError(
                f"cross-entropy needs a target for all of {mixed[0]}'s softmax group. Make them "
                "all outputs, or use a squared loss.",
                "loss",
            )
        if self.margin and not settled.rule_record.has_margin:
            raise InputError("margin is only used by rule: rosenblatt. Add that.", "margin")
        if not (settled.follows_gradient or settled.needs_targets):
            message = f"rule: {settled.rule} needs targets, and loss: {self.loss} has none."
            raise InputError(f"{message} Leave out loss, or use units with a slope.", "loss")
        if self.dropout and not droppable(network):
            raise InputError("dropout drops hidden units, and there are none. Add some.", "dropout")
        if self.biases in ("fixed", "none") and network.named and not any(u.bias for u in network):
            raise InputError(
                "gates and formulas have no biases, only parameters. To hold some still, name "
                f"them, as in `frozen: [{[*network.named][-1]}]`.",
                "biases",
            )
        for name, parameter in network.named.items() if not self.has_biases else ():
            if not parameter.is_bias and any(use is use.unit.bias for use in parameter.uses):
                message = f"{name} is both a bias and a weight, so it cannot be left out."
                raise InputError(f"{message} Use `biases: learn`.", "biases")
        return settled

    def check_can_learn(self, network: UnitGraph) -> None:
        """Refuse a backward phase that has no meaning. Any network may still run forward."""
        if self.follows_gradient:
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

    def check_targets(self, d: Sequence[float], groups: Sequence[Sequence[int]]) -> None:
        """Refuse targets for which the loss or the rule would give a wrong answer.

        `groups` has the places among the outputs of each softmax group.
        """
        if self.loss_record.by_activation:
            if not all(0 <= target <= 1 for target in d):
                raise InputError("cross-entropy needs targets between 0 and 1. Recode them so.")
            for whole in (sum(d[place] for place in group) for group in groups):
                if abs(whole - 1) > 1e-9:
                    raise InputError(
                        f"softmax targets must add up to 1, and these give {whole:.10g}. "
                        "Put 1 for the right class and 0 for the others."
                    )
        if self.rule_record.has_margin and any(abs(target) != 1 for target in d):
            raise InputError("rule: rosenblatt needs targets of 1 and -1. Use -1 in place of 0.")
