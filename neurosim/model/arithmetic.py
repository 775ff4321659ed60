"""Applying equations. Here numbers are rounded, and one that is not finite is caught."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf, isfinite
from types import MappingProxyType

from neurosim.errors import DivergenceError, DomainError
from neurosim.maths.binding import Bound
from neurosim.maths.decimals import rounded
from neurosim.maths.primitives import Equation, OutsideDomain
from neurosim.maths.syntax import Operand
from neurosim.model.unit import Connection, Parameter, Unit

Owner = Unit | Connection | Parameter | None
"""Whose quantity it is. None stands for the whole network."""
NEW_VALUE = "W or b"
"""The name of a parameter's next value, which depends on the parameter."""

_ANY_FAILURE = ArithmeticError, ValueError, TypeError


class Arithmetic:
    """`apply` and `compute_each` take a short cut where `compute` would have nothing to add."""

    places: Mapping[str, int] = MappingProxyType({})
    """The decimals to which each quantity is rounded."""
    watched = False
    """Whether every number must come through `compute`, which a subclass then records."""

    def setting(self, symbol: str, value: float) -> float:
        """A learning key or an option, on its way into an equation."""
        return value

    def compute(self, name: str, owner: Owner, equation: Equation, *operands: Operand) -> float:
        try:
            value = equation(*operands)
        except (ArithmeticError, ValueError) as problem:
            raise _failure(name, owner, problem) from None
        if value - value or value.__class__ is complex:  # For inf and NaN, that is NaN.
            raise _failure(name, owner, value)
        if self.places and name in self.places:
            return rounded(value, self.places[name])
        return value

    def apply(self, name: str, owner: Owner, bound: Bound, *offered: Operand) -> float:
        operands = bound.pick(offered + bound.constants)
        if not (self.places or self.watched):
            try:
                if isfinite(value := bound.equation(*operands)):
                    return value
            except _ANY_FAILURE:
                pass
        return self.compute(name, owner, bound.equation, *operands)

    def compute_each(
        self, name: str, owners: Sequence[Owner], equation: Equation, *operands: Iterable[Operand]
    ) -> list[float]:
        """One equation for each owner. Each operand is a list, or one value repeated."""
        if operands and not (self.places or self.watched):
            try:
                values = list(map(equation, *operands))
                if isfinite(sum(values)):
                    return values
            except _ANY_FAILURE:
                pass
        return [
            self.compute(_named(name, owner), owner, equation, *each)
            for owner, *each in zip(owners, *operands, strict=False)
        ]


def _named(name: str, owner: Owner) -> str:
    if name == NEW_VALUE and isinstance(owner, Parameter):
        return "b" if owner.is_bias else "W"
    return name


def _failure(name: str, owner: Owner, result: object) -> DivergenceError:
    if isinstance(owner, Unit):
        what = f"{name}[{owner.name}]"
    elif isinstance(owner, Connection) and owner.unit.gate:
        what = f"the {name} of {owner.unit.name} by {owner.sender}"
    else:
        what = name if owner is None else repr(owner) if name in "Wb" else f"the {name} of {owner}"
    match result:
        case float() | OverflowError():
            return DivergenceError(f"{what} became {result if isinstance(result, float) else inf}")
        case OutsideDomain():
            why = str(result)
        case ZeroDivisionError() if name == "slope" and isinstance(owner, Unit):
            why = f"{owner.activation} has no slope at s = {owner.s:g}"
        case ZeroDivisionError():
            why = "it divides by 0"
        case complex():
            why = "it takes a fractional power of a negative number"
        case _:
            why = "a function was given a number outside its domain"
    mend = "the numbers that lead to it"
    if isinstance(owner, Parameter):
        mend = "the optimizer's options, such as epsilon"
    error = DomainError(f"{what} has no value: {why}. Change {mend}.")
    if isinstance(unit := owner.unit if isinstance(owner, Connection) else owner, Unit):
        error.unit = unit.part_of or unit.name
    return error
