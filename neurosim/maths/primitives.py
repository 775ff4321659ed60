"""Functions that equations may call, each with its domain.

Each is ordinary maths on paper. The care that floating point needs is taken here, so that the
equations can be written as a book prints them.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence

Equation = Callable[..., float]
Vector = Sequence[float]


class OutsideDomain(ArithmeticError):
    pass


tanh, sin, cos = math.tanh, math.sin, math.cos


def exp(x: float) -> float:
    """eˣ, overflowing to infinity so that a sigmoid saturates at exactly 0 or 1."""
    return math.inf if x > 709.0 else math.exp(x)


def ln(x: float) -> float:
    if x <= 0:
        raise OutsideDomain(f"ln needs a number above 0, and was given {x:g}")
    return math.log(x)


def log1p(x: float) -> float:
    """ln(1 + x), keeping its precision near 0."""
    return math.log1p(x) if x > -1 else ln(1 + x)


def sqrt(x: float) -> float:
    if x < 0:
        raise OutsideDomain(f"a square root needs 0 or more, and was given {x:g}")
    return math.sqrt(x)


def sgn(x: float) -> float:
    """−1, 0 or 1."""
    return 1.0 if x > 0 else -1.0 if x < 0 else 0.0


def total(values: Iterable[float]) -> float:
    return sum(values, 0.0)


def product(values: Iterable[float]) -> float:
    return math.prod(values, start=1.0)


def greatest(values: Iterable[float]) -> float:
    return max(values, default=-math.inf)


def least(values: Iterable[float]) -> float:
    return min(values, default=math.inf)


def dot(left: Vector, right: Vector) -> float:
    """Σ left·right."""
    return sum(map(operator.mul, left, right), 0.0)


_WRITTEN_HERE: tuple[Equation, ...] = exp, ln, log1p, sqrt, sgn
_PYTHONS_OWN: tuple[Equation, ...] = tanh, sin, cos, abs, min, max
FUNCTIONS = {function.__name__: function for function in _WRITTEN_HERE + _PYTHONS_OWN}
OPERATORS: dict[str, Equation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
REDUCTIONS: dict[str, Equation] = {f.__name__: f for f in (total, product, greatest, least)}
RESIDUE = 1e-12
"""What binary arithmetic may leave between numbers that are equal on paper."""
"""Every back end has these three tables' worth. The functions below are made of them."""


def exact(x: float) -> float:
    """x, less the residue of binary arithmetic where the answer on paper is 0.

    >>> 0.3 - 0.1 - 0.2 == 0, exact(0.3 - 0.1 - 0.2) == 0
    (False, True)
    """
    return 0.0 if abs(x) <= RESIDUE else x


def first_largest(x: float, before: float, after: float) -> float:
    """1 if x is, else 0, given the largest before and after it. Ties are as they are on paper."""
    return _first_to_reach(x, before, max(x, after) - RESIDUE)


def _first_to_reach(x: float, before: float, level: float) -> float:
    return (1.0 if x >= level else 0.0) if level > before else 0.0


def first_least(x: float, before: float, after: float) -> float:
    return first_largest(-x, -before, -after)


def σ(x: float) -> float:
    return 1 / (1 + exp(-x))


def ln_sigmoid(x: float) -> float:
    """ln σ(x), finite even where σ(x) rounds to 0."""
    return min(x, 0.0) - log1p(exp(-abs(x)))


def ln_1_plus_exp(x: float) -> float:
    return max(x, 0.0) + log1p(exp(-abs(x)))


def ln_sum_exp(values: Vector, largest: float) -> float:
    """ln Σ exp(values), shifted by the largest so that nothing overflows."""
    return largest + ln(total(exp(value - largest) for value in values))


ON_PAPER: dict[Equation, Equation] = {
    exact: lambda x: x,
    first_largest: lambda x, before, after: (1.0 if x >= after else 0.0) if x > before else 0.0,
    first_least: lambda x, before, after: (1.0 if x <= after else 0.0) if x < before else 0.0,
    ln_sigmoid: lambda x: ln(σ(x)),
    ln_1_plus_exp: lambda x: ln(1 + exp(x)),
    ln_sum_exp: lambda values, largest: ln(total(exp(value) for value in values)),
    log1p: lambda x: ln(1 + x),
}
"""How the careful ones are written for people."""
