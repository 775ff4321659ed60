"""Rows of inputs x and targets d."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from neurosim.errors import InputError, counted, listed, within
from neurosim.model.network import UnitGraph
from neurosim.validation import Schema, validated


class Row(NamedTuple):
    x: Sequence[float]
    d: Sequence[float] | None


def _as_list(value: object) -> object:
    value = value.tolist() if hasattr(value, "tolist") else value
    return [value] if isinstance(value, str | int | float) else value


_RowValues = Annotated[list[float], BeforeValidator(_as_list)]


class RowSpec(Schema):
    x: _RowValues = Field(default_factory=list)
    d: _RowValues | None = None

    def fitted(self, network: UnitGraph) -> Row:
        """This row, if it has a number for each of the network's inputs and outputs."""
        for key, numbers, kind, names in [
            ("x", self.x, "input", network.fed),
            ("d", self.d, "output", network.O),
        ]:
            if numbers is not None and len(numbers) != len(names):
                raise InputError(
                    f"{key} has {counted(len(numbers), 'number')}, but the network has "
                    f"{counted(len(names), kind)} ({listed(names)}). Give one number for each, "
                    "with commas between them and a point for decimals.",
                    key,
                )
        return Row(self.x, self.d)


@dataclass
class Rows:
    """Rows held in lists, which spares a small lesson the import of numpy."""

    x: Any
    d: Any
    numbers: Iterable[int]
    """Each row's number in its file or list, from 1."""

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Rows:
        return cls([row.x for row in rows], [row.d for row in rows], range(1, len(rows) + 1))

    @classmethod
    def inline(cls, raw: object, network: UnitGraph) -> Rows:
        rows = []
        for number, spec in enumerate(validated(list[RowSpec], raw)):
            with within(number):
                rows.append(spec.fitted(network))
        return cls.of(rows)

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, index: int) -> Row:
        return Row(self.x[index], self.d[index])

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    def targets(self) -> dict[int, Sequence[float] | None]:
        """Targets by row index: enough of them to show any that is absent, tied or out of range."""
        return dict(enumerate(self.d))

    @property
    def first_without_target(self) -> int | None:
        """Its number, from 1."""
        if isinstance(self.d, list):
            return self.d.index(None) + 1 if None in self.d else None
        return 1 if self.d is None else None

    def sample(self, most: int) -> Rows:
        every = -(-len(self) // most)
        return Rows.of([self[index] for index in range(0, len(self), every)])


class ArrayRows(Rows):
    """Rows held in two-dimensional float arrays. `d` may be None."""

    @classmethod
    def as_written(cls, x: object, d: object) -> ArrayRows:
        import numpy as np

        try:
            arrays = [np.array(part, np.float64, order="C") for part in (x, d) if part is not None]
            arrays = [array.reshape(len(array), -1) for array in arrays]
        except (TypeError, ValueError):
            raise InputError(
                "arrays must hold rows of numbers. To have labels encoded, give data={'file': …}."
            ) from None
        if len(arrays[0]) != len(arrays[-1]):
            raise InputError(f"there are {len(arrays[0])} rows of x and {len(arrays[1])} of d.")
        for array in arrays:
            if not (finite := np.isfinite(array).all(axis=1)).all():
                row = int(finite.argmin()) + 1
                raise InputError(f"row {row} has a value that is not a finite number. Mend it.")
        return cls(arrays[0], None if d is None else arrays[1], range(1, len(arrays[0]) + 1))

    def __getitem__(self, index: int) -> Row:
        return Row(self.x[index].tolist(), None if self.d is None else self.d[index].tolist())

    def targets(self) -> dict[int, Sequence[float] | None]:
        return {0: None} if self.d is None else self._extreme_targets

    @cached_property
    def _extreme_targets(self) -> dict[int, Sequence[float] | None]:
        d = self.d.copy(order="F")
        sums = d.sum(axis=1)
        extremes = [*d.argmin(axis=0), *d.argmax(axis=0), *abs(d).argmin(axis=0)]
        extremes += [sums.argmin(), sums.argmax(), (d != d.round()).any(axis=1).argmax()]
        extremes.append((d == d.max(axis=1, keepdims=True)).sum(axis=1).argmax())
        return {int(index): d[index].tolist() for index in sorted(extremes)}
