"""Working out a printed derivation again, from its text alone."""

import json
import math
import re

import pytest

SPELLINGS = {
    "−": "-",
    "·": "*",
    "½": "0.5",
    "²": "**2",
    "³": "**3",
    "^": "**",
    "≥": ">=",
    "≤": "<=",
}
SPELLINGS |= {"√": "sqrt", ", else": " else"}
FUNCTIONS = {"ln": math.log, "σ": lambda s: 1 / (1 + math.exp(-s)), **vars(math)}
FUNCTIONS["sgn"] = lambda x: (x > 0) - (x < 0)


def evaluated(numbers):
    numbers = re.sub(r"\[[^]:]*: ([^]]*)\]", r"(\1)", numbers)
    for printed, python in SPELLINGS.items():
        numbers = numbers.replace(printed, python)
    return eval(numbers, FUNCTIONS)


def steps(block):
    data = json.loads(block.format("json"))
    return [
        s for part in (data if isinstance(data, list) else [data]) for s in part.get("steps", [])
    ]


def assert_explains(sim, name, **options):
    found = steps(sim.explain(name, **options))
    assert found[0]["value"] == pytest.approx(sim[name], rel=1e-9, abs=1e-12), name
    for step in found:
        assert evaluated(step["numbers"]) == pytest.approx(step["value"], rel=1e-7, abs=1e-10), step
    return found
