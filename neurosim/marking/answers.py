"""Reading answers as people type them: one student's lines, or a table of a whole class."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from neurosim.data.header_finding import Hints
from neurosim.data.spelling import tidy, written_number
from neurosim.errors import InputError, listed
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import PARAMETERS, SWEEP_RESULTS, TOTALS
from neurosim.marking.calculations import QuantityInUpdate

MOST_UPDATES = 1000
MOST_STUDENTS = 20_000
_SEPARATOR = re.compile(r"[=≈:\t]|(?<=\S) +(?=[-+−–]?[\d.,])")
_MEANT_AS_QUANTITY = r"(?i)[\[@]|^new |^change |^d\w+/d|^Δ|^[wb]\d+\W|^(delta|[δysb])_?[ho]\d+$"


def read_key(text: str, notation: Notation) -> QuantityInUpdate:
    """`w1`, `new w1`, `w1@3` or `new w1@3`."""
    text = tidy(text)
    if text in notation.labels:
        new, name, update = None, text, None
    else:
        parts = re.fullmatch(r"(?is)(new[ _]+)?(.*?)(?: *@ *(\d{1,9}))?", text)
        assert parts is not None
        new, name, update = parts.groups()
    try:
        quantity = notation.read(name)
    except InputError as error:
        try:
            quantity = notation.read(re.sub(r"\bw\[", "W[", name.lower().replace("de/", "dE/")))
        except InputError:
            raise error from None
    if new and quantity.is_intermediate and quantity.phase == "update" and not quantity.form:
        new = None  # An optimizer's m is the new one already.
    is_past = quantity.form in ("change", "old", "last")
    if quantity.symbol in (*TOTALS, *SWEEP_RESULTS) or (new and is_past):
        raise InputError(f"{text} is not a number of one update, so it cannot be marked.")
    if quantity.symbol == "x" and quantity.units[0] not in notation.network.I:
        raise InputError(f"{text} is a list. Give one input at a time, as X[v,u].")
    if not 1 <= int(update or 1) <= MOST_UPDATES:
        raise InputError(f"updates are counted from 1, up to {MOST_UPDATES:,}.")
    if quantity.symbol in PARAMETERS and quantity.form == "old":
        quantity = quantity.plain
    return QuantityInUpdate(quantity, int(update or 1), bool(new))


@dataclass
class AnswerSheet:
    answers: dict[QuantityInUpdate, Decimal] = field(default_factory=dict)
    lines: dict[QuantityInUpdate, int] = field(default_factory=dict)
    who: dict[str, str] = field(default_factory=dict)
    unreadable: dict[QuantityInUpdate, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_lines(text: str, notation: Notation, file: str | None = None) -> AnswerSheet:
    sheet, skipped = AnswerSheet(), []
    for number, line in enumerate(text.splitlines(), start=1):
        line = re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+|(?:^|\s)(?:#|//|% ).*|^```.*", "", line[:2000])
        for part in filter(str.strip, line.split(";")):
            try:
                if not (answer := _answer(part.strip(), notation)):
                    skipped.append(number)
                    continue
                key, value = answer
                if sheet.answers.setdefault(key, value) != value:
                    earlier = f"has another value on line {sheet.lines[key]}"
                    raise InputError(
                        f"{key.name(notation)} {earlier}. Keep one, or add `new` or @2."
                    )
                sheet.lines.setdefault(key, number)
            except InputError as error:
                error.file, error.line = file, number
                raise
    if not sheet.answers:
        raise InputError("there are no answers in it. Write lines such as y[h1] = 0.593", file=file)
    if skipped:
        sheet.notes.append(f"Passed over what is not an answer, on line {listed(skipped, 5)}.")
    return sheet


def _answer(line: str, notation: Notation) -> tuple[QuantityInUpdate, Decimal] | None:
    """None for a heading or a name. In `y = 1/(1 + 0.69) = 0.59`, the last part is the answer."""
    typed = re.split("[=≈]", line)[-1]
    errors = []
    for cut in list(_SEPARATOR.finditer(line))[:20]:
        try:
            key = read_key(line[: cut.start()], notation)
        except InputError as error:
            errors += [error] * (cut[0] in "=≈" or "[" in line)
            continue
        typed = re.split("[=≈]", line[cut.end() :])[-1].strip()
        if not typed.strip("_?.… "):
            return None  # A question that was left blank.
        if (value := written_number(re.sub(r"(?<=\d)(\.\.\.|…|[.,])$", "", typed))) is None:
            if line[: cut.start()].strip() in notation.network and any(map(str.isalpha, typed)):
                return None  # A unit's formula, copied from the question.
            raise InputError(f"'{typed[:40]}' is not a number. Write it like -0.1385 or 4.4e-4.")
        return key, value
    if errors and ("[" in line or written_number(typed) is not None):
        raise errors[0]
    return None


def read_class(
    path: Path, notation: Notation
) -> tuple[list[QuantityInUpdate], Iterator[AnswerSheet]]:
    """A row for each student. Columns that are not named after a quantity say who it is."""
    from neurosim.data.reading import read

    table = read(path, Hints(header=True, as_typed=True))
    if len(table.lines) > MOST_STUDENTS:
        raise InputError(
            f"the limit is {MOST_STUDENTS:,} students. Split the file.", file=str(path)
        )
    keys: dict[QuantityInUpdate, list[str]] = {}
    others = {}
    for column in table.columns:
        try:
            key = read_key(column.name, notation)
        except InputError as error:
            if re.search(_MEANT_AS_QUANTITY, column.name):
                raise InputError(f"in the header, {error.message}", file=str(path)) from None
            others[column.name] = column.texts()
            continue
        if keys.setdefault(key, texts := column.texts()) is not texts:
            raise InputError(f"two columns hold {key.name(notation)}. Keep one.", file=str(path))
    if not keys:
        message = "no column is named after a quantity. Head them like y[h1], with a row a student."
        raise InputError(message, file=str(path))

    def sheets() -> Iterator[AnswerSheet]:
        for row, line in enumerate(table.lines.tolist()):
            sheet = AnswerSheet(
                who={name: cells[row] for name, cells in others.items()} or {"line": str(line)}
            )
            for key, cells in keys.items():
                if (value := written_number(cells[row])) is not None:
                    sheet.answers[key] = value
                elif cells[row]:
                    sheet.unreadable[key] = cells[row]
            yield sheet

    return list(keys), sheets()
