"""What a quantity is expected to be."""

import math
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Annotated

from pydantic import Field

from neurosim.errors import InputError, within
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.validation import Schema, validated

EXACT = 1e-9
Written = Decimal | Quantity
"""A number with the digits that were written, or another quantity to compare with."""


class _Spec(Schema):
    value: str | None = None
    within: Annotated[float, Field(ge=0)] | None = None
    above: str | None = None
    below: str | None = None


@dataclass(frozen=True)
class Expectation:
    """A value for a quantity, or bounds on it."""

    quantity: Quantity
    value: Written | None
    within: float | None
    above: Written | None
    below: Written | None

    @classmethod
    def read(cls, name: str, raw: object, notation: Notation) -> "Expectation":
        with within(name):
            quantity = notation.read(name)
            if not isinstance(raw, dict | str | int | float | Decimal):
                raise InputError(f"{name} needs a value to expect, such as 0.25 or {{below: 0.1}}.")
            spec = validated(_Spec, raw if isinstance(raw, dict) else {"value": raw})
            if (spec.value is None) == (spec.above is None and spec.below is None) or (
                spec.value is None and spec.within is not None
            ):
                raise InputError("give either value (and within), or above or below or both.")
            value, above, below = (
                None if text is None else _written(text, notation)
                for text in (spec.value, spec.above, spec.below)
            )
        return cls(quantity, value, spec.within, above, below)

    @property
    def places(self) -> int:
        """How many decimals it takes to see whether it holds."""
        written = [n for n in (self.value, self.above, self.below) if isinstance(n, Decimal)]
        return min(max((-int(n.as_tuple().exponent) for n in written), default=0), 17)

    @property
    def tolerance(self) -> float:
        """Half a unit of the last decimal written, and at most 0.005."""
        if self.within is not None:
            return self.within
        if not isinstance(self.value, Decimal) or self.places <= 0:
            return EXACT
        return min(0.5 * 10.0 ** int(self.value.as_tuple().exponent), 0.005)

    def holds(self, state: State) -> bool:
        def number(written: Written) -> float:
            return state.number(written) if isinstance(written, Quantity) else float(written)

        actual = state.number(self.quantity)
        if self.value is not None:
            # 0.125 is right for 0.13, though in binary the gap is a hair over 0.005.
            return abs(actual - number(self.value)) <= self.tolerance + 4 * math.ulp(actual)
        return (self.above is None or actual > number(self.above)) and (
            self.below is None or actual < number(self.below)
        )

    def describe(self, notation: Notation, with_tolerance: bool) -> str:
        def text(written: Written) -> str:
            return notation.name(written) if isinstance(written, Quantity) else f"{written:g}"

        if self.value is not None:
            shown = with_tolerance or self.within is not None
            return text(self.value) + (f" ± {self.tolerance:g}" if shown else "")
        bounds = [("above", self.above), ("below", self.below)]
        return ", ".join(f"{word} {text(bound)}" for word, bound in bounds if bound is not None)


def _written(text: str, notation: Notation) -> Written:
    try:
        number = Decimal(text)
    except InvalidOperation:
        if text.lstrip("+-.")[:1].isdigit():
            mend = "Write it like 0.25 or 1e-3, with a point for decimals."
            raise InputError(f"'{text}' is not a number. {mend}") from None
        return notation.read(text)
    if not number.is_finite() or not math.isfinite(float(number)):
        raise InputError(f"expect a finite number, not {text}.")
    return number
