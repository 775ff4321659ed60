"""Moodle XML: a category for each variant, with a numerical question for each number asked."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from neurosim.reports.blocks import Block, Text
from neurosim.reports.formats.html_writer import HtmlWriter
from neurosim.reports.formats.writers import TextWriter


@dataclass
class Answer:
    value: float
    tolerance: float
    feedback: str


@dataclass
class Question:
    name: str
    prompt: str
    right: Answer
    wrong: list[Answer]
    working: str


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = TextWriter(0).escape(text)
    return element


def _as_html(block: Block) -> str:
    return HtmlWriter(6).block(block).replace("<table>", '<table border="1" cellpadding="4">')


def quiz(course: str, variants: Iterable[tuple[str, list[Block], list[Question]]]) -> bytes:
    """Each variant has its name, what is given, and its questions."""
    root = Element("quiz")
    for name, given, questions in variants:
        # A slash parts categories, and is doubled to stand for itself.
        path = "/".join(["$course$", *(part.replace("/", "//") for part in (course, name))])
        _text(SubElement(root, "question", type="category"), "category", path)
        preamble = "".join(map(_as_html, given))
        for question in questions:
            element = SubElement(root, "question", type="numerical")
            _text(element, "name", f"{name}: {question.name}")
            _text(
                element, "questiontext", preamble + _as_html(Text(question.prompt)), format="html"
            )
            working = html.escape(question.working).replace("\n", "<br>")
            _text(element, "generalfeedback", f"<pre>{working}</pre>", format="html")
            SubElement(element, "defaultgrade").text = "1"
            # The first answer that matches counts, so the right one leads.
            for answer in [question.right, *question.wrong]:
                fraction = "100" if answer is question.right else "0"
                choice = _text(element, "answer", f"{answer.value:.12g}", fraction=fraction)
                _text(choice, "feedback", _as_html(Text(answer.feedback)), format="html")
                SubElement(choice, "tolerance").text = f"{answer.tolerance:.12f}".rstrip("0")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
