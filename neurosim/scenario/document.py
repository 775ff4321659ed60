"""YAML as students type it, with a line number for everything.

PyYAML parses. Its own loaders are not used, because they guess types (`no` is false, `1e-3` a
string), drop duplicate keys and expand aliases without limit. Here every scalar stays text until
the schema says what it is.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from neurosim.errors import InputError, Key, NeurosimError
from neurosim.scenario import yaml_slips

MOST_MEGABYTES = 10
MOST_NESTING = 40
MOST_ALIASED = 1_000_000
"""Values that aliases may repeat, in all."""

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PASTED_MINUS = re.compile(r"(?i)[-+−–]?[\d.]+(e[-+−–]?\d+)?")


class _Mapping(dict[str, object]):
    def __init__(self) -> None:
        self.lines: dict[Key, int] = {}


class _List(list[object]):
    def __init__(self) -> None:
        self.lines: dict[Key, int] = {}


class Document:
    """
    >>> document = Document("units: [no, 1]\\nrate: −.5".encode(), "a.yaml")
    >>> document.content, document.line(("rate",))
    ({'units': ['no', '1'], 'rate': '-.5'}, 2)
    """

    def __init__(self, source: bytes, name: str) -> None:
        self.name = name
        self.content: Any = None
        self._anchors: dict[str, tuple[object, int]] = {}
        self._values = self._aliased = 0
        with self.placing():
            try:
                text = yaml.reader.Reader(source).buffer.removesuffix("\0").lstrip("\ufeff")
            except yaml.reader.ReaderError as error:
                raise InputError(
                    "this is not plain UTF-8 text, which YAML must be. Save the file as UTF-8.",
                    line=source[: error.position].count(b"\n") + 1,
                ) from None
            # Text pasted from a web page is indented with no-break spaces.
            text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
            self._lines = re.split(r"\r\n|[\r\n\x85\u2028\u2029]", text)
            try:
                self._parse(text)
            except yaml.MarkedYAMLError as error:
                raise yaml_slips.syntax_error(error, self._lines) from None

    @classmethod
    def of(cls, content: dict[str, object]) -> "Document":
        """For a scenario that comes from Python, and so has no file or lines."""
        document = cls(b"", "")
        document.content = content
        return document

    def _parse(self, text: str) -> None:
        self._events: Iterator[yaml.Event] = yaml.parse(text, _LOADER)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                content = self._value(event, 0)
                if content and self.content:
                    raise _at(event, "a file holds one scenario. Take out the `---` above this.")
                self.content = self.content or content

    def _value(self, event: Any, depth: int) -> object:
        if depth > MOST_NESTING:
            raise _at(event, f"this is nested more than {MOST_NESTING} deep. Flatten it.")
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if event.tag not in (None, "!") and not event.tag.endswith((":str", ":int", ":float")):
            raise _at(event, "a scenario is data only. Take out the tag that starts with '!'.")
        before = self._values
        self._values += 1
        value: object
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
            if not value.isascii() and _PASTED_MINUS.fullmatch(value):
                value = re.sub("[−–]", "-", value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._list(depth)
        else:
            value = self._mapping(depth)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _alias(self, event: yaml.AliasEvent) -> object:
        if event.anchor not in self._anchors:
            raise _at(event, f"*{event.anchor} has no complete &{event.anchor} above it. Add one.")
        value, size = self._anchors[event.anchor]
        self._values += size
        self._aliased += size
        if self._aliased > MOST_ALIASED:
            raise _at(event, f"aliases repeat more than {MOST_ALIASED:,} values. Use fewer.")
        return value

    def _list(self, depth: int) -> _List:
        items = _List()
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.lines[len(items)] = _line(event)
            items.append(self._value(event, depth + 1))
        return items

    def _mapping(self, depth: int) -> _Mapping:
        merged: list[object] = []
        mapping = _Mapping()
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, depth + 1)
            if not isinstance(key, str):
                raise _at(event, "a key must be a name. Put it in quotes, or drop the brackets.")
            value = self._value(after := next(self._events), depth + 1)
            if isinstance(after, yaml.ScalarEvent) and not after.style:
                key, value = self._plain_pair(key, str(value), event, after)
            if key in mapping:
                first = mapping.lines[key]
                raise _at(event, f"duplicate key '{key}', first given on line {first}. Keep one.")
            if key == "<<" and isinstance(value, dict | list):
                merged = value if isinstance(value, list) else [value]
            else:
                mapping[key], mapping.lines[key] = value, _line(event)
        for defaults in merged:
            if not isinstance(defaults, dict):
                raise _at(event, "`<<` merges mappings only. Point it at one.")
            mapping.update({key: value for key, value in defaults.items() if key not in mapping})
        return mapping

    def _plain_pair(
        self, key: str, value: str, key_event: Any, event: Any
    ) -> tuple[str, str | None]:
        end = event.end_mark
        if key in ("say", "title") and re.match(
            r"\s+#(\S| \d)", self._lines[end.line][end.column :]
        ):
            raise yaml_slips.cut_by_comment(self._lines[end.line], end.line + 1)
        if not value and not key_event.style:
            if re.fullmatch(r"[^:]+:[^:]+", key):  # {x1:0.5}, with no space
                key, _, value = key.partition(":")
                return key, value.replace("−", "-")
            if cut := yaml_slips.cut_by_comma(self._lines[end.line], key_event.start_mark):
                raise cut
        return key, None if value in ("", "~", "null") else value

    def line(self, path: tuple[Key, ...]) -> int | None:
        """The line of the value at `path`, or of the nearest one around it."""
        line, here = None, self.content
        for key in path:
            if isinstance(here, _List) and key in here and isinstance(key, str):
                key = here.index(key)
            if key in getattr(here, "lines", ()):
                line, here = here.lines[key], here[key]
            elif isinstance(here, dict) and key in here:
                return None  # It was set from the command line.
        return line or 1

    @contextmanager
    def placing(self) -> Iterator[None]:
        """Give an error raised inside this file's name and its line."""
        try:
            yield
        except NeurosimError as error:
            if error.file is None and self.name:
                error.file, error.line = self.name, error.line or self.line(error.at)
            raise


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


def _at(event: yaml.Event, message: str) -> InputError:
    return InputError(message, line=_line(event))
