"""How people spell dates. As a number, a date is the days since the start of 1970, in UTC."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from neurosim.data.spec import ORDERS

EPOCH = datetime(1970, 1, 1)
FIRST_SHORT_YEAR = 1940
"""Years of two digits run from here to 2039."""

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"  # June or July, in French.
}
_TIME = re.compile(
    r"(?:t|:|,? (?:at )?)(\d\d?)(?=:\d\d| ?[ap]\.?m)(?::(\d\d))?(?::(\d\d(?:[.,]\d+)?))?"
    r"(?: ?([ap])\.?m\.?)? ?(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?"
)
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(?:st|nd|rd|th|er)\b| (?:of|de)\b"
)
_YEAR, _NAME = r"(?P<y>(?:1[5-9]|2[0-2])\d\d)", r"(?P<m>[^\W\d_]{3,10})"
_ANY_YEAR, _DAY, _MONTH = r"(?P<y>\d{4}|\d\d)", r"(?P<d>\d\d?)", r"(?P<m>\d\d?)"
_GAP = r"[-/., ]{0,2}"
_UNMISTAKABLE = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/.年] ?{_MONTH}[-/.月] ?{_DAY}[.日]?",
        rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)",
        rf"{_YEAR}[-/m]{_MONTH}",
        rf"{_MONTH}[-/]{_YEAR}",
        rf"(?P<m>\d\d)\.{_YEAR}",
        rf"{_YEAR}[- ]?q(?P<q>[1-4])",
        rf"q(?P<q>[1-4])[-/ ]?{_YEAR}",
        rf"(?P<q>[1-4])q ?{_YEAR}",
        rf"{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}",
        rf"{_NAME}{_GAP}{_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}[-/., ]{{1,2}}{_ANY_YEAR}",
        rf"{_NAME}(?:-| ?['’])(?P<y>\d\d)",
        rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY})?",
    )
]
_WEEK = re.compile(rf"{_YEAR}-?w(\d\d)")
_THREE_NUMBERS = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")


def readings(text: str) -> list[float | None]:
    """The date that `text` is in each of ORDERS.

    >>> readings("2 Jan 1970, 6:00 pm"), readings("01/02/1970"), readings("13/01/1970")
    ([1.75, 1.75, 1.75], [31.0, 1.0, None], [12.0, None, None])
    """
    if len(text) > 60:
        return [None] * len(ORDERS)
    text, time = text.lower(), 0.0
    if clock := _TIME.search(text):
        if (part := _part_of_day(*clock.groups(""))) is None:
            return [None] * len(ORDERS)
        text, time = f"{text[: clock.start()]} {text[clock.end() :].strip()}", part
    text = _FILLER.sub("", text).strip()
    if numbers := _THREE_NUMBERS.fullmatch(text):
        a, _, b, c = numbers.groups()
        year_first = _days(a, b, c, time) if len(a) == len(b) == len(c) else None
        return [_days(c, b, a, time), _days(c, a, b, time), year_first]
    if week := _WEEK.fullmatch(text):
        with suppress(ValueError):
            return [(datetime.fromisocalendar(int(week[1]), int(week[2]), 1) - EPOCH).days] * 3
    for pattern in _UNMISTAKABLE:
        if found := pattern.fullmatch(text):
            parts = found.groupdict()
            month = parts.get("m") or str(3 * int(parts["q"]) - 2)
            return [_days(parts["y"], month, parts.get("d") or "1", time)] * len(ORDERS)
    return [None] * len(ORDERS)


def is_date(text: str) -> bool:
    return any(days is not None for days in readings(text))


def as_text(days: float) -> str:
    """To the nearest second, within the calendar's range.

    >>> as_text(31), as_text(1.75)
    ('1970-02-01', '1970-01-02 18:00:00')
    """
    first, last = (datetime.min - EPOCH).days, (datetime.max - EPOCH).days
    moment = EPOCH + timedelta(seconds=round(86400 * min(max(days, first), last)))
    return str(moment).removesuffix(" 00:00:00")


def _days(year: str, month: str, day: str, time: float) -> float | None:
    number = int(month) if month.isdecimal() else _MONTHS.get(month, 0)
    full = int(year) if len(year) > 2 else FIRST_SHORT_YEAR + (int(year) - FIRST_SHORT_YEAR) % 100
    with suppress(ValueError):
        return (datetime(full, number, int(day)) - EPOCH).days + time
    return None


def _part_of_day(
    hour: str, minute: str, second: str, half: str, sign: str, zone_hours: str, zone_minutes: str
) -> float | None:
    seconds = float(second.replace(",", ".") or 0)
    if int(hour) > (12 if half else 24) or int(minute or 0) > 59 or seconds >= 61:
        return None
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    ahead = int(f"{sign}1") * (60 * int(zone_hours or 0) + int(zone_minutes or 0))
    return (60 * (60 * hours + int(minute or 0) - ahead) + seconds) / 86400
