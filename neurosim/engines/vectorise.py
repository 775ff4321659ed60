"""The model's equations and records, as functions that compiled code calls on vectors.

A function of records is called as `f(m.records, which, …)`. The type of `m.records` names the
repertoire, and `which` is a place in it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from neurosim.engines.lanes import FLOAT, Lanes, Types, address, item, masked, repeated
from neurosim.engines.repertoire import KNOWN, Repertoire
from neurosim.engines.vector_maths import Emitted, Emitter, Span
from neurosim.maths.primitives import Equation
from neurosim.maths.syntax import symbols
from neurosim.model.gates import PARTS, SPANS, Combiner
from neurosim.model.optimizers import SETTINGS, Optimizer

Compiled = Callable[..., Any]


class _Call(Emitter):
    def spread(self, value: ir.Value) -> Emitted:
        """A scalar stands for all its lanes."""
        if isinstance(value.type, ir.IntType):
            value = self.builder.sitofp(value, FLOAT)
        return value if value.type == self.type else repeated(self.builder, value, self.type.count)

    def named(self, equation: Equation, operands: Mapping[str, object]) -> ir.Value:
        return self.vector(self.apply(equation, [operands[name] for name in symbols(equation)]))

    def place(self, start: ir.Value, step: ir.Value | int, count: int) -> ir.Value:
        step = start.type(step) if isinstance(step, int) else step
        return self.builder.add(start, self.builder.mul(step, start.type(count)))


def _compiled(emit: Callable[..., ir.Value]) -> Compiled:
    """Make `emit(call, the arguments' types, *values)` callable. It gives a vector."""

    def typed(_: object, *given: types.Type) -> object:
        kinds = (getattr(kind, "dtype", kind) for kind in given)
        lanes = next(kind for kind in kinds if isinstance(kind, Lanes))

        def generate(
            _: object, builder: ir.IRBuilder, __: object, packed: Sequence[ir.Value]
        ) -> ir.Value:
            values = cgutils.unpack_tuple(builder, packed[0])
            return emit(_Call(builder, lanes.width), given, *values)

        return lanes(types.StarArgTuple(given)), generate

    return intrinsic(typed)


def _repertoire(records: types.Type) -> Repertoire:
    return KNOWN[next(iter(records.dtype.fields))]


@intrinsic
def has_extras(_: object, records: types.Type) -> object:
    """A constant, so that the plain kernel is rid of whatever depends on it."""
    return types.boolean(records), lambda *_: ir.IntType(1)(not _repertoire(records).plain)


def lanewise(equation: Equation) -> Compiled:
    return _compiled(
        lambda call, _, *values: call.vector(call.apply(equation, [*map(call.spread, values)]))
    )


def _by_record(records: Callable[[Repertoire], Iterable[Any]], emit: Compiled) -> Compiled:
    """`emit(call, repertoire, record, *values)` writes the code for one record."""

    def switch(
        call: _Call, given: Types, _: ir.Value, which: ir.Value, *values: ir.Value
    ) -> Emitted:
        builder, repertoire = call.builder, _repertoire(given[0])
        result, after = cgutils.alloca_once(builder, call.type), builder.append_basic_block()
        cases = builder.switch(which, after)
        for number, record in enumerate(records(repertoire)):
            builder.position_at_end(case := builder.append_basic_block())
            cases.add_case(which.type(number), case)
            builder.store(call.vector(emit(call, repertoire, record, *values)), result)
            builder.branch(after)
        builder.position_at_end(after)
        return builder.load(result, typ=call.type)

    return _compiled(switch)


def at_units(
    cases: Callable[[Repertoire], Iterable[tuple[Equation | None, Iterable[str]]]], *offered: str
) -> Compiled:
    """`f(records, which, options, vector of units, *offered)`. A case names the units' options."""

    def emit(
        call: _Call,
        repertoire: Repertoire,
        case: Any,
        options: ir.Value,
        v: ir.Value,
        *values: ir.Value,
    ) -> Emitted:
        equation, names = case
        operands = dict(zip(offered, map(call.spread, values), strict=True))
        for number, name in enumerate(names):
            place = call.place(v.type(number), v, repertoire.most_options)
            operands[name] = item(call.builder, options, place, call.type)
        return call.named(equation, operands) if equation else 0.0

    return _by_record(cases, emit)


def _gate(
    call: _Call,
    equation: Equation,
    X: ir.Value,
    first: ir.Value,
    n: ir.Value,
    k: ir.Value | None = None,
    z: ir.Value | None = None,
) -> Emitted:
    """The operands are the `n` vectors of X from `first`."""
    builder, k = call.builder, n if k is None else k
    offsets = {0: n.type(0), 1: n.type(1), "k": k, "n": n}
    places = {key: builder.add(first, offset) for key, offset in offsets.items()}
    operands = {"z": z, "n": call.spread(n), "k": call.spread(k)}
    for name in symbols(equation):
        if name in PARTS:
            operands[name] = item(builder, X, places[PARTS[name]], call.type)
        elif name in SPANS:
            operands[name] = Span(X, *map(places.get, SPANS[name]))
    return call.named(equation, operands)


def _gate_z(call: _Call, _: Repertoire, gate: Combiner, *values: ir.Value) -> Emitted:
    return _gate(call, gate.z, *values)


def _gate_by_input(call: _Call, _: Repertoire, gate: Combiner, *values: ir.Value) -> Emitted:
    return _gate(call, gate.by_input, *values)


gate_z = _by_record(lambda repertoire: repertoire.gates.values(), _gate_z)
gate_by_input = _by_record(lambda repertoire: repertoire.gates.values(), _gate_by_input)


def common_symbols(optimizer: Optimizer) -> list[str]:
    """What `m.numbers` holds."""
    return [*SETTINGS, *optimizer.options, *(name for name, _ in optimizer.stages[0]), "t"]


def carried_symbols(optimizer: Optimizer) -> list[str]:
    """What `m.carried` holds, each for all the weights in turn."""
    return [*optimizer.state, *["change"] * ("change" in optimizer.reads)]


def _numbers(call: _Call, optimizer: Optimizer, numbers: ir.Value) -> dict[str, Emitted]:
    return {
        name: address(call.builder, numbers, ir.IntType(64)(place), FLOAT)
        for place, name in enumerate(common_symbols(optimizer))
    }


def _begin_update(
    call: _Call, _: Repertoire, optimizer: Optimizer, numbers: ir.Value, t: ir.Value, __: ir.Value
) -> Emitted:
    builder, one = call.builder, _Call(call.builder, 1)
    places = _numbers(call, optimizer, numbers)
    builder.store(builder.sitofp(t, FLOAT), places["t"])
    for name, equation in optimizer.stages[0]:
        known = {n: one.spread(builder.load(places[n], typ=FLOAT)) for n in symbols(equation)}
        builder.store(builder.extract_element(one.named(equation, known), t.type(0)), places[name])
    return 0.0


def _change(call: _Call, _: Repertoire, optimizer: Optimizer, *values: ir.Value) -> Emitted:
    builder, (numbers, carried, w, weights, learns, g, W) = call.builder, values
    common = _numbers(call, optimizer, numbers)
    known = {name: call.spread(builder.load(place, typ=FLOAT)) for name, place in common.items()}
    places = {
        name: address(builder, carried, call.place(w, weights, number), call.type)
        for number, name in enumerate(carried_symbols(optimizer))
    }
    before = {name: builder.load(place, typ=call.type) for name, place in places.items()}
    known |= {"g": g, "W": W, **before}
    for name, equation in optimizer.stages[1]:
        known[name] = call.named(equation, known)
    for name, place in places.items():
        builder.store(masked(builder, learns, known[name], before[name]), place)
    return known["change"]


begin_update = _by_record(lambda repertoire: repertoire.optimizers.values(), _begin_update)
change_of = _by_record(lambda repertoire: repertoire.optimizers.values(), _change)
