"""Training as a spreadsheet of live formulas, each of them one of the core's equations."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from neurosim.errors import InputError
from neurosim.explain.expression import (
    Builder,
    Constant,
    Expression,
    Named,
    Operation,
    negated,
    quantity_of,
)
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import Quantity
from neurosim.explain.replay import reenact
from neurosim.explain.tracing import Traced, Tracer, given
from neurosim.maths.primitives import greatest, ln_sum_exp
from neurosim.model import equations as eq
from neurosim.model.equations import Vector
from neurosim.model.network import Network
from neurosim.model.passes import Owner
from neurosim.model.scheduler import Pass
from neurosim.model.unit import Parameter
from neurosim.reports.formats.equation_printers import ATOM, NEGATIVE, POWER, PRODUCT, Printer
from neurosim.training.story import Entry, Limit

MOST_CELLS = 1_000_000
MOST_COLUMNS = 16_000
LONGEST_FORMULA = 8000
MOST_TERMS = 570
MOST_ARGUMENTS = 255
_IN_PASSING = "own", "back", "layer", "mean", "decayed", "correction"
_GROUPS = {
    "Row": ("#F2F2F2", ["x", "d"]),
    "Weights used": ("#FFF7DC", ["used"]),
    "Forward": ("#E3F0FB", ["z", "s", "max s", "L", "y", "e", "E"]),
    "Error signals": ("#FDE9DC", ["slope", "delta", "signal"]),
    "Gradients": ("#EFE6F7", ["gradient", "gathered"]),
    "Update": ("#E4F4E4", ["c1", "c2", "m", "v", "size", "kept", "change"]),
    "New weights": ("#FFF7DC", ["W", "b"]),
}
_GROUP_OF = {name: group for group, (_, names) in _GROUPS.items() for name in names}
_TOO_WIDE = f"this network needs over {MOST_COLUMNS:,} columns. Use a smaller one."
_TOO_LONG = "a unit has more connections than one formula can hold. Use fewer."
TOP, LEFT = 2, 2
"""Rows of headings, and columns of counts, before the formulas."""


def same(value: float) -> float:
    return value


def largest(s: Vector) -> float:
    return greatest(s)


def shifted_scale(s: Vector, shift: float) -> float:
    return ln_sum_exp(s, shift)


def limit_for(network: Network) -> Limit:
    """How many rows a sheet can hold. A network that is too wide for any is refused at once."""
    columns = 4 * len(network.parameters()) + 5 * len(network.units("HO"))
    if columns > MOST_COLUMNS:
        raise InputError(_TOO_WIDE)
    if any(max(len(unit.incoming), len(unit.outgoing)) > MOST_TERMS for unit in network):
        raise InputError(_TOO_LONG)

    def refusal(updates: int) -> str:
        mend = f"--updates {updates} or fewer" if updates else "a smaller network or batch"
        return f"that is more than a workbook can hold. Use {mend}."

    return Limit(MOST_CELLS // (5 * len(network.parameters()) + 6 * len(network)), refusal)


class _Recorder(Tracer):
    """Keeps each row's numbers as a line of the sheet, and what was given as input cells."""

    def __init__(self, *arguments: Any) -> None:
        self.lines: list[tuple[int, int | None, list[Traced]]] = []
        self.settings_given: dict[tuple[str, float], Traced] = {}
        self.weights_given: list[tuple[int, Traced]] = []
        self.rows_given: dict[Any, tuple[int | None, list[Traced]]] = {}
        super().__init__(*arguments)

    def setting(self, symbol: str, value: float) -> Traced:
        return self.settings_given.setdefault((symbol, value), super().setting(symbol, value))

    def assign(self, parameter: Parameter, value: float) -> None:
        if parameter.source or self.settings.biases != "none":
            self.weights_given.append((self.updates, node := given(value, parameter)))
            value = node
        parameter.value = value

    def compute(
        self, name: str, owner: Owner, equation: Callable[..., float], *operands: Any
    ) -> Traced:
        if equation is eq.softmax_scale:
            # The shift gets a cell, or each term of the formula would spell it out again.
            operands = *operands, self.compute("max s", None, largest, *operands)
            equation = shifted_scale
        node = super().compute(name, owner, equation, *operands)
        if name not in _IN_PASSING:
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
        for w in self.parameters:
            if isinstance(w.value, Traced):
                w.value = self.compute("used", w, same, w.value)
        self.start_forward(x, d or None)


class _Formulas(Printer):
    signs = {sign: sign for sign in ("+", "-", "*", ">", ">=", "<", "<=")}  # noqa: RUF012
    signs |= {"neg": "-", "wide *": "*"}

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.cells: dict[int, str] = {}
        self._builder = Builder(self._operand, most=None)

    def sign(self, node: Traced) -> int:
        return self.notation.sign(quantity_of(node))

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
        spelt = {"exp": "EXP(MIN({},709))", "log1p": "LN(1+{})", "sgn": "SIGN({})"}
        return spelt.get(name, name.upper() + "({})").format(",".join(arguments))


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

    rosenblatt = recorder.settings.rule == "rosenblatt"
    settings = [
        (f"rate {notation.symbol('eta')}" if symbol == "eta" else symbol, node)
        for (symbol, value), node in recorder.settings_given.items()
        if value or symbol == "eta" or (symbol == "margin" and rosenblatt)
    ]
    weights = [
        (notation.name(quantity_of(node)) + f", set after update {after}" * bool(after), node)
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
        sheet.write_string(top, column, notation.name(quantity_of(node)), heading)
    for row, (number, nodes) in enumerate(rows, start=top + 1):
        sheet.write_string(row, 0, f"row {number}" if number else "given in a step")
        for column, node in enumerate(nodes, start=1):
            put(row, column, node)
    return 3


def _heading(node: Traced, notation: Notation) -> str:
    if node.name in ("used", "gathered"):
        assert isinstance(node.owner, Parameter)
        if node.name == "used":
            return notation.name(Quantity.of(node.owner))
        return f"Σ {notation.name(Quantity.of(node.owner, 'gradient'))}"
    return notation.name(quantity_of(node))


def _write_training(book: Any, sheet: Any, recorder: _Recorder, formulas: _Formulas) -> int:
    """Returns the column of E."""
    firsts: dict[tuple[str, Owner], Traced] = {}
    for _, _, nodes in recorder.lines:
        for node in nodes:
            firsts.setdefault((node.name, node.owner), node)
    ranks = {group: rank for rank, group in enumerate(_GROUPS)}

    def place(key: tuple[str, Owner]) -> tuple[int, int]:
        return ranks[_GROUP_OF[key[0]]], getattr(key[1], "index", 0)

    columns = {key: LEFT + n for n, key in enumerate(sorted(firsts, key=place))}
    plain, group = book.add_format({"bold": True, "bottom": 1, "align": "right"}), None
    sheet.write_row(1, 0, ["update", "row"], plain)
    for key, column in columns.items():
        style = {"bold": True, "bg_color": _GROUPS[_GROUP_OF[key[0]]][0]}
        name = _heading(firsts[key], formulas.notation)
        sheet.set_column(column, column, max(len(name) + 2, 13))
        sheet.write_string(
            1, column, name, book.add_format(style | {"bottom": 1, "align": "right"})
        )
        if _GROUP_OF[key[0]] == group:
            sheet.write_blank(0, column, None, book.add_format(style))
        else:
            sheet.write_string(0, column, group := _GROUP_OF[key[0]], book.add_format(style))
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
    chart.set_y_axis({"name": "error", "min": 0, "major_gridlines": faint})
    chart.set_legend({"none": True})
    chart.set_size({"width": 620, "height": 340})
    return chart
