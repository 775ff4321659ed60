"""Tables of the network as it stands: units, weights, matrices, the schedule."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from neurosim.errors import counted, listed
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State, is_waiting
from neurosim.model.structure import connections_into, layers_of
from neurosim.model.unit import Connection, Parameter, Unit
from neurosim.reports.blocks import Block, Table, Text, grouped
from neurosim.reports.contents import Cell
from neurosim.reports.conventions import kind_of
from neurosim.reports.numbers import number

MOST_UNITS = 40
MOST_WEIGHTS = 150
ChosenUnits = Sequence[str] | Literal["all"] | None
STALE = "The weights have moved since this pass"


def _when(state: State) -> str:
    scheduler, row_number = state.scheduler, state.trainer.row_number
    if scheduler.last is None:
        return "before any pass"
    row = f" (row {row_number})" if row_number else ""
    if scheduler.waiting:
        return f"during the {scheduler.phase} phase{row}, with {scheduler.waiting[0].name} next"
    if scheduler.phase == "update":
        return f"after update {scheduler.updates:,}{row}"
    return f"after the {scheduler.phase} phase{row}"


def _chosen(state: State, named: ChosenUnits) -> list[Unit]:
    if named is None or named == "all":
        return state.scheduler.order
    return [state.network[name] for name in named]


def _layer_name(layer: list[Unit]) -> str:
    return layer[0].name if len(layer) == 1 else f"{layer[0].name} … {layer[-1].name}"


def _summary(title: str, columns: list[str], rows: list[list[Cell]], what: str) -> Table:
    note = f"This is a summary. Name units to see them, as in `show: {{{what}: [h1, h2]}}`."
    brief = [*range(10), *range(len(rows) - 10, len(rows))] if len(rows) > MOST_UNITS else None
    return Table(title, columns, rows, note, brief=brief)


def _spread(values: Sequence[float | None]) -> list[Cell]:
    known = [value for value in values if value is not None]
    return [min(known), fmean(known), max(known)] if known else [None] * 3


def _mean_size(values: Sequence[float | None]) -> Cell:
    return _spread([None if value is None else abs(value) for value in values])[1]


def units(state: State, named: ChosenUnits = None, wiring: bool = True) -> Table:
    """Without `wiring` it does not say who feeds whom, as suits a table beside a picture."""
    title, symbol = f"Units {_when(state)}", state.notation.symbol
    if named is None and len(state.network) > MOST_UNITS:
        y = symbol("y")
        columns = ["units", "set", "count", f"min {y}", f"mean {y}", f"max {y}"]
        summary: list[list[Cell]] = [
            [
                _layer_name(layer),
                layer[0].set,
                len(layer),
                *_spread([unit.y for unit in layer]),
                _mean_size([unit.delta for unit in layer]),
            ]
            for layer in layers_of(state.network)
        ]
        return _summary(title, [*columns, f"mean |{symbol('delta')}|"], summary, "units")

    chosen, scheduler, stale = _chosen(state, named), state.scheduler, state.scheduler.stale
    has_gates, has_targets = any(u.gate for u in chosen), scheduler.settings.needs_targets

    def values(name: str, form: str = "") -> list[Cell]:
        return [
            None
            if (unit.set == "I" and name not in "xy") or (unit.gate and name == "b")
            else state.peek(Quantity(name, (unit.name,), form))
            for unit in chosen
        ]

    table: list[tuple[str, Sequence[Cell]]] = [("unit", [unit.name for unit in chosen])]
    if wiring:
        table.append(("set", [unit.set for unit in chosen]))
        if has_gates:
            table.append(("kind", ["" if unit.set == "I" else kind_of(unit) for unit in chosen]))
        table += [("Pre(u)", [_senders(unit) for unit in chosen]), (symbol("x"), values("x"))]
    if not has_gates:
        table.append((symbol("z"), values("z")))
    if any(unit.bias for unit in scheduler.computing):
        table.append(("old " * stale + symbol("b"), values("b", "old" * stale)))
    table.append((symbol("s"), values("s")))
    if any(unit.mask is not None for unit in chosen):
        table.append(("mask", [unit.mask for unit in chosen]))
    table += [(symbol(name), values(name)) for name in ("y", *["d"] * has_targets, "delta")]
    if not has_targets:
        table.append((f"d{symbol('E')}/d{symbol('y')}", values("y", "gradient")))
    headings, cells = zip(*table, strict=True)
    note = f"{STALE}: these are the values from before they did." if stale else ""
    return Table(title, list(headings), [list(row) for row in zip(*cells, strict=True)], note)


def _senders(unit: Unit) -> list[str]:
    return [connection.sender for connection in unit.incoming]


def uses(state: State, parameter: Parameter) -> str:
    places = (
        f"in {use.unit.name}" if use.unit.gate else state.notation.name(Quantity.at(use))
        for use in parameter.uses
    )
    return listed(dict.fromkeys(places), 4)


def weights(state: State, named: ChosenUnits = None, wiring: bool = True) -> Table | Text:
    scheduler, notation = state.scheduler, state.notation
    title, W = f"Weights {_when(state)}", notation.symbol("W")
    gradient = f"d{notation.symbol('E')}/d{W}"

    def into(chosen: list[Unit]) -> list[Connection]:
        """A named parameter comes once."""
        found: dict[Connection | Parameter, Connection] = {}
        for use in (use for unit in chosen for use in connections_into(unit)):
            p = use.parameter
            if p.uses and (scheduler.settings.has_biases or p not in scheduler.learners.biases):
                found.setdefault(p if p.name else use, use)
        return list(found.values())

    if named is None and len(scheduler.learners.all) > MOST_WEIGHTS:
        columns = ["into", "count", f"min {W}", f"mean {W}", f"max {W}", f"mean |{gradient}|"]
        summary: list[list[Cell]] = [
            [
                _layer_name(layer),
                len(group),
                *_spread([w.value for w in group]),
                _mean_size([w.gradient for w in group]),
                _mean_size([w.change for w in group]),
            ]
            for layer in layers_of(state.network)
            if (group := [use.parameter for use in into(layer)])
        ]
        return _summary(title, [*columns, f"mean |Δ{W}|"], summary, "weights")

    connections, stale = into(_chosen(state, named)), scheduler.stale
    if not connections:
        where = "The network has" if named is None or named == "all" else "These units have"
        return Text(f"{where} no weights, biases or parameters.")
    shown = [use.parameter for use in connections]
    names = [Quantity.at(use.parameter if use.parameter.name else use) for use in connections]
    updating = scheduler.phase == "update"
    batch = scheduler.rows_gathered or (scheduler.rows_applied if updating else 0)
    table: dict[str, Sequence[Cell]] = {"weight": [notation.name(each) for each in names]}
    if any(w.name for w in shown):
        table["used as"] = [
            uses(state, w) if w.name or notation.label(Quantity.at(w)) else "" for w in shown
        ]
    elif wiring and any(map(notation.label, names)):
        table["from"] = [use.source.name if use.source else "" for use in connections]
        table["to"] = [use.unit.name for use in connections]
    values = [w.value for w in shown]
    if stale and scheduler.last:
        table[f"old {W}"] = [scheduler.last.weights[use.index] for use in connections]
    else:
        table[W] = values
    if scheduler.settings.follows_gradient:
        table[gradient] = [w.gradient for w in shown]
        if batch > 1:
            table[f"sum over {batch} rows"] = [w.gathered for w in shown]
    earlier = scheduler.updates and not updating
    table[f"{'last ' if earlier else ''}Δ{W}"] = [
        None if is_waiting(scheduler, w) else w.change for w in shown
    ]
    if stale:
        table[W] = values
    note = f"{STALE}, which used old {W}. {W} is the present value." if stale else ""
    update, last = scheduler.last_update, scheduler.last
    if updating and update and last and update.weights != last.weights:
        starts = (
            f"{notation.name(name)} from {number(update.weights[use.index])}"
            for name, use in zip(names, connections, strict=True)
            if update.weights[use.index] != last.weights[use.index]
        )
        note += f" After a `set`, the update moved {listed(starts, 4) or 'others from new values'}."
    if updating and scheduler.updater.norm is not None:
        clip = scheduler.settings.clip
        verdict = (
            f"so it was scaled to {clip:g}" if scheduler.updater.norm > clip else f"within {clip:g}"
        )
        note += f" The gradient's norm was {number(scheduler.updater.norm)}, {verdict}."
    if updating and scheduler.last and not scheduler.last.gathered:
        note += f" Δ{W} comes from earlier rows: this one had no backward phase."
    return Table(title, list(table), [list(row) for row in zip(*table.values(), strict=True)], note)


def matrices(state: State, named: ChosenUnits = None) -> Block:
    if named is None and len(state.scheduler.connections) > 4 * MOST_WEIGHTS:
        return weights(state)
    chosen, tables = set(_chosen(state, named)), []
    for layer in layers_of(state.network):
        if layer := [unit for unit in layer if unit in chosen and unit.bias]:
            pres = [unit.pre for unit in layer]
            senders = list(dict.fromkeys(name for pre in pres for name in pre))
            rows: list[list[Cell]] = [
                [unit.name, *map(pre.get, senders), unit.b]
                for unit, pre in zip(layer, pres, strict=True)
            ]
            title = f"Weights into {_layer_name(layer)}, a row for each receiving unit"
            bias = f"({state.notation.symbol('b')})"
            tables.append(Table(title, ["to \\ from", *senders, bias], rows))
    return grouped(tables) if tables else weights(state, named)


def schedule(state: State) -> Table:
    scheduler = state.scheduler
    backward = {unit: n for n, unit in enumerate(reversed(scheduler.computing), start=1)}
    upcoming = scheduler.waiting[0] if scheduler.waiting else None
    rows: list[list[Cell]] = [
        [
            *[unit.name, unit.set, "" if unit.set == "I" else kind_of(unit)],
            *[place, backward.get(unit), _senders(unit), list(unit.suc)],
            scheduler.phase if unit is upcoming else "",
        ]
        for place, unit in enumerate(scheduler.order, start=1)
    ]
    columns = ["unit", "set", "activation", "forward", "backward", "Pre(u)", "Suc(u)", "next"]
    brief = range(MOST_UNITS) if len(rows) > MOST_UNITS else None
    title = f"The order in which {counted(len(rows), 'unit')} are visited"
    return Table(title, columns, rows, brief=brief)


def quantities(state: State, wanted: list[Quantity]) -> Table:
    wanted = [each for quantity in wanted for each in _one_by_one(state, quantity)]
    rows: list[list[Cell]] = [[state.notation.name(q), state.value(q)] for q in wanted]
    return Table(f"Values {_when(state)}", ["quantity", "value"], rows, stale_note(state, wanted))


def _one_by_one(state: State, quantity: Quantity) -> list[Quantity]:
    """A long x[u] would be cut short in one cell."""
    pre = state.network[quantity.units[0]].pre if quantity.symbol == "x" else {}
    return [Quantity("X", (v, *quantity.units)) for v in pre] if len(pre) > 6 else [quantity]


def stale_note(state: State, shown: list[Quantity]) -> str:
    """Say which of `shown` were computed with weights that have since moved."""
    old = [
        state.notation.name(q)
        for q in shown
        if q.phase in ("forward", "backward") and q.form != "old" and q.symbol != "row"
    ]
    if not old or not state.scheduler.stale:
        return ""
    return f"From the last pass, before the weights moved: {listed(old, 6)}."
