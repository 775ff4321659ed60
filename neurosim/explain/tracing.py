"""Replaying a pass or an update so that every number remembers where it came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from neurosim.errors import counted
from neurosim.maths.primitives import total
from neurosim.model.equations import Vector
from neurosim.model.network import Network
from neurosim.model.passes import Owner
from neurosim.model.scheduler import Pass, Scheduler, Update
from neurosim.model.settings import Settings
from neurosim.model.unit import Parameter

SETTING_SYMBOLS = {"rate": "eta", **{key: key for key in ("momentum", "l2", "sparsity", "margin")}}


class Traced(float):
    """A number with its name and owner and, unless it was given, its equation and operands."""

    __slots__ = "equation", "name", "operands", "owner", "places", "row", "share"
    name: str
    owner: Owner
    equation: Callable[..., float] | None
    operands: tuple[Any, ...]
    places: int | None
    """The decimals that it was rounded to."""
    row: int | None
    """Its row's place in a batch."""
    share: str | None
    """The output whose share of a gradient it is."""

    @classmethod
    def of(
        cls,
        value: float,
        name: str,
        owner: Owner = None,
        equation: Callable[..., float] | None = None,
        operands: tuple[Any, ...] = (),
        row: int | None = None,
    ) -> "Traced":
        node = cls(value)
        node.name, node.owner, node.equation, node.operands = name, owner, equation, operands
        node.row, node.places, node.share = row, None, None
        return node


def given(value: float, parameter: Parameter) -> Traced:
    return Traced.of(value, "W" if parameter.source else "b", parameter)


def left_out(whole: float, shown: Sequence[float], rows: int, like: Traced) -> Traced:
    """Stands in for the rows of a sum that were not kept, each of which was named `like` this."""
    return Traced.of(
        whole - sum(shown), "rest", operands=(counted(rows, "more row" if shown else "row"), like)
    )


class Tracer(Scheduler):
    """A scheduler on a copy of the network, all of whose numbers are Traced."""

    def __init__(self, network: Network, settings: Settings) -> None:
        self.row: int | None = None
        self.share: str | None = None
        self._plain: Settings | None = None
        super().__init__(network.copy(), settings)

    def configure(self, settings: Settings) -> None:
        if settings != self._plain:
            self._plain = settings
            traced: dict[str, Any] = {
                key: self.setting(symbol, getattr(settings, key))
                for key, symbol in SETTING_SYMBOLS.items()
            }
            super().configure(replace(settings, **traced))

    def setting(self, symbol: str, value: float) -> Traced:
        return Traced.of(value, symbol)

    def compute(
        self, name: str, owner: Owner, equation: Callable[..., float], *operands: Any
    ) -> Traced:
        value = super().compute(name, owner, equation, *operands)
        node = Traced.of(value, name, owner, equation, operands, self.row)
        node.places, node.share = self.places.get(name), self.share
        return node

    def load(self, weights: Iterable[float]) -> None:
        for parameter, value in zip(self.parameters, weights, strict=True):
            parameter.value = given(value, parameter)

    def replay_pass(self, last: Pass, backward: bool) -> None:
        self.configure(last.settings)
        self.load(last.weights)
        x = [Traced.of(v, "x", u, row=self.row) for v, u in zip(last.x, self.inputs, strict=True)]
        d = [
            Traced.of(v, "d", u, row=self.row)
            for v, u in zip(last.d or (), self.outputs, strict=False)
        ]
        self.start_forward(x, d or None)
        self.finish()
        if backward:
            self.start_backward()
            self.finish()

    def replay_update(self, update: Update) -> None:
        gradients = []
        for number, each in enumerate(update.passes, start=1):
            self.row = number if update.rows > 1 else None
            self.replay_pass(each, backward=True)
            gradients.append([w.gradient for w in self.parameters])
        self.row = None
        self.configure(update.settings)
        self.load(update.weights)
        names = (
            ("last m", "last v")
            if update.settings.optimizer == "adam"
            else ("last size", "last kept")
        )
        for w in self.parameters:
            terms: list[Any] = [row[w.index] for row in gradients]
            if unkept := update.rows - len(terms):
                like = Traced.of(0, "gradient", w, row=1)
                terms.append(left_out(update.gathered[w.index], terms, unkept, like))
            w.gathered = self.compute("gathered", w, summed, terms) if update.rows > 1 else terms[0]
            change, memory = update.carried[w.index] if update.carried else (None, None)
            w.change = None if change is None else Traced.of(change, "last change", w)
            w.memory = memory and (
                Traced.of(memory[0], names[0], w),
                Traced.of(memory[1], names[1], w),
            )
        self.rows_gathered, self.optimizer_steps = update.rows, update.optimizer_steps
        self.start_update()
        self.finish()


def summed(terms: Vector) -> float:
    return total(terms)
