"""FANN's training data: "rows inputs outputs", and then each row's inputs and outputs.

To libfann the numbers are one stream, whose line breaks mean nothing.
"""

import re

import numpy as np

from neurosim.data import spelling
from neurosim.data.header_finding import Hints
from neurosim.data.sheet import Sheet, check_cells
from neurosim.errors import InputError, counted

_COUNTS = re.compile(r"\s*([1-9]\d{0,11})\s+([1-9]\d{0,8})\s+([1-9]\d{0,8})(?!\S)")
_AS_A_TABLE = "If this is a plain table, set `header` to false."


def is_fann(text: str, hints: Hints) -> bool:
    """A plain table of whole numbers starts the same way, so the rest must bear it out."""
    if not (counts := _COUNTS.match(text)):
        return False
    rows, inputs, outputs = map(int, counts.groups())
    first, *widths = _first_widths(text)
    # Lines that are all alike are a table, where the user or the model says so.
    table = hints.header is not None or (hints.names and "i1" not in hints.names)
    if set(widths) == {first} and (table or first not in ((3,) if hints.names else (1, 3))):
        return False
    laid_out = widths[:2] == [inputs, outputs] and set(widths) != {3}
    if first == 3 and (laid_out or set(widths) == {inputs + outputs}):
        return True
    return len(text.split()) == 3 + rows * (inputs + outputs)


def _first_widths(text: str) -> list[int]:
    return [len(line.split()) for line in text.lstrip().split("\n", 51)[:51] if line.strip()]


def read_fann(text: str, file: str, hints: Hints) -> Sheet:
    rows, inputs, outputs = map(int, text.split(maxsplit=3)[:3])
    width = inputs + outputs
    check_cells(rows * width, "the first line promises", file)
    words = [line.split() for line in text.split("\n")]
    lines = np.repeat(np.arange(1, len(words) + 1), list(map(len, words)))
    flat = [word for line in words for word in line][3:]
    odd = (n for n, line in enumerate(words, 1) if len(line) not in (0, inputs, outputs, width))
    like_a_table = set(_first_widths(text)) == {3}
    spare = len(flat) - rows * width
    if spare > 0 and not spelling.is_number(flat[-spare]):
        spare = 0  # libfann never gets to a remark at the end.
    if spare < 0 or spare % width or (spare and like_a_table):
        mend = f"Mend either. {_AS_A_TABLE}" if like_a_table else "Mend either."
        raise InputError(
            f"the first line promises {rows:,} rows of {inputs} inputs and {outputs} outputs, "
            f"which is {rows * width:,} numbers, but there are {len(flat):,}. {mend}",
            file=file,
            line=next((n for n in odd if n != lines[0]), int(lines[0])),
        )
    flat = flat[: rows * width]
    targets = [f"o{n + 1}" for n in range(outputs)]
    sheet = Sheet(file, lines[3::width][:rows], targets=targets)
    if spare:
        left = counted(spare // width, "row")
        sheet.notes.append(f"Left out {left} beyond the {rows:,} that the first line promises.")
    if like_a_table:
        sheet.notes.append(f"Took the first line for FANN's three counts. {_AS_A_TABLE}")
    try:
        values = np.array(flat, np.float64)
    except ValueError:
        if (bad := next((word for word in flat if not spelling.is_number(word)), None)) is not None:
            message = f"'{bad[:40]}' is not a number. Mend that number."
            raise InputError(message, file=file, line=int(lines[3 + flat.index(bad)])) from None
        values = np.array(flat, object)
        sheet.decimal = hints.mark(flat[:1000])
    names = [*(f"i{n + 1}" for n in range(inputs)), *targets]
    return sheet.add(names, map(_plain, values.reshape(rows, width).T))


def _plain(cells: np.ndarray) -> np.ndarray:
    """As numbers, unless one has a comma, whose meaning the sheet must settle."""
    try:
        return cells.astype(np.float64)
    except ValueError:
        return cells
