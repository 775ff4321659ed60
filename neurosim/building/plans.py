"""Units as plain data: what layers, formulas, scenarios and saved models all come down to."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from neurosim.errors import InputError
from neurosim.model.activations import ActivationSpec
from neurosim.model.unit import Connection, Unit, UnitSet

MOST_CONNECTIONS = 2_000_000
MOST_UNITS = 200_000

PlannedValue = float | str | None
"""A number, the name of a parameter, or None for one that is to be drawn at random."""
Pre = Mapping[str, PlannedValue] | Iterable[str | Unit | float] | None
"""Pre(u) with its weights, or just its names. A gate's may also hold parameters and numbers."""


class UnitPlan(NamedTuple):
    name: str
    set: UnitSet
    bias: PlannedValue = None
    pre: Pre = ()
    activation: ActivationSpec | None = None
    gate: str | None = None
    part_of: str | None = None
    formula: str | None = None


def check_size(units: int, connections: int) -> None:
    for count, most, things in [
        (connections, MOST_CONNECTIONS, "connections"),
        (units, MOST_UNITS, "units"),
    ]:
        if count > most:
            raise InputError(
                f"the network would have {count:,} {things}, and the limit is {most:,}. "
                "Use fewer or narrower layers."
            )


def keys_of(unit: Unit) -> dict[str, Any]:
    """A hidden or output unit, as a scenario or a saved model has it."""

    def value(connection: Connection) -> float | str:
        return connection.parameter.name or connection.parameter.value

    keys: dict[str, Any] = {"activation": unit.activation.spec()}
    if unit.bias:
        return keys | {"bias": value(unit.bias), "pre": {c.sender: value(c) for c in unit.incoming}}
    operands = [c.source.name if c.source else value(c) for c in unit.incoming]
    return keys | {"gate": str(unit.gate), "pre": operands}
