"""How people spell numbers, labels and missing values."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

Mark = Literal["point", "comma"]

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"})
_NO_NUMBER = frozenset({"na", "n/a", "nan", "null", "none", "-", "--", "–", "—", "."})
"""Missing too, but only among numbers: elsewhere "None" is a label like any other."""
_FULL_WIDTH = str.maketrans("．，＋－", ".,+-")


def _pattern(decimal: str, groups: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{groups} '’]\d{{3}})+|\d*"
    digits = rf"(?=[{decimal}]?\d)({whole})(?:[{decimal}](\d*))?(e[-+]?\d+)?"
    return re.compile(rf"([-+]?)(?:[$€£] ?)?{digits}(?: ?[%€])?", re.IGNORECASE | re.ASCII)


_NUMBERS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}


def tidy(cell: str) -> str:
    """A cell's text without what cannot be seen: padding, colour codes, split accents."""
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    words = re.sub(r"\x1b\[[\d;]*m|\ufeff", "", unicodedata.normalize("NFC", cell)).split()
    return "".join(filter(str.isprintable, " ".join(words))).strip()


def loosely(name: str) -> str:
    """A column's name, with letter case and punctuation set aside.

    >>> loosely("Bill length (mm)") == loosely("bill_length_mm")
    True
    """
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def label_key(label: str) -> str:
    """What spellings of one label have in common."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def is_blank_number(text: str) -> bool:
    return text in MISSING or text.casefold() in _NO_NUMBER


def as_number(text: str, mark: Mark) -> float | None:
    """
    >>> as_number("1,234.5", "point"), as_number("−1.234,5", "comma"), as_number("1,5", "point")
    (1234.5, -1234.5, None)
    """
    if not text.isascii():
        text = re.sub("[−–]", "-", unicodedata.normalize("NFKC", text))
    if text[:1] + text[-1:] == "()":  # As accountants write a negative number.
        text = "-" + text[1:-1]
    if not (found := _NUMBERS[mark].fullmatch(text)):
        return None
    sign, whole, decimals, exponent = found.groups("")
    return float(f"{sign}0{''.join(filter(str.isdigit, whole))}.{decimals}{exponent}")


def written_number(text: str) -> Decimal | None:
    """One number as a person types it, keeping its digits. A comma is a decimal comma.

    >>> written_number("−0,140"), written_number("4.4 × 10^-4"), written_number("about 1")
    (Decimal('-0.140'), Decimal('0.00044'), None)
    """
    text = re.sub("[−–—‐]", "-", unicodedata.normalize("NFKC", text)).replace(",", ".")
    text = re.sub(r"[x×*·]10\^?[({]?([-+]?\d+)[)}]?$", r"e\1", "".join(text.split()))
    number = re.fullmatch(r"[-+]?(\d{1,30}\.?\d{0,40}|\.\d{1,40})(e[-+]?\d{1,2})?", text, re.I)
    return Decimal(text) if number else None


def is_number(text: str) -> bool:
    if text.isascii() and text.isdigit():
        return True
    return as_number(text, "point") is not None or as_number(text, "comma") is not None


def without_unit(texts: list[str]) -> list[str]:
    """Take off a unit of measurement, if it is the same for all.

    >>> without_unit(["2 kg", "?", "3.5kg"]), without_unit(["2 kg", "300 g"])
    (['2', '?', '3.5'], ['2 kg', '300 g'])
    """
    known = [text for text in texts if not is_blank_number(text)]
    unit = re.search(r"(?<=\d) ?([^\W\d_][\w/]{0,7}|°[CF]?)$", known[0]) if known else None
    if not unit or not all(text.endswith(unit[1]) for text in known):
        return texts
    return [text if is_blank_number(text) else text.removesuffix(unit[1]).strip() for text in texts]


def unit_of(text: str) -> str:
    """What stands beside the digits of a number.

    >>> unit_of("$1,200.50"), unit_of("3.5 kg"), unit_of("-1e-3")
    ('$', 'kg', '')
    """
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    return re.sub(r"[-+−–(]?[\d.,'’ ]*\d\.?([eE][-+−]?\d+)?\)?|^[-−]", "", text, count=2).strip()


def decimal_mark(cells: Iterable[str]) -> Mark | None:
    """The mark that most of the unmistakable cells use. 1,234 could be either."""
    lead = sum(
        (as_number(cell, "comma") is None) - (as_number(cell, "point") is None)
        for cell in cells
        if "," in cell or "." in cell
    )
    return None if lead == 0 else "point" if lead > 0 else "comma"


def as_label(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")
