"""What a cause is: the real scheduler with an equation, operand or setting swapped.

A swap is given the scheduler and one call of `compute`, and returns other operands, or an equation
and its operands, or None to leave the call alone. A cause yields a swap for each way of making it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from neurosim.maths.syntax import symbols
from neurosim.model.recording import RecordingScheduler
from neurosim.model.unit import Parameter

Swap = Callable[[Any, str, Any, Any, tuple[Any, ...]], Any]
MOST_ONE_BY_ONE = 8
"""Up to this many units or tied weights, a mistake made at just one of them is looked for."""


@dataclass(frozen=True)
class Way:
    swap: Swap | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    flips: tuple[str, ...] = ()
    """Symbols that are written with the opposite sign."""
    line: str = ""
    """For a convention: the scenario line that would make the numbers right."""
    at_inputs: bool = False
    """Whether it is only worth trying where a gradient at an input is asked for."""


@dataclass(frozen=True)
class Cause:
    id: str
    message: str
    ways: Callable[[RecordingScheduler], Iterator[Way]]

    @property
    def is_convention(self) -> bool:
        return self.id.startswith("other_")


SLIP = "slip"


def cause(ways: Callable[[RecordingScheduler], Iterator[Way]]) -> Cause:
    """The function's name is the id, and its docstring what the student is told."""
    return Cause(ways.__name__, " ".join((ways.__doc__ or "").split()), ways)


def at(name: str, change: Callable[..., Any], sets: str = "HO") -> Way:
    """Wherever `name` is computed, `change(scheduler, owner, …)` may give other operands by name.

    It takes by name those that it needs, and an equation without them is left alone.
    """
    needed = symbols(change)[2:]

    def swap(s: Any, called: str, owner: Any, equation: Any, operands: tuple[Any, ...]) -> Any:
        if called != name:
            return None
        use: Any = owner.uses[0] if isinstance(owner, Parameter) else owner
        unit, named = getattr(use, "unit", use), dict(zip(symbols(equation), operands, strict=True))
        if not (unit and unit.set in sets and named.keys() >= set(needed)):
            return None
        changed = change(s, owner, *(named[symbol] for symbol in needed))
        return changed and (equation, [changed.get(symbol, old) for symbol, old in named.items()])

    return Way(swap)


def both(*ways: Way) -> Way:
    return Way(
        lambda *call: next(filter(None, (way.swap and way.swap(*call) for way in ways)), None)
    )
