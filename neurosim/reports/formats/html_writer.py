"""Blocks as HTML, for notebooks and the page. The maths needs no script or font, and wraps."""

import base64
import re
from collections.abc import Sequence
from html import escape

from neurosim.explain.expression import Expression
from neurosim.reports.contents import (
    DrawingContent,
    PictureContent,
    TableContent,
    TextContent,
    WorkingContent,
)
from neurosim.reports.formats.equation_lines import General, Worked, laid_out
from neurosim.reports.formats.equation_printers import TextPrinter
from neurosim.reports.formats.writers import TextWriter
from neurosim.reports.numbers import number

MATHS_STYLE = """
.ns-line{font-family:'Latin Modern Math','STIX Two Text',Cambria,Georgia,serif;font-size:1.12em;
line-height:1.75;display:grid;grid-template-columns:auto 1fr;column-gap:.3em;align-items:baseline}
.ns-line>span+span{grid-column:2}.ns-general{display:block;color:#0b5a8a}
.ns-line sub,.ns-line sup{line-height:0;font-size:.72em}
.ns-over{display:inline-flex;flex-direction:column;vertical-align:middle;text-align:center;
line-height:1.3;margin:0 .12em}.ns-over>span{padding:0 .2em .12em}
.ns-over>span+span{border-top:1px solid}
"""


class HtmlPrinter(TextPrinter):
    signs = {key: escape(sign) for key, sign in TextPrinter.signs.items()} | {"*": "\xa0·\xa0"}

    def word(self, word: str) -> str:
        found = re.fullmatch(r"([^\W\d_])_?(\d*)", word)
        return (
            f"<i>{found[1]}</i>" + f"<sub>{found[2]}</sub>" * bool(found[2])
            if found
            else escape(word)
        )

    def indexed(self, symbol: str, units: Sequence[str]) -> str:
        return f"{symbol}<sub>{escape(','.join(units))}</sub>"

    def derivative(self, top: str, bottom: str) -> str:
        return self.partial(top, bottom)

    def marked(self, mark: str, name: str) -> str:
        return f"{mark}\xa0{name}"

    def number(self, value: float, digits: int) -> str:
        text = re.sub(r"e\+?(-?)0*(\d+)", r"×10<sup>\1\2</sup>", number(value, digits))
        return text.replace("-", "−")

    def _over(self, top: str, bottom: str) -> str:
        return f'<span class="ns-over"><span>{top}</span><span>{bottom}</span></span>'

    def partial(self, top: str, bottom: str) -> str:
        return self._over(f"∂{top}", f"∂{bottom}")

    def fraction(self, top: Expression, bottom: Expression) -> str:
        return self._over(self(top), self(bottom))

    def power(self, base: str, exponent: Expression) -> str:
        return f"{base}<sup>{self(exponent)}</sup>"

    def sigma(self, index: str, over: str, term: str) -> str:
        return f"∑<sub>{index}∈{over}</sub> {term}"

    def call(self, name: str, arguments: list[str]) -> str:
        if name == "f′":
            return f"{self.word(self.notation.symbol('f'))}\u200a′({arguments[0]})"
        return super().call(name, arguments)


def equation(subject: str, sides: list[str]) -> str:
    equals = "".join(f"<span>= {side}</span>" for side in sides)
    return f'<div class="ns-line"><span>{subject}</span>{equals}</div>'


def general(text: str) -> str:
    return f'<div class="ns-line ns-general">{text}</div>'


class HtmlWriter(TextWriter):
    def text(self, block: TextContent) -> str:
        tag = {"title": "h2", "heading": "h3"}.get(block.kind, "p")
        return "".join(f"<{tag}>{escape(line)}</{tag}>" for line in block.text.splitlines() if line)

    def table(self, table: TableContent) -> str:
        rows, note = self.shown(table)
        numeric = [
            not any(isinstance(row[n], str | list) for row in rows)
            for n in range(len(table.columns))
        ]

        def line(tag: str, cells: list[str]) -> str:
            sides = ("" if is_number else ' style="text-align:left"' for is_number in numeric)
            return (
                "<tr>"
                + "".join(
                    f"<{tag}{s}>{escape(c)}</{tag}>" for s, c in zip(sides, cells, strict=True)
                )
                + "</tr>"
            )

        body = "".join(line("td", [self.cell(cell) for cell in row]) for row in rows)
        head = f"<caption>{escape(table.title)}</caption><thead>{line('th', table.columns)}</thead>"
        return f"<table>{head}<tbody>{body}</tbody></table>{self.text(TextContent(note.strip()))}"

    def working(self, block: WorkingContent) -> str:
        lines = [f"<style>{MATHS_STYLE}</style>"]
        for part in laid_out(block, HtmlPrinter(block.notation, self.digits)):
            match part:
                case Worked(subject, sides, short):
                    lines.append(equation(subject, [" = ".join(sides)] if short else sides))
                case General(text):
                    lines.append(general(text))
                case str(text):
                    lines.append(self.text(TextContent(text)) or '<div style="height:.6em"></div>')
        return "".join(lines)

    def drawing(self, block: DrawingContent) -> str:
        return ""

    def picture(self, block: PictureContent) -> str:
        data = base64.b64encode(block.render("svg")).decode()
        source = f"data:image/svg+xml;base64,{data}"
        return f'<img alt="{block.kind}" style="max-width:100%" src="{source}">'
