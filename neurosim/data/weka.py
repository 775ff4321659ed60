"""Weka's ARFF files, cut into words by the rules of its ArffLoader."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd

from neurosim.data import date_columns, spelling
from neurosim.data.sheet import Floats, Sheet, check_cells
from neurosim.errors import InputError, listed


class Sign(Enum):
    """What these characters are where no quotes make them a word."""

    OPEN = "{"
    CLOSE = "}"
    MISSING = "?"


Token = str | Sign
Lines = Iterator[tuple[int, list[Token]]]

_SIGNS: dict[str, Token] = {sign.value: sign for sign in Sign}
# Commas are white space to Weka, and the end of the line closes an open quote.
_TOKEN = re.compile(r"""(['"])((?:\\.|(?!\1).)*+)\1?|([{}]|[^\x00- ,'"{}%]+)|%.*""")
_PLAIN = re.compile(r"[-+.,\w \t]*", re.ASCII).fullmatch
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_JAVA_FIELDS = {
    **{"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f"},
    **{"z": "%Z", "Z": "%z", "X": "%z"},
}
_LAYOUT = "this is not valid ARFF. It needs @relation, @attribute lines and @data, in that order."


@dataclass
class _Attribute:
    name: str
    kind: str
    labels: list[str]
    date_format: str | None = None

    @property
    def zero(self) -> Token:
        """What a sparse row leaves out."""
        return self.labels[0] if self.labels else "0" if self.kind == "numeric" else Sign.MISSING


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?:\s*+%.*+)*+\s*@relation", text, re.IGNORECASE))


def read_arff(text: str, file: str) -> Sheet:
    lines = _lines(text)
    attributes, header_end = _header(lines, file)
    check_cells((text.count("\n") - header_end) * len(attributes), "the file has", file)
    zeros = [attribute.zero for attribute in attributes]
    numbers, rows, weights = [], [], []
    for number, tokens in lines:
        weight = 1.0
        if len(tokens) > 3 and tokens[-3] is Sign.OPEN and tokens[-1] is Sign.CLOSE:
            tokens, weight = tokens[:-3], _number(tokens[-2], file, number)
        if tokens[0] is Sign.OPEN:
            tokens = _dense(tokens, zeros, file, number)
        if len(tokens) != len(attributes):
            message = "this row does not have one value for each @attribute. Write ? for a"
            mend = "missing one, and put quotes round any that has a space."
            raise InputError(f"{message} {mend}", file=file, line=number)
        numbers.append(number)
        rows.append(tokens)
        weights.append(weight)

    sheet = Sheet(file, np.array(numbers), weights=np.array(weights))
    grid = np.array(rows, object).reshape(len(rows), len(attributes))
    columns = (_cells(attribute, grid[:, n], sheet) for n, attribute in enumerate(attributes))
    sheet.add([attribute.name or "_" for attribute in attributes], columns)
    for column, attribute in zip(sheet.columns, attributes, strict=True):
        if attribute.kind == "date":
            column.declared, column.date_format = "dates", attribute.date_format
            column.days()
        elif attribute.kind != "numeric":
            column.declared = "labels" if attribute.labels else "text"
    return sheet


def _lines(text: str) -> Lines:
    for number, line in enumerate(text.split("\n"), start=1):
        if tokens := _tokens(line):
            yield number, tokens


def _tokens(line: str) -> list[Token]:
    if _PLAIN(line):
        return [*line.replace(",", " ").split()]
    return [
        _ESCAPE.sub(_unescaped, quoted) if quote else _SIGNS.get(word, word)
        for quote, quoted, word in _TOKEN.findall(line)
        if quote or word
    ]


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)


def _header(lines: Lines, file: str) -> tuple[list[_Attribute], int]:
    """The attributes, and the line of @data."""
    attributes: dict[str, _Attribute] = {}
    number, _ = next(lines)
    for number, (keyword, *rest) in lines:
        if str(keyword).lower() == "@data" and attributes and not rest:
            return list(attributes.values()), number
        try:
            if str(keyword).lower() != "@attribute" or len(rest) < 2:
                raise InputError(_LAYOUT)
            attribute = _attribute(*rest)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise InputError("another @attribute has this name. Rename one.")
        except InputError as error:
            raise InputError(error.message, file=file, line=number) from None
    raise InputError(_LAYOUT, file=file, line=number)


def _attribute(name: Token, kind: Token, *rest: Token) -> _Attribute:
    name = name if isinstance(name, str) else name.value
    if kind is Sign.OPEN:
        if Sign.CLOSE not in rest[1:]:
            raise InputError("write the values as {a, b}, with quotes round any that has a space.")
        labels = [t if isinstance(t, str) else t.value for t in rest[: rest.index(Sign.CLOSE, 1)]]
        if len(set(map(spelling.tidy, labels))) < len(labels):
            raise InputError("a value is declared twice. Take one out, or quote any with a space.")
        return _Attribute(name, "nominal", labels)
    kind = str(kind).lower()
    if kind in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric", [])
    if kind not in ("string", "date"):
        message = "the type must be numeric, string, date or {a, b}."
        raise InputError(f"{message} Put quotes round a name that has a space.")
    stated = kind == "date" and rest and isinstance(rest[0], str)
    return _Attribute(name, kind, [], _date_format(str(rest[0])) if stated else None)


def _date_format(java: str) -> str:
    """A pattern of Java's SimpleDateFormat as strptime writes it.

    >>> _date_format("dd MMM yyyy'T'HH:mm")
    '%d %b %YT%H:%M'
    """

    def field(found: re.Match[str]) -> str:
        if not found[2]:
            return found[1] or "'"
        return _JAVA_FIELDS.get(found[0][:4]) or _JAVA_FIELDS[found[2]]

    try:
        spelt = re.sub(r"'([^']*)'|([A-Za-z])\2*", field, java.replace("%", "%%"))
        date_columns.in_format(["x"], spelt)
    except (KeyError, ValueError, re.error):
        raise InputError(f"the date format {java} cannot be read. Use yyyy-MM-dd.") from None
    return spelt


def _dense(sparse: list[Token], zeros: list[Token], file: str, line: int) -> list[Token]:
    row, indices = zeros.copy(), sparse[1:-1:2]
    places = [int(n) for n in indices if isinstance(n, str) and n.isdecimal() and len(n) < 10]
    whole = sparse[-1] is Sign.CLOSE and len(sparse) == 2 * len(set(places)) + 2
    if not whole or max(places, default=0) >= len(row):
        message = (
            f"write a sparse row as {{index value, …}}, with indices from 0 to {len(row) - 1}."
        )
        raise InputError(message, file=file, line=line)
    for place, value in zip(places, sparse[2:-1:2], strict=True):
        row[place] = value
    return row


def _cells(
    attribute: _Attribute, tokens: np.ndarray, sheet: Sheet
) -> "Floats | pd.Categorical[str]":
    missing = np.asarray(tokens == Sign.MISSING)
    if attribute.kind == "numeric":
        tokens = np.where(missing, "nan", tokens)
        with suppress(ValueError, TypeError):
            return tokens.astype(np.float64)
        cells = zip(tokens, sheet.lines.tolist(), strict=True)
        return np.array([_number(token, sheet.file, line) for token, line in cells])
    labels = attribute.labels or list(dict.fromkeys(t for t in tokens if isinstance(t, str)))
    codes = pd.Index(np.array(labels, object)).get_indexer(pd.Index(tokens))
    if (strange := (codes < 0) & ~missing).any():
        raise InputError(
            f"the value of {attribute.name} here is not among those that its @attribute declares "
            f"({listed(labels)}). Mend it.",
            file=sheet.file,
            line=int(sheet.lines[strange.argmax()]),
        )
    return pd.Categorical.from_codes(codes, pd.Index(labels))


def _number(token: Token, file: str, line: int) -> float:
    with suppress(ValueError):
        return float(re.sub(r"(?i)(?<=[\d.])[df]$", "", str(token)))  # Java allows 1.5f.
    message = "a numeric attribute or a weight has text here. Mend it, or write ?."
    raise InputError(message, file=file, line=line)
