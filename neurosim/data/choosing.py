"""Deciding what each column is for, and how to encode it."""

from typing import Any

import numpy as np

from neurosim.core.activations import Activation
from neurosim.data import suspects
from neurosim.data.encoders import Labelled, Scaled
from neurosim.data.encoding import Encoding, is_one_hot
from neurosim.data.sheet import Column, Floats, Sheet, Whole
from neurosim.data.spec import DataSpec
from neurosim.errors import InputError, listed, unknown, within
from neurosim.validation import validated

MOST_WHOLE_CLASSES = 10
MOST_LABELS = 1000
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
        self.encode: dict[Column, Any] = {}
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
        two_units = outputs == 2 or bool(activation and activation.name == "softmax")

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
            labels = self._classes(column)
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

    def _classes(self, column: Column) -> list[str] | None:
        """None if the column is to be regressed on."""
        how = self.encode.get(column)
        if column.empty:
            raise InputError(f"the target, {column.name}, is empty. Choose another.", "target")
        if isinstance(how, list):
            raise InputError("a thermometer encodes inputs only.", "encode", column.name)
        if self.spec.task == "regress" or how in SCALINGS:
            return None
        if how is None and self.spec.task is None and self._holds_amounts(column):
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

    def _holds_amounts(self, target: Column) -> bool:
        """A few whole numbers may be amounts or codes, so the choice between them is said."""
        if target.dated or not target.numeric:
            return target.dated
        values = target.numbers()
        distinct = np.unique(values[~np.isnan(values)])
        if (distinct % 1).any() or len(distinct) <= 2:
            return bool((distinct % 1).any())
        if len(self.targets) > 1 or len(distinct) > min(len(values) / 2, 3 * MOST_WHOLE_CLASSES):
            return True
        amounts = len(distinct) > MOST_WHOLE_CLASSES
        taken, other, task = (
            ("amounts", "classes", "classify") if amounts else ("classes", "amounts", "regress")
        )
        self.sheet.notes.append(
            f"Took the {len(distinct)} whole numbers in {target.name} for {taken}. "
            f"If they are {other}, set `task` to {task}."
        )
        return amounts

    def with_inputs(self, encoding: Encoding, targets: list[Floats], training: Whole) -> Encoding:
        """`encoding` has the targets alone, and `targets` are their values."""
        taught = [values[training] for values in targets]
        if encoding.classes:
            taught = [1.0 * (taught[0] == n) for n in range(min(len(encoding.classes.labels), 50))]
        inputs = self._input_encoders(training, taught)
        numbers = [e for e in (*inputs, *encoding.targets) if isinstance(e, Scaled) and not e.date]
        marks = (self.sheet.column(encoder.column).notable_mark for encoder in numbers)
        update = {"inputs": inputs, "targets": encoding.targets or inputs}
        return encoding.model_copy(update=update | {"decimal": next(filter(None, marks), None)})

    def note_copies(self, encoding: Encoding, inputs: list[Floats], targets: list[Floats]) -> None:
        for target, wanted in zip(encoding.targets, targets, strict=False):
            for encoder, values in zip(encoding.inputs, inputs, strict=True):
                numbers = isinstance(encoder, Scaled) and isinstance(target, Scaled)
                if numbers and len(inputs) == 1:
                    continue  # A straight line is being learnt.
                if suspects.is_copy(values, wanted, numbers):
                    self.sheet.notes.append(
                        f"{encoder.column} is a copy of the target, {target.column}, so the score "
                        "will flatter. Leave it out with `ignore`."
                    )

    def _input_encoders(self, training: Whole, taught: list[Floats]) -> list[Scaled | Labelled]:
        others = [c for c in self.sheet.columns if c not in self.targets and c not in self.ignored]
        encoders: list[Scaled | Labelled] = []
        left_out: dict[str, list[str]] = {}
        for column in others:
            if column not in self.encode and (
                reason := _no_use(column, len(others), training, taught)
            ):
                left_out.setdefault(reason, []).append(column.name)
            else:
                encoders.append(self._input_encoder(column, training))
        for reason, names in left_out.items():
            self.sheet.notes.append(f"Left out {listed(names)}: {reason}.")
        if left_out.keys() - {"no values"}:
            self.sheet.notes.append("To keep such a column, give it an encoding with `encode`.")
        if not encoders:
            said = " ".join(self.sheet.notes)
            message = f"no column is left to learn from. Check the separator and `ignore`. {said}"
            raise InputError(message.strip(), file=self.sheet.file)
        return encoders

    def _input_encoder(self, column: Column, training: Whole) -> Scaled | Labelled:
        how: Any = self.encode.get(column)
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


def _no_use(column: Column, candidates: int, training: Whole, taught: list[Floats]) -> str | None:
    """`taught` are the training rows' targets, with a 0/1 column for each class."""
    if column.empty:
        return "no values"
    if not column.numeric:
        return (
            "free text or identifiers" if not column.dated and _is_free_text(column, 20) else None
        )
    if suspects.is_identifier(column, alone=candidates == 1):
        return "identifiers"
    if candidates > 1 and suspects.may_be_identifier(column):
        values = column.numbers()[training]
        if taught and not any(suspects.bears_on(values, target) for target in taught):
            return "identifiers"
        column.sheet.notes.append(
            f"Kept {column.name} as a measurement. If it is an identifier, `ignore` it."
        )
    return None


def _scaled(kind: Any, column: Column) -> Scaled:
    if column.dated:
        return Scaled(kind=kind, column=column.name, date=True, order=column.days()[1])
    column.numbers()  # A typo is to be reported as one, and not as a second unit.
    return Scaled(kind=kind, column=column.name, unit=column.unit)


def _is_free_text(column: Column, few: int) -> bool:
    """Whether hardly any label comes twice. Up to `few` labels pass, unless none does."""
    if column.declared == "labels":
        return False
    if len(column.cells.categories if not column.parsed else ()) > 2 * MOST_LABELS:
        return True
    codes, labels = column.labels
    rows = int((codes >= 0).sum())
    return len(labels) > min(MOST_LABELS, max(rows / 2, few)) or len(labels) == rows > 10


def _checked(how: Any) -> str | list[str]:
    """An encoding's name, or a thermometer's labels."""
    if isinstance(how, dict) and list(how) == ["thermometer"]:
        return [str(label) for label in validated(list[Any], how["thermometer"])]
    if how == "thermometer" or not isinstance(how, str):
        raise InputError("write one_of_k, standard, minmax, raw or {thermometer: [small, large]}.")
    if how not in (*SCALINGS, "one_of_k"):
        raise unknown("encoding", how, (*SCALINGS, "one_of_k", "thermometer"))
    return how
