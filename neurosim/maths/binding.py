"""Giving an equation its operands by name."""

from collections.abc import Mapping, Sequence
from operator import itemgetter

from neurosim.maths.primitives import Equation
from neurosim.maths.syntax import Operand, symbols


class Bound:
    """An equation that takes whichever of the `offered` symbols and the `constants` it names.

    >>> Bound(lambda y, k: k * y, ("s", "y"), {"k": 2})(10, 3)
    6
    """

    def __init__(
        self, equation: Equation, offered: Sequence[str], constants: Mapping[str, float]
    ) -> None:
        places = [[*offered, *constants].index(symbol) for symbol in symbols(equation)]
        self.equation, self.constants = equation, tuple(constants.values())
        one_or_none = slice(sum(places), sum(places) + len(places))
        self.pick = itemgetter(*places) if len(places) > 1 else itemgetter(one_or_none)

    def __call__(self, *offered: Operand) -> float:
        return self.equation(*self.pick(offered + self.constants))
