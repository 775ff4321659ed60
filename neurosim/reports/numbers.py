"""Numbers for people to read."""

import math

from neurosim.maths.decimals import rounded


def number(value: float, digits: int = 4) -> str:
    """`digits` decimals, or significant digits where those would say too little.

    Zeros at the end are dropped only where the number really ends there.

    >>> [number(v) for v in (0.59326999, 0.15, 2.0, 0.99999, 0.00043856, 3.51018e-05, -0.0, 1e20)]
    ['0.5933', '0.15', '2', '1.0000', '0.000439', '3.51e-05', '0', '1e+20']
    """
    if value == 0 or not math.isfinite(value):
        return f"{value + 0:g}".replace("-0", "0")
    if digits > 15:
        return repr(float(value)).removesuffix(".0")
    if abs(value) >= 1e12:
        return f"{value:.{max(digits, 3)}g}"
    if abs(value) < min(10.0 ** (1 - digits), 1):
        return f"{value:.3g}"
    shown = rounded(value, digits)
    text = f"{shown:.{digits}f}"
    if digits and math.isclose(shown, value, rel_tol=1e-14 if digits > 8 else 1e-12):
        return text.rstrip("0").rstrip(".")
    return text
