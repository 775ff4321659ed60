"""A network drawn in a document's own language: TikZ for LaTeX, and Mermaid for Markdown."""

import math
import re
from collections.abc import Iterator

from neurosim.errors import counted
from neurosim.explain.quantity import Quantity
from neurosim.model.unit import Connection
from neurosim.reports.contents import DrawingContent
from neurosim.reports.formats.equation_printers import LatexPrinter
from neurosim.reports.numbers import number
from neurosim.reports.pictures.circuit_positions import Circuit, is_circuit, place_of
from neurosim.reports.pictures.network_picture import own_name
from neurosim.reports.pictures.shapes import Point, text_width
from neurosim.reports.pictures.unit_positions import Diagram

_FILLS = {"I": "black!6", "H": "white", "O": "black!16"}
_SIGNS = {"+": "+", "−": "-", "×": r"\times", "÷": r"\div", "=": "="}
PIXEL, WIDEST, TALLEST = 0.022, 15, 16
"""In cm."""


def _circuit(drawing: DrawingContent, digits: int) -> Circuit:
    return Circuit(drawing.notation.network, text_width("0" * (digits + 3)), with_pass=False)


def _valued(drawing: DrawingContent, digits: int, connection: Connection, unnamed: str = "") -> str:
    """In LaTeX, after its own name, or else after the symbol `unnamed`."""
    printer, name = LatexPrinter(drawing.notation, digits), own_name(drawing.notation, connection)
    before = printer.word(name) if name else unnamed and printer.quantity(Quantity(unnamed))
    value = printer.number(drawing.weights[connection.index], digits)
    return f"${before}={value}$" if before else f"${value}$"


def tikz(drawing: DrawingContent, digits: int) -> str:
    draw = _tikz_circuit if is_circuit(drawing.notation.network) else _tikz_layers
    return "\n".join([*draw(drawing, digits), r"\end{tikzpicture}\end{center}"])


def _tikz_circuit(drawing: DrawingContent, digits: int) -> list[str]:
    circuit, printer = _circuit(drawing, digits), LatexPrinter(drawing.notation, digits)
    scale = min(1, WIDEST / PIXEL / circuit.right, TALLEST / PIXEL / (circuit.bottom - circuit.top))
    style = rf">=stealth, font=\small, x={PIXEL}cm, y=-{PIXEL}cm, scale={scale:.3f}"
    lines = [rf"\begin{{center}}\begin{{tikzpicture}}[{style}, transform shape]"]

    def at(point: Point) -> str:
        return f"({point[0]:.0f},{point[1]:.0f})"

    def write(text: str, x: float, y: float, side: str = "") -> None:
        lines.append(rf"\node[{side}{', ' * bool(side)}inner sep=2pt] at {at((x, y))} {{{text}}};")

    def marked(mark: str) -> str:
        if mark.startswith("^"):
            return f"$(\\cdot)^{{{mark[1:].replace('−', '-')}}}$"
        words = (_SIGNS.get(word) or printer.text(word.replace("−", "-")) for word in mark.split())
        return "$" + r"\;".join(words) + "$"

    for wire in circuit.wires:
        lines.append(rf"\draw[->, black!60] {' -- '.join(map(at, wire.points))};")
        if (spot := wire.caption) and wire.connection.unit.gate:
            write(rf"\scriptsize {place_of(wire.connection)}", spot.end, spot.y, "above left")
        elif spot:
            text = _valued(drawing, digits, wire.connection)
            write(text, (spot.x + spot.end) / 2, spot.y, "above")
    for part in circuit.parts:
        unit, leaf, (x, y) = part.unit, part.leaf, part.centre
        corners = (
            f"rounded corners={PIXEL * scale * (3 if part.boxed else part.radius - 0.5):.3f}cm"
        )
        box = f"{at((part.x, y - part.radius))} rectangle {at((part.right, y + part.radius))}"
        lines.append(rf"\draw[fill={_FILLS[unit.set if unit else 'H']}, {corners}] {box};")
        name = f"${printer.word(part.name)}$"
        if leaf and not leaf.parameter.name:
            name = f"${printer.number(leaf.parameter.value, 12)}$"
        elif leaf:
            value = printer.number(drawing.weights[leaf.index], digits)
            write(f"${value}$", part.right, y, "above right")
        if unit and unit.gate:
            write(marked(part.mark), x, y)
            write(rf"\scriptsize {name}", x, y + part.radius, "below")
        else:
            write(name, *((x, y) if part.mark else (x, y - part.radius - 10)))
        if unit and unit.bias and drawing.biases and circuit.labels_weights:
            write(_valued(drawing, digits, unit.bias, "b"), x, y + part.radius, "below")
        if unit and unit.set == "O" and not unit.outgoing:
            lines.append(rf"\draw[->, black!60] {at((part.right, y))} -- {at((part.end, y))};")
    return lines


def _tikz_layers(drawing: DrawingContent, digits: int) -> list[str]:
    diagram, printer = Diagram(drawing.notation.network), LatexPrinter(drawing.notation, digits)
    width, height = diagram.size
    scale = min(1.8, 12 / max(width, 1), 9 / max(height, 1))
    radius, font = (0.45 if diagram.folded else 0.23), r"\small" if scale > 1.5 else r"\tiny"

    def at(point: Point) -> str:
        return f"({point[0] * scale:.2f},{-point[1] * scale:.2f})"

    lines = [rf"\begin{{center}}\begin{{tikzpicture}}[>=stealth, font={font}]"]
    for link in diagram.links:
        ends = link.points[0], link.points[-1]
        outside = [p for p in link.points if all(math.dist(p, end) > radius for end in ends)]
        points = outside if len(link.route) > 2 else [outside[0], outside[-1]]
        lines.append(rf"\draw[->, black!60] {' -- '.join(map(at, points))};")
    for link in (link for link in diagram.links if link.label):
        style = f"fill=white, inner sep=1pt, rotate={link.angle:.0f}"
        text = _valued(drawing, digits, link.weight) if link.weight else link.count
        lines.append(rf"\node[{style}] at {at(link.label or (0, 0))} {{{text}}};")
    for node in diagram.nodes:
        unit, (x, y) = node.units[0], diagram.at(node)
        size = f"minimum size={2 * radius * scale:.2f}cm, inner sep=0"
        lines.append(rf"\node[draw, circle, fill={_FILLS[unit.set]}, {size}] at {at((x, y))} {{}};")
        name, folded = f"${printer.word(node.name)}$", len(node.units) > 1
        inside = counted(len(node.units), "unit") if folded else name * (len(node.name) <= 4)
        lines.append(rf"\node at {at((x, y))} {{{inside}}};")
        if inside != name:
            side, spot = diagram.beside(node, radius + 0.03)
            lines.append(rf"\node[{side}, fill=white, inner sep=1pt] at {at(spot)} {{{name}}};")
        if drawing.biases and unit.bias and not folded and any(k.label for k in diagram.links):
            bias = _valued(drawing, digits, unit.bias, "b")
            lines.append(rf"\node[below] at {at((x, y + radius))} {{{bias}}};")
    return lines


def _escaped(text: str) -> str:
    return re.sub(r"[^\w …]|_", lambda found: f"#{ord(found[0])};", text)


def _given(drawing: DrawingContent, digits: int, connection: Connection) -> str:
    name, value = connection.parameter.name, number(drawing.weights[connection.index], digits)
    return f"{_escaped(name)} = {value}" if name else value


def mermaid(drawing: DrawingContent, digits: int) -> str:
    draw = _mermaid_circuit if is_circuit(drawing.notation.network) else _mermaid_layers
    return "\n".join(["```mermaid", "flowchart LR", *draw(drawing, digits), "```"])


def _arrow(sender: str, caption: str, receiver: str) -> str:
    caption = f'|"{caption}"|' if caption else ""
    return f"  {sender} -->{caption} {receiver}"


def _mermaid_circuit(drawing: DrawingContent, digits: int) -> Iterator[str]:
    circuit = _circuit(drawing, digits)
    ids = {part: f"n{number}" for number, part in enumerate(circuit.parts)}
    for part, id in ids.items():
        text = _escaped(part.name)
        if part.leaf and part.leaf.parameter.name:
            text = _given(drawing, digits, part.leaf)
        elif part.unit and part.unit.gate:
            text += f": {_escaped(part.mark)}"
        yield f'  {id}["{text}"]' if part.boxed else f'  {id}(("{text}"))'
    for wire in circuit.wires:
        caption = place_of(wire.connection)
        if wire.caption and not wire.connection.unit.gate:
            caption = _given(drawing, digits, wire.connection)
        yield _arrow(ids[wire.sender], caption, ids[wire.receiver])


def _mermaid_layers(drawing: DrawingContent, digits: int) -> Iterator[str]:
    diagram = Diagram(drawing.notation.network)
    ids = {node: f"n{number}" for number, node in enumerate(diagram.nodes)}
    for node, id in ids.items():
        yield f'  {id}(("{_escaped(node.name)}"))'
    for link in diagram.links:
        caption = _given(drawing, digits, link.weight) if link.weight else link.count
        yield _arrow(ids[link.route[0]], caption if link.label else "", ids[link.route[-1]])
