"""Input columns that would flatter a score or only add noise: identifiers, and the target again."""

import re

import numpy as np
import pandas as pd

from neurosim.data.sheet import Column, Floats

FEWEST_ROWS = 10
_NAMED_AS_ID = re.compile(
    r"(?i:(.*[\W_])?(id|uuid)|index|no\.?|nr|#|row|row\W?names?|unnamed: \d+)|.*[a-z]I[dD]"
)


def is_identifier(column: Column, alone: bool) -> bool:
    """By its name, or as a first column that counts the rows, unless it is the one input."""
    if (column.nameless or _NAMED_AS_ID.fullmatch(column.name)) and _hardly_repeats(column):
        return True
    if alone or column is not column.sheet.columns[0] or len(values := column.numbers()) <= 20:
        return False
    if column.sheet.named:
        return values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    return values.min() in (0, 1) and bool((np.diff(np.sort(values)) == 1).mean() > 0.9)


def may_be_identifier(column: Column) -> bool:
    """With no header, serial numbers look like any other large or rising whole numbers."""
    if column.sheet.named or column is not column.sheet.columns[0] or column.dated:
        return False
    values = column.numbers()
    if len(values) <= 20 or not _hardly_repeats(column):
        return False
    return bool(np.nanmedian(values) >= 100_000 or (np.diff(values) >= 0).mean() > 0.75)


def bears_on(values: Floats, target: Floats) -> bool:
    """Whether the target's mean differs between the quarters of `values`, beyond chance."""
    quarter = 4 * values.argsort(kind="stable").argsort() // len(values)
    means = pd.Series(target).groupby(quarter).transform("mean").to_numpy()
    return bool(means.var() > (0.05 + 8 / len(values)) * target.var())


def is_copy(values: Floats, target: Floats, numbers: bool) -> bool:
    """Whether one is the other under new labels, or, if both are `numbers`, on another scale."""
    # A sample rules out most columns quickly.
    sample = slice(None, None, len(values) // 1000 + 1)
    if (
        len(values) > 1000
        and np.ptp(target[sample]) != 0
        and not is_copy(values[sample], target[sample], numbers)
    ):
        return False
    known = ~np.isnan(values + target)
    values, target = values[known], target[known]
    if len(values) < FEWEST_ROWS or not (np.ptp(values) and np.ptp(target)):
        return False
    if numbers:
        return bool(abs(np.corrcoef(values / np.ptp(values), target)[0, 1]) > 0.9999)
    levels = len(np.unique(values))
    pairs = len(np.unique(values + 1j * target))
    return pairs == levels == len(np.unique(target)) and 2 * levels <= len(values)


def _hardly_repeats(column: Column) -> bool:
    values = column.numbers()
    return len(np.unique(values)) > max(0.8 * len(values), 2) and not (values % 1 > 0).any()
