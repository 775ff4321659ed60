"""A complete worked solution: what is given, each phase, and the result."""

from collections.abc import Iterator
from itertools import pairwise

from neurosim.errors import counted, listed
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.model.scheduler import Pass, Update
from neurosim.reports import explain_step
from neurosim.reports.blocks import Block, Cell, Drawing, Table, Text
from neurosim.reports.conventions import conventions
from neurosim.reports.pictures.unit_positions import MOST_LABELLED
from neurosim.reports.tables import state_tables

MOST_GIVEN = 60


def given(state: State, passes: list[Pass]) -> Iterator[Block]:
    """The network, the weights that the first of `passes` used, and their rows."""
    scheduler, name, first = state.scheduler, state.notation.name, passes[0]
    has_biases = scheduler.settings.biases != "none"
    yield conventions(state)
    kinds: dict[str, list[str]] = {}
    for unit in scheduler.learners:
        kinds.setdefault(str(unit.activation), []).append(unit.name)
    if len(kinds) > 1:
        yield Text(f"Activations: {'; '.join(f'{f} at {listed(at)}' for f, at in kinds.items())}.")
    yield Drawing(state.notation, first.weights, has_biases)
    shown = [w for w in scheduler.parameters if w.source or has_biases]
    if len(shown) <= MOST_GIVEN:
        cells: list[list[Cell]] = [
            [
                name(Quantity.of(w)),
                w.source.name if w.source else "",
                w.unit.name,
                first.weights[w.index],
            ]
            for w in shown
        ]
        table = Table("Starting weights", ["weight", "from", "to", "value"], cells)
        table.unless_drawn = state.network.connections <= MOST_LABELLED
        yield table

    columns = [name(Quantity("x", (unit.name,))) for unit in scheduler.inputs]
    columns += [name(Quantity("d", (unit.name,))) for unit in scheduler.outputs if first.d]
    rows: list[list[Cell]] = [[each.number, *each.x, *(each.d or ())] for each in passes]
    brief = [*range(5), len(rows) - 1] if len(rows) > 12 else None
    yield Table("The row" if len(rows) == 1 else "The rows", ["row", *columns], rows, brief=brief)


def _set_meanwhile(state: State, update: Update) -> Iterator[Block]:
    """What `set` steps changed between the first row and the update."""
    moments: list[Pass | Update] = [*update.passes, update]
    for number, (before, after) in enumerate(pairwise(moments), start=2):
        changes = [
            f"{state.notation.name(Quantity.of(w))} to {after.weights[w.index]:g}"
            for w in (state.scheduler.parameters if before.weights != after.weights else ())
            if before.weights[w.index] != after.weights[w.index]
        ]
        if after is not update:
            old = vars(before.settings)
            changes += [f"{k} to {v}" for k, v in vars(after.settings).items() if v != old[k]]
        if changes:
            when = "the update" if after is update else f"pass {number}"
            yield Text(f"Before {when}, a step sets {listed(changes)}.")


def solution(state: State, title: str | None) -> Iterator[Block]:
    yield Text(title or "One step of learning", "title")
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
    yield state_tables.weights(state) if state.scheduler.last_update else state_tables.units(state)
