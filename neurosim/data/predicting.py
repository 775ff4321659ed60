"""New rows in, and answers out in the original labels and units."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neurosim.data import dates
from neurosim.data.encoders import Scaled, spans
from neurosim.data.encoding import Encoding, encode
from neurosim.data.header_finding import Hints
from neurosim.data.reading import read
from neurosim.data.rows import ArrayRows
from neurosim.data.spec import DataSpec
from neurosim.errors import counted
from neurosim.model.network import UnitGraph
from neurosim.validation import validated


def plain_encoding(network: UnitGraph, named: bool) -> Encoding:
    """For a network that learnt from bare numbers: a column for each input unit, as it is."""
    inputs, targets = (
        [Scaled(kind="raw", column=name) for name in names] for names in (network.fed, network.O)
    )
    columns = [*network.fed, *network.O]
    return Encoding(columns=columns, named=named, inputs=[*inputs], targets=[*targets])


def new_rows(
    source: Any, network: UnitGraph, encoding: Encoding | None, **hints: Any
) -> tuple[ArrayRows, list[str]]:
    """The rows encoded, and notes on what had to be assumed."""
    records = isinstance(source, list) and source and isinstance(source[0], dict)
    if not (isinstance(source, str | Path | dict) or hasattr(source, "columns") or records):
        source = np.atleast_2d(np.array(source, dtype=None if hasattr(source, "dtype") else object))
    if isinstance(source, dict) and not any(map(np.ndim, source.values())):
        source = [source]
    names, mark = (encoding.columns, encoding.decimal) if encoding else (network.fed, None)
    validated(DataSpec, {"file": "", **hints})
    sheet = read(source, Hints(**hints, names=names, learnt_mark=mark))
    used = encoding or plain_encoding(network, any(map(sheet.find, network.fed)))
    values = used.read_inputs(sheet, new=True)
    lacking = np.isnan(values)
    if lacking.any() and not encoding:
        column = sheet.columns[int(lacking.any(axis=1).argmax())]
        raise column.refusal(int(lacking.any(axis=0).argmax()), "is empty here. Fill it in.")
    if lacking.any():
        cells, where = counted(int(lacking.sum()), "missing cell"), sheet.where(lacking.any(axis=0))
        sheet.notes.append(f"Filled {cells} as in training ({where}).")
    if sheet.passed_over:
        sheet.notes.append(f"There is no answer for {counted(sheet.passed_over, 'empty row')}.")
    x = encode(used.inputs, values, slice(None))
    return ArrayRows(x, None, range(1, len(x) + 1)), sheet.notes


def answers(
    encoding: Encoding, outputs: ArrayLike, word: str = "prediction"
) -> dict[str, list[Any]]:
    """Columns of labels, with their confidence, or of numbers in the targets' own units."""
    y, columns = np.asarray(outputs), {}
    for encoder, place in zip(encoding.targets, spans(encoding.targets), strict=True):
        of = f" {encoder.column}" if len(encoding.targets) > 1 else ""
        if isinstance(encoder, Scaled):
            values = encoder.decode(y[:, place]).tolist()
            columns[word + of] = list(map(dates.as_text, values)) if encoder.date else values
            continue
        places, confidence = encoder.decode(y[:, place])
        columns[word + of] = list(map(encoder.values.__getitem__, places))
        if word == "prediction":
            columns["confidence" + of] = confidence.tolist()
    return columns
