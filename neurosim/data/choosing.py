"""Deciding what each column is for, and how to encode it."""

from functools import cached_property
from typing import Any

import numpy as np

from neurosim.data import amounts_or_classes, suspect_columns
from neurosim.data.encoders import Labelled, Scaled
from neurosim.data.encoding import Encoding, is_one_hot
from neurosim.data.sheet import Column, Floats, Sheet, Whole
from neurosim.data.spec import DataSpec
from neurosim.errors import InputError, listed, unknown, within
from neurosim.model.activations import Activation
from neurosim.validation import validated

MOST_LABELS = 1000
MOST_TARGETS_TO_CHECK = 5
"""For copies among the inputs. A table with more is likely to be meant to reproduce them."""
SCALINGS = "standard", "minmax", "raw"


class Chooser:
    def __init__(self, sheet: Sheet, spec: DataSpec) -> None:
        self.sheet, self.spec = sheet, spec
        with within("ignore"):
            self.ignored = self._columns(spec.ignore)
        with within("target"):
            asked = spec.target or sheet.targets
            self.targets = [] if spec.autoencoder else self._columns(asked) or [self._last()]
        if spec.autoencoder:
            self.ignored += self._columns(sheet.targets)
        self.encode: dict[Column, str | list[str]] = {}
        for name, how in spec.encode.items() if isinstance(spec.encode, dict) else ():
            with within("encode", name):
                self.encode[sheet.column(name)] = _checked(how)
        if isinstance(spec.encode, str):
            with within("encode"):
                _checked(spec.encode)

    def _last(self) -> Column:
        """A date says when a thing was measured, and is seldom the thing to be learnt."""
        last = self.sheet.columns[-1]
        if self.spec.task == "classify":
            return last
        target = next((c for c in reversed(self.sheet.columns) if not c.dated), last)
        if target is not last:
            self.sheet.notes.append(f"{last.name} holds dates, so the target is {target.name}.")
        return target

    def _columns(self, names: list[str]) -> list[Column]:
        """Each of `names` is one column, or several with commas between them."""
        parts = (
            part.strip()
            for name in names
            for part in ([name] if self.sheet.find(name) else name.split(","))
        )
        return list(dict.fromkeys(map(self.sheet.column, parts)))

    def target_encoding(self, activation: Activation | None, outputs: int | None) -> Encoding:
        """`activation` and `outputs` are the network's, where it states them."""
        low = activation.low if activation and np.isfinite(activation.low) else 0.0
        one_hot = self.spec.task != "regress" and is_one_hot(self.targets)
        softmax = bool(activation and activation.name == "softmax")
        two_units = outputs == 2 or softmax
        unit_each = len(self.targets) == 1 and (softmax or (outputs or 0) > 1)

        def classes(name: str, labels: list[str], type: Any = "text") -> Labelled:
            if len(labels) == 2 and not (two_units and (one_hot or len(self.targets) == 1)):
                return Labelled(kind="binary", column=name, labels=labels, type=type, low=low)
            return Labelled(kind="one_of_k", column=name, labels=labels, type=type, low=low)

        def numbers(column: Column) -> Scaled:
            bounded = activation and np.isfinite(activation.low)
            kind = self.encode.get(column, "minmax" if bounded else "standard")
            return _scaled(kind, column)

        encoders: list[Scaled | Labelled] = []
        if one_hot:
            encoders = [classes("class", [column.name for column in self.targets])]
        for column in [] if one_hot else self.targets:
            labels = self._classes(column, unit_each)
            type = "number" if column.parsed else "boolean" if column.boolean else "text"
            encoders.append(classes(column.name, labels, type) if labels else numbers(column))
        if len(encoders) > 1 and any(encoder.kind == "one_of_k" for encoder in encoders):
            raise InputError("several targets must each be a number, or have two labels.", "target")
        names = [column.name for column in self.sheet.columns]
        return Encoding(
            columns=names,
            named=self.sheet.named,
            inputs=[],
            targets=encoders,
            one_hot=one_hot,
            autoencoder=self.spec.autoencoder,
        )

    def _classes(self, column: Column, unit_each: bool) -> list[str] | None:
        """None if it is to be regressed on. `unit_each`: the network is built for classes."""
        how = self.encode.get(column)
        if column.empty:
            raise InputError(f"the target, {column.name}, is empty. Choose another.", "target")
        if isinstance(how, list):
            raise InputError("a thermometer encodes inputs only.", "encode", column.name)
        if self.spec.task == "regress" or how in SCALINGS:
            return None
        if how is None and self.spec.task is None and self._holds_amounts(column, unit_each):
            return None
        labels = column.labels[1]
        if len(labels) < 2:
            message = f"{column.name} is always '{labels[0]}', so there is nothing to learn."
            raise InputError(f"{message} Choose another target.", "target")
        if len(labels) > MOST_LABELS or (not self.spec.task and _is_free_text(column, 50)):
            raise InputError(
                f"{column.name} has {len(labels):,} different values in {len(self.sheet.lines):,} "
                "rows, too many to be classes. Choose another target.",
                "target",
            )
        return labels

    def _holds_amounts(self, target: Column, unit_each: bool) -> bool:
        """A few whole numbers may be amounts or codes, so the choice between them is said."""
        if target.dated or not target.numeric:
            return target.dated
        values = target.numbers()
        known = values[~np.isnan(values)]
        count, fractions = len(np.unique(known)), bool((known % 1).any())
        if fractions or count <= 2:
            return fractions
        if len(self.targets) > 1 or count > min(len(known) / 2, amounts_or_classes.MOST_CLASSES):
            return True
        if unit_each:
            return False
        measured = (c for c in self._candidates if c.numeric and c not in self.encode)
        inputs = (
            c.numbers() for c in measured if not suspect_columns.is_identifier(c, alone=False)
        )
        found = amounts_or_classes.are_amounts(values, inputs)
        taken, other, task = (
            ("amounts", "classes", "classify") if found else ("classes", "amounts", "regress")
        )
        self.sheet.notes.append(
            f"Took the {count} whole numbers in {target.name} for {taken}. "
            f"If they are {other}, set `task` to {task}."
        )
        return found

    @cached_property
    def _candidates(self) -> list[Column]:
        taken = {*self.targets, *self.ignored}
        return [column for column in self.sheet.columns if column not in taken]

    def with_inputs(self, encoding: Encoding, targets: list[Floats], training: Whole) -> Encoding:
        """`encoding` has the targets alone, and `targets` are their values."""
        inputs: list[Scaled | Labelled] = []
        left_out: dict[str, list[str]] = {}
        for column in self._candidates:
            if column not in self.encode and (reason := self._no_use(column, encoding, targets)):
                left_out.setdefault(reason, []).append(column.name)
            else:
                inputs.append(self._input_encoder(column, training))
        for reason, names in left_out.items():
            self.sheet.notes.append(f"Left out {listed(names)}: {reason}.")
        if left_out.keys() - {"no values"}:
            self.sheet.notes.append("To keep such a column, give it an encoding with `encode`.")
        if not inputs:
            said = " ".join(self.sheet.notes)
            message = f"no column is left to learn from. Check the separator and `ignore`. {said}"
            raise InputError(message.strip(), file=self.sheet.file)
        numbers = [e for e in (*inputs, *encoding.targets) if isinstance(e, Scaled) and not e.date]
        marks = (self.sheet.column(encoder.column).notable_mark for encoder in numbers)
        update = {"inputs": inputs, "targets": encoding.targets or inputs}
        return encoding.model_copy(update=update | {"decimal": next(filter(None, marks), None)})

    def _no_use(self, column: Column, encoding: Encoding, targets: list[Floats]) -> str | None:
        if column.empty:
            return "no values"
        if column.dated:
            return None
        if not column.numeric:
            return "free text or identifiers" if _is_free_text(column, 20) else None
        alone = len(self._candidates) == 1
        if suspect_columns.is_identifier(column, alone):
            return "identifiers"
        if alone or not suspect_columns.may_be_identifier(column):
            return None
        classes = range(len(encoding.classes.labels) if encoding.classes else 0)
        taught = (1.0 * (targets[0] == n) for n in classes[:50]) if classes else targets
        if targets and not any(suspect_columns.bears_on(column.numbers(), each) for each in taught):
            return "identifiers"
        self.sheet.notes.append(
            f"Kept {column.name} as a measurement. If it is an identifier, `ignore` it."
        )
        return None

    def note_copies(self, encoding: Encoding, inputs: list[Floats], targets: list[Floats]) -> None:
        if len(targets) > MOST_TARGETS_TO_CHECK:
            return
        for target, wanted in zip(encoding.targets, targets, strict=False):
            numbers = [
                isinstance(e, Scaled) and isinstance(target, Scaled) for e in encoding.inputs
            ]
            if numbers == [True]:
                continue  # A straight line is being learnt.
            for place in suspect_columns.copies(inputs, wanted, numbers):
                self.sheet.notes.append(
                    f"{encoding.inputs[place].column} is a copy of the target, {target.column}, so "
                    "the score will flatter. Leave it out with `ignore`."
                )

    def _input_encoder(self, column: Column, training: Whole) -> Scaled | Labelled:
        how = self.encode.get(column)
        if how is None:
            usual = self.spec.encode if isinstance(self.spec.encode, str) else "standard"
            how = usual if column.numeric or column.dated else "one_of_k"
        if isinstance(how, list):
            with within("encode", column.name):
                raw = {"kind": "thermometer", "column": column.name, "labels": how}
                return validated(Labelled, raw)
        if how in SCALINGS:
            return _scaled(how, column)
        codes, labels = column.labels
        if column.declared != "labels":
            seen = np.bincount(codes[training] + 1, minlength=len(labels) + 1)[1:]
            labels = [label for label, count in zip(labels, seen, strict=True) if count] or labels
        return Labelled(kind="one_of_k", column=column.name, labels=labels)


def _scaled(kind: Any, column: Column) -> Scaled:
    if column.dated:
        order = column.days()[1]
        separator = column.date_separator if order else ""
        return Scaled(kind=kind, column=column.name, date=True, order=order, separator=separator)
    column.numbers()  # A typo is to be reported as one, and not as a second unit.
    return Scaled(kind=kind, column=column.name, unit=column.unit)


def _is_free_text(column: Column, few: int) -> bool:
    """Whether hardly any label comes twice. Up to `few` labels pass, unless none does."""
    if column.declared == "labels":
        return len(np.unique(codes := column.labels[0])) > max(0.9 * len(codes), few)
    if len(column.cells.categories if not column.parsed else ()) > 2 * MOST_LABELS:
        return True
    codes, labels = column.labels
    rows = int((codes >= 0).sum())
    return len(labels) > min(MOST_LABELS, max(rows / 2, few)) or len(labels) == rows > 10


def _checked(how: object) -> str | list[str]:
    """An encoding's name, or a thermometer's labels."""
    if isinstance(how, dict) and list(how) == ["thermometer"]:
        return [str(label) for label in validated(list[object], how["thermometer"])]
    if how == "thermometer" or not isinstance(how, str):
        raise InputError("write one_of_k, standard, minmax, raw or {thermometer: [small, large]}.")
    if how not in (*SCALINGS, "one_of_k"):
        raise unknown("encoding", how, (*SCALINGS, "one_of_k", "thermometer"))
    return how
