"""Training as a spreadsheet of live formulas, each of them one of the core's equations."""

import io
from collections.abc import Collection, Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from neurosim.errors import InputError
from neurosim.explain.derivation import in_passing
from neurosim.explain.expression import (
    Constant,
    Expression,
    ExpressionBuilder,
    Named,
    Operation,
    negated,
)
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import Quantity
from neurosim.explain.replay import reenact
from neurosim.explain.tracing import Traced, Tracer, given
from neurosim.maths.primitives import Equation, Vector, greatest, ln_sum_exp
from neurosim.maths.syntax import Operand
from neurosim.model import softmax
from neurosim.model.arithmetic import Owner
from neurosim.model.network import UnitGraph
from neurosim.model.recording import Pass, RecordingScheduler
from neurosim.model.settings import Settings
from neurosim.model.structure import connections_of, parameters_of, uncollected
from neurosim.model.unit import Connection, Parameter, Unit
from neurosim.reports.formats.equation_printers import ATOM, NEGATIVE, POWER, PRODUCT, Printer
from neurosim.training.story import Entry, Limit

MOST_CELLS = 1_000_000
MOST_COLUMNS = 16_000
LONGEST_FORMULA = 8000
MOST_TERMS = 570
MOST_ARGUMENTS = 255
_NO_CELL = "own", "back", "derivative", "pull", "mean", "decayed", "correction"
_COLOURS = {
    "Row": "#F2F2F2",
    "Weights used": "#FFF7DC",
    "Forward": "#E3F0FB",
    "Error signals": "#FDE9DC",
    "Gradients": "#EFE6F7",
    "Update": "#E4F4E4",
    "New weights": "#FFF7DC",
}
_SPELT = {
    "exp": "EXP(MIN({0},709))",
    "log1p": "IF(ABS({0})<0.5,2*ATANH(({0})/(2+({0}))),LN(1+({0})))",
    "sgn": "SIGN({0})",
}
_TOO_WIDE = f"this network needs over {MOST_COLUMNS:,} columns. Use a smaller one."
_TOO_LONG = "a unit has more connections than one formula can hold. Use fewer."
TOP, LEFT = 2, 2
"""Rows of headings, and columns of counts, before the formulas."""


def _group_of(node: Traced) -> str:
    of_weight = isinstance(node.owner, Connection | Parameter)
    if node.equation is same:
        return "Weights used" if of_weight else "Row"
    if node.phase == "update":
        return "New weights" if node.name in ("W", "b") else "Update"
    return "Forward" if node.phase == "forward" else "Gradients" if of_weight else "Error signals"


def same(value: float) -> float:
    return value


def largest(s: Vector) -> float:
    return greatest(s)


def shifted_scale(s: Vector, shift: float) -> float:
    return ln_sum_exp(s, shift)


def limit_for(network: UnitGraph) -> Limit:
    """How many rows a sheet can hold. A network that is too wide for any is refused at once."""
    columns = 4 * len(parameters_of(network)) + 5 * len(network.units("HO"))
    if columns > MOST_COLUMNS:
        raise InputError(_TOO_WIDE)
    if any(max(len(unit.incoming), len(unit.outgoing)) > MOST_TERMS for unit in network):
        raise InputError(_TOO_LONG)

    def refusal(updates: int) -> str:
        mend = f"--updates {updates} or fewer" if updates else "a smaller network or batch"
        return f"that is more than a workbook can hold. Use {mend}."

    return Limit(MOST_CELLS // (5 * len(connections_of(network)) + 6 * len(network)), refusal)


class _Recorder(Tracer):
    """Keeps each row's numbers as a line of the sheet, and what was given as input cells."""

    def __init__(self, network: UnitGraph, settings: Settings) -> None:
        self.lines: list[tuple[int, int | None, list[Traced]]] = []
        self.weights_given: list[tuple[int, Traced]] = []
        self.rows_given: dict[Any, tuple[int | None, list[Traced]]] = {}
        super().__init__(network, settings)

    def masks(self, dropped: Collection[str]) -> dict[Unit, float]:
        masks = RecordingScheduler.masks(self, dropped).items()
        return {unit: self.compute("mask", unit, same, mask) for unit, mask in masks}

    def assign(self, parameter: Parameter, value: float) -> None:
        if self.settings.has_biases or not parameter.is_bias:
            self.weights_given.append((self.updates, node := given(value, parameter)))
            value = node
        parameter.value = value

    def compute(self, name: str, owner: Owner, equation: Equation, *operands: Operand) -> Traced:
        if equation is softmax.scale:
            # The shift gets a cell, or each term of the formula would spell it out again.
            operands = *operands, self.compute("max s", owner, largest, *operands)
            equation = shifted_scale
        node = super().compute(name, owner, equation, *operands)
        is_only_share = isinstance(owner, Connection) and in_passing(node)
        if node.name not in _NO_CELL and not is_only_share:
            self.lines[-1][2].append(node)
        return node

    def present(self, row: Pass, x: Sequence[float]) -> None:
        """`x` leaves off the context units where they follow from the row before."""
        self.lines.append((self.updates + 1, row.number, []))
        fed = len(self.network.fed)
        units = [*self.inputs[:fed], *(self.outputs if row.d else ())]
        values = [*x[:fed], *(row.d or ())]
        cells = [
            Traced.of(v, "d" if u.set == "O" else "x", u)
            for v, u in zip(values, units, strict=True)
        ]
        _, cells = self.rows_given.setdefault((row.number, *values), (row.number, cells))
        inputs = [*cells[:fed], *(x[fed:] or self.context)]
        x = [self.compute("x", unit, same, v) for unit, v in zip(self.inputs, inputs, strict=True)]
        d = [self.compute("d", cell.owner, same, cell) for cell in cells[fed:]]
        for w in self.learners.all:
            if isinstance(w.value, Traced):
                w.value = self.compute("used", w, same, w.value)
        self.start_forward(x, d or None, dropped=row.dropped)


class _Formulas(Printer):
    signs = {sign: sign for sign in ("+", "-", "*", ">", ">=", "<", "<=")}  # noqa: RUF012
    signs |= {"neg": "-", "wide *": "*"}

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.cells: dict[int, str] = {}
        self._signs: dict[str, int] = {}
        self._builder = ExpressionBuilder(self._operand, most=None)

    def sign(self, node: Traced) -> int:
        if node.name not in self._signs:
            self._signs[node.name] = self.notation.sign(node.quantity)
        return self._signs[node.name]

    def _operand(self, node: Traced) -> Expression:
        if id(node) not in self.cells:
            return self._builder.of(node)
        cell = Named(Quantity(self.cells[id(node)]), node)
        return cell if self.sign(node) > 0 else negated(cell)

    def formula(self, node: Traced) -> str:
        whole = self._builder.of(node)
        text = self(whole if self.sign(node) > 0 else negated(whole))
        if len(text) > LONGEST_FORMULA:
            raise InputError(_TOO_LONG)
        # The inner rounding is the pencil's own, which finds a half that binary has blurred.
        places = node.places
        return f"={text}" if places is None else f"=ROUND(ROUND({text},{places + 8}),{places})"

    def bound(self, expression: Expression) -> tuple[str, int]:
        match expression:
            case Operation("neg", (inner,)):
                # To a spreadsheet, -a^2 is (-a)^2.
                text = self.within(inner, PRODUCT)
                return f"-({text})" if "^" in text else f"-{text}", NEGATIVE
        return super().bound(expression)

    def leaf(self, expression: Expression) -> tuple[str, int]:
        if isinstance(expression, Named):
            return expression.quantity.symbol, ATOM
        assert isinstance(expression, Constant)
        text = repr(float(expression.value)).removesuffix(".0").upper()
        return text, NEGATIVE if expression.value < 0 else POWER if "E" in text else ATOM

    def choice(self, test: str, chosen: str, other: str) -> tuple[str, int]:
        return f"IF({test},{chosen},{other})", ATOM

    def call(self, name: str, arguments: list[str]) -> str:
        if len(arguments) > MOST_ARGUMENTS:
            arguments = [self.call(name, arguments[:MOST_ARGUMENTS]), *arguments[MOST_ARGUMENTS:]]
            return self.call(name, arguments)
        return _SPELT.get(name, name.upper() + "({0})").format(",".join(arguments))


@uncollected()
def workbook(entries: list[Entry], notation: Notation, about: list[str]) -> bytes:
    """`about` is the title and then some lines of text."""
    recorder = _Recorder(notation.network, entries[0].update.settings)
    for _ in reenact(recorder, recorder, entries, looks=True):
        if len(recorder.lines[-1][2]) > MOST_COLUMNS:
            raise InputError(_TOO_WIDE)
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        formulas = _Formulas(notation)
        inputs, training = book.add_worksheet("Inputs"), book.add_worksheet("Training")
        free = _write_inputs(book, inputs, recorder, formulas, about)
        error = _write_training(book, training, recorder, formulas)
        inputs.insert_chart(len(about) + 1, free, _chart(book, recorder, error, notation))
    return out.getvalue()


def _write_inputs(
    book: Any, sheet: Any, recorder: _Recorder, formulas: _Formulas, about: list[str]
) -> int:
    """Returns the first column that is free for the chart."""
    bold, notation = book.add_format({"bold": True}), formulas.notation
    heading = book.add_format({"bold": True, "align": "right"})
    editable = book.add_format({"bg_color": "#FFF2B3", "border": 1, "border_color": "#BFBFBF"})
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 24)
    sheet.set_column(1, 60, 11)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.write_string(0, 0, about[0], book.add_format({"bold": True, "font_size": 14}))
    for row, line in enumerate(about[1:], start=1):
        sheet.write_string(row, 0, line)

    def put(row: int, column: int, node: Traced) -> None:
        sheet.write_number(row, column, node, editable)
        formulas.cells[id(node)] = "Inputs!" + xl_rowcol_to_cell(row, column, True, True)

    settings = [
        (f"rate {notation.symbol('eta')}" if symbol == "eta" else symbol, node)
        for (symbol, _), node in sorted(
            recorder.settings_given.items(), key=lambda e: e[0][0] != "eta"
        )
    ]
    weights = [
        (notation.name(node.quantity) + f", set after update {after}" * bool(after), node)
        for after, node in recorder.weights_given
    ]
    row = len(about)
    for title, cells in [("Settings", settings), ("Starting weights", weights)]:
        sheet.write_string(row := row + 1, 0, title, bold)
        for name, node in cells:
            sheet.write_string(row := row + 1, 0, name)
            put(row, 1, node)
        row += 1

    rows = sorted(recorder.rows_given.values(), key=lambda given: given[0] or 0)
    top = max(row, len(about) + 19) + 1
    sheet.write_string(top, 0, "Rows", bold)
    _, fullest = max(rows, key=lambda given: len(given[1]))
    for column, node in enumerate(fullest, start=1):
        sheet.write_string(top, column, notation.name(node.quantity), heading)
    for row, (number, nodes) in enumerate(rows, start=top + 1):
        sheet.write_string(row, 0, f"row {number}" if number else "given in a step")
        for column, node in enumerate(nodes, start=1):
            put(row, column, node)
    return 3


def _heading(node: Traced, notation: Notation) -> str:
    if node.name in ("used", "gathered"):
        assert isinstance(node.owner, Parameter)
        if node.name == "used":
            return notation.name(Quantity.at(node.owner))
        return f"Σ {notation.name(Quantity.at(node.owner, 'gradient'))}"
    # A plain g is what the optimizer gets, which `l2` may yet add to.
    return "clipped " * (node.name == "clipped") + notation.name(node.quantity)


def _write_training(book: Any, sheet: Any, recorder: _Recorder, formulas: _Formulas) -> int:
    """Returns the column of E."""
    firsts: dict[tuple[str, Owner], Traced] = {}
    for _, _, nodes in recorder.lines:
        for node in nodes:
            firsts.setdefault((node.name, node.owner), node)
    ranks = {group: rank for rank, group in enumerate(_COLOURS)}

    def place(key: tuple[str, Owner]) -> tuple[int, int]:
        owner = key[1].uses[0] if isinstance(key[1], Parameter) else key[1]
        return ranks[_group_of(firsts[key])], owner.index if isinstance(owner, Connection) else -1

    columns = {key: LEFT + n for n, key in enumerate(sorted(firsts, key=place))}
    plain, group = book.add_format({"bold": True, "bottom": 1, "align": "right"}), None
    sheet.write_row(1, 0, ["update", "row"], plain)
    for key, column in columns.items():
        style = {"bold": True, "bg_color": _COLOURS[own := _group_of(firsts[key])]}
        name = _heading(firsts[key], formulas.notation)
        sheet.set_column(column, column, max(len(name) + 2, 13))
        sheet.write_string(
            1, column, name, book.add_format(style | {"bottom": 1, "align": "right"})
        )
        if own == group:
            sheet.write_blank(0, column, None, book.add_format(style))
        else:
            sheet.write_string(0, column, group := own, book.add_format(style))
    sheet.freeze_panes(TOP, LEFT)
    sheet.set_landscape()
    sheet.repeat_rows(0, 1)
    sheet.repeat_columns(0, 1)

    for row, (update, number, nodes) in enumerate(recorder.lines, start=TOP):
        sheet.write_row(row, 0, [update, number])
        for node in nodes:
            column = columns[node.name, node.owner]
            formulas.cells[id(node)] = xl_rowcol_to_cell(row, column)
            sheet.write_formula(
                row, column, formulas.formula(node), None, formulas.sign(node) * node + 0.0
            )
    return columns["E", None]


def _chart(book: Any, recorder: _Recorder, column: int, notation: Notation) -> Any:
    chart, last = book.add_chart({"type": "line"}), TOP + len(recorder.lines) - 1
    dots = {"type": "circle", "size": 5, "fill": {"color": "#0072B2"}, "border": {"none": True}}
    chart.add_series(
        {
            "categories": ["Training", TOP, 0, last, 0],
            "values": ["Training", TOP, column, last, column],
            "line": {"color": "#0072B2", "width": 1.5},
            "marker": dots if len(recorder.lines) <= 40 else {"type": "none"},
        }
    )
    chart.set_title({"name": "Error of each row as it is presented", "name_font": {"size": 12}})
    chart.set_x_axis({"name": "update", "interval_unit": max(len(recorder.lines) // 10, 1)})
    faint = {"visible": True, "line": {"color": "#E0E0E0"}}
    chart.set_y_axis(
        {
            "name": "error",
            "min": 0 if recorder.settings.needs_targets else None,
            "major_gridlines": faint,
        }
    )
    chart.set_legend({"none": True})
    chart.set_size({"width": 620, "height": 340})
    return chart
