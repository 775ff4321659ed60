"""The catalogue. Each cause is the real scheduler with an equation, operand or setting swapped.

A swap is given the scheduler and one call of `compute`, and returns other operands, or an equation
and its operands, or None to leave the call alone. A cause yields a swap for each way of making it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, permutations
from typing import Any

from neurosim.model import equations as eq
from neurosim.model.activations import AT_THRESHOLD
from neurosim.model.scheduler import Scheduler
from neurosim.model.unit import Unit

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
    ways: Callable[[Scheduler], Iterator[Way]]

    @property
    def is_convention(self) -> bool:
        return self.id.startswith("other_")


CAUSES: list[Cause] = []
SLIP = "slip"


def cause(ways: Callable[[Scheduler], Iterator[Way]]) -> Cause:
    """The function's name is the id, and its docstring what the student is told."""
    CAUSES.append(Cause(ways.__name__, " ".join((ways.__doc__ or "").split()), ways))
    return CAUSES[-1]


def at(name: str, change: Callable[..., Any], sets: str = "HO") -> Way:
    """Have `change(scheduler, owner, *operands)` give the operands wherever `name` is computed."""

    def swap(s: Any, called: str, owner: Any, equation: Any, operands: tuple[Any, ...]) -> Any:
        unit = getattr(owner, "unit", owner)
        if called == name and unit and unit.set in sets:
            changed = change(s, owner, *operands)
            return changed and (equation, changed)
        return None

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
def updated_weights(_: Scheduler) -> Iterator[Way]:
    """The hidden units' δ were computed with weights that had already been updated. Find every δ
    first, with the weights of the forward pass, and only then move any of them."""

    def updated(s: Any, W: Any) -> float:
        rate, w = s.settings.rate, W.owner
        if s.settings.momentum and w.change is not None and s.phase == "backward":
            change = s.aside(
                eq.descent_with_momentum, rate, w.gradient, s.settings.momentum, w.change
            )
            return s.aside(eq.moved, W, change)  # type: ignore[no-any-return]
        return s.aside(eq.moved, W, s.aside(eq.descent, rate, w.gradient))  # type: ignore[no-any-return]

    yield at("back", lambda s, u, W, delta: ([updated(s, each) for each in W], delta))


@cause
def uphill(_: Scheduler) -> Iterator[Way]:
    """The change was applied with the wrong sign, so the error would grow. A weight moves against
    its gradient."""
    yield at("change", lambda s, w, eta, *rest: (s.aside(minus, eta), *rest))
    yield both(*(at(name, lambda s, w, W, change: (W, s.aside(minus, change))) for name in "Wb"))


@cause
def no_output_slope(s: Scheduler) -> Iterator[Way]:
    """The slope f′ was left out of the output's δ. That is right only for cross-entropy."""
    if s.settings.loss != "cross_entropy":
        yield at("delta", lambda s, u, slope, own, back: (1.0, own, back), "O")


@cause
def no_hidden_slope(_: Scheduler) -> Iterator[Way]:
    """The slope f′ was left out of the hidden units' δ. It multiplies all that comes back."""
    yield at("delta", lambda s, u, slope, own, back: (1.0, own, back), "H")


@cause
def activation_twice(s: Scheduler) -> Iterator[Way]:
    """The slope was taken as f′(y) where f′(s) was meant, which applies the activation twice."""
    for sets in ("HO", "H", "O") if not s.softmax else "H":
        yield at("slope", lambda s, u, _, y, k: (y, s.aside(u.activation.function, y, k), k), sets)


@cause
def raw_error_back(_: Scheduler) -> Iterator[Way]:
    """The error e was sent backwards in place of δ. It must first be multiplied by the slope."""

    def sent(s: Any, delta: Any, everywhere: bool) -> Any:
        unit = delta.owner
        if everywhere and unit in s.errors:
            return s.aside(unsloped, *s.errors[unit])
        return unit.e if unit.set == "O" else delta

    for everywhere in (False, True):
        yield at("back", lambda s, u, W, delta, e=everywhere: (W, [sent(s, d, e) for d in delta]))


@cause
def one_path(s: Scheduler) -> Iterator[Way]:
    """Only one of the units that a hidden unit feeds was counted in its δ. It takes the sum over
    all of them."""

    def only(choose: Callable[[list[Any]], Any], unit: Unit | None = None) -> Way:
        def cut(s: Any, u: Unit, W: list[Any], delta: list[Any]) -> Any:
            if unit and u.name != unit.name:
                return None
            kept = choose(delta)
            return [w for w, each in zip(W, delta, strict=True) if each is kept], [kept]

        return at("back", cut)

    place = {unit.name: number for number, unit in enumerate(s.order)}
    for end in (min, max):
        yield only(lambda delta, end=end: end(delta, key=lambda d: place[d.owner.name]))  # type: ignore[misc]
    for n in range(min(max(len(unit.outgoing) for unit in s.learners), MOST_ONE_BY_ONE)):
        yield only(lambda delta, n=n: delta[min(n, len(delta) - 1)])  # type: ignore[misc]
        for unit in s.learners if len(s.learners) <= MOST_ONE_BY_ONE else ():
            if len(unit.outgoing) > max(n, 1):
                yield only(lambda delta, n=n: delta[n], unit)  # type: ignore[misc]


@cause
def transposed(s: Scheduler) -> Iterator[Way]:
    """A square matrix of weights was read the other way round. Check which unit sends each weight
    and which receives it."""
    squares = [
        {
            (v.name, u.name): (senders[j].name, receivers[i].name)
            for i, v in enumerate(senders)
            for j, u in enumerate(receivers)
        }
        for senders, receivers in pairwise(s.network.layers())
        if len(senders) == len(receivers)
        and all(v.name in u.pre for v in senders for u in receivers)
    ]
    for mirror in [*squares, *[{k: v for m in squares for k, v in m.items()}] * (len(squares) > 1)]:

        def read(s: Any, _: Unit, W: list[Any], other: Any, mirror: Any = mirror) -> Any:
            pairs = [(w.owner.source.name, w.owner.unit.name) for w in W]
            weights = (s.network.weight(*mirror.get(pair, pair)) for pair in pairs)
            return [s.last.weights[weight.index] for weight in weights], other

        yield from (at("z", read), at("back", read), both(at("z", read), at("back", read)))


@cause
def neighbour_slope(s: Scheduler) -> Iterator[Way]:
    """Another unit's slope was used in a δ. Each unit's δ takes the slope at its own state."""

    def borrowing(lenders: dict[str, str]) -> Way:
        def borrow(s: Any, u: Unit, slope: Any, *rest: Any) -> Any:
            v = u.name in lenders and len(rest) == 2 and s.network[lenders[u.name]]
            return v and (s.aside(v.activation.slope, v.s, v.y, v.activation.constant), *rest)

        return at("delta", borrow)

    names = [unit.name for unit in s.learners]
    for borrower, lender in permutations(names, 2) if len(names) <= MOST_ONE_BY_ONE else ():
        yield borrowing({borrower: lender})
    for layer in [*s.network.layers()[1:], s.network.units("H")]:
        if len(names := [unit.name for unit in layer]) > 1:
            yield borrowing(dict.fromkeys(names, names[0]))
            yield borrowing(dict(zip(names, [*names[1:], names[0]], strict=True)))
            yield borrowing(dict(zip([*names[1:], names[0]], names, strict=True)))


@cause
def bias_left_out(_: Scheduler) -> Iterator[Way]:
    """The bias was left out of the state. s is the weighted sum plus the bias."""
    for sets in ("HO", "H", "O"):
        yield at("s", lambda s, u, z, b: (z, 0.0), sets)


@cause
def wrong_source(_: Scheduler) -> Iterator[Way]:
    """A weight's change was multiplied by the output of the unit that it leads to. It takes the
    output of the unit that it comes from."""

    def own_output(s: Any, w: Any, delta: Any, *X: Any) -> Any:
        return X and (delta, w.unit.y)

    yield both(at("gradient", own_output), at("correction", own_output))


@cause
def no_rate(_: Scheduler) -> Iterator[Way]:
    """The learning rate was left out of the change."""
    yield at("change", lambda s, w, eta, *rest: (1.0, *rest))


def _set(s: Scheduler, **keys: Any) -> Iterator[Way]:
    if any(getattr(s.settings, key) != value for key, value in keys.items()):
        pairs = (
            f"{key}: {value:g}" if isinstance(value, float) else f"{key}: {value}"
            for key, value in keys.items()
        )
        yield Way(settings=keys, line=f"learning: {{{', '.join(pairs)}}}")


@cause
def other_loss(s: Scheduler) -> Iterator[Way]:
    """This follows another definition of the loss."""
    for loss in () if s.softmax else eq.SQUARED_LOSSES:
        yield from _set(s, loss=loss)


@cause
def other_biases(s: Scheduler) -> Iterator[Way]:
    """This follows another convention on whether biases learn, stay fixed or are shared."""
    for biases in ("learn", "fixed", "shared") if s.settings.biases != "none" else ():
        yield from _set(s, biases=biases)


@cause
def other_delta_sign(_: Scheduler) -> Iterator[Way]:
    """This gives δ the opposite sign, as many books do."""
    for flips in (("delta",), ("delta", "e")):
        yield Way(flips=flips, line="notation: {delta_sign: OTHER}")


@cause
def other_batch(s: Scheduler) -> Iterator[Way]:
    """This follows another convention on when rows' gradients are applied: one by one, summed or
    averaged."""
    batch = "all" if s.settings.batch == 1 else s.settings.batch
    yield from _set(s, batch=1)
    for reduce in ("mean", "sum"):
        yield from _set(s, batch=batch, reduce=reduce)


@cause
def other_step(s: Scheduler) -> Iterator[Way]:
    """This follows another step function."""
    for side, function in AT_THRESHOLD.items() if s.settings.rule != "backprop" else ():
        for low in (0, -1):

            def swap(
                s: Any, name: str, u: Any, _: Any, operands: Any, f: Any = function, low: int = low
            ) -> Any:
                return name == "y" and u.activation.slope is None and (f, (operands[0], low))

            yield Way(swap, line=f"activation: {{step: {{low: {low}, at_threshold: {side}}}}}")


@cause
def other_momentum(s: Scheduler) -> Iterator[Way]:
    """This follows another form of momentum: none, or with the new step scaled by 1 − momentum."""
    if momentum := s.settings.momentum:
        yield from _set(s, momentum=0.0)
        yield from _set(s, rate=s.settings.rate * (1 - momentum))


@cause
def other_perceptron_rule(s: Scheduler) -> Iterator[Way]:
    """This follows another form of the perceptron rule, with the error d − y or the target d."""
    for rule in eq.PERCEPTRON_RULES if s.settings.rule != "backprop" else ():
        yield from _set(s, rule=rule, **{"margin": 0.0} if s.settings.margin else {})
