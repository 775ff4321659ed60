"""Inputs and small helpers that the tests of several folders share."""

from pathlib import Path

import numpy as np
import openpyxl
import pytest

import neurosim
from neurosim import Network, Simulation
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
XOR = [{"x": [a, b], "d": [a ^ b]} for a in (0, 1) for b in (0, 1)]


def tiered(cases, quick):
    """Parameters for a test, of which those that are not among `quick` are in the slow tier."""
    return [
        pytest.param(
            *case if isinstance(case, tuple) else [case],
            marks=[] if case in quick else [pytest.mark.slow],
        )
        for case in cases
    ]


def one_unit(weights, bias=0, activation="sigmoid", rows=None, **learning):
    net = Network()
    pre = {f"i{n}": weight for n, weight in enumerate(weights, start=1)}
    for name in pre:
        net.add_input(name)
    net.add_output("o", bias, pre, activation)
    return Simulation(net, rows, **learning)


def over_rows(network, rows, **learning):
    return neurosim.load({"network": network, "data": {"rows": rows}, "learning": learning})


def over_frame(frame, layers=("auto", "auto"), network=(), learning=None, **data):
    network = {"layers": list(layers), **dict(network)}
    return neurosim.load(
        {"network": network, "data": {"file": frame, **data}, "learning": learning}
    )


def rows_of(frame, rows):
    return frame.iloc[np.array(rows.numbers) - 1]


def sheet_lines(scenario, folder):
    neurosim.export(scenario, folder / "book.xlsx")
    _, names, *lines = openpyxl.load_workbook(folder / "book.xlsx", data_only=True)[
        "Training"
    ].values
    return [dict(zip(names, line, strict=True)) for line in lines]


def expected_by_check(sim, names):
    return [a["expected"] for a in sim.check(dict.fromkeys(names, "0.5")).data["answers"]]


def two_one_one(**given):
    net = neurosim.Network()
    for name in "ab":
        net.add_input(name)
    net.add_hidden("h", pre=["a", "b"], **given)
    net.add_output("o", pre=["h"])
    return net
