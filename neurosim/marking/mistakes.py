"""The catalogue. Each cause is the real scheduler with an equation, operand or setting swapped.

A swap is given the scheduler and one call of `compute`, and returns other operands, or an equation
and its operands, or None to leave the call alone. A cause yields a swap for each way of making it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, permutations
from typing import Any

from neurosim.maths.syntax import symbols
from neurosim.model import equations as eq
from neurosim.model.activations import ACTIVATIONS
from neurosim.model.losses import LOSSES
from neurosim.model.optimizers import descent_with_momentum
from neurosim.model.perceptrons import RULES
from neurosim.model.recording import RecordingScheduler
from neurosim.model.structure import layers_of
from neurosim.model.unit import Parameter, Unit

Swap = Callable[[Any, str, Any, Any, tuple[Any, ...]], Any]
MOST_ONE_BY_ONE = 8
"""Up to this many hidden and output units, a mistake made at just one of them is looked for."""


@dataclass(frozen=True)
class Way:
    swap: Swap | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    flips: tuple[str, ...] = ()
    """Symbols that are written with the opposite sign."""
    line: str = ""
    """For a convention: the scenario line that would make the numbers right."""


@dataclass(frozen=True)
class Cause:
    id: str
    message: str
    ways: Callable[[RecordingScheduler], Iterator[Way]]

    @property
    def is_convention(self) -> bool:
        return self.id.startswith("other_")


CAUSES: list[Cause] = []
SLIP = "slip"


def cause(ways: Callable[[RecordingScheduler], Iterator[Way]]) -> Cause:
    """The function's name is the id, and its docstring what the student is told."""
    CAUSES.append(Cause(ways.__name__, " ".join((ways.__doc__ or "").split()), ways))
    return CAUSES[-1]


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


def minus(value: float) -> float:
    return -value


def unsloped(own: float, back: float) -> float:
    return own + back


@cause
def updated_weights(_: RecordingScheduler) -> Iterator[Way]:
    """The hidden units' δ were computed with weights that had already been updated. Find every δ
    first, with the weights of the forward pass, and only then move any of them."""

    def updated(s: Any, W: Any) -> Any:
        rate, w = s.settings.rate, getattr(W, "owner", None)
        if not isinstance(w, Parameter) or w.gradient is None or w in s.learners.resting:
            return W
        if s.settings.momentum and w.change is not None and s.phase == "backward":
            change = s.aside(descent_with_momentum, rate, w.gradient, s.settings.momentum, w.change)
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
    """Only one of the units that a hidden unit feeds was counted in its δ. It takes the sum over
    all of them."""

    def only(choose: Callable[[list[Any]], Any], unit: Unit | None = None) -> Way:
        def cut(s: Any, u: Unit, W: list[Any], delta: list[Any]) -> Any:
            if unit and u.name != unit.name:
                return None
            kept = choose(delta)
            return {"W": [W[[*map(id, delta)].index(id(kept))]], "delta": [kept]}

        return at("back", cut)

    place = {unit.name: number for number, unit in enumerate(s.order)}
    for end in (min, max):
        yield only(lambda delta, end=end: end(delta, key=lambda d: place[d.owner.name]))  # type: ignore[misc]
    for n in range(min(max(len(unit.outgoing) for unit in s.computing), MOST_ONE_BY_ONE)):
        yield only(lambda delta, n=n: delta[min(n, len(delta) - 1)])  # type: ignore[misc]
        for unit in s.computing if len(s.computing) <= MOST_ONE_BY_ONE else ():
            if len(unit.outgoing) > max(n, 1):
                yield only(lambda delta, n=n: delta[n], unit)  # type: ignore[misc]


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


def _set(s: RecordingScheduler, **keys: Any) -> Iterator[Way]:
    if any(getattr(s.settings, key) != value for key, value in keys.items()):
        pairs = (
            f"{key}: {value:g}" if isinstance(value, float) else f"{key}: {value}"
            for key, value in keys.items()
        )
        yield Way(settings=keys, line=f"learning: {{{', '.join(pairs)}}}")


@cause
def other_loss(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another definition of the loss."""
    for name in LOSSES.built_in if s.settings.needs_targets and not s.softmax.groups else ():
        if LOSSES[name].needs_targets and not LOSSES[name].direct:
            yield from _set(s, loss=name)


@cause
def other_biases(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another convention on whether biases learn, stay fixed or are shared."""
    for biases in ("learn", "fixed", "shared") if s.settings.has_biases else ():
        yield from _set(s, biases=biases)


@cause
def other_delta_sign(_: RecordingScheduler) -> Iterator[Way]:
    """This gives δ the opposite sign, as many books do."""
    for flips in (("delta",), ("delta", "e")):
        yield Way(flips=flips, line="notation: {delta_sign: OTHER}")


@cause
def other_batch(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another convention on when rows' gradients are applied: one by one, summed or
    averaged."""
    batch = "all" if s.settings.batch == 1 else s.settings.batch
    yield from _set(s, batch=1)
    for reduce in ("mean", "sum"):
        yield from _set(s, batch=batch, reduce=reduce)


@cause
def other_step(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another step function."""
    for side in ("high", "low") if not s.settings.follows_gradient else ():
        for low in (0, -1):
            step = ACTIVATIONS.choose({"step": {"low": low, "at_threshold": side}}).output

            def swap(s: Any, name: str, u: Any, _: Any, operands: Any, f: Any = step) -> Any:
                is_step = name == "y" and u.activation.slope is None
                return is_step and (f.equation, f.pick((operands[0], *f.constants)))

            yield Way(swap, line=f"activation: {{step: {{low: {low}, at_threshold: {side}}}}}")


@cause
def other_momentum(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another form of momentum: none, or with the new step scaled by 1 − momentum."""
    if (momentum := s.settings.momentum) and s.settings.optimizer == "sgd":
        yield from _set(s, momentum=0.0)
        yield from _set(s, rate=s.settings.rate * (1 - momentum))


@cause
def other_perceptron_rule(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another form of the perceptron rule, with the error d − y or the target d."""
    for rule in (
        [n for n, r in RULES.items() if r.signal] if not s.settings.follows_gradient else ()
    ):
        yield from _set(s, rule=rule, **{"margin": 0.0} if s.settings.margin else {})
