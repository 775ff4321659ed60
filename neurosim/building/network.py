"""The Network that users build, which checks all that it is given."""

import math
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, Self, get_args

from neurosim.building import layers
from neurosim.building.formulas import formula_units
from neurosim.building.plans import PlannedValue, Pre, UnitPlan, check_size
from neurosim.errors import InputError, finite, unknown, within
from neurosim.model.activations import ACTIVATIONS, ActivationSpec
from neurosim.model.gates import GATES
from neurosim.model.network import UnitGraph
from neurosim.model.scheduler import Phase
from neurosim.model.settings import Settings
from neurosim.model.structure import add_use, copy_of, uncollected, weights_of
from neurosim.model.unit import Connection, Parameter, Unit
from neurosim.reports.pictures.painters import of_network

_RESERVED = "epoch", "updates", "row", "all", "inf", "infinity", "nan"
_TAKEN = (
    {"E": "the loss"}
    | dict.fromkeys(("eta", "η"), "the learning rate")
    | dict.fromkeys((key.name for key in fields(Settings)), "a learning key")
    | dict.fromkeys(get_args(Phase), "a phase")
)
"""Words that a step would no longer reach, if a parameter went by them."""


def _can_name_a_parameter(name: str) -> bool:
    return name.isidentifier() and name.lower() not in _RESERVED


class Network(UnitGraph):
    """Units by name, and the graph that joins them.

    >>> net = Network()
    >>> net.add_input("i1")
    Unit('i1' in I)
    >>> net.add_output("o1", bias=0.6, pre={"i1": 0.4})
    Unit('o1' in O, pre={'i1': 0.4}, b=0.6)
    >>> net.U, list(net.graph.edges)
    (('i1', 'o1'), [('i1', 'o1')])
    """

    def __init__(self) -> None:
        super().__init__()
        self._driver: object = None
        """Marks the one simulation whose state the units hold."""
        self._drawn: list[float] = []
        """The weights when the random ones had just been drawn."""

    @classmethod
    def of(cls, plans: Iterable[UnitPlan], context: Mapping[str, str] | None = None) -> Self:
        """From units that each come after those that feed them."""
        network = cls()
        network.context = dict(context or {})
        with uncollected():
            for plan in plans:
                network.add(plan)
        return network

    @classmethod
    def from_matrices(
        cls,
        weights: Sequence[Any],
        biases: Sequence[Any] | None = None,
        activation: ActivationSpec = "sigmoid",
        output_activation: ActivationSpec = "sigmoid",
    ) -> Self:
        """From a matrix for each layer, with a row for each receiving unit, as PyTorch has them."""
        return cls.of(layers.from_matrices(weights, biases, activation, output_activation))

    def to_matrices(self) -> tuple[list[list[list[float]]], list[list[float]]]:
        """The weights and biases that `from_matrices` takes. Only for a network in layers."""
        return layers.to_matrices(self)

    def copy(self) -> Self:
        """The same units, weights and biases, with no pass or update behind them."""
        network = copy_of(self)
        network._drawn = self._drawn
        return network

    def claim(self) -> object:
        """Hand the units over to a simulation. Returns the token by which it is known."""
        self._driver = object()
        self.assigned_b.clear()
        return self._driver

    def is_claimed_by(self, token: object) -> bool:
        return self._driver is token

    def note_draw(self) -> None:
        self._drawn = weights_of(self)

    @property
    def is_as_drawn(self) -> bool:
        """Whether nothing has been learnt or set since its random weights were drawn."""
        return bool(self._drawn) and self._drawn == weights_of(self)

    def take_back_assigned_b(self) -> dict[str, float]:
        """Undo each `unit.b = …`, and return the values that were assigned."""
        values = {unit.name: unit.b for unit in self.assigned_b}
        for unit, old in reversed(self.assigned_b.items()):
            unit.b = old
        self.assigned_b.clear()
        return values

    def _repr_svg_(self) -> str:
        return of_network(self)

    def add_input(self, name: str) -> Unit:
        return self.add(UnitPlan(name, "I"))

    def add_context(self, name: str, source: str) -> Unit:
        """An input unit holding the last row's y[source]. `source` may be added afterwards."""
        unit = self.add_input(name)
        self.context[name] = source
        return unit

    def add_hidden(
        self,
        name: str,
        bias: PlannedValue = None,
        pre: Pre = (),
        activation: ActivationSpec | None = None,
        *,
        gate: str | None = None,
        formula: str | None = None,
    ) -> Unit:
        """By default a sigmoid of a weighted sum. A gate is linear by default."""
        return self._add(UnitPlan(name, "H", bias, pre, activation, gate), formula)

    def add_output(
        self,
        name: str,
        bias: PlannedValue = None,
        pre: Pre = (),
        activation: ActivationSpec | None = None,
        *,
        gate: str | None = None,
        formula: str | None = None,
    ) -> Unit:
        return self._add(UnitPlan(name, "O", bias, pre, activation, gate), formula)

    def add_parameter(self, name: str, value: float | None = None) -> None:
        """A number that is tied wherever its name is given as a weight, a bias or an operand."""
        if not isinstance(name, str) or not _can_name_a_parameter(name):
            raise InputError(f"{name!r} cannot name a parameter. Use one word, such as w1.")
        if meaning := _TAKEN.get(name):
            mend = f"Choose another name, such as {name}_1."
            raise InputError(f"{name} is {meaning}, so it cannot name a parameter. {mend}")
        self._require_free(name)
        number = math.nan if value is None else finite(value, name)
        self.named[name] = Parameter(number, value is not None, name)

    def _add(self, plan: UnitPlan, formula: str | None) -> Unit:
        if formula is None:
            return self.add(plan)
        plans = formula_units(plan, formula, ChainMap[str, Any](self._units, self.named))
        for each in plans:
            self._require_free(each.name)
        return [self.add(each) for each in plans][-1]

    def _require_free(self, name: str) -> None:
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise InputError(f"{name!r} cannot name a unit. Use one line of text, such as 'h1'.")
        if name in self.named:
            raise InputError(f"there is a parameter named '{name}' already. Rename one of the two.")
        if name in self:
            raise InputError(f"there are two units named '{name}'. Rename one of them.")

    def add(self, plan: UnitPlan) -> Unit:
        self._require_free(plan.name)
        check_size(len(self) + 1, self.connections)
        with within("gate"):
            gate = None if plan.gate is None else GATES.choose(plan.gate)
        with within("activation"):
            usual = "linear" if gate or plan.set == "I" else "sigmoid"
            activation = ACTIVATIONS.choose(plan.activation or usual)
        unit = Unit(plan.name, plan.set, activation, gate, plan.part_of, plan.formula)
        if gate and plan.bias is not None:
            raise InputError("a gate has no bias. Put the number in `pre` of an add gate.", "bias")
        connections = self._connections_into(unit, plan.pre)
        if not gate and unit.set != "I":
            with within("bias"):
                unit.bias = Connection(None, unit, self._parameter(plan.bias, unit.name))
            add_use(unit.bias)
        self.put(unit)
        self._attach(unit, connections)
        return unit

    def connect(self, name: str, pre: Pre) -> None:
        """Add to Pre(name), for units that were added in another order than they feed."""
        unit = self[name]
        connections = self._connections_into(unit, pre)
        if unit.incoming and connections:  # Its formula no longer says what it does.
            self._units.get(unit.part_of or name, unit).formula = None
        self._attach(unit, connections)

    def _attach(self, unit: Unit, connections: list[Connection]) -> None:
        for connection in connections:
            if not unit.gate or connection.parameter.name:
                add_use(connection)
        self.join(unit, connections)

    def _connections_into(self, unit: Unit, pre: Pre) -> list[Connection]:
        pre = [pre] if isinstance(pre, str) else pre or ()
        if pre and unit.set == "I":
            raise InputError(f"nothing can feed the input unit {unit.name}. Make it hidden.")
        if unit.gate and isinstance(pre, Mapping):
            raise InputError("a gate has no weights. List its operands, as in `pre: [a, b]`.")
        pairs = pre.items() if isinstance(pre, Mapping) else ((sender, None) for sender in pre)
        seen, connections = set(unit.pre), []
        for sender, value in pairs:
            name = sender.name if isinstance(sender, Unit) else sender
            source = self._units.get(name) if isinstance(name, str) else None
            if unit.gate:
                connections.append(Connection(source, unit, self._operand(name, source)))
                continue
            if source is None:
                raise self._no_unit(str(name), unit)
            if source.name in seen:
                message = f"{name} is in Pre({unit.name}) twice. Leave one out."
                raise InputError(message, source.name)
            seen.add(source.name)
            parameter = self._parameter(value, source.name, unit.name)
            connections.append(Connection(source, unit, parameter))
        check_size(len(self), self.connections + len(connections))
        return connections

    def _no_unit(self, name: str, unit: Unit) -> InputError:
        if name in self.named:
            mend = f"Give it as a weight, as in {{x: {name}}}, or use a gate or a formula."
            return InputError(f"{name} is a parameter, not a unit. {mend}", name)
        return unknown("unit", name, self._units.keys() - {unit.name}, name)

    def _operand(self, name: str | float, source: Unit | None) -> Parameter:
        if source:
            return Parameter(1.0)
        if isinstance(name, str) and name in self.named:
            return self.named[name]
        try:
            return Parameter(finite(name, "an operand"))
        except InputError:
            raise unknown(
                "unit or parameter", name, [*self._units, *self.named], str(name)
            ) from None

    def _parameter(self, value: PlannedValue, *address: str) -> Parameter:
        if value is None:
            return Parameter(math.nan, False)
        if isinstance(value, float) and math.isfinite(value):
            return Parameter(float(value))
        with within(*address[:-1]):
            if not isinstance(value, str) or not _can_name_a_parameter(value):
                return Parameter(
                    finite(value, f"{'W' if address[1:] else 'b'}[{','.join(address)}]")
                )
            if not self.named:
                mend = f"Give a number, or declare it with `parameters: {{{value}: 0.5}}`."
                raise InputError(f"unknown parameter '{value}'. {mend}")
            if value not in self.named:
                raise unknown("parameter", value, self.named)
            return self.named[value]
