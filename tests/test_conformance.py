"""Every record against central differences: on both engines, in the working, and in a workbook.

The records that docs/architecture.md registers from outside take the same tests.
"""

import inspect
import re
import runpy
from pathlib import Path

import pytest
from conftest import needs
from spreadsheets import last_line, recalculate
from working_numbers import assert_explains

import neurosim
from neurosim.extend import Loss, register, sqrt
from neurosim.model.activations import ACTIVATIONS
from neurosim.model.gates import GATES
from neurosim.model.losses import LOSSES
from neurosim.model.optimizers import OPTIMIZERS

REGISTRIES = {"activation": ACTIVATIONS, "gate": GATES, "loss": LOSSES, "optimizer": OPTIMIZERS}
OUTSIDE = {"activation": "softsign", "gate": "length", "loss": "smooth", "optimizer": "signum"}
BUILT_IN = [
    (kind, name)
    for kind, registry in REGISTRIES.items()
    for name in registry.built_in
    if getattr(registry[name], "slope", True)
]
# Each outside record has a kernel of its own to compile.
RECORDS = [*BUILT_IN, *(pytest.param(*pair, marks=pytest.mark.slow) for pair in OUTSIDE.items())]
every_record = pytest.mark.parametrize(("kind", "name"), RECORDS)

ROWS = [([0.9, -0.7], [1, 0]), ([-1.3, 0.4], [0.2, 0.8]), ([0.5, 1.6], [0, 1])]
START = {"a": 0.8, "b": -0.6, "c": 0.3, "v": 0.7, "w": -0.4}
RATE, UPDATES = 0.05, 3


def smooth(e):
    return sqrt(1 + e**2)


def smooth_own(e):
    return e / smooth(e)


@pytest.fixture(scope="module", autouse=True)
def outside_records(tmp_path_factory):
    page = (Path(__file__).parents[1] / "docs/architecture.md").read_text("utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (file := tmp_path_factory.mktemp("outside") / "example.py").write_text(example, "utf-8")
    runpy.run_path(str(file))
    register(Loss("smooth", E=smooth, own=smooth_own))
    yield
    for kind, name in OUTSIDE.items():
        del REGISTRIES[kind][name]


def scenario_for(kind, name):
    """The record has s of either sign, unless its domain forbids, and is fed by what learns."""
    chosen = {"activation": "tanh", "gate": "multiply", "loss": "half_squared", "optimizer": "sgd"}
    chosen[kind] = name
    activation = {name: {"group": "g"}} if name == "softmax" else chosen["activation"]
    lift = {"gate": "add", "pre": ["s1", 3 if name == "ln" else 0], "activation": activation}
    hidden = {
        "s1": {"pre": {"i1": "a", "i2": "b"}, "bias": "c", "activation": "linear"},
        "h1": lift,
        "h2": {"pre": {"i1": "c", "i2": "c"}, "bias": "a", "activation": activation},
        "g": {"gate": chosen["gate"], "pre": ["h1", "h2", "v"]},
    }
    outputs = {
        "o1": {"pre": {"g": "v", "h1": "w"}, "bias": "c"},
        "o2": {"pre": {"h2": "w", "o1": "a"}, "bias": "b"},
    }
    network = {"inputs": ["i1", "i2"], "parameters": START, "hidden": hidden, "outputs": outputs}
    learning = {"rate": RATE, "loss": chosen["loss"], "optimizer": chosen["optimizer"]}
    return {
        "network": network,
        "data": {"rows": [{"x": x, "d": d} for x, d in ROWS]},
        "learning": learning | {"momentum": 0.6 * (name == "nesterov")},
    }


def central_differences(scenario, values, row, engine="objects"):
    one_row = scenario | {"data": {"rows": [scenario["data"]["rows"][row]]}}
    sim = neurosim.load(one_row, engine)

    def E(name, nudge):
        sim.set(values | {name: values[name] + nudge})
        return sim["train.E"]

    return {name: (E(name, 1e-6) - E(name, -1e-6)) / 2e-6 for name in values}


def expected_run(scenario, engine="objects"):
    """The last gradients and the final values, by the optimizer's steps on central differences."""
    learning, values = scenario["learning"], dict(START)
    optimizer = OPTIMIZERS[learning["optimizer"]]
    common = {"eta": RATE, "momentum": learning["momentum"], **optimizer.constants}
    starts = {name: common.get(start, start) for name, start in optimizer.state.items()}
    known = {name: common | starts | {"change": 0} for name in values}
    for t in range(1, UPDATES + 1):
        gradients = central_differences(scenario, values, t - 1, engine)
        for name, own in known.items():
            own |= {"g": gradients[name], "W": values[name], "t": t}
            for result, step in optimizer.steps:
                own[result] = step(*map(own.get, inspect.signature(step).parameters))
            values[name] += own["change"]
    assert sum(abs(g) > 1e-4 for g in gradients.values()) >= 4, "the gradients tell too little"
    return (pytest.approx(each, rel=1e-5, abs=1e-8) for each in (gradients, values))


@every_record
@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_training(kind, name, engine):
    scenario = scenario_for(kind, name)
    sim = neurosim.load(scenario, engine)
    sim.train(updates=UPDATES, every=UPDATES)
    gradients, values = expected_run(scenario, engine)
    assert {name: sim[f"dE/d{name}"] for name in START} == gradients
    assert {name: sim[name] for name in START} == values


@every_record
def test_the_working(kind, name):
    scenario = scenario_for(kind, name)
    sim = neurosim.load(scenario, "objects")
    sim.train(updates=UPDATES)
    gradients, values = expected_run(scenario)
    for options in ({"depth": 20}, {"chain": True}):
        shown = {n: assert_explains(sim, f"dE/d{n}", **options)[0]["value"] for n in START}
        assert shown == gradients
    assert {name: assert_explains(sim, name, depth=3)[0]["value"] for name in START} == values


@pytest.fixture(scope="module")
def recalculated(outside_records, tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    for kind, name in [*BUILT_IN, *OUTSIDE.items()]:
        neurosim.export(scenario_for(kind, name), folder / f"{kind}-{name}.xlsx", UPDATES)
    return recalculate(folder)


@needs("soffice")
@pytest.mark.slow
@every_record
def test_a_recalculated_workbook(kind, name, recalculated):
    line = last_line(recalculated / f"{kind}-{name}.xlsx")
    gradients, values = expected_run(scenario_for(kind, name))
    assert {name: line[f"dE/d{name}"] for name in START} == gradients
    assert {name: line[f"new {name}"] for name in START} == values


@needs("soffice")
@pytest.mark.slow
def test_a_recalculated_workbook_breaks_a_tie_on_paper_for_the_first(tmp_path):
    outputs = {"f": "max(c, a + b) + 2*min(a + b, c)"}
    network = {"parameters": {"a": 0.1, "b": 0.2, "c": 0.3}, "outputs": outputs}
    neurosim.export({"network": network, "learning": {"loss": "output"}}, tmp_path / "tie.xlsx", 1)
    line = last_line(recalculate(tmp_path) / "tie.xlsx")
    assert [line[f"dE/d{name}"] for name in "abc"] == [2, 2, 1]


def test_a_wrong_slope_would_be_caught():
    record = ACTIVATIONS["softsign"]
    register(type(record)("softsign", record.y, lambda s: 1 / (1 + abs(s))))
    try:
        with pytest.raises(AssertionError):
            test_training("activation", "softsign", "objects")
    finally:
        register(record)
