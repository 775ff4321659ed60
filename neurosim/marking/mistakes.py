"""The causes that are mistakes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, permutations
from typing import Any

from neurosim.marking.causes import MOST_ONE_BY_ONE, Swap, Way, at, both, cause
from neurosim.model import equations as eq
from neurosim.model.optimizers import descent_with_momentum
from neurosim.model.recording import RecordingScheduler
from neurosim.model.refinements import dropped_out
from neurosim.model.structure import layers_of
from neurosim.model.unit import Connection, Parameter, Unit


def minus(value: float) -> float:
    return -value


def whole() -> float:
    return 1.0


def itself(x: float) -> float:
    return x


def unscaled(mask: float, f: float) -> float:
    return mask * f


def unsloped(own: float, back: float) -> float:
    return own + back


@cause
def updated_weights(_: RecordingScheduler) -> Iterator[Way]:
    """The hidden units' δ were computed with weights that had already been updated. Find every δ
    first, with the weights of the forward pass, and only then move any of them."""

    def updated(s: Any, W: Any) -> Any:
        rate, w = s.setting("eta", s.settings.rate), getattr(W, "owner", None)
        if not isinstance(w, Parameter) or w.gradient is None or w in s.learners.resting:
            return W
        if s.settings.momentum and w.change is not None and s.phase == "backward":
            momentum = s.setting("momentum", s.settings.momentum)
            change = s.aside(descent_with_momentum, rate, w.gradient, momentum, w.change)
            return s.aside(eq.moved, W, change)
        return s.aside(eq.moved, W, s.aside(eq.descent, rate, w.gradient))

    yield at("back", lambda s, u, W: {"W": [updated(s, each) for each in W]})


@cause
def uphill(_: RecordingScheduler) -> Iterator[Way]:
    """The change was applied with the wrong sign, so the error would grow. A weight moves against
    its gradient."""
    yield at("change", lambda s, w, eta: {"eta": s.aside(minus, eta)})
    yield both(
        *(at(name, lambda s, w, change: {"change": s.aside(minus, change)}) for name in "Wb")
    )


@cause
def no_output_slope(s: RecordingScheduler) -> Iterator[Way]:
    """The slope f′ was left out of the output's δ. That is right only for cross-entropy."""
    if not s.settings.loss_record.direct:
        yield at("delta", lambda s, u, slope: {"slope": 1.0}, "O")


@cause
def no_hidden_slope(_: RecordingScheduler) -> Iterator[Way]:
    """The slope f′ was left out of the hidden units' δ. It multiplies all that comes back."""
    yield at("delta", lambda s, u, slope: {"slope": 1.0}, "H")


@cause
def activation_twice(s: RecordingScheduler) -> Iterator[Way]:
    """The slope was taken as f′(y) where f′(s) was meant, which applies the activation twice."""

    def twice(sets: str) -> Swap:
        def swap(s: Any, name: str, u: Any, *_: Any) -> Any:
            if name != "slope" or u.set not in sets or u in s.softmax.groups or u.mask is not None:
                return None
            f = u.activation
            again = s.aside(f.y, *f.output.pick((u.y, *f.output.constants)))
            return f.slope, f.derivative.pick((u.y, again, *f.derivative.constants))

        return swap

    for sets in ("HO", "H", "O") if not s.softmax.groups else "H":
        yield Way(twice(sets))


@cause
def raw_error_back(_: RecordingScheduler) -> Iterator[Way]:
    """The error e was sent backwards in place of δ. It must first be multiplied by the slope."""

    def sent(s: Any, delta: Any, everywhere: bool) -> Any:
        unit = delta.owner
        if everywhere and unit in s.errors:
            return s.aside(unsloped, *s.errors[unit])
        return unit.e if unit.e is not None else delta

    yield at("back", lambda s, u, delta: {"delta": [sent(s, each, False) for each in delta]})
    yield at("back", lambda s, u, delta: {"delta": [sent(s, each, True) for each in delta]})


@cause
def one_path(s: RecordingScheduler) -> Iterator[Way]:
    """Only one of the paths that leave a unit was counted in its δ or gradient. It takes the sum
    over all that the unit feeds."""

    def only(choose: Callable[[list[Any]], int], sets: str, name: str | None = None) -> Way:
        def cut(s: Any, u: Unit, W: list[Any], delta: list[Any]) -> Any:
            if name not in (None, u.name):
                return None
            kept = choose(delta)
            return {"W": [W[kept]], "delta": [delta[kept]]}

        return replace(at("back", cut, sets), at_inputs="I" in sets)

    place = {unit.name: number for number, unit in enumerate(s.order)}

    def by_place(end: Callable[..., int]) -> Callable[[list[Any]], int]:
        return lambda delta: end(range(len(delta)), key=lambda n: place[delta[n].owner.name])

    is_small = sum(not unit.gate for unit in s.computing) <= MOST_ONE_BY_ONE
    for sets in ("HO", "I", "IHO"):
        forks = [unit for unit in s.order if unit.set in sets and unit.outgoing[1:]]
        widest = max((len(unit.outgoing) for unit in forks), default=0)
        for end in (min, max) if forks else ():
            yield only(by_place(end), sets)
        for n in range(min(widest, MOST_ONE_BY_ONE)):
            yield only(_nth(n), sets)
            for unit in (
                forks if is_small and sets != "IHO" and 1 < len(forks) <= MOST_ONE_BY_ONE else ()
            ):
                if len(unit.outgoing) > n:
                    yield only(_nth(n), sets, unit.name)


def _nth(n: int) -> Callable[[list[Any]], int]:
    """The place n in a list, or the last of a shorter one."""
    return lambda terms: min(n, len(terms) - 1)


@cause
def one_share(s: RecordingScheduler) -> Iterator[Way]:
    """Only one use of a tied weight or parameter was counted in its gradient. It takes the sum of
    the shares of all its uses."""

    def only(n: int, name: str | None = None) -> Way:
        def swap(_: Any, __: str, owner: Any, equation: Any, operands: Any) -> Any:
            if equation is not eq.tied_gradient or name not in (None, repr(owner)):
                return None
            return equation, [[operands[0][_nth(n)(operands[0])]]]

        return Way(swap)

    tied = [p for p in s.learners.tied if p.uses[1:] and p not in s.learners.resting]
    most = max((len(parameter.uses) for parameter in tied), default=0)
    for n in (n for n in range(most) if n < MOST_ONE_BY_ONE or n == most - 1):
        yield only(n)
        for parameter in tied if 1 < len(tied) <= MOST_ONE_BY_ONE else ():
            if len(parameter.uses) > n:
                yield only(n, repr(parameter))


def _at_gates(gates: list[Unit], derivative: Callable[[Connection], Any]) -> Iterator[Way]:
    """Another ∂s/∂X, as an equation and its operands: at all of these gates, or at just one."""

    def among(names: set[str]) -> Way:
        def swap(_: Any, name: str, operand: Any, *__: Any) -> Any:
            return name == "derivative" and operand.unit.name in names and derivative(operand)

        return Way(swap)

    if gates:
        yield among({unit.name for unit in gates})
    for unit in gates if 1 < len(gates) <= MOST_ONE_BY_ONE else ():
        yield among({unit.name})


@cause
def max_to_all(s: RecordingScheduler) -> Iterator[Way]:
    """A max or min gate's gradient was sent to all of its operands, as an add gate's is. Only the
    one that was chosen gets it, and the others get 0."""
    gates = [unit for unit in s.computing if unit.gate and unit.gate.name in ("max", "min")]
    yield from _at_gates(gates, lambda _: (whole, ()))


@cause
def own_operand(s: RecordingScheduler) -> Iterator[Way]:
    """A product's derivative by an operand was taken to be that operand. It is the other one:
    ∂(a·b)/∂a = b."""

    def own(operand: Connection) -> Any:
        return itself, [operand.unit.x[operand.unit.incoming.index(operand)]]

    gates = [unit for unit in s.computing if unit.gate and unit.gate.name == "multiply"]
    # Few who muddle a·b also muddle 2·a.
    varying = [u for u in gates if all(c.source or c.parameter.name for c in u.incoming)]
    yield from _at_gates(varying, own)
    if varying and varying != gates:
        yield next(_at_gates(gates, own))


@cause
def transposed(s: RecordingScheduler) -> Iterator[Way]:
    """A square matrix of weights was read the other way round. Check which unit sends each weight
    and which receives it."""
    squares = [
        {
            (v.name, u.name): (senders[j].name, receivers[i].name)
            for i, v in enumerate(senders)
            for j, u in enumerate(receivers)
        }
        for senders, receivers in pairwise(layers_of(s.network))
        if len(senders) == len(receivers)
        and all(v.name in u.pre and not u.gate for v in senders for u in receivers)
    ]
    for mirror in [*squares, *[{k: v for m in squares for k, v in m.items()}] * (len(squares) > 1)]:
        forward, backward = (
            _mirrored(mirror, "z", "incoming"),
            _mirrored(mirror, "back", "outgoing"),
        )
        yield from (forward, backward, both(forward, backward))


def _mirrored(mirror: dict[tuple[str, str], tuple[str, str]], name: str, side: str) -> Way:
    def read(s: Any, unit: Unit, W: list[Any]) -> Any:
        pairs = (mirror.get(connection.address) for connection in getattr(unit, side))
        others = (pair and s.last.weights[s.network.between(*pair).index] for pair in pairs)
        return {"W": [old if new is None else new for old, new in zip(W, others, strict=True)]}

    return at(name, read)


@cause
def neighbour_slope(s: RecordingScheduler) -> Iterator[Way]:
    """Another unit's slope was used in a δ. Each unit's δ takes the slope at its own state."""
    if not s.settings.follows_gradient:
        return

    def borrowing(lenders: dict[str, str]) -> Way:
        def borrow(s: Any, u: Unit, slope: Any) -> Any:
            if u.name not in lenders:
                return None
            v = s.network[lenders[u.name]]
            f = v.activation.derivative
            return {"slope": s.aside(f.equation, *f.pick((v.s, v.y, *f.constants)))}

        return at("delta", borrow)

    names = [unit.name for unit in s.computing]
    for borrower, lender in permutations(names, 2) if len(names) <= MOST_ONE_BY_ONE else ():
        yield borrowing({borrower: lender})
    for layer in [*layers_of(s.network)[1:], s.network.units("H")]:
        if len(names := [unit.name for unit in layer]) > 1:
            yield borrowing(dict.fromkeys(names, names[0]))
            yield borrowing(dict(zip(names, [*names[1:], names[0]], strict=True)))
            yield borrowing(dict(zip([*names[1:], names[0]], names, strict=True)))


@cause
def bias_left_out(_: RecordingScheduler) -> Iterator[Way]:
    """The bias was left out of the state. s is the weighted sum plus the bias."""
    for sets in ("HO", "H", "O"):
        yield at("s", lambda s, u, b: {"b": 0.0}, sets)


@cause
def wrong_source(_: RecordingScheduler) -> Iterator[Way]:
    """A weight's change was multiplied by the output of the unit that it leads to. It takes the
    output of the unit that it comes from."""

    def own_output(s: Any, use: Any, X: Any) -> Any:
        return use.source and {"X": use.unit.y}

    yield both(at("gradient", own_output), at("correction", own_output))


@cause
def no_rate(_: RecordingScheduler) -> Iterator[Way]:
    """The learning rate was left out of the change."""
    yield at("change", lambda s, w, eta: {"eta": 1.0})


@cause
def no_clip(s: RecordingScheduler) -> Iterator[Way]:
    """The gradient was not clipped. Where the norm of the whole gradient is above `clip`, every
    part of it is first multiplied by clip/norm."""
    if s.settings.clip:
        yield Way(settings={"clip": 0.0})


@cause
def no_dropout_scale(s: RecordingScheduler) -> Iterator[Way]:
    """The units that dropout kept were not scaled up. Their outputs, and so their slopes, are
    divided by 1 − dropout."""

    def left_out_of(*names: str) -> Way:
        def swap(_: Any, name: str, __: Any, equation: Any, operands: Any) -> Any:
            return equation is dropped_out and name in names and (unscaled, operands[:2])

        return Way(swap)

    if s.settings.dropout:
        yield from (left_out_of("y", "slope"), left_out_of("slope"), left_out_of("y"))
