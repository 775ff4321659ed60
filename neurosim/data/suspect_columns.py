"""Input columns that would flatter a score or only add noise: identifiers, and the target again."""

import re

import numpy as np

from neurosim.data.sheet import Column, Floats

FEWEST_ROWS = 10
_NAMED_AS_ID = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|no\.?|nr)|.*nummer|index|#|row|row\W?names?|unnamed: \d+)|.*[a-z]I[dD]"
)
_NAMED_AS_MEASURE = re.compile(r"(?i)x|t|(time|second|minute|hour|day|week|month|year|age)s?")


def is_identifier(column: Column, alone: bool) -> bool:
    """By its name, or as a first column that counts the rows, unless it is the one input."""
    if (column.nameless or _NAMED_AS_ID.fullmatch(column.name)) and _hardly_repeats(column):
        return True
    if alone or column is not column.sheet.columns[0] or len(values := column.numbers()) <= 20:
        return False
    if not column.sheet.named:
        return np.nanmin(values) in (0, 1) and _hardly_repeats(column) and _has_few_gaps(values)
    counts = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    return counts and not _NAMED_AS_MEASURE.fullmatch(column.name)


def may_be_identifier(column: Column) -> bool:
    """With no header, serial numbers look like any other large or rising whole numbers."""
    if column.sheet.named or column is not column.sheet.columns[0]:
        return False
    values = column.numbers()
    if len(values) <= 20 or not _hardly_repeats(column):
        return False
    rising = (np.diff(values) >= 0).mean() > 0.75
    return bool(rising or np.nanmedian(values) >= 100_000 or _has_few_gaps(values))


def bears_on(values: Floats, target: Floats) -> bool:
    """Whether the target's mean differs between the quarters of `values`, beyond chance."""
    known = ~np.isnan(values + target)
    values, target = values[known], target[known]
    if len(values) < FEWEST_ROWS:
        return False
    quarter = 4 * values.argsort(kind="stable").argsort() // len(values)
    means = np.bincount(quarter, target) / np.bincount(quarter)
    return bool(means.var() > (0.03 + 8 / len(values)) * target.var())


def is_copy(values: Floats, target: Floats, numbers: bool) -> bool:
    """Whether one is the other under new labels, or, if both are `numbers`, on another scale."""
    known = ~np.isnan(values + target)
    values, target = values[known], target[known]
    if len(values) < FEWEST_ROWS or not (np.ptp(values) and np.ptp(target)):
        return False
    if numbers:
        return bool(abs(np.corrcoef(values / np.ptp(values), target)[0, 1]) > 0.9999)
    levels = len(np.unique(values))
    pairs = len(np.unique(values + 1j * target))
    return pairs == levels == len(np.unique(target)) and 2 * levels <= len(values)


def copies(inputs: list[Floats], target: Floats, numbers: list[bool]) -> list[int]:
    """The places of the inputs that are copies. A few rows rule out nearly all at once."""
    rows = np.flatnonzero(~np.isnan(target))
    rows = rows[:: len(rows) // 50 + 1]
    rows = rows[target[rows].argsort()]
    steps, rises = np.diff([values[rows] for values in inputs]), np.diff(target[rows]) > 0
    both_ways = (steps > 0).any(axis=1) & (steps < 0).any(axis=1)
    relabelled = ~np.where(rises, steps == 0, abs(steps) > 0).any(axis=1)
    likely = np.flatnonzero(np.where(numbers, ~both_ways, relabelled)).tolist()
    return [n for n in likely if is_copy(inputs[n], target, numbers[n])]


def _hardly_repeats(column: Column) -> bool:
    values = column.numbers()
    return not (values % 1 > 0).any() and len(np.unique(values)) > max(0.8 * len(values), 2)


def _has_few_gaps(values: Floats) -> bool:
    return bool((np.diff(np.unique(values)) == 1).mean() > 0.8)
