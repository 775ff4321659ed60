"""The records that a kernel is compiled for.

Compiling takes seconds, so networks share kernels: the plain one has no code for gates, domains,
dropout or softmax that feeds on, and the other has all that is built in. A record from outside is
added only where it is in use.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from neurosim.maths.syntax import outline
from neurosim.model.activations import ACTIVATIONS, Activation
from neurosim.model.gates import GATES, Combiner
from neurosim.model.losses import LOSSES, Loss
from neurosim.model.optimizers import OPTIMIZERS, Optimizer
from neurosim.model.perceptrons import RULES, Rule
from neurosim.model.records import R, Record, Registry
from neurosim.model.scheduler import Scheduler
from neurosim.model.unit import Unit


@dataclass(frozen=True)
class Repertoire:
    """In compiled code, a record goes by its place in one of these."""

    activations: dict[str, Activation]
    gates: dict[str, Combiner]
    losses: dict[str, Loss]
    optimizers: dict[str, Optimizer]
    rules: dict[str, Rule]
    plain: bool

    @cached_property
    def most_options(self) -> int:
        return max(len(activation.options) for activation in self.activations.values())


KNOWN: dict[str, Repertoire] = {}
"""By the name that a kernel's argument types carry, which so selects its code and its cache."""


def is_coupled(scheduler: Scheduler, unit: Unit) -> bool:
    direct = unit.set == "O" and scheduler.losses[unit].direct
    return scheduler.softmax.couples(unit, 0.0 if direct else None)


def repertoire_for(scheduler: Scheduler) -> str:
    outside: list[Record] = []

    def chosen(registry: Registry[R], *used: R | None) -> dict[str, R]:
        records = {name: registry[name] for name in registry.built_in}
        added = {record.name: record for record in used if record and record.name not in records}
        records |= sorted(added.items())
        outside.extend(added[name] for name in sorted(added))
        return records

    settings, units = scheduler.settings, scheduler.computing
    losses = chosen(LOSSES, settings.loss_record).values()
    optimizers = chosen(OPTIMIZERS, OPTIMIZERS.choose(settings.optimizer)).values()
    activations = chosen(ACTIVATIONS, *(unit.activation for unit in units))
    plain = not settings.dropout and not any(
        unit.gate or not unit.activation.always_finite or is_coupled(scheduler, unit)
        for unit in units
    )
    repertoire = Repertoire(
        {name: f for name, f in activations.items() if f.always_finite or not plain},
        chosen(GATES, *(unit.gate for unit in units)),
        {form.name: form for loss in losses for form in loss.by_activation.values() or [loss]},
        {form.name: form for each in optimizers for form in (each, each.with_momentum) if form},
        chosen(RULES, settings.rule_record),
        plain,
    )
    text = repr([plain, *(_described(record) for record in outside)])
    name = f"records_{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    KNOWN.setdefault(name, repertoire)
    return name


def _described(record: Record) -> object:
    equations = [(outline(equation), offered) for equation, offered in record.equations()]
    return type(record).__name__, record.name, equations
