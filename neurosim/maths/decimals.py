"""Rounding as it is done on paper."""

from decimal import ROUND_HALF_UP, Context, Decimal

ROUNDABLE = ("z", "s", "y", "e", "E", "slope", "delta", "gradient", "change", "W", "b")

_ANY_FLOAT = Context(prec=400, rounding=ROUND_HALF_UP)


def rounded(value: float, places: int) -> float:
    """Round half away from zero, going by the decimal that `value` stands for.

    >>> rounded(0.125, 2), rounded(-0.125, 2), rounded(0.35 * 0.1, 2)
    (0.13, -0.13, 0.04)
    """
    scaled = abs(value) * 10.0**places
    if scaled < 1e9 and abs(scaled % 1 - 0.5) > 1e-5:  # Far from a half, Python's own agrees.
        return round(float(value), places) + 0.0
    # 0.35·0.1 is 0.034999999999999996 in binary: the first rounding finds the half again.
    decimal = Decimal(repr(round(float(value), places + 8)))
    return float(_ANY_FLOAT.quantize(decimal, Decimal(1).scaleb(-places))) + 0.0
