"""A complete worked solution: what is given, each phase, and the result."""

from collections.abc import Iterator
from itertools import pairwise

from neurosim.errors import counted, listed
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.model.recording import Pass, UpdateStart
from neurosim.reports import explain_step
from neurosim.reports.blocks import Block, Drawing, Table, Text
from neurosim.reports.contents import Cell
from neurosim.reports.conventions import conventions, kind_of
from neurosim.reports.pictures.unit_positions import MOST_LABELLED
from neurosim.reports.tables import state_tables

MOST_GIVEN = 60


def given(state: State, passes: list[Pass]) -> Iterator[Block]:
    """The network, the weights that the first of `passes` used, and their rows."""
    scheduler, name, first = state.scheduler, state.notation.name, passes[0]
    has_biases = scheduler.settings.has_biases
    yield conventions(state)
    if formulas := [f"{u.name} = {u.formula}" for u in scheduler.computing if u.formula]:
        yield Text("\n".join(formulas[:MOST_GIVEN]))
    kinds: dict[str, list[str]] = {}
    for unit in scheduler.computing:
        kinds.setdefault(kind_of(unit), []).append(unit.name)
    if len(kinds) > 1:
        yield Text(f"Activations: {'; '.join(f'{f} at {listed(at)}' for f, at in kinds.items())}.")
    yield Drawing(state.notation, first.weights, has_biases)
    shown = [c for c in scheduler.connections if c.parameter.uses and not c.parameter.name]
    shown = [use for use in shown if use.source or has_biases]
    if gates := [unit for unit in scheduler.computing if unit.gate][:MOST_GIVEN]:
        operands: list[list[Cell]] = [
            [unit.name, kind_of(unit), ", ".join(c.sender for c in unit.incoming)] for unit in gates
        ]
        yield Table("Gates", ["unit", "kind", "of"], operands)
    if named := list(state.network.named.values())[:MOST_GIVEN]:
        values: list[list[Cell]] = [
            [p.name, first.weights[p.uses[0].index], state_tables.uses(state, p)] for p in named
        ]
        yield Table("Parameters", ["parameter", "value", "used as"], values)
    if 0 < len(shown) <= MOST_GIVEN:
        cells: list[list[Cell]] = [
            [
                name(Quantity.at(w)),
                w.source.name if w.source else "",
                w.unit.name,
                first.weights[w.index],
            ]
            for w in shown
        ]
        columns, drawn = (
            ["weight", "from", "to", "value"],
            state.network.connections <= MOST_LABELLED,
        )
        yield Table("Starting weights", columns, cells, unless_drawn=drawn)

    columns = [name(Quantity("x", (unit.name,))) for unit in scheduler.inputs]
    columns += [name(Quantity("d", (unit.name,))) for unit in scheduler.outputs if first.d]
    rows: list[list[Cell]] = [[each.number, *each.x, *(each.d or ())] for each in passes]
    brief = [*range(5), len(rows) - 1] if len(rows) > 12 else None
    if any(each.dropped is not None for each in passes):
        columns.append("dropped")
        for row, each in zip(rows, passes, strict=True):
            row.append(
                listed(u.name for u in scheduler.droppable if u.name in (each.dropped or ()))
                or "none"
            )
    if columns:
        yield Table(
            "The row" if len(rows) == 1 else "The rows", ["row", *columns], rows, brief=brief
        )


def _set_meanwhile(state: State, update: UpdateStart) -> Iterator[Block]:
    """What `set` steps changed between the first row and the update."""
    moments: list[Pass | UpdateStart] = [*update.passes, update]
    for number, (before, after) in enumerate(pairwise(moments), start=2):
        changes = [
            f"{state.notation.name(Quantity.at(p))} to {after.weights[at]:g}"
            for p in (state.scheduler.learners.all if before.weights != after.weights else ())
            if before.weights[at := p.uses[0].index] != after.weights[at]
        ]
        if after is not update:
            old = vars(before.settings)
            changes += [f"{k} to {v}" for k, v in vars(after.settings).items() if v != old[k]]
        if changes:
            when = "the update" if after is update else f"pass {number}"
            yield Text(f"Before {when}, a step sets {listed(changes)}.")


def solution(state: State, title: str | None) -> Iterator[Block]:
    usual = "One step of learning" if state.scheduler.learners.moving else "Forward and backward"
    yield Text(title or usual, "title")
    last, update = state.scheduler.last, state.scheduler.last_update
    assert last is not None
    passes = update.passes if update else [last]
    yield from given(state, passes)
    meanwhile = list(_set_meanwhile(state, update)) if update else []
    yield from meanwhile
    if len(passes) > 1:
        yield Text(
            f"The update gathers {counted(len(passes), 'row')}. The passes below are those of the "
            "last one; the others are worked in the same way"
            + ("." if meanwhile else ", with the same weights.")
        )
    answer, _ = explain_step.prepare("all", state.notation)
    yield answer(state)
    yield (
        state_tables.weights(state)
        if update and state.scheduler.learners.all
        else state_tables.units(state)
    )
