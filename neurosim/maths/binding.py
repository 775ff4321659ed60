"""Giving an equation its operands by name."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import itemgetter

from neurosim.maths.primitives import Equation
from neurosim.maths.syntax import Operand, symbols


@cache
def _picker(
    wanted: tuple[str, ...], offered: tuple[str, ...]
) -> Callable[[tuple[Operand, ...]], tuple[Operand, ...]]:
    places = [offered.index(symbol) for symbol in wanted]
    one_or_none = slice(sum(places), sum(places) + len(places))
    return itemgetter(*places) if len(places) > 1 else itemgetter(one_or_none)


class Bound:
    """An equation that takes whichever of the `offered` symbols and the `constants` it names.

    >>> Bound(lambda y, k: k * y, ("s", "y"), {"k": 2})(10, 3)
    6
    """

    def __init__(
        self, equation: Equation, offered: Sequence[str], constants: Mapping[str, float]
    ) -> None:
        self.equation, self.constants = equation, tuple(constants.values())
        self.pick = _picker(symbols(equation), (*offered, *constants))

    def __call__(self, *offered: Operand) -> float:
        return self.equation(*self.pick(offered + self.constants))
