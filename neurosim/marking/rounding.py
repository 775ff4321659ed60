"""Which numbers can honestly come out of a calculation that is rounded along the way."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import median_low

from neurosim.marking.calculations import Calculation, QuantityInUpdate, applied, arguments
from neurosim.maths.decimals import ROUNDABLE

HAIR = 1e-12
"""Settles a half that falls either way in binary."""


@dataclass(frozen=True)
class WrittenAnswer:
    key: QuantityInUpdate
    value: float
    half: float
    """Half a unit of its last digit."""


def decimals_of(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


class Habits:
    """How one sheet rounds, judged from the numbers on it."""

    def __init__(
        self,
        answers: Mapping[QuantityInUpdate, Decimal],
        demanded: int | None,
        stated: Mapping[str, int],
    ) -> None:
        """`stated` is the scenario's own rounding."""
        self.stated = stated
        fractions = {key: n for key, n in answers.items() if decimals_of(n) > 0}
        counts = [decimals_of(n) for n in fractions.values()]
        self.usual_decimals = median_low(counts or [4])
        self.decimals = min(max(self.usual_decimals, demanded or 0, 2), 15)
        significant = [len(n.as_tuple().digits) for n in fractions.values() if n]
        self.significant = max(median_low(significant or [4]), 3)
        self.by_name: dict[str, int] = {}
        for key, n in fractions.items():
            name = key.quantity.form or key.quantity.symbol
            self.by_name[name] = max(self.by_name.get(name, 2), decimals_of(n))
        self.written = [
            WrittenAnswer(key, float(n), self._half(n, demanded)) for key, n in answers.items()
        ]

    def _half(self, number: Decimal, demanded: int | None) -> float:
        places = decimals_of(number)
        if demanded is not None:
            places = max(places, demanded)
        elif places <= 0:
            places = 9  # A whole number claims to be exact, so 0 will not do for 0.0002.
        elif not number and places == 1:
            places = self.usual_decimals  # Programs print an exact zero as 0.0.
        return 0.5 * 10.0 ** -min(places, 13) + HAIR

    def styles(self) -> Iterator[Mapping[str, int]]:
        """The plain ways to round: at the end only, or at every step that gets written down."""
        yield {}
        if self.stated:
            yield self.stated
        for skipped in ((), ("slope",), ("slope", "z"), ("slope", "z", "gradient")):
            yield {name: self.decimals for name in ROUNDABLE if name not in skipped}

    def coarsest(self, name: str, size: float) -> list[int]:
        """The decimals to which a number that is not on the sheet may have been rounded."""
        # People keep a digit fewer of y than of the small numbers that they work out from it.
        digits = max(self.significant - (name == "y"), 3)
        by_size = digits - 1 - math.floor(math.log10(size)) if size else 15
        return [self.by_name.get(name, self.decimals), max(by_size, 2), self.stated.get(name, 15)]


def reproduces(calculation: Calculation, habits: Habits) -> bool:
    """Whether some plain way of rounding gives the sheet digit for digit."""

    def gives(values: list[float]) -> bool:
        return all(
            abs(calculation.value(a.key, values) - a.value) <= a.half for a in habits.written
        )

    if any(gives(calculation.worked(style)) for style in habits.styles()):
        return True
    # Or each written number was carried on as written, and nothing else was rounded.
    if any(abs(calculation.value(a.key) - a.value) > 200 * a.half for a in habits.written):
        return False
    taken = {
        calculation.places[a.key][0]: calculation.places[a.key][1] * a.value for a in habits.written
    }
    carried = calculation.worked({}, taken)
    values = list(calculation.exact)
    for place in taken:
        if place >= 0 and (equation := calculation.steps[place][0]):
            values[place] = applied(equation, arguments(carried, calculation.steps[place][1]))
    return gives(values)


def follow(
    calculation: Calculation,
    habits: Habits,
    answers: Sequence[WrittenAnswer],
    carry: bool,
    slipped: Mapping[int, float] | None = None,
) -> Iterator[tuple[WrittenAnswer, bool, float, float]]:
    """Each answer in the order of working, whether it fits, and the range that would have.

    Every number is carried as the range that the student may be holding, rounded or not. With
    `carry`, the working goes on from an answer that does not fit. `slipped` are unwritten numbers
    to go on from likewise.
    """
    at: dict[int, list[WrittenAnswer]] = {}
    for answer in answers:
        at.setdefault(calculation.places[answer.key][0], []).append(answer)
    for answer in (answer for place in at if place < 0 for answer in at[place]):
        value = calculation.value(answer.key)
        yield answer, abs(value - answer.value) <= answer.half, value, value
    lows, highs, middles = list(calculation.exact), list(calculation.exact), list(calculation.exact)
    last = max(at, default=-1)
    for place in calculation.ancestors(last) if len(at) == 1 else range(last + 1):
        low, high = _range(calculation, place, lows, highs, middles)
        if slipped and place in slipped:
            low = high = slipped[place]
        fitted = False
        for answer in at.get(place, ()):
            sign = calculation.places[answer.key][1]
            value = sign * answer.value
            fits = low - answer.half <= value <= high + answer.half
            yield answer, fits, *sorted([sign * low, sign * high])  # type: ignore[misc]
            if fits:
                low, high = max(low, value - answer.half), min(high, value + answer.half)
                low, high, fitted = min(low, value), max(high, value), True
            elif carry:
                half = min(answer.half, 0.5 * 10.0**-habits.decimals)
                low, high, fitted = value - half, value + half, True
        name = calculation.nodes[place].name
        if not fitted and name in ROUNDABLE and calculation.steps[place][0]:
            ends = [low, high]
            for places in habits.coarsest(name, abs(low + high) / 2):
                ends += round(low - HAIR, places), round(high + HAIR, places)
            low, high = min(ends), max(ends)
        lows[place], highs[place], middles[place] = low, high, (low + high) / 2


def _range(
    calculation: Calculation,
    place: int,
    lows: list[float],
    highs: list[float],
    middles: list[float],
) -> tuple[float, float]:
    """Move each operand to either end of its range, and add up the effects."""
    equation, operands = calculation.steps[place]
    if equation is None:
        return lows[place], highs[place]
    given = arguments(middles, operands)
    middle, down, up = applied(equation, given), 0.0, 0.0
    for n, operand in enumerate(operands):
        holder, places = (
            (given[n], enumerate(operand)) if operand.__class__ is list else (given, [(n, operand)])
        )
        for index, source in places:
            if lows[source] != highs[source]:
                holder[index] = lows[source]
                one = applied(equation, given) - middle
                holder[index] = highs[source]
                other = applied(equation, given) - middle
                holder[index] = middles[source]
                down, up = down + min(one, other, 0), up + max(one, other, 0)
    # The effects multiply as well as add.
    return middle + 1.02 * down, middle + 1.02 * up
