"""A unit, and the numbers that it learns."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

from neurosim.errors import InputError

if TYPE_CHECKING:
    from neurosim.model.activations import Activation
    from neurosim.model.network import Network

UnitSet = Literal["I", "H", "O"]


def finite(value: Any, what: str) -> float:
    """`value` as a float, refusing what no unit could compute with."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} must be a finite number, such as 0.5, not {value!r}.")
    return number


@dataclass(slots=True, eq=False, repr=False)
class Parameter:
    """The weight W[source,unit] or, where there is no source, the bias b[unit]."""

    source: Unit | None
    unit: Unit
    value: float
    """NaN until it is drawn, if no value was given."""
    given: bool = True
    gradient: float | None = None
    """∂E/∂W for the row last presented."""
    gathered: float = 0.0
    """The sum of the gradients of a batch's rows."""
    change: float | None = None
    """What the last update added."""
    memory: tuple[float, float] | None = None
    """What Adam or Rprop carries from one update to the next."""
    index: int = 0
    """Its place in `Scheduler.parameters`."""

    @property
    def address(self) -> tuple[str, ...]:
        return (self.source.name, self.unit.name) if self.source else (self.unit.name,)

    def __repr__(self) -> str:
        if self.source is None:
            return f"b[{self.unit.name}]"
        return f"W[{self.source.name},{self.unit.name}]"


@dataclass(slots=True, eq=False, repr=False)
class Unit:
    """One neuron. A quantity is None until the scheduler has computed it in the present pass."""

    name: str
    set: UnitSet
    activation: Activation
    network: Network
    bias: Parameter = field(init=False)
    incoming: list[Parameter] = field(default_factory=list)
    """The weights from Pre(u)."""
    outgoing: list[Parameter] = field(default_factory=list)
    """The weights to Suc(u)."""

    x: Any = None
    """What Pre(u) passed on, as a list in that order. At an input unit, its external input."""
    z: float | None = None
    s: float | None = None
    y: float | None = None
    d: float | None = None
    e: float | None = None
    E: float | None = None
    slope: float | None = None
    delta: float | None = None

    def __post_init__(self) -> None:
        self.bias = Parameter(None, self, 0.0)

    @property
    def b(self) -> float:
        return self.bias.value

    @b.setter
    def b(self, value: float) -> None:
        value = finite(value, repr(self.bias))
        self.network.edited.setdefault(self.bias, self.bias.value)
        self.bias.value, self.bias.given = value, True

    @property
    def δ(self) -> float | None:
        return self.delta

    @property
    def pre(self) -> Mapping[str, float]:
        """Pre(u), each with its weight W[v,u]."""
        return MappingProxyType({w.source.name: w.value for w in self.incoming if w.source})

    @property
    def suc(self) -> Mapping[str, float]:
        """Suc(u), each with its weight W[u,k]."""
        return MappingProxyType({w.unit.name: w.value for w in self.outgoing})

    def clear(self) -> None:
        """Forget the last pass."""
        if self.delta is not None:
            self.bias.gradient = None
            for weight in self.incoming:
                weight.gradient = None
        self.x = self.z = self.s = self.y = None
        self.d = self.e = self.E = self.slope = self.delta = None

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        """The network keeps the weights. Pickle would follow them until it ran out of stack."""
        kept = (each.name for each in fields(self) if each.name not in ("incoming", "outgoing"))
        return None, {name: getattr(self, name) for name in kept}

    def __repr__(self) -> str:
        known = {"x": self.x}
        if self.set != "I":
            known |= {"pre": dict(self.pre), "b": self.b, "s": self.s}
        known |= {"y": self.y, "d": self.d, "δ": self.delta}
        shown = "".join(f", {key}={value}" for key, value in known.items() if value is not None)
        return f"Unit({self.name!r} in {self.set}{shown})"
