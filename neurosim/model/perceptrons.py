"""Learning rules. A perceptron's puts a signal of its own in place of δ: ΔW = η·signal·X."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from neurosim.maths.binding import Bound
from neurosim.maths.primitives import Equation, exact
from neurosim.maths.syntax import symbols
from neurosim.model.records import Record, Registry

OFFERED = "e", "d", "s", "margin"


@dataclass(frozen=True, eq=False)
class Rule(Record):
    """How a unit's error signal is found."""

    signal: Equation | None = None
    """None for backpropagation."""
    formula: str = ""

    def equations(self) -> Iterator[tuple[Equation, tuple[str, ...]]]:
        if self.signal:
            yield self.signal, OFFERED

    @cached_property
    def bound(self) -> Bound | None:
        return self.signal and Bound(self.signal, OFFERED, {})

    @cached_property
    def has_margin(self) -> bool:
        """It then wants targets of ±1, and corrects some rows whose answer was right."""
        return bool(self.signal and "margin" in symbols(self.signal))

    @property
    def stops_when_right(self) -> bool:
        return bool(self.signal and {"e", "s"} & set(symbols(self.signal)))


def perceptron(e: float) -> float:
    return e


def rosenblatt(d: float, s: float, margin: float) -> float:
    return d if exact(d * s - margin) <= 0 else 0.0


def hebb(d: float) -> float:
    return d


RULES = Registry(
    "rule",
    "perceptron",
    Rule("backprop"),
    Rule("perceptron", perceptron, "perceptron rule Δ{W} = {eta}·({d} − {y})·{x}"),
    Rule(
        "rosenblatt",
        rosenblatt,
        "Rosenblatt's rule Δ{W} = {eta}·{d}·{x} where {d}·{s} ≤ {margin:g}",
    ),
    Rule("hebb", hebb, "Hebb's rule Δ{W} = {eta}·{d}·{x}"),
)


def moved_exactly(W: float, change: float) -> float:
    """W ← W + ΔW, for a perceptron, whose weights often come back to exactly 0"""
    return exact(W + change)
