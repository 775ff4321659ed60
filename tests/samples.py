"""Inputs that the tests of several folders share."""

from pathlib import Path

from neurosim.scenario import lessons

FIXTURES = Path(__file__).parent / "fixtures"
LESSONS = [name for chapter in lessons.course().values() for name in chapter]
AWKWARD = {
    "title": "=1+1 & 50%_\\x {a|b} #$ ~^ <b>ℒ Привет 日本",
    "network": {
        "inputs": ["=1+1", "a|b"],
        "hidden": {"50%_\\x": {"pre": ["=1+1", "a|b"]}, "$}{ŷ": {"pre": ["a|b"]}},
        "outputs": {"@\\input{x}": {"pre": ["50%_\\x", "$}{ŷ", "=1+1"]}},
    },
    "data": {"rows": [{"x": [1, 0.5], "d": [1]}]},
    "labels": {"=SUM(A1)": "W[a|b,$}{ŷ]", "%": "E"},
    "notation": {"y": "\\out", "eta": "+η"},
}
