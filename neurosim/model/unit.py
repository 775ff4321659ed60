"""A unit, its connections, and the numbers that they learn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from types import MappingProxyType
from typing import Any, Literal

from neurosim.errors import InputError, finite
from neurosim.model.activations import Activation
from neurosim.model.gates import Combiner

UnitSet = Literal["I", "H", "O"]


@dataclass(slots=True, eq=False, repr=False)
class Unit:
    """One neuron. A quantity is None until the scheduler has computed it in the present pass."""

    name: str
    set: UnitSet
    activation: Activation
    gate: Combiner | None = None
    """What takes the place of the weighted sum and bias, if anything does."""
    part_of: str | None = None
    """The unit whose formula this is a step of."""
    formula: str | None = None
    """As it was written, for a unit that was given as one."""
    incoming: list[Connection] = field(default_factory=list)
    outgoing: list[Connection] = field(default_factory=list)
    bias: Connection | None = None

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
    mask: float | None = None
    """Under dropout, 0 or 1. f(s) is then kept in `f`, as y is no longer that."""
    f: float | None = None
    assigned_b: dict[Unit, float] = field(default_factory=dict)
    """The network's record of what each b was before it was assigned to."""

    @property
    def b(self) -> float:
        return self.bias.parameter.value if self.bias else 0.0

    @b.setter
    def b(self, value: float) -> None:
        if self.bias is None:
            raise InputError(f"{self.name} is an input or a gate, so it has no bias to set.")
        value = finite(value, repr(self.bias))
        self.assigned_b.setdefault(self, self.b)
        self.bias.parameter.value, self.bias.parameter.given = value, True

    @property
    def δ(self) -> float | None:
        return self.delta

    @property
    def pre(self) -> Mapping[str, float | None]:
        """Pre(u), each with its weight W[v,u]. A gate has no weights."""
        return MappingProxyType({c.source.name: c.W for c in self.incoming if c.source})

    @property
    def suc(self) -> Mapping[str, float | None]:
        """Suc(u), each with its weight W[u,k]."""
        return MappingProxyType({c.unit.name: c.W for c in self.outgoing})

    def __repr__(self) -> str:
        known = {"x": self.x}
        if self.gate:
            known |= {"gate": self.gate, "pre": [c.sender for c in self.incoming], "s": self.s}
        elif self.set != "I":
            known |= {"pre": dict(self.pre), "b": self.b, "s": self.s}
        known |= {"y": self.y, "d": self.d, "δ": self.delta}
        shown = "".join(f", {key}={value}" for key, value in known.items() if value is not None)
        return f"Unit({self.name!r} in {self.set}{shown})"

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        """The network keeps the connections. Pickle would follow them until it ran out of stack."""
        links = "incoming", "outgoing", "bias"
        return None, {f.name: getattr(self, f.name) for f in fields(self) if f.name not in links}


@dataclass(slots=True, eq=False, repr=False)
class Connection:
    """From `source` to `unit`. With no source it is a bias, or a gate's operand of no unit."""

    source: Unit | None
    unit: Unit
    parameter: Parameter
    """Tied connections share one. Into a gate there are no weights, and it is a constant 1."""
    index: int = 0
    """Its place among the network's connections."""
    gradient: float | None = None
    """Its share of its parameter's gradient."""

    @property
    def W(self) -> float | None:
        return None if self.unit.gate else self.parameter.value

    @property
    def sender(self) -> str:
        return self.source.name if self.source else repr(self.parameter)

    @property
    def address(self) -> tuple[str, ...]:
        return (self.unit.name,) if self is self.unit.bias else (self.sender, self.unit.name)

    def __repr__(self) -> str:
        return f"{'b' if self is self.unit.bias else 'W'}[{','.join(self.address)}]"


@dataclass(slots=True, eq=False, repr=False)
class Parameter:
    """A weight, a bias or a named number. One with no `uses` is a constant."""

    value: float
    """NaN until it is drawn, if no value was given."""
    given: bool = True
    name: str | None = None
    uses: Sequence[Connection] = ()
    sum_of_shares: float | None = None
    gathered: float = 0.0
    """The sum of the gradients of a batch's rows."""
    change: float | None = None
    """What the last update added."""
    memory: tuple[float, ...] | None = None
    """The optimizer's state."""

    @property
    def gradient(self) -> float | None:
        """∂E/∂W for the row last presented."""
        return self.sum_of_shares if self.is_tied else self.uses[0].gradient

    @property
    def is_tied(self) -> bool:
        return len(self.uses) > 1 or self.name is not None

    @property
    def is_bias(self) -> bool:
        first = self.uses[0]
        return first is first.unit.bias and all(use is use.unit.bias for use in self.uses)

    def __repr__(self) -> str:
        return self.name or (repr(self.uses[0]) if self.uses else f"{self.value:.12g}")
