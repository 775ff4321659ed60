"""Marking a sheet or a class, and what is said about it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from neurosim.data.rows import Rows
from neurosim.errors import InputError, counted, listed
from neurosim.explain.derivation import Deriver
from neurosim.explain.expression import negated
from neurosim.explain.notation import Notation
from neurosim.files import read_bytes, text_of
from neurosim.marking.answers import AnswerSheet, read_class, read_lines
from neurosim.marking.calculations import Calculation, QuantityInUpdate
from neurosim.marking.marker import Marked, Marker, limit_for
from neurosim.marking.rounding import decimals_of
from neurosim.reports.blocks import Block, Group, Table, Text, Working
from neurosim.reports.contents import Cell, Precise
from neurosim.reports.numbers import number
from neurosim.training.story import Limit, Story

TABLES = ".csv", ".tsv", ".xlsx", ".xls", ".ods"


@dataclass(repr=False)
class Report(Group):
    data: dict[str, Any]
    """What `--format json` gives."""
    passed: bool

    @property
    def causes(self) -> list[str]:
        return [cause["id"] for cause in self.data.get("causes", self.data.get("tally", []))]


def check(
    answers: Mapping[str, object] | str | Path,
    story: Callable[[int, Limit], Story],
    notation: Notation,
    rows: Rows,
    decimals: int | None = None,
) -> Report:
    """`answers` is a file, or quantities with their values."""

    def marker_for(keys: list[QuantityInUpdate], sheet: AnswerSheet, file: str | None) -> Marker:
        updates = max(key.update for key in keys)
        entries = story(updates, limit_for(notation.network)).to_mark(updates)
        marker = Marker(entries, keys, notation, rows)
        for key in (key for key in keys if key not in marker.right.places):
            why = f"under rule: {marker.settings.rule}"
            if not entries[0].update.rows:
                why = "here, as the scenario only runs forward"
            message = f"{key.name(notation)} has no value {why}."
            raise InputError(f"{message} Leave it out.", file=file, line=sheet.lines.get(key))
        return marker

    file = None if isinstance(answers, Mapping) else str(answers)
    if isinstance(answers, Mapping):
        text = "\n".join(f"{name} = {value}" for name, value in answers.items())
    elif Path(answers).suffix.lower() in TABLES:
        keys, sheets = read_class(Path(answers), notation)
        return _gradebook(marker_for(keys, AnswerSheet(), file), keys, sheets, decimals)
    else:
        text = text_of(read_bytes(Path(answers), 1), str(answers))
    try:
        sheet = read_lines(text, notation, file)
    except InputError as error:
        error.line = error.line if file else None
        raise
    marker = marker_for(list(sheet.answers), sheet, file)
    marked = marker.mark(sheet.answers, decimals)
    blocks = [*map(Text, sheet.notes), *_feedback(marker, marked)]
    return Report(blocks, _data(marker, marked), marked.first_wrong is None)


def _data(marker: Marker, marked: Marked) -> dict[str, Any]:
    notation, first = marker.notation, marked.first_wrong
    answers = [
        {
            "quantity": key.name(notation),
            "given": float(given),
            "expected": marker.expected(key),
            "verdict": marked.verdicts[key],
        }
        for key, given in marked.answers.items()
    ]
    causes = [{"id": cause.id, "message": cause.message} for cause in marked.causes]
    named = first and first.name(notation)
    return {"answers": answers, "first_wrong": named, "causes": causes, "remarks": marked.remarks}


def _feedback(marker: Marker, marked: Marked) -> Iterator[Block]:
    notation, first = marker.notation, marked.first_wrong
    places = {key: decimals_of(given) for key, given in marked.answers.items()}
    rows: list[list[Cell]] = [
        [
            key.name(notation),
            f"{marked.answers[key]:f}",
            Precise(marker.expected(key), places[key]),
            verdict,
        ]
        for key, verdict in marked.verdicts.items()
    ]
    counts = Counter(marked.verdicts.values())
    note = "'follows' is right, given your own earlier numbers." * ("follows" in counts)
    title = ", ".join(f"{counts[v]} {v}" for v in ("right", "follows", "wrong") if counts[v])
    yield Table(
        f"Answers in the order of working: {title}",
        ["quantity", "given", "expected", "verdict"],
        rows,
        note,
    )
    if first:
        right = number(marker.expected(first), max(places[first], 4))
        given = f"{marked.answers[first]:f}"
        yield Text(f"The first wrong number is {first.name(notation)}: {given} for {right}.")
    yield from map(Text, marked.remarks)
    for cause in marked.causes:
        yield Text(cause.id, "heading")
        yield Text(cause.message)
        if first and cause.calculation and (key := _parting(marker, cause.calculation, first)):
            for heading, calculation in [
                ("Your working", cause.calculation),
                ("The right working", marker.right),
            ]:
                yield from (Text(f"{heading}:"), *working_of(calculation, key, notation))
    if first and not any(
        cause.calculation and not cause.calculation.way.flips for cause in marked.causes
    ):
        yield from (Text("The right working:"), *working_of(marker.right, first, notation))


def _parting(
    marker: Marker, calculation: Calculation, first: QuantityInUpdate
) -> QuantityInUpdate | None:
    """The earliest number behind `first` at which `calculation` leaves the right one."""
    behind = set(calculation.ancestors(calculation.places[first][0]))
    for key in sorted(marker.right.places, key=calculation.places.__getitem__):
        gap = abs(abs(calculation.value(key)) - abs(marker.right.value(key)))
        turned = not calculation.way.flips and calculation.value(key) * marker.right.value(key) < 0
        if calculation.places[key][0] in behind and (gap > 1e-13 or turned):
            return key
    return None if calculation.way.flips else first


def working_of(
    calculation: Calculation, key: QuantityInUpdate, notation: Notation
) -> Iterator[Block]:
    place, sign = calculation.places[key]
    if place < 0 or calculation.nodes[place].equation is None:
        yield Text(f"{key.name(notation)} is simply {number(calculation.value(key))}.")
        return
    node, deriver, asked = calculation.nodes[place], Deriver(notation), key.quantity
    step = deriver.step(node)
    if asked.is_parameter and not asked.form:
        asked = asked._replace(form=step.subject.quantity.form)
    if asked != step.subject.quantity:
        # One number may have several names, some for its negative: δ and dE/ds, or b and θ.
        if deriver.named(node)[1] != (sign < 0):
            step.expression = negated(step.expression)
        step.subject = replace(step.subject, quantity=asked, value=calculation.value(key))
    step.general = False
    yield Working([step], notation)


def _gradebook(
    marker: Marker,
    keys: list[QuantityInUpdate],
    sheets: Iterable[AnswerSheet],
    decimals: int | None,
) -> Report:
    notation, students, tally = marker.notation, [], Counter[str]()
    rows: list[list[Cell]] = []
    messages = {"unexplained": "No one known cause fits."}
    for sheet in sheets:
        marked = marker.mark(sheet.answers, decimals)
        counts, data = Counter(marked.verdicts.values()), _data(marker, marked)
        marks, blank = counts["right"] + counts["follows"], len(keys) - len(sheet.answers)
        causes = marked.causes if marked.first_wrong else []
        said = [f"The first wrong number is {data['first_wrong']}."] * bool(marked.first_wrong)
        said += [*marked.remarks, *(cause.message for cause in marked.causes)]
        said += [
            f"Could not read {key.name(notation)}: '{text[:30]}'."
            for key, text in sheet.unreadable.items()
        ]
        if left := blank - len(sheet.unreadable):
            said.append(f"{counted(left, 'answer')} left blank.")
        feedback = " ".join(said) or "All right."
        tally.update([cause.id for cause in causes] or ["unexplained"] * bool(marked.first_wrong))
        messages |= {
            c.id: c.calculation.cause.message
            if c.calculation and c.calculation.cause
            else "One number slipped."
            for c in causes
        }
        students.append(
            {
                "student": sheet.who,
                "marks": marks,
                "out_of": len(keys),
                **data,
                "feedback": feedback,
            }
        )
        rows.append(
            [*sheet.who.values(), marks, len(keys), counts["follows"], counts["wrong"], blank]
        )
        rows[-1] += [data["first_wrong"], " ".join(cause.id for cause in causes), feedback]
    who = list(sheet.who)
    columns = [
        *who,
        "marks",
        "out of",
        "follows",
        "wrong",
        "missing",
        "first wrong",
        "causes",
        "feedback",
    ]
    note = "An answer that is right, or follows from the student's own numbers, earns a mark."
    note += f" Not marked, but taken to say who the student is: {listed(who)}."
    book = Table(f"Gradebook of {counted(len(rows), 'student')}", columns, rows, note)
    counted_up: list[list[Cell]] = [
        [cause, count, messages[cause]] for cause, count in tally.most_common()
    ]
    note = "A student whose answers fit several causes counts under each."
    causes_table = Table("The class's mistakes", ["cause", "students", "meaning"], counted_up, note)
    data = {
        "students": students,
        "tally": [{"id": c, "students": n} for c, n in tally.most_common()],
    }
    passed = all(student["marks"] == len(keys) for student in students)
    return Report([book, causes_table] if tally else [book], data, passed)
