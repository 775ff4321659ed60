"""How a table's columns map to a network's inputs and outputs."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from neurosim.data.encoders import Encoder, Labelled, Scaled, spans
from neurosim.data.sheet import Column, Floats, Sheet, Whole, check_cells
from neurosim.data.spelling import Mark
from neurosim.errors import InputError, counted, listed
from neurosim.validation import Schema

WILD = 300
"""Deviations from the mean. No training row of an ordinary table is so far out."""


class Encoding(Schema):
    columns: list[str]
    """All the columns of the training table in order, for files that have no header."""
    named: bool = True
    inputs: list[Encoder]
    targets: list[Encoder]
    one_hot: bool = False
    """Whether the table has a 0/1 column for each class, which one target stands for."""
    autoencoder: bool = False
    decimal: Mark | None = None
    """The training table's decimal mark, where it spelt numbers in any but the plain way."""

    @property
    def classes(self) -> Labelled | None:
        """The target, where the task is to choose one class."""
        first = self.targets[0] if len(self.targets) == 1 and not self.autoencoder else None
        return first if isinstance(first, Labelled) else None

    @property
    def regresses(self) -> bool:
        return any(isinstance(encoder, Scaled) for encoder in self.targets)

    @property
    def usual_activation(self) -> str:
        """Of the outputs."""
        if self.classes and self.classes.kind == "one_of_k":
            return "softmax"
        return "linear" if self.regresses else "sigmoid"

    @property
    def scales(self) -> list[float]:
        """For each output, what turns its error into the target's own units."""
        return [e.scale if isinstance(e, Scaled) else 1.0 for e in self.targets for _ in e.units]

    def unit_names(self) -> tuple[list[str], list[str]]:
        inputs = [name for encoder in self.inputs for name in encoder.units]
        outputs = [name for encoder in self.targets for name in encoder.units]
        if self.classes and self.classes.kind == "one_of_k":
            outputs = self.classes.labels
        names: dict[str, None] = {}
        for name in inputs + outputs:
            while name in names or not name:
                name += "_out" if len(names) >= len(inputs) else "_"
            names[name] = None
        return list(names)[: len(inputs)], list(names)[len(inputs) :]

    def fitted(self, inputs: list[Floats], targets: list[Floats], rows: Whole) -> Self:
        """With scaling and stand-in values from these rows alone."""
        update = {
            key: [e.fitted(column[rows]) for e, column in zip(encoders, values, strict=True)]
            for key, encoders, values in [
                ("inputs", self.inputs, inputs),
                ("targets", self.targets, targets),
            ]
        }
        return self.model_copy(update=update)

    def read_inputs(self, sheet: Sheet, new: bool = False) -> list[Floats]:
        """A `new` table is not the one that is being learnt from, and is held against that."""
        columns = self._match(sheet, [encoder.column for encoder in self.inputs], new)
        values = [e.read(column) for e, column in zip(self.inputs, columns, strict=True)]
        for encoder, column, read in zip(self.inputs, columns, values, strict=True):
            if isinstance(encoder, Labelled) and (read < 0).any():
                sheet.notes.append(
                    f"{column.name} has {_strangers(column, read)}, which the training rows do not "
                    f"({sheet.where(read < 0)}). All its units are 0 there."
                )
            elif (
                new and isinstance(encoder, Scaled) and encoder.unlike_any_learnt(read, WILD).any()
            ):
                where = sheet.where(encoder.unlike_any_learnt(read, WILD))
                sheet.notes.append(f"{column.name} is far from all that was learnt ({where}).")
        return values

    def read_targets(self, sheet: Sheet) -> list[Floats]:
        if self.one_hot and self.classes:
            return [class_of_each_row(self._match(sheet, self.classes.labels))]
        columns = self._match(sheet, [encoder.column for encoder in self.targets])
        values = [e.read(column) for e, column in zip(self.targets, columns, strict=True)]
        for encoder, column, read in zip(self.targets, columns, values, strict=True):
            if isinstance(encoder, Labelled) and (read < 0).any():
                message = f"has {_strangers(column, read)}, but the classes are"
                row = int((read < 0).argmax())
                raise column.refusal(row, f"{message} {listed(encoder.labels)}. Mend it.")
        return values

    def _match(self, sheet: Sheet, wanted: list[str], new: bool = False) -> list[Column]:
        """By name, or by position where the training table or this one has no header."""
        found = [sheet.find(name) for name in wanted]
        if sheet.named and (self.named or all(found)):
            if absent := [name for name, column in zip(wanted, found, strict=True) if not column]:
                raise InputError(
                    f"the model needs {counted(len(absent), 'column')} that this lacks: "
                    f"{listed(absent)}. It has {listed(c.name for c in sheet.columns)}.",
                    file=sheet.file,
                )
            return [column for column in found if column]
        return self._by_position(sheet, wanted, new)

    def _by_position(self, sheet: Sheet, wanted: list[str], new: bool) -> list[Column]:
        inputs = [encoder.column for encoder in self.inputs]
        targets = self.classes.labels if self.one_hot and self.classes else None
        targets = targets or [encoder.column for encoder in self.targets]
        untargeted = [name for name in self.columns if name not in targets]
        needed = {*inputs, *targets}
        used = [name for name in self.columns if name in needed]
        has = f"this has {counted(len(sheet.columns), 'column')}"
        for names in (self.columns, untargeted, inputs):
            if len(names) == len(sheet.columns) and set(wanted) <= set(names):
                break
        else:
            raise InputError(
                f"{has}, and there are no names to match them by. Give {listed(self.columns)} in "
                "that order; predictions need no target.",
                file=sheet.file,
            )
        mend = f"Name them in a first row, or give only the inputs: {listed(inputs)}."
        if names != used and len(names) == len(used) and self._has_targets(sheet, used):
            message = f"{has}, which could be {listed(names)} or else {listed(used)}. {mend}"
            raise InputError(message, file=sheet.file)
        by_name = dict(zip(names, sheet.columns, strict=True))
        whole = new and names == self.columns
        # One value all the way down is only holding the target's place.
        given = (len(by_name[name].labels[1]) > 1 for name in targets if name in by_name)
        if whole and not self._has_targets(sheet, names) and any(given):
            sheet.notes.append(
                f"Took the columns for {listed(names)}, though {listed(targets)} is unlike what "
                f"was learnt. Are they others? {mend}"
            )
        return [by_name[name] for name in wanted]

    def _has_targets(self, sheet: Sheet, names: list[str]) -> bool:
        """Whether, under these names, its targets would be like those that were learnt."""
        by_name = dict(zip(names, sheet.columns, strict=True))
        if self.one_hot and self.classes:
            return is_one_hot([by_name[label] for label in self.classes.labels])
        try:
            values = [(e, e.read(by_name[e.column])) for e in self.targets]
        except InputError:
            return False
        return not any(e.unlike_any_learnt(read).any() for e, read in values)


def encode(
    encoders: Sequence[Scaled | Labelled], values: list[Floats], rows: Whole | slice
) -> Floats:
    """A row of unit values for each of `rows`."""
    places, values = spans(encoders), [column[rows] for column in values]
    count, width = len(values[0]), places[-1].stop
    check_cells(count * width, "encoded, the data would have", None)
    # Columns are turned into rows a block at a time, while they are still in the cache.
    out, block = np.empty((count, width)), np.empty((width, min(count, 3000)))
    for start in range(0, count, block.shape[1]):
        size = min(block.shape[1], count - start)
        for encoder, column, place in zip(encoders, values, places, strict=True):
            encoder.encode(column[start : start + size], block[place, :size])
        out[start : start + size] = block[:, :size].T
    return out


def is_one_hot(columns: list[Column]) -> bool:
    if len(columns) < 2 or not all(column.numeric for column in columns):
        return False
    values = np.array([column.numbers() for column in columns])
    return bool(np.isin(values, (-1, 0, 1)).all() and ((values == 1).sum(axis=0) == 1).all())


def class_of_each_row(columns: list[Column]) -> Floats:
    on = np.array([column.numbers() == 1 for column in columns])
    if (odd := on.sum(axis=0) != 1).any():
        raise columns[0].refusal(int(odd.argmax()), "and the other targets need exactly one 1.")
    return np.asarray(on.argmax(axis=0), np.float64)


def _strangers(column: Column, read: Floats) -> str:
    codes, labels = column.labels
    return listed((f"'{labels[code]}'" for code in np.unique(codes[read < 0])), 3)
