"""A table as it was read, before any column is taken for numbers or for labels."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from neurosim.data import date_columns, dates, spelling
from neurosim.data.spec import Order
from neurosim.data.spelling import Mark
from neurosim.errors import InputError, listed, unknown

Floats = NDArray[np.float64]
Whole = NDArray[np.int64]
Flags = NDArray[np.bool_]
MOST_CELLS = 100_000_000
_AS_LABELS = "If these are labels, train with the column encoded as one_of_k."
_TOTALS = re.compile(r"(?i)((grand )?totals?|sum|summe|average|mean):?")


def check_cells(cells: int, what: str, file: str | None) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"{what} {cells:,} cells, and the limit is {MOST_CELLS:,}. Use fewer rows or columns.",
            file=file,
        )


def gaps_among(lines: Whole) -> int:
    """How many lines between the first and the last are not among them."""
    return int(lines[-1] - lines[0] + 1 - len(lines)) if len(lines) else 0


@dataclass
class Sheet:
    file: str
    lines: Whole
    """Each row's line in the file."""
    columns: "list[Column]" = field(default_factory=list)
    named: bool = True
    """Whether the columns' names came from the file."""
    decimal: Mark | None = None
    decimal_is_learnt: bool = False
    """Whether a model's memory may be all that speaks for that mark."""
    targets: list[str] = field(default_factory=list)
    """The columns that the file itself marks as targets."""
    notes: list[str] = field(default_factory=list)
    passed_over: int = 0
    """How many empty rows lie among the others."""
    continental: bool = False
    """Whether the file is of a kind in which 1.250 is often a thousand and more."""
    date_order: Order | None = None
    weights: Floats | None = None
    """Each row's, where the file can state them."""

    def add(self, names: Sequence[str], columns: Iterable[Any]) -> "Sheet":
        """Add columns, giving those that have no name, or a taken one, a name of their own."""
        taken: set[str] = set()
        for number, (given, cells) in enumerate(zip(names, columns, strict=True), start=1):
            name = spelling.tidy(given) or f"col{number}"
            while name in taken:
                name += f"_{number}"
            taken.add(name)
            column = Column(self, name, cells, nameless=self.named and not given.strip())
            if not column.nameless or not column.empty:
                self.columns.append(column)
        if not len(self.lines) or not self.columns:
            raise InputError("there are no rows of data in it.", file=self.file)
        return self

    def take_hints(self, date_order: Order | None, decimal_is_learnt: bool) -> None:
        self.date_order, self.decimal_is_learnt = date_order, decimal_is_learnt

    def without_totals(self) -> "Sheet":
        """A spreadsheet's closing row of totals is no example to learn from."""
        texts = [column.cells for column in self.columns if not column.parsed]
        for cells in texts[:1] if len(self.lines) > 2 else ():
            word = spelling.tidy(str(cells[-1]))
            if _TOTALS.fullmatch(word) and (cells.codes == cells.codes[-1]).sum() == 1:
                note = f"Left out the last row, '{word}' (line {self.lines[-1]})."
                rest = replace(self, lines=self.lines[:-1], columns=[], notes=[*self.notes, note])
                rest.columns = [replace(c, sheet=rest, cells=c.cells[:-1]) for c in self.columns]
                return rest.without_totals()
        return self

    def find(self, name: str) -> "Column | None":
        """By its exact name, or else by one that differs only in case and punctuation."""
        return self._by_name.get(name) or self._by_loose_name.get(spelling.loosely(name))

    @cached_property
    def _by_name(self) -> "dict[str, Column]":
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_loose_name(self) -> "dict[str, Column | None]":
        found: dict[str, Column | None] = {}
        for column in self.columns:
            key = spelling.loosely(column.name)
            found[key] = None if key in found else column
        return found

    def column(self, asked: str) -> "Column":
        """By its name, its number from 1, `first` or `last`."""
        if asked in self._by_name:
            return self._by_name[asked]
        place = {"first": 1, "last": len(self.columns), "-1": len(self.columns)}.get(asked.lower())
        if not place and asked.isdecimal() and len(asked) < 10:
            place = int(asked)
            if not 1 <= place <= len(self.columns):
                raise InputError(f"there is no column {asked}: use 1 to {len(self.columns)}.")
        if column := self.find(asked) if not place else self.columns[place - 1]:
            return column
        if not self.named:
            raise InputError(
                f"no header was found in {self.file}, so there is no column '{asked}'. Give its "
                "number from 1, or `last`; or set `header` if the first row does hold names."
            )
        raise unknown("column", asked, self._by_name)

    def where(self, rows: Flags | np.bool_) -> str:
        lines = self.lines[rows]
        return f"line{'s' * (len(lines) != 1)} {listed(lines, 5)}"


@dataclass(eq=False)
class Column:
    sheet: Sheet = field(repr=False)
    name: str
    cells: Any
    """Floats with NaN where missing, or a pandas Categorical."""
    nameless: bool = False
    boolean: bool = False
    declared: Literal["labels", "text", "dates"] | None = None
    """Set where the file states the type. Declared labels are taken as they stand."""
    date_format: str | None = None
    has_floats: bool = False
    """Whether some of its texts were stored as numbers, so that their points are decimal ones."""

    def __post_init__(self) -> None:
        cells = pd.Series(self.cells, copy=False)
        self.boolean = self.boolean or cells.dtype.kind == "b"
        if cells.dtype.kind in "fiu":
            self.cells = cells.to_numpy(np.float64, na_value=np.nan)
        elif isinstance(cells.dtype, pd.CategoricalDtype):
            self.cells = cells.array
        else:
            self.has_floats = cells.dtype == object and any(
                isinstance(cell, float) and cell % 1 > 0 for cell in cells
            )
            self.cells = pd.Categorical(cells.map(_text, na_action="ignore"))

    @property
    def parsed(self) -> bool:
        return isinstance(self.cells, np.ndarray)

    @cached_property
    def _texts(self) -> list[str]:
        return [spelling.tidy(_text(text)) for text in self.cells.categories]

    @cached_property
    def _counts(self) -> Whole:
        return np.bincount(self.cells.codes + np.int64(1), minlength=len(self._texts) + 1)[1:]

    @property
    def empty(self) -> bool:
        if self.parsed:
            return bool(np.isnan(self.cells).all())
        return all(text in spelling.MISSING for text in self._texts)

    def texts(self) -> list[str]:
        """Each cell as text, empty where it is missing."""
        if self.parsed:
            return [_text(cell) for cell in self.cells.tolist()]
        return [self._texts[code] if code >= 0 else "" for code in self.cells.codes.tolist()]

    def refusal(self, row: int, message: str) -> InputError:
        line = int(self.sheet.lines[row])
        return InputError(f"column '{self.name}' {message}", file=self.sheet.file, line=line)

    @cached_property
    def _readings(self) -> dict[Mark, tuple[Floats, Flags]]:
        """With each decimal mark: the number in each distinct text, and which texts hold none."""
        blank = np.array([spelling.is_blank_number(text) for text in self._texts], bool)
        marks: tuple[Mark, Mark] = "point", "comma"
        readings, texts = {}, spelling.without_unit(self._texts)
        for mark in marks:
            values = np.array([spelling.as_number(text, mark) for text in texts], np.float64)
            readings[mark] = values, np.isnan(values) & ~blank & (self._counts > 0)
        return readings

    def _mark(self) -> Mark:
        unread = {mark: self._counts[bad].sum() for mark, (_, bad) in self._readings.items()}
        if unread["point"] != unread["comma"]:
            return "point" if unread["point"] < unread["comma"] else "comma"
        return "point" if self.has_floats else self.sheet.decimal or "point"

    @property
    def notable_mark(self) -> Mark | None:
        """Its decimal mark, unless its numbers are spelt as every program spells them."""
        if not self.parsed and (self._has_commas or self._points_may_group):
            return self._mark()
        return (
            self.sheet.decimal if self.sheet.continental or self.sheet.decimal == "comma" else None
        )

    @property
    def _has_commas(self) -> bool:
        return any("," in text for text in self._texts)

    @property
    def _points_may_group(self) -> bool:
        """No program writes decimals as both 950 and 1.250: it pads all of them, or none."""
        texts = [text for text in spelling.without_unit(self._texts) if spelling.is_number(text)]
        pointed = [text for text in texts if "." in text]
        padded = any(re.search(r"\.\d\d0(?!\d)", text) for text in pointed)
        uneven = padded and len(pointed) < len(texts)
        return bool(pointed) and not self.has_floats and (self.sheet.continental or uneven)

    @cached_property
    def numeric(self) -> bool:
        """Whether it is meant to hold numbers. A few cells of text do not make it labels."""
        if self.parsed or self.declared:
            return self.parsed
        sample = spelling.without_unit(self._texts[::10])
        if len(sample) > 100 and not any(map(spelling.is_number, sample)):
            return False
        values, bad = self._readings[self._mark()]
        numbers, words = self._counts[~np.isnan(values)].sum(), self._counts[bad]
        if numbers <= words.sum():
            return False
        # Real columns do mix the two: a number of doors that may be "5more", or ticket codes.
        levels = len(values) <= 10 and len(words) > 0 and words.min() >= max(3, 0.05 * numbers)
        codes = len(words) >= max(10, 0.1 * numbers)
        return not (levels or codes)

    def numbers(self, small: bool = False) -> Floats:
        """NaN where missing. A cell that is not a number is an error.

        `small` says that no thousands are expected, so that 1.250 need not be asked about.
        """
        numbers: Floats = self.cells if self.parsed else self._numbers_from_text(small)
        if (infinite := np.abs(numbers) > 1e150).any():
            row = int(infinite.argmax())
            raise self.refusal(row, f"has {numbers[row]:g}, which is too large. Mend or empty it.")
        return numbers

    @cached_property
    def unit(self) -> str:
        """The one unit of measurement that its numbers are written with, if any."""
        if self.parsed:
            return ""
        units = [
            spelling.unit_of(text) if not spelling.is_blank_number(text) else None
            for text in self._texts
        ]
        present = [
            unit
            for unit, count in zip(units, self._counts, strict=True)
            if count and unit is not None
        ]
        # 5 beside $5 is five dollars, but 0.05 beside 5% could be either.
        found = sorted(set(present) - ({""} if "%" not in present else set()))
        if len(found) > 1:
            row = int(
                np.array([unit == found[-1] for unit in [*units, None]])[self.cells.codes].argmax()
            )
            raise self.refusal(row, f"has numbers in {found[-1]} and others not. Use one unit.")
        return found[0] if found else ""

    def _numbers_from_text(self, small: bool) -> Floats:
        codes, (values, bad) = self.cells.codes, self._readings[self._mark()]
        if bad.any():
            row = int(np.append(bad, False)[codes].argmax())
            raise self.refusal(
                row,
                f"holds numbers, but '{self._texts[codes[row]][:40]}' is not one like the rest. "
                f"Mend it, or leave it empty. {_AS_LABELS}",
            )
        if not self.sheet.decimal and (self._has_commas or (not small and self._points_may_group)):
            self.refuse_if_doubtful(codes >= 0)
        return np.asarray(np.append(values, np.nan)[codes])

    def refuse_if_doubtful(self, rows: Flags) -> None:
        """Ask, if both decimal marks fit the whole column and one of `rows` depends on it."""
        codes, ((point, no_point), (comma, no_comma)) = self.cells.codes, self._readings.values()
        doubtful = np.append((point != comma) & ~np.isnan(point), False)[codes] & rows
        if doubtful.any() and not (no_point.any() or no_comma.any()):
            row = int(doubtful.argmax())
            raise self.refusal(
                row,
                f"has '{self._texts[codes[row]]}', which could be {point[codes[row]]:g} or "
                f"{comma[codes[row]]:g}. Set `decimal` to point or comma.",
            )

    @cached_property
    def dated(self) -> bool:
        """Whether it is meant to hold dates. A few cells of other text do not make it labels."""
        if self.declared:
            return self.declared == "dates"
        if self.parsed:
            # 20240131 is a date only if all the rest are too.
            eight_digits = self.cells[0] > 1e7 and np.nanmax(self.cells) < 1e8
            return bool(eight_digits) and all(map(dates.is_date, self.labels[1]))
        known = [text for text in self._texts if not spelling.is_blank_number(text)]
        sample = known[:: len(known) // 100 + 1]
        others = len(sample) - sum(map(dates.is_date, sample))
        return 2 * others < len(sample) and others <= max(2, 0.1 * len(sample))

    @cached_property
    def _dates(self) -> tuple[Whole, list[str], dict[Order, Floats]]:
        """The rows that are not empty, their texts, and their days in each order."""
        codes, texts = self.labels if self.parsed else (self.cells.codes, self._texts)
        rows = np.flatnonzero(~np.array([*map(spelling.is_blank_number, texts), True])[codes])
        readings = date_columns.readings(texts, self.date_format)
        days = {order: reading[codes[rows]] for order, reading in readings.items()}
        return rows, [texts[code] for code in codes[rows].tolist()], days

    @property
    def date_separator(self) -> str:
        found = re.search(r"\d([-/.])", " ".join(self._dates[1][:1]))
        return found[1] if found else ""

    def days(self, learnt: Order | None = None) -> tuple[Floats, Order | None]:
        """Its dates as numbers, NaN where missing, and the order of their parts if that matters."""
        rows, texts, readings = self._dates
        stated = self.sheet.date_order
        order, *rivals = [stated] if stated else date_columns.fitting_orders(readings, learnt)
        days = readings[order]
        if np.isnan(days).any():
            n = int(np.isnan(days).argmax())
            like = f"written {order}" if stated else "like the rest"
            message = f"holds dates, but '{texts[n][:40]}' is not one {like}. Mend it, or leave it"
            mend = "" if self.declared else f" {_AS_LABELS}"
            raise self.refusal(int(rows[n]), f"{message} empty.{mend}")
        for rival in rivals:
            if (differs := readings[rival] != days).any():
                n = int(differs.argmax())
                first, second = dates.as_text(days[n]), dates.as_text(readings[rival][n])
                raise self.refusal(
                    int(rows[n]),
                    f"has '{texts[n]}', which could be {first} or {second}. "
                    f"Set `dates` to {order} or {rival}.",
                )
        values = np.full(len(self.cells), np.nan)
        values[rows] = days
        return values, None if rivals else order

    @cached_property
    def labels(self) -> tuple[Whole, list[str]]:
        """Each row's place among the labels (−1 where missing), and the labels in order."""
        if self.parsed:
            codes, values = pd.factorize(self.cells, sort=True)
            return codes, [spelling.as_label(value) for value in values]
        if self.declared == "labels":
            return self.cells.codes.astype(np.int64), self._texts
        usual = self._usual_spellings()
        labels = sorted(set(usual.values()), key=_in_order)
        place = {label: number for number, label in enumerate(labels)}
        recoded = [place[usual[text]] if text in usual else -1 for text in self._texts]
        return np.array([*recoded, -1])[self.cells.codes], labels

    def _usual_spellings(self) -> dict[str, str]:
        """Map "setosa" to the commoner "Setosa". Short ones, like a and A, may truly differ."""
        counts: dict[str, int] = {}
        for text, count in zip(self._texts, self._counts.tolist(), strict=True):
            # Among two-letter codes, NA is North America or Namibia.
            code = text == "NA" and all(len(t) == 2 and t.isupper() for t in self._texts if t)
            dash = spelling.is_blank_number(text) and not text.isalpha() and self.numeric
            if count and (code or text not in spelling.MISSING) and not dash:
                counts[text] = counts.get(text, 0) + count
        commonest: dict[str, str] = {}
        usual = {}
        for text in sorted(counts, key=lambda text: -counts[text]):
            other = commonest.setdefault(spelling.label_key(text), text)
            usual[text] = other if len(text) > 2 or 5 * counts[text] <= counts[other] else text
        if merged := [f"'{text}' as '{other}'" for text, other in usual.items() if text != other]:
            self.sheet.notes.append(f"In {self.name}, read {listed(merged, 3)}.")
        return usual


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else spelling.as_label(cell)
    return str(cell)


def _in_order(label: str) -> tuple[float, str]:
    number = spelling.as_number(label, "point")
    return (math.inf if number is None else number), label
