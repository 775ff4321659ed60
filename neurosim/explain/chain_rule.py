"""A gradient as a sum over paths to the outputs, each a product of partial derivatives."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice
from typing import Any

from neurosim.errors import InputError, counted
from neurosim.explain.derivation import Derivation
from neurosim.explain.expression import Expression, Named, Rest, Sum, combined, negated
from neurosim.explain.partials import softmax_share
from neurosim.explain.quantity import Quantity
from neurosim.model import equations as eq
from neurosim.model.scheduler import Scheduler
from neurosim.model.unit import Unit

MOST_PATHS = 6
MOST_FACTORS = 24


def chain_rule(scheduler: Scheduler, subject: Named, sign: int) -> Derivation:
    """`scheduler` has been through its backward phase. `sign` is −1 for the likes of δ = −∂E/∂s."""
    quantity = subject.quantity
    if quantity.form != "gradient" and quantity.symbol != "delta":
        raise InputError("the chain rule is for a gradient or δ. Ask for one such as dE/dW[i1,h1].")
    unit = scheduler.network[quantity.units[-1]]
    is_bias = quantity.symbol in ("b", "theta")
    starts = scheduler.sharing.get(unit, [unit]) if is_bias else [unit]
    ends = {u: factors for u in scheduler.learners if (factors := _ending(scheduler, u, quantity))}
    counts: dict[Unit, int] = {}
    for each in reversed(scheduler.order):
        counts[each] = (each in ends) + sum(counts[w.unit] for w in each.outgoing)

    terms: list[Expression] = []
    values = []
    for path in islice(_paths(starts, ends, counts), MOST_PATHS):
        factors = ends[path[-1]] + _along(scheduler, path, quantity)
        values.append(reduce(lambda product, factor: product * factor.value, factors, 1.0))
        terms.append(reduce(lambda left, right: combined("*", left, right), _cut(factors)))
    if more := sum(counts[start] for start in starts) - len(terms):
        what = (
            counted(more, "more path")
            if more < 10**30
            else f"over 1e{int(0.30102 * (more.bit_length() - 1))} more paths"
        )
        terms.append(Rest(what, sign * subject.value - sum(values)))
    whole = Sum(tuple(terms), "", "paths")
    return Derivation(subject, whole if sign > 0 else negated(whole), general=False)


def _paths(starts: list[Unit], ends: Any, counts: dict[Unit, int]) -> Iterator[list[Unit]]:
    """Depth first, never entering a unit from which no path leads to an end."""
    path: list[Unit] = []
    choices = [iter(starts)]
    while choices:
        unit = next((unit for unit in choices[-1] if counts[unit]), None)
        if unit is None:
            del choices[-1], path[-1:]
            continue
        path.append(unit)
        choices.append(iter([weight.unit for weight in unit.outgoing]))
        if unit in ends:
            yield list(path)


def _of(symbol: str, unit: Unit) -> Quantity:
    return Quantity(symbol, (unit.name,))


def _ending(scheduler: Scheduler, unit: Any, quantity: Quantity) -> list[Named]:
    """The derivative of the unit's own part of the loss: by its y, or for cross-entropy its s."""
    settings, share = scheduler.settings, quantity.share
    if unit.set == "H":
        if share or not settings.sparsity:
            return []
        own = scheduler.own_term(unit, settings)
        return [Named(_of("penalty", unit), -own, by=_of("y", unit))]
    if scheduler.softmax and share:
        output: Any = scheduler.network[share]
        signal = softmax_share(output.d, unit is output, unit.y)
        return [Named(_of("E", output), -signal, by=_of("s", unit))]
    if share not in (None, unit.name):
        return []
    if settings.loss != "cross_entropy":
        return [Named(_of("E", unit), -scheduler.own_term(unit, settings), by=_of("y", unit))]
    if quantity.plain == _of("y", unit):
        raise InputError("cross-entropy is worked from s, so ask for the chain rule of dE/ds.")
    signal = eq.cross_entropy_signal(unit.activation.constant, unit.e, 0.0, 0.0)
    loss = Quantity("E") if scheduler.softmax else _of("E", unit)
    return [Named(loss, -signal, by=_of("s", unit))]


def _along(scheduler: Scheduler, path: list[Any], quantity: Quantity) -> list[Named]:
    """The factors from the end of the path back to `quantity`."""
    factors = []
    for unit, before in zip(path[::-1], [*path[-2::-1], None], strict=True):
        from_s = unit is path[-1] and unit.set == "O" and scheduler.settings.loss == "cross_entropy"
        if not from_s and (before or quantity.symbol != "y"):
            factors.append(Named(_of("y", unit), unit.slope, by=_of("s", unit)))
        if before:
            weight = scheduler.network.weight(before.name, unit.name)
            factors.append(Named(_of("s", unit), weight.value, by=_of("y", before)))
    if quantity.symbol == "W":
        X: Any = scheduler.network[quantity.units[0]].y
        factors.append(Named(_of("s", path[0]), X, by=quantity.plain))
    elif quantity.symbol in ("b", "theta"):
        one = 1.0 if quantity.symbol == "b" else -1.0
        factors.append(Named(_of("s", path[0]), one, by=_of(quantity.symbol, path[0])))
    return factors


def _cut(factors: list[Named]) -> list[Expression]:
    if len(factors) <= MOST_FACTORS:
        return [*factors]
    middle = factors[4:-4]
    product = reduce(lambda product, factor: product * factor.value, middle, 1.0)
    return [*factors[:4], Rest(counted(len(middle), "more factor"), product), *factors[-4:]]
