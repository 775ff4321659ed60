"""The keys of a scenario's `data`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from neurosim.errors import InputError
from neurosim.validation import Schema

Order = Literal["day_first", "month_first", "year_first"]
"""Of the parts of a date."""
ORDERS: tuple[Order, ...] = "day_first", "month_first", "year_first"
Names = Annotated[
    list[str], BeforeValidator(lambda raw: [raw] if isinstance(raw, str | int) else raw)
]


class DataSpec(Schema):
    rows: list[object] | None = None

    file: object = None
    """A path. From Python also a data frame, an array, or a pair (inputs, targets)."""
    header: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    dates: Order | None = None
    sheet: str | None = None
    target: Names | None = None
    autoencoder: bool = False
    task: Literal["classify", "regress"] | None = None
    ignore: Names = Field(default_factory=list)
    encode: str | dict[str, object] | None = None
    validation: object = None
    test: object = None
    folds: Annotated[int, Field(ge=2)] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.rows is None) == (self.file is None):
            raise InputError("data needs either rows or file.")
        if self.rows is not None and (extra := sorted(self.model_fields_set - {"rows"})):
            message = f"{extra[0]} goes with `file`: inline rows are used as written. Leave it out."
            raise InputError(message, extra[0])
        if self.autoencoder and self.target:
            raise InputError("an autoencoder's targets are its inputs. Use `ignore`.", "target")
        return self
