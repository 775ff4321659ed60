"""Whether a target's few whole numbers are amounts, such as marks, or the numbers of classes."""

from collections.abc import Iterable

import numpy as np

from neurosim.data.sheet import Floats

ALWAYS_CLASSES = 6
USUALLY_CLASSES = 10
MOST_CLASSES = 30


def are_amounts(target: Floats, inputs: Iterable[Floats]) -> bool:
    """Inputs rise or fall with an amount. From one class's number to the next they jump about.

    Where the inputs show neither, the count of different values decides.
    """
    known = ~np.isnan(target)
    levels, codes, counts = np.unique(target[known], return_inverse=True, return_counts=True)
    if len(levels) <= ALWAYS_CLASSES:
        return False
    # Many levels can show a bend, as in growth that levels off. A few would fit one by luck.
    many = len(levels) > USUALLY_CLASSES
    place = counts.cumsum() - counts / 2 if many else levels
    powers = np.vander((place - place.mean()) / np.ptp(place), 2 + many, increasing=True)
    curves = np.linalg.qr(np.sqrt(counts)[:, None] * powers)[0][:, 1:]
    # Shares of each input's variance: between the levels, on a curve through them, and by chance.
    between = on_curve = chance = 0.0
    for values in inputs:
        values = values[known]
        present = values[~np.isnan(values)]
        if not len(present) or not np.ptp(present):
            continue
        centred = np.nan_to_num((values - present.mean()) / np.ptp(present))
        sums = np.bincount(codes, centred / np.linalg.norm(centred))
        share = (sums**2 / counts).sum()
        between += share
        on_curve += float(np.square(sums / np.sqrt(counts) @ curves).sum())
        chance += max(1 - share, 0) / (len(codes) - len(levels))
    beyond_chance = between - (len(levels) - 1) * chance
    if beyond_chance <= between * 2 / 3:
        return many
    return bool(on_curve - curves.shape[1] * chance > 0.7 * beyond_chance)
