"""What the records of activations, gates, losses and optimizers have in common."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Generic, NamedTuple, Self, TypeVar

from neurosim.errors import InputError, UnknownRecord, finite, listed, unknown, within
from neurosim.maths.primitives import Equation
from neurosim.maths.syntax import outline, symbols

OptionValue = float | bool | str
RecordSpec = str | dict[str, dict[str, OptionValue]]
"""A name, or a name with options: {"sigmoid": {"steepness": 2}}."""


class Allowed(NamedTuple):
    holds: Callable[[float], bool]
    words: str


def _positive(value: float) -> bool:
    return value > 0


def _not_negative(value: float) -> bool:
    return value >= 0


def _fraction(value: float) -> bool:
    return 0 <= value < 1


ANY, POSITIVE = Allowed(math.isfinite, "a number"), Allowed(_positive, "above 0")
NOT_NEGATIVE = Allowed(_not_negative, "0 or more")
FRACTION = Allowed(_fraction, "from 0 to just under 1")


@dataclass(frozen=True)
class Option:
    """A constant that users may choose. An equation gets a word as its place among `words`."""

    default: OptionValue
    allowed: Allowed = ANY
    words: tuple[str, ...] = ()
    shown: str = ""
    """Its symbol in the working."""

    def read(self, name: str, raw: object) -> OptionValue:
        is_switch = isinstance(self.default, bool)
        if words := ("true", "false") if is_switch else self.words:
            if (word := str(raw).lower()) not in words:
                raise unknown(name, raw, words)
            return word == "true" if is_switch else word
        if not self.allowed.holds(number := finite(raw, name)):
            raise InputError(f"{name} must be {self.allowed.words}.")
        return number

    def number(self, choice: OptionValue) -> float:
        return float(self.words.index(choice) if isinstance(choice, str) else choice)


@dataclass(frozen=True, eq=False)
class Record:
    """A named set of equations, from which every back end works."""

    name: str

    def equations(self) -> Iterator[tuple[Equation, tuple[str, ...]]]:
        """Each of its equations, with the symbols that it may name."""
        raise NotImplementedError

    def check(self) -> None:
        for equation, offered in self.equations():
            if not hasattr(equation, "__code__"):
                raise InputError(f"{self.name} needs equations written with `def`, not {equation}.")
            if strays := [symbol for symbol in symbols(equation) if symbol not in offered]:
                raise InputError(
                    f"{equation.__name__} takes {listed(strays)}, and operands go by name. "
                    f"Choose from: {listed(offered, 20)}."
                )
            outline(equation)

    def with_options(self, raw: Mapping[str, object]) -> Self:
        if raw:
            raise InputError(f"{self.name} has no options. Write just its name.")
        return self

    def spec(self) -> RecordSpec:
        """What `Registry.choose` turns back into this."""
        return self.name

    def __str__(self) -> str:
        if isinstance(spec := self.spec(), str):
            return spec
        options = (f"{key} {value}".removesuffix(".0") for key, value in spec[self.name].items())
        return f"{self.name} ({', '.join(options)})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and str(other) == str(self)

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass(frozen=True, eq=False)
class RecordWithOptions(Record):
    """A record whose equations take constants that users may choose."""

    _: KW_ONLY
    options: Mapping[str, Option | float] = field(default_factory=dict)
    chosen: Mapping[str, OptionValue] = field(default_factory=dict)
    """Those that differ from their defaults."""

    def option(self, name: str) -> Option:
        option = self.options[name]
        return option if isinstance(option, Option) else Option(option)

    @cached_property
    def constants(self) -> dict[str, float]:
        options = {name: self.option(name) for name in self.options}
        return {n: each.number(self.chosen.get(n, each.default)) for n, each in options.items()}

    def with_options(self, raw: Mapping[str, object]) -> Self:
        chosen = {}
        for name, value in raw.items():
            with within(name):
                if name not in self.options:
                    raise unknown(f"{self.name} option", name, self.options)
                chosen[name] = self.option(name).read(name, value)
        differing = (n for n in self.options if n in chosen and chosen[n] != self.option(n).default)
        return replace(self, chosen={name: chosen[name] for name in differing}) if raw else self

    def spec(self) -> RecordSpec:
        return {self.name: dict(self.chosen)} if self.chosen else self.name


R = TypeVar("R", bound=Record)


class Registry(dict[str, R], Generic[R]):
    """The records of one kind, by name."""

    def __init__(self, kind: str, example: str, *built_in: R) -> None:
        super().__init__((record.name, record) for record in built_in)
        self.kind, self.example, self.built_in = kind, example, tuple(self)

    def add(self, record: R) -> None:
        if not (record.name.isidentifier() and record.name.islower()):
            raise InputError(f"{record.name!r} cannot name a {self.kind}. Use one lower-case word.")
        if record.name in self.built_in:
            raise InputError(f"{record.name} is built in. Give your {self.kind} another name.")
        record.check()
        self[record.name] = record

    def added(self) -> list[R]:
        return [record for name, record in self.items() if name not in self.built_in]

    def choose(self, spec: object) -> R:
        """The record for `"tanh"`, or for `{"sigmoid": {"steepness": 2}}`."""
        if isinstance(spec, Record):
            spec = spec.spec()
        if isinstance(spec, str) and spec in self:
            return self[spec]
        match list(spec.items()) if isinstance(spec, Mapping) else [(spec, {})]:
            case [(str(name), Mapping() as options)]:
                if name.lower() not in self:
                    raise UnknownRecord(unknown(self.kind, name, self).message)
                record = self[name.lower()]
                if not options:
                    return record
                with within(name):
                    return record.with_options(options)
        raise InputError(f"write the {self.kind} as a name, or like {self.example}.")
