"""How one column becomes the values of one or more units, and back. Saved models hold these.

`encode` fills a row of `out` for each unit, and `decode` takes a column for each.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from neurosim.data import spelling
from neurosim.data.classes import classes_of
from neurosim.data.sheet import Column, Flags, Floats, Whole
from neurosim.data.spec import Order
from neurosim.errors import InputError, listed
from neurosim.validation import Schema


class Scaled(Schema):
    """One unit: (value − offset) / scale."""

    kind: Literal["standard", "minmax", "raw"]
    column: str
    offset: float = 0.0
    scale: Annotated[float, Field(gt=0)] = 1.0
    fill: float = 0.0
    """What stands in for a missing value."""
    unit: str = ""
    """What the training table wrote beside its numbers, such as kg."""
    date: bool = False
    """Whether the values are dates, counted in days."""
    order: Order | None = None
    """How the training table wrote a date such as 01/02/2024."""
    separator: str = ""
    """What it wrote between the parts. Dates with another may well be in another order."""

    @property
    def units(self) -> list[str]:
        return [self.column]

    def read(self, column: Column) -> Floats:
        if self.date:
            spelt_alike = self.separator in ("", column.date_separator)
            return column.days(self.order if spelt_alike else None)[0]
        ceiling = 30 * (abs(self.fill) + self.scale)
        numbers = column.numbers(small=ceiling < 1000)
        if column.unit not in ("", self.unit):
            learnt = f"in {self.unit}" if self.unit else "with no unit"
            message = f"is in {column.unit}, but was learnt {learnt}. Write it as it was then."
            raise column.refusal(int(np.isnan(numbers).argmin()), message)
        if column.sheet.decimal_is_learnt and not column.parsed:
            # This file may spell numbers otherwise, which makes them a thousand times too large.
            column.refuse_if_doubtful(abs(numbers) > ceiling)
        return numbers

    def unlike_any_learnt(self, values: Floats, deviations: float = 10) -> Flags:
        return (abs(values - self.fill) > deviations * self.scale) & (self.kind != "raw")

    def fitted(self, values: Floats) -> Self:
        missing = np.isnan(values)
        known = values[~missing] if missing.any() else values
        if not len(known):
            return self
        low, high, mean = float(known.min()), float(known.max()), float(known.mean())
        spread = {
            "standard": (mean, float(known.std())),
            "minmax": (low, high - low),
            "raw": (0.0, 1.0),
        }
        offset, scale = spread[self.kind]
        scale = scale if high > low and scale > 0 else 1.0
        return self.model_copy(update={"offset": offset, "scale": scale, "fill": mean})

    def encode(self, values: Floats, out: Floats) -> None:
        out[0] = (np.where(np.isnan(values), self.fill, values) - self.offset) / self.scale

    def decode(self, outputs: Floats) -> Floats:
        return outputs[:, 0] * self.scale + self.offset


class Labelled(Schema):
    """A unit for each label, or for `binary` one unit that is on for the second label.

    `one_of_k` turns on the label's own unit, and `thermometer` that and all before it.
    """

    kind: Literal["one_of_k", "thermometer", "binary"]
    column: str
    labels: Annotated[list[str], Field(min_length=1)]
    type: Literal["text", "number", "boolean"] = "text"
    """What the labels were, and so what an answer is given as."""
    low: Annotated[float, Field(lt=1)] = 0.0
    """The value of a unit that is off."""
    fill: Annotated[int, Field(ge=0)] = 0
    """The place of the label that stands in for a missing one."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.labels)) < len(self.labels):
            raise InputError(f"a label of {self.column} is listed twice. Take one out.")
        if self.type == "number" and not all(map(spelling.is_number, self.labels)):
            raise InputError(f"the labels of {self.column} are not all numbers.")
        if self.fill >= len(self.labels) or (self.kind == "binary" and len(self.labels) != 2):
            raise InputError(f"the labels of {self.column} do not fit its encoding.")
        return self

    @property
    def units(self) -> list[str]:
        sign = "≥" if self.kind == "thermometer" else "="
        return [f"{self.column}{sign}{label}" for label in self.labels[self.kind == "binary" :]]

    @property
    def values(self) -> list[str | float]:
        if self.type == "number":
            return [float(label) if set(label) & set(".e") else int(label) for label in self.labels]
        return [label == "True" if self.type == "boolean" else label for label in self.labels]

    def read(self, column: Column) -> Floats:
        """Each row's place among the labels: NaN where missing, and −1 for an unknown label."""
        codes, found = column.labels
        places = {_by_value(label): n for n, label in enumerate(self.labels)}
        places |= {label: n for n, label in enumerate(self.labels)}
        known = [places.get(label, places.get(_by_value(label), -1)) for label in found]
        values: Floats = np.array([*known, np.nan])[codes]
        if self.kind == "thermometer" and (values < 0).any():
            row = int((values < 0).argmax())
            message = f"has '{found[codes[row]]}', which is not among {listed(self.labels)}."
            raise column.refusal(row, f"{message} Mend it, or add it to the thermometer.")
        return values

    def unlike_any_learnt(self, values: Floats) -> Flags:
        return values < 0

    def fitted(self, values: Floats) -> Self:
        counts = np.bincount(values[values >= 0].astype(np.int64), minlength=1)
        return self.model_copy(update={"fill": int(counts.argmax())})

    def encode(self, values: Floats, out: Floats) -> None:
        places = np.where(np.isnan(values), self.fill, values)
        units = np.arange(self.kind == "binary", len(self.labels), dtype=float)[:, None]
        on = places >= units if self.kind == "thermometer" else places == units
        out[:] = np.where(on, 1.0, self.low) if self.low else on

    def decode(self, outputs: Floats) -> tuple[Whole, Floats]:
        """Each row's place among the labels, and the winning output on a scale from 0 to 1."""
        levels = (outputs - self.low) / (1 - self.low)
        if self.kind == "binary":
            second = classes_of(levels, [0.5])
            return second, np.where(second, levels[:, 0], 1 - levels[:, 0]).clip(0, 1)
        return classes_of(levels, []), levels.max(axis=1).clip(0, 1)


def _by_value(label: str) -> str:
    number = spelling.as_number(label, "point")
    return spelling.label_key(label) if number is None else spelling.as_label(number)


Encoder = Annotated[Scaled | Labelled, Field(discriminator="kind")]


def spans(encoders: Sequence[Scaled | Labelled]) -> list[slice]:
    """Which units belong to each encoder."""
    ends = np.cumsum([0, *(len(encoder.units) for encoder in encoders)]).tolist()
    return list(map(slice, ends, ends[1:]))
