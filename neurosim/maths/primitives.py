"""Functions that equations may call.

Each is ordinary maths on paper. The care that floating point needs is taken here, so that the
equations can be written as a book prints them.
"""

import math
from collections.abc import Sequence
from operator import mul

tanh = math.tanh
sqrt = math.sqrt
log1p = math.log1p


def exp(x: float) -> float:
    """eˣ, overflowing to infinity so that a sigmoid saturates at exactly 0 or 1."""
    return math.inf if x > 709.0 else math.exp(x)


def ln_sigmoid(x: float) -> float:
    """ln σ(x), finite even where σ(x) rounds to 0."""
    return min(x, 0.0) - log1p(exp(-abs(x)))


def sgn(x: float) -> float:
    """−1, 0 or 1."""
    return 1.0 if x > 0 else -1.0 if x < 0 else 0.0


def exact(x: float) -> float:
    """x, less the residue of binary arithmetic where the answer on paper is 0.

    >>> 0.3 - 0.1 - 0.2 == 0, exact(0.3 - 0.1 - 0.2) == 0
    (False, True)
    """
    return 0.0 if abs(x) <= 1e-12 else x


def total(values: Sequence[float]) -> float:
    """Σ values."""
    return sum(values, 0.0)


def dot(left: Sequence[float], right: Sequence[float]) -> float:
    """Σ left·right."""
    return sum(map(mul, left, right), 0.0)


def greatest(values: Sequence[float]) -> float:
    return max(values)


def ln_sum_exp(values: Sequence[float], largest: float | None = None) -> float:
    """ln Σ exp(values), shifted by the largest so that nothing overflows."""
    largest = max(values) if largest is None else largest
    shifted = 0.0
    for value in values:
        shifted += math.exp(value - largest)
    return largest + math.log(shifted)
