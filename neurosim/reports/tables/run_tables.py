"""Tables of what a run has done: history, data, predictions, scores, checks."""

from neurosim.errors import ExpectationError, OrderError, counted, listed
from neurosim.explain.expectation import Expectation
from neurosim.explain.history import History, Stretch
from neurosim.explain.quantity import PARAMETERS, TOTALS, Quantity
from neurosim.explain.values import State
from neurosim.model.unit import Unit
from neurosim.reports.blocks import Block, Table, Text, grouped
from neurosim.reports.contents import Cell, Precise, plain
from neurosim.reports.numbers import number
from neurosim.reports.tables.state_tables import stale_note
from neurosim.training.gradcheck import MOST_CHECKED, Check
from neurosim.training.train_loop import Outcome, Plan

MOST_ROWS = 40


def outcome(state: State, plan: Plan, ended: Outcome) -> Text:
    """A sentence on how a `train` step ended, and what held it back if it stalled."""
    text = f"Trained for {counted(ended.done, 'epoch' if plan.epochs else 'update')}"
    last = state.trainer.last_epoch
    no_error = last is not None and not last.E
    by_mistakes = not state.trainer.settings.follows_gradient and (plan.until is None or no_error)
    score = Quantity("epoch.mistakes" if by_mistakes else "epoch.E")
    if ended.best_epoch is not None:
        score = Quantity("validation.E")
        text += f" and went back to the weights of epoch {ended.best_epoch:,}"
    if (error := state.peek(score)) is not None and not isinstance(error, list):
        text += f"; {state.notation.name(score)} = {number(error)}"
    if plan.until is not None and ended.best_epoch is None:
        text += f", {'within' if ended.stop == 'until' else 'short of'} the goal of {plan.until:g}"
    return Text("\n".join([f"{text}.", *ended.findings]))


def history(kept: History) -> Block:
    if not kept.stretches:
        raise OrderError("there is no history yet. Put `train` or `update` first.")
    return grouped([_stretch(kept.state, stretch) for stretch in kept.stretches])


def _stretch(state: State, stretch: Stretch) -> Table:
    columns, rows = stretch.columns, stretch.rows
    brief = None
    if len(rows) > MOST_ROWS and not stretch.spaced:
        round_counts = (n for n, row in enumerate(rows) if len(str(row[0]).rstrip("0")) == 1)
        brief = sorted({0, *round_counts, len(rows) - 1})
    notes = []
    if any(q.form == "old" for q in columns):
        notes.append("'old' is the value that the row's pass used, and Δ what its update added.")
    present = any(q.symbol in PARAMETERS and not q.form for q in columns)
    if present and any(q.symbol not in (*PARAMETERS, *TOTALS) for q in columns):
        notes.append("Weights are from after each update; the pass's values from before it.")
    title = f"History by {'epoch' if columns[0].symbol == 'epoch' else 'update'}"
    names = [state.notation.name(quantity) for quantity in columns]
    return Table(title, names, [list(row) for row in rows], " ".join(notes), brief=brief)


def _passed(table: Table, held: list[bool]) -> Table:
    """Its columns are the quantity, its value, what was expected, and the verdict."""
    if wrong := [row for row, holds in zip(table.rows, held, strict=True) if not holds]:
        lines = (
            f"{name} is {number(value.value, 10)}, expected {plain(wanted)}"
            for name, value, wanted, _ in wrong
            if isinstance(value, Precise)
        )
        raise ExpectationError(f"{listed(lines, 5)}.", evidence=table)
    return table


def expectations(state: State, expected: list[Expectation]) -> Table:
    """Raises ExpectationError, with the table as evidence, unless they all hold."""
    held = [each.holds(state) for each in expected]
    rows: list[list[Cell]] = [
        [
            state.notation.name(each.quantity),
            Precise(state.number(each.quantity), each.places),
            each.describe(state.notation, with_tolerance=not holds),
            "ok" if holds else "WRONG",
        ]
        for each, holds in zip(expected, held, strict=True)
    ]
    note = stale_note(state, [each.quantity for each in expected])
    return _passed(Table("Check", ["quantity", "value", "expected", "verdict"], rows, note), held)


def gradient_checks(state: State, checks: list[Check]) -> Table:
    """Likewise."""
    rows: list[list[Cell]] = []
    for check in checks:
        owner = check.owner
        by = Quantity("x", (owner.name,)) if isinstance(owner, Unit) else Quantity.at(owner)
        verdict = "ok" if check.agrees else "at a kink" if check.at_a_kink else "WRONG"
        numbers = Precise(check.gradient, 8), Precise(check.difference, 8)
        rows.append([state.notation.name(by.derivative_of(None)), *numbers, verdict])
    columns, count = ["gradient", "backpropagation", "central difference", "verdict"], len(rows)
    of_inputs = any(isinstance(check.owner, Unit) for check in checks)
    what = (
        counted(count, "input")
        if of_inputs
        else f"{counted(count, 'parameter')}, with the present weights"
    )
    notes = []
    if count == MOST_CHECKED < len(parameters := state.scheduler.learners.all):
        notes.append(f"They are a sample of the network's {len(parameters):,}.")
    if any(check.at_a_kink for check in checks):
        notes.append("At a kink the loss has no derivative, so the two need not agree.")
    table = Table(f"Gradient check of {what}", columns, rows, " ".join(notes))
    return _passed(table, [check.agrees or check.at_a_kink for check in checks])
