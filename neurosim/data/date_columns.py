"""Many dates at once: what they could mean, and which order of day and month fits them all."""

import re
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from neurosim.data import dates
from neurosim.data.spec import ORDERS, Order

Days = NDArray[np.float64]
"""NaN where a text is no date."""
_ISO = re.compile(r"\d{4}-\d\d-\d\d")


def in_format(texts: list[str], format: str) -> Days:
    """`format` is strptime's."""
    moments = pd.to_datetime(texts, format=format, utc=True, errors="coerce")
    days = np.array((moments.tz_localize(None) - dates.EPOCH) / pd.Timedelta(days=1), np.float64)
    days[[text in ("now", "today") for text in texts]] = np.nan  # pandas takes these in any format.
    return days


def readings(texts: list[str], format: str | None) -> dict[Order, Days]:
    if format:
        return dict.fromkeys(ORDERS, in_format(texts, format))
    days = np.full((len(texts), len(ORDERS)), np.nan)
    # pandas is much quicker, where the format is known.
    iso = np.array([bool(_ISO.match(text)) for text in texts], bool)
    days[iso] = in_format(list(compress(texts, iso)), "ISO8601")[:, None]
    if rest := np.flatnonzero(np.isnan(days[:, 0])).tolist():
        days[rest] = np.array([dates.readings(texts[n]) for n in rest], np.float64)
    return dict(zip(ORDERS, days.T, strict=True))


def fitting_orders(readings: dict[Order, Days], learnt: Order | None) -> list[Order]:
    """Those that read the most dates. If the one that a model `learnt` is among them, it alone."""
    read = {order: days[~np.isnan(days)] for order, days in readings.items()}
    # Nearly any 31/01/24 could start with its year, but then a column's days scatter over decades.
    spans = {order: np.ptp(days) if len(days) else 0 for order, days in read.items()}
    usual = max(ORDERS[:2], key=lambda order: len(read[order]))
    scatters = spans["year_first"] > 2 * spans[usual] and len(read[usual]) > 0.9 * len(
        readings[usual]
    )
    if learnt != "year_first" and (learnt or scatters):
        del read["year_first"]
    most = max(map(len, read.values()))
    fitting = [order for order, days in read.items() if len(days) == most]
    return [learnt] if learnt in fitting else fitting
