"""Telling a scenario from another program's YAML, by the names in its top two levels.

It goes by the text, because a scenario that does not parse must fail as a test, and not vanish.
"""

import re
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

from neurosim.errors import InputError
from neurosim.files import read_bytes
from neurosim.scenario.document import MOST_MEGABYTES

MOST_FOREIGN = 1 / 4
_SECTIONS = "network", "data", "learning", "steps"
_NOISE = re.compile(r"""(?<!\S)(#.*|&\w+)|^---|^%.*|["']""", re.MULTILINE)
_ENTRY = re.compile(r"[-{\s]*([A-Za-z_][\w-]*) *:?(.*)", re.DOTALL)
# Sizes of layers, named output units, or a saved model.
_SHAPE = re.compile(r"[\[-]\s*(\d+|auto)\b|outputs *:[\s{]*\w+ *:|\.json\b")


def is_scenario(path: Path, named: bool) -> bool:
    """Its names must all be ours, or most of them if it has steps or was `named` by the user."""
    try:
        source = read_bytes(path, MOST_MEGABYTES) if path.is_file() else b""
    except (InputError, OSError):
        return False
    # Keys are ASCII, so this finds them in UTF-16 and in any wrong encoding too.
    text = source.replace(b"\0", b"").replace(b"\xc2\xa0", b" ").decode("ascii", "ignore")
    top = {_meant(key, _SECTIONS) or key: body for key, body in _entries(_NOISE.sub("", text))}
    if "network" not in top or not (named or top.keys() & _SECTIONS[1:]):
        return False
    ours = [*_which_are_ours(top), bool(_SHAPE.search(top["network"]))]
    lenient = named or _entries(top.get("steps", ""))
    return ours.count(False) <= (MOST_FOREIGN * len(ours) if lenient else 0)


def _which_are_ours(top: dict[str, str]) -> list[bool]:
    # These load most of the package, which a file with no network should not cost.
    from neurosim.data.spec import DataSpec
    from neurosim.model.settings import Settings
    from neurosim.scenario.rehearsal import Rehearsal
    from neurosim.scenario.schema import NetworkSpec, ScenarioSpec

    ours = [bool(_meant(key, ScenarioSpec.model_fields)) for key in top]
    names = NetworkSpec.model_fields, DataSpec.model_fields, vars(Settings()), Rehearsal.NAMES
    for section, known in zip(_SECTIONS, names, strict=True):
        if re.search(r"\w", body := top.get(section, "")):
            ours += [bool(_meant(key, known)) for key, _ in _entries(body)] or [False]
    return ours


def _meant(key: str, known: Collection[str]) -> str | None:
    """
    >>> [_meant(key, ["layers", "data"]) for key in ("layres", "Data", "num_layers", "dataset")]
    ['layers', 'data', None, None]
    """
    return next(iter(get_close_matches(key.lower(), known, 1, 0.8)), None)


def _entries(text: str) -> list[tuple[str, str]]:
    """The name and the rest of each outermost key or item.

    >>> _entries("a:\\n- b\\nc: 1"), _entries(" {a: [b, c], d: [")
    ([('a', '\\n- b'), ('c', ' 1')], [('a', ' [b, c]'), ('d', ' [')])
    """
    start = text.lstrip()
    if start.startswith(("{", "[")):
        parts, depth = [""], 0
        for piece in re.split(r"([][{},])", start[1:]):
            depth += (piece in ("{", "[")) - (piece in ("}", "]"))
            if piece == "," and not depth:
                parts.append("")
            else:
                parts[-1] += piece
    else:
        indent = len(text[: len(text) - len(start)].rpartition("\n")[2])
        opening = "-" if start.startswith("-") else r"\w"
        parts = re.split(rf"\n[ \t]{{0,{indent}}}(?={opening})", start)
    return [(entry[1], entry[2]) for part in parts if (entry := _ENTRY.match(part))]
