"""Gates: units that combine their operands in another way than by a weighted sum."""

from collections.abc import Iterator
from dataclasses import dataclass

from neurosim.maths.primitives import (
    Equation,
    Vector,
    first_largest,
    first_least,
    greatest,
    least,
    product,
    total,
)
from neurosim.maths.syntax import Operand, symbols
from neurosim.model.records import Record, Registry

PARTS = {"first": 0, "x": "k"}
"""Symbols for one operand, with its place."""
SPANS = {
    "X": (0, "n", None),
    "rest": (1, "n", None),
    "others": (0, "n", "k"),
    "before": (0, "k", None),
    "after": ("k", "n", "k"),
}
"""Symbols for several: the first place, the one past the last, and one to skip."""


@dataclass(frozen=True, eq=False)
class Combiner(Record):
    """How a unit makes one number z of its operands."""

    z: Equation
    """Of the n operands X, which are `first` and the `rest`."""
    by_input: Equation
    """∂z/∂x for the operand x at place k, from 0. It may also name z, the `others`, and those
    `before` and `after` x."""
    sign: str = ""
    """How a picture marks it. By default, with its name."""
    fewest: int = 1
    kinked: bool = False
    """Whether `by_input` jumps."""

    def equations(self) -> Iterator[tuple[Equation, tuple[str, ...]]]:
        yield self.z, ("X", "n", "first", "rest")
        yield self.by_input, ("z", "n", "k", *PARTS, *SPANS)


def operands(equation: Equation, X: Vector, k: int = 0, z: float | None = None) -> list[Operand]:
    """What a gate's equation names."""
    places: dict[object, int] = {0: 0, 1: 1, "k": k, "n": len(X)}

    def operand(symbol: str) -> Operand:
        if symbol in PARTS:
            return X[places[PARTS[symbol]]]
        if symbol in SPANS:
            start, stop, skipped = (places.get(each, -1) for each in SPANS[symbol])
            return [*X[start:skipped], *X[skipped + 1 : stop]] if skipped >= 0 else X[start:stop]
        return z if symbol == "z" else places[symbol]

    return [operand(symbol) for symbol in symbols(equation)]


def add(X: Vector) -> float:
    return total(X)


def add_by_input() -> float:
    return 1.0


def subtract(first: float, rest: Vector) -> float:
    return first - total(rest)


def subtract_by_input(k: float) -> float:
    return -1.0 if k > 0 else 1.0


def multiply(X: Vector) -> float:
    return product(X)


def multiply_by_input(others: Vector) -> float:
    return product(others)


def divide(first: float, rest: Vector) -> float:
    return first / product(rest)


def divide_by_input(k: float, x: float, first: float, rest: Vector) -> float:
    return -first / product(rest) / x if k > 0 else 1 / product(rest)


def maximum(X: Vector) -> float:
    return greatest(X)


def maximum_by_input(x: float, before: Vector, after: Vector) -> float:
    """Ties go to the first."""
    return first_largest(x, greatest(before), greatest(after))


def minimum(X: Vector) -> float:
    return least(X)


def minimum_by_input(x: float, before: Vector, after: Vector) -> float:
    return first_least(x, least(before), least(after))


def mean(X: Vector, n: float) -> float:
    return total(X) / n


def mean_by_input(n: float) -> float:
    return 1 / n


GATES = Registry(
    "gate",
    "multiply",
    Combiner("add", add, add_by_input, "+"),
    Combiner("subtract", subtract, subtract_by_input, "−", fewest=2),
    Combiner("multiply", multiply, multiply_by_input, "×"),
    Combiner("divide", divide, divide_by_input, "÷", fewest=2),
    Combiner("max", maximum, maximum_by_input, kinked=True),
    Combiner("min", minimum, minimum_by_input, kinked=True),
    Combiner("mean", mean, mean_by_input),
)
