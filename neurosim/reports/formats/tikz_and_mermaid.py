"""A network drawn in a document's own language: TikZ for LaTeX, and Mermaid for Markdown."""

import math
import re

from neurosim.errors import counted
from neurosim.explain.quantity import Quantity
from neurosim.model.unit import Connection
from neurosim.reports.contents import DrawingContent
from neurosim.reports.formats.equation_printers import LatexPrinter
from neurosim.reports.numbers import number
from neurosim.reports.pictures.unit_positions import Diagram, Link, Point

_FILLS = {"I": "black!6", "H": "white", "O": "black!16"}


def _caption(drawing: DrawingContent, link: Link, digits: int) -> str:
    if len(link.weights) > 1:
        return counted(len(link.weights), "weight")
    return number(drawing.weights[link.weights[0].index], digits)


def tikz(drawing: DrawingContent, digits: int) -> str:
    diagram, printer = Diagram(drawing.notation.network), LatexPrinter(drawing.notation, digits)
    width, height = diagram.size
    scale = min(1.8, 12 / max(width, 1), 9 / max(height, 1))
    radius, font = (0.45 if diagram.folded else 0.23), r"\small" if scale > 1.5 else r"\tiny"

    def at(point: Point) -> str:
        return f"({point[0] * scale:.2f},{-point[1] * scale:.2f})"

    def valued(parameter: Connection, always: bool) -> str:
        quantity, value = Quantity.at(parameter), drawing.weights[parameter.index]
        name = printer.quantity(quantity if drawing.notation.label(quantity) else Quantity("b"))
        named = always or drawing.notation.label(quantity)
        return f"${name + '=' if named else ''}{printer.number(value, digits)}$"

    lines = [rf"\begin{{center}}\begin{{tikzpicture}}[>=stealth, font={font}]"]
    for link in diagram.links:
        ends = link.points[0], link.points[-1]
        outside = [p for p in link.points if all(math.dist(p, end) > radius for end in ends)]
        points = outside if len(link.route) > 2 else [outside[0], outside[-1]]
        lines.append(rf"\draw[->, black!60] {' -- '.join(map(at, points))};")
    for link in (link for link in diagram.links if link.label):
        style = f"fill=white, inner sep=1pt, rotate={link.angle:.0f}"
        text = (
            _caption(drawing, link, digits) if link.weights[1:] else valued(link.weights[0], False)
        )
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
            lines.append(rf"\node[below] at {at((x, y + radius))} {{{valued(unit.bias, True)}}};")
    return "\n".join([*lines, r"\end{tikzpicture}\end{center}"])


def mermaid(drawing: DrawingContent, digits: int) -> str:
    diagram = Diagram(drawing.notation.network)
    ids = {node: f"n{number}" for number, node in enumerate(diagram.nodes)}
    lines = ["```mermaid", "flowchart LR"]
    for node, name in ids.items():
        text = re.sub(r"[^\w …]|_", lambda found: f"#{ord(found[0])};", node.name)
        lines.append(f'  {name}(("{text}"))')
    for link in diagram.links:
        caption = f'|"{_caption(drawing, link, digits)}"|' if link.label else ""
        lines.append(f"  {ids[link.route[0]]} -->{caption} {ids[link.route[-1]]}")
    return "\n".join([*lines, "```"])
