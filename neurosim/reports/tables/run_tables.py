"""Tables of what a run has done: history, data, predictions, scores, checks."""

from neurosim.errors import OrderError, counted
from neurosim.explain.expectation import Expectation
from neurosim.explain.history import History, Stretch
from neurosim.explain.quantity import PARAMETERS, TOTALS, Quantity
from neurosim.explain.values import State
from neurosim.reports.blocks import Block, Cell, Precise, Table, Text, grouped
from neurosim.reports.numbers import number
from neurosim.reports.tables.state_tables import stale_note
from neurosim.training.gradcheck import Check
from neurosim.training.train_loop import Outcome, Plan

MOST_ROWS = 40


def outcome(state: State, plan: Plan, ended: Outcome) -> Text:
    """A sentence on how a `train` step ended, and what held it back if it stalled."""
    text = f"Trained for {counted(ended.done, 'epoch' if plan.epochs else 'update')}"
    last = state.trainer.last_epoch
    no_error = last is not None and not last.E
    by_mistakes = state.trainer.settings.rule != "backprop" and (plan.until is None or no_error)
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


def expectations(state: State, expected: list[Expectation]) -> Table:
    rows: list[list[Cell]] = [
        [
            state.notation.name(each.quantity),
            Precise(state.number(each.quantity), each.places),
            each.describe(state.notation, with_tolerance=not holds),
            "ok" if holds else "WRONG",
        ]
        for each in expected
        for holds in [each.holds(state)]
    ]
    note = stale_note(state, [each.quantity for each in expected])
    return Table("Check", ["quantity", "value", "expected", "verdict"], rows, note)


def gradient_checks(state: State, checks: list[Check]) -> Table:
    rows: list[list[Cell]] = [
        [
            state.notation.name(Quantity.of(check.parameter, "gradient")),
            *[Precise(check.gradient, 8), Precise(check.difference, 8), check.verdict],
        ]
        for check in checks
    ]
    columns = ["gradient", "backpropagation", "central difference", "verdict"]
    title = f"Gradient check of {counted(len(rows), 'parameter')}, with the present weights"
    notes = []
    if len(rows) < state.network.connections:
        notes.append(f"They are a sample of the network's {len(state.scheduler.parameters):,}.")
    if any(check.verdict == "at a kink" for check in checks):
        notes.append("At a kink the loss has no derivative, so the two need not agree.")
    return Table(title, columns, rows, " ".join(notes))
