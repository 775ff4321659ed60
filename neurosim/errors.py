"""The error types, and the wording that they share."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from typing import Any

Key = str | int


class NeurosimError(Exception):
    """Says what is wrong and how to mend it.

    `at` is the path of keys to the culprit, from which a scenario works out `file` and `line`.
    """

    exit_status = 2

    def __init__(
        self, message: str, *at: Key, file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(message)
        self.message, self.at, self.file, self.line = message, at, file, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message


class InputError(NeurosimError, ValueError):
    """A file, name or number cannot be used as it is."""


class OrderError(NeurosimError):
    """A step, or a quantity, was asked for before the step that it needs."""


class DivergenceError(NeurosimError):
    """A value stopped being a finite number."""

    exit_status = 1
    diagnosed = False
    """Whether the message says yet where it happened, and why."""


class DomainError(DivergenceError, InputError):
    """An equation has no value for its operands, as with ln of a negative number."""

    exit_status = 2
    unit: str | None = None
    """The unit, or the formula, that it happened in."""


class UnknownRecord(InputError):
    """No activation, gate, loss or optimizer has been registered under a name."""


class ExpectationError(NeurosimError, AssertionError):
    """An `expect` or `gradcheck` step did not hold."""

    exit_status = 1

    def __init__(self, message: str, *at: Key, evidence: object = None) -> None:
        """`evidence` is the step's table."""
        super().__init__(message, *at)
        self.evidence = evidence


class NeurosimWarning(UserWarning):
    """The run can go on, but is unlikely to do what was meant."""


@contextmanager
def within(*keys: Key) -> Iterator[None]:
    """Put `keys` in front of the path of any error raised inside."""
    try:
        yield
    except NeurosimError as error:
        error.at = (*keys, *error.at)
        raise


def finite(value: Any, what: object) -> float:
    """`value` as a float, refusing what no unit could compute with."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} must be a finite number, such as 0.5, not {value!r}.")
    return number


def listed(names: Iterable[object], most: int = 12) -> str:
    """Join names for a message, cutting a long list short.

    >>> listed("abcde", most=3)
    'a, b, c, … (2 more)'
    """
    names = list(names)
    more = f", … ({len(names) - most:,} more)" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(2000, "row")
    ('1 row', '2,000 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


_ELSEWHERE = {
    "rate": ("lr", "eta", "alpha", "η", "α", "learning_rate", "learning rate"),
    "mean_squared": ("mse",),
    "sigmoid": ("logistic",),
    "linear": ("identity", "none"),
    "ln": ("log",),
    "silu": ("swish",),
    "multiply": ("product", "mul", "times", "*"),
    "add": ("sum", "plus", "+"),
    "subtract": ("minus", "sub", "-"),
    "divide": ("div", "/"),
    "mean": ("average", "avg"),
    "epsilon": ("eps",),
    "decay": ("rho", "alpha"),
    "frozen": ("freeze", "fixed"),
    "clip": ("clipnorm", "max_norm"),
    "batch": ("batch_size",),
    "l2": ("weight_decay", "decay"),
    "epochs": ("iterations",),
    "pre": ("weights", "inputs", "from"),
    "x": ("input", "inputs"),
    "d": ("y", "t", "target", "targets", "output"),
}
"""Other programs' names for ours, which spelling alone would not find."""


def unknown(kind: str, name: object, known: Iterable[str], *at: Key) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    name, known = str(name)[:200], list(islice(known, 20_000))
    spellings = {candidate.casefold(): candidate for candidate in known}
    spellings |= {other: ours for ours in known for other in _ELSEWHERE.get(ours, ())}
    if nearest := get_close_matches(name.casefold(), spellings, n=1, cutoff=0.6):
        mend = f"Did you mean '{spellings[nearest[0]]}'?"
    else:
        mend = f"Choose from: {listed(known, 20)}." if known else "There are none."
    return InputError(f"unknown {kind} '{name}'. {mend}", *at)
