"""From a table to a Dataset: read, choose the columns, split, and encode."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from neurosim.data.choosing import Chooser
from neurosim.data.dataset import Dataset
from neurosim.data.encoding import Encoding, encode
from neurosim.data.header_finding import Hints
from neurosim.data.reading import read
from neurosim.data.rows import ArrayRows, Rows
from neurosim.data.sheet import Floats, Sheet, Whole
from neurosim.data.spec import DataSpec
from neurosim.data.spelling import Mark
from neurosim.data.splits import Splitter
from neurosim.errors import InputError, counted, within
from neurosim.model.activations import Activation


@dataclass(frozen=True)
class Needs:
    """What the network has already settled."""

    activation: Activation | None = None
    outputs: int | None = None
    in_order: bool = False
    encoding: Encoding | None = None
    """A saved model's, which must not be fitted again."""


@dataclass(frozen=True)
class _Part:
    """Some rows of a sheet whose columns have been read."""

    sheet: Sheet
    inputs: list[Floats]
    targets: list[Floats]
    rows: Whole

    def of(self, rows: Whole) -> "_Part":
        return _Part(self.sheet, self.inputs, self.targets, rows)

    def encoded(self, encoding: Encoding) -> ArrayRows:
        rows = slice(None) if len(self.rows) == len(self.sheet.lines) else self.rows
        x, d = (
            encode(encoding.inputs, self.inputs, rows),
            encode(encoding.targets, self.targets, rows),
        )
        return ArrayRows(x, d, self.rows + 1)


def open_sheet(
    source: object, spec: DataSpec, folder: Path, names: list[str], learnt_mark: Mark | None = None
) -> Sheet:
    if isinstance(source, Sheet):
        return source
    source = folder / source if isinstance(source, str | Path) else source
    hints = Hints(
        spec.header, spec.decimal, spec.sheet, names, dates=spec.dates, learnt_mark=learnt_mark
    )
    sheet = read(source, hints)
    if sheet.weights is not None and (unlike := sheet.weights != sheet.weights[0]).any():
        raise InputError(
            "the rows have different weights, in braces at their ends, but here every row counts "
            "the same. Delete the weights, and repeat a row to make it count more.",
            file=sheet.file,
            line=int(sheet.lines[unlike.argmax()]),
        )
    return sheet.without_totals()


def prepare(spec: DataSpec, needs: Needs, seed: int, folder: Path) -> Dataset:
    """`folder` is where files are looked for."""
    if needs.encoding and spec.folds:
        raise InputError("a saved model has already learnt, so folds would flatter it.", "folds")
    with within("file"):
        names = needs.encoding.columns if needs.encoding else []
        mark = needs.encoding.decimal if needs.encoding else None
        sheet = open_sheet(spec.file, spec, folder, names, mark)
    encoding, chooser = needs.encoding, None
    if encoding is None:
        chooser = Chooser(sheet, spec)
        encoding = chooser.target_encoding(needs.activation, needs.outputs)
    targets = [] if encoding.autoencoder else encoding.read_targets(sheet)
    rows = _with_targets(sheet, targets, encoding)

    splitter = Splitter(targets[0] if encoding.classes else None, seed, needs.in_order)
    counts = {key: _count(getattr(spec, key), len(rows), key) for key in ("test", "validation")}
    pool, test = splitter.hold_out(rows, counts["test"], "test")
    training, validation = splitter.hold_out(pool, counts["validation"], "validation")
    if chooser:
        encoding = chooser.with_inputs(encoding, targets, training)
    values = encoding.read_inputs(sheet)
    if chooser:
        chooser.note_copies(encoding, values, targets)
    whole = _Part(sheet, values, values if encoding.autoencoder else targets, rows)
    held = {"validation": whole.of(validation), "test": whole.of(test)}
    sheets = {"file": sheet}
    for key, source in [("validation", spec.validation), ("test", spec.test)]:
        if source is not None and _fraction(source) is None:
            with within(key):
                sheets[key] = open_sheet(source, spec, folder, encoding.columns, encoding.decimal)
                held[key] = _held_out_file(sheets[key], encoding)

    def dataset(train: Whole, parts: dict[str, _Part]) -> Dataset:
        fitted = needs.encoding or encoding.fitted(whole.inputs, whole.targets, train)
        parts = {"train": whole.of(train), **parts}
        sets: dict[str, Rows] = {key: p.encoded(fitted) for key, p in parts.items() if len(p.rows)}
        return Dataset(sets, fitted)

    data = dataset(training, held)
    for fold in splitter.folds(pool, spec.folds) if spec.folds else ():
        rest = np.setdiff1d(pool, fold)
        count = counts["validation"] and max(round(counts["validation"] * len(rest) / len(pool)), 1)
        rest, inner = splitter.hold_out(rest, count, "validation")
        check = whole.of(inner) if count else held["validation"]
        data.folds.append(dataset(rest, {"validation": check, "test": whole.of(fold)}))
    if missing := sum(int(np.isnan(column[rows]).sum()) for column in values):
        sheet.notes.append(
            f"Filled {counted(missing, 'missing cell')} with the training rows' mean or "
            "commonest label."
        )
    return replace(
        data,
        notes=list(dict.fromkeys(note for each in sheets.values() for note in each.notes)),
        files=[Path(each.file) for each in sheets.values()],
        spec=spec.model_copy(update=sheets),
        fitted_here=chooser is not None,
    )


def _held_out_file(sheet: Sheet, encoding: Encoding) -> _Part:
    inputs = encoding.read_inputs(sheet)
    targets = inputs if encoding.autoencoder else encoding.read_targets(sheet)
    return _Part(sheet, inputs, targets, _with_targets(sheet, targets, encoding))


def _with_targets(sheet: Sheet, targets: list[Floats], encoding: Encoding) -> Whole:
    """The rows that have their targets."""
    if encoding.autoencoder:
        return np.arange(len(sheet.lines))
    lacking = np.isnan(targets).any(axis=0)
    if lacking.all():
        raise InputError("no row has a target. Fill them in.", file=sheet.file)
    if lacking.any():
        count = counted(int(lacking.sum()), "row")
        sheet.notes.append(f"Left out {count} with no target ({sheet.where(lacking)}).")
    return np.flatnonzero(~lacking)


def _fraction(source: object) -> float | None:
    try:
        text = str(source) if isinstance(source, str | int | float) else ""
        return float(text[:-1]) / 100 if text.endswith("%") else float(text.replace(",", "."))
    except ValueError:
        return None


def _count(source: object, rows: int, key: str) -> int:
    if not (fraction := _fraction(source)):
        return 0
    if not 0 < fraction < 1:
        raise InputError(f"{key} is a fraction between 0 and 1, such as 0.2, or a file.", key)
    return max(round(fraction * rows), 1)
