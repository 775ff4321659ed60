"""Formulas, gates and parameters as users write them, well and badly."""

import json
import math

import pytest
from circuits import learnt_values, random_circuit

import neurosim

X, W = 1.5, -0.75


def with_output(unit):
    return {
        "network": {
            "inputs": ["x", "in"],
            "parameters": {"w": W},
            "outputs": {"f": unit, "g": "w"},
        },
        "data": {"rows": [{"x": [X, 2]}]},
        "learning": {"loss": "output"},
    }


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("x - w - 1", X - W - 1),
        ("x / w / 2 * 3", X / W / 2 * 3),
        ("-x^2", -(X**2)),
        ("(-x)**3 + 2^3^2", -(X**3) + 512),
        ("x^-1 + x^(1/2) + sqrt(x)", 1 / X + 2 * math.sqrt(X)),
        ("2·x² − w × 1e-1 + .5 ÷ 05", 2 * X**2 - W / 10 + 0.1),
        ("1/(1 + exp(-(w*x + in)))", 1 / (1 + math.exp(-(W * X + 2)))),
        ("max(x, w, in) * Tanh(mean(x, w))", 2 * math.tanh((X + W) / 2)),
        ("x*x", X * X),
        ("(x + w)^0", 1),
        ("x", X),
        (3, 3),
    ],
)
def test_a_formula_has_its_value_and_its_gradient(formula, value):
    sim = neurosim.run(with_output(formula) | {"steps": ["forward"]})
    assert sim["y[f]"] == pytest.approx(value, rel=1e-14)
    derivative, sides = sim["df/dx"], []
    for nudge in (1e-6, -1e-6):
        sim.forward(x=[X + nudge, 2])
        sides.append(sim["y[f]"])
    assert derivative == pytest.approx((sides[0] - sides[1]) / 2e-6, abs=1e-6)


def test_each_operation_is_a_unit_and_the_last_takes_the_name():
    network = neurosim.load(with_output("(x + in) * max(x, w)")).network
    assert [(unit.name, str(unit.gate)) for unit in network.units("HO")][:3] == [
        ("f.1", "add"),
        ("f.2", "max"),
        ("f", "multiply"),
    ]
    assert (network.H, sorted(network.graph.predecessors("f"))) == (("f.1", "f.2"), ["f.1", "f.2"])


SCENARIO = """
network:
  inputs: [x]
  parameters:
    w: 0.5
  hidden:
    h: {pre: {x: w}}
  outputs:
    f: UNIT
data: {rows: [{x: [1]}]}
learning: {loss: output}
"""


@pytest.mark.parametrize(
    ("unit", "line", "words"),
    [
        ("2h", 8, "Write 2*h"),
        ("h (x + 1)", 8, "Write h*("),
        ("(h + x", 8, "1 ( and 0 )"),
        ("h + * x", 8, "missing or doubled"),
        ("hh + 1", 8, "Did you mean 'h'"),
        ("log(h)", 8, "Did you mean 'ln'"),
        ("tanh(h, x)", 8, "takes one term"),
        ("tanh + h", 8, "needs brackets"),
        ("2^h", 8, "exp(b*ln(a))"),
        ("h * 0,5", 8, "a point for decimals"),
        ("h + 1/0", 8, "no finite value"),
        ("f = h", 8, "leave out the ="),
        ("__import__('os').getcwd()", 8, "cannot hold"),
        ("softmax(h)", 8, "spans a group"),
        ("h + f", 8, "in a cycle"),
        ("max()", 8, "1 or more"),
        ("h" + " + h" * 300, 8, "at most 200"),
        ("{formula: h, bias: 1}", 8, "Leave out its other keys"),
        ("{gate: product, pre: [h, x]}", 8, "Did you mean 'multiply'"),
        ("{gate: add, pre: {h: 1}}", 8, "a gate has no weights"),
        ("{gate: add, pre: [h], bias: 1}", 8, "a gate has no bias"),
        ("{gate: divide, pre: [h]}", 8, "2 or more"),
        ("{gate: add, pre: [h, ww]}", 8, "Did you mean 'w'"),
        ("{pre: {h: ww}}", 8, "unknown parameter 'ww'. Did you mean 'w'"),
        ("{pre: [h], bias: c}", 8, "unknown parameter 'c'"),
        ("{pre: [w]}", 8, "w is a parameter, not a unit"),
    ],
)
def test_a_bad_unit_is_refused_at_its_line(write, unit, line, words):
    path = write(SCENARIO.replace("UNIT", unit))
    with pytest.raises(neurosim.InputError) as caught:
        neurosim.load(path)
    assert str(caught.value).startswith(f"{path}:{line}: ")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("name", "line", "words"),
    [("spare", 5, "spare is not used"), ("x", 5, "named 'x'"), ("a b", 5, "Use one word")],
)
def test_a_bad_parameter_is_refused_at_its_line(write, name, line, words):
    path = write(SCENARIO.replace("UNIT", "h").replace("w: 0.5", f"w: 0.5\n    {name}: 1"))
    with pytest.raises(neurosim.InputError, match=f":{line}: .*{words}"):
        neurosim.load(path)


def test_a_refused_formula_leaves_no_trace():
    net = neurosim.Network()
    net.add_input("x")
    net.add_parameter("w", 2)
    for formula in ("w*x + y", "w*x + max()"):
        with pytest.raises(neurosim.InputError):
            net.add_output("f", formula=formula)
    assert (net.U, net["x"].suc, net.named["w"].uses) == (("x",), {}, ())


def test_a_parameter_with_no_value_is_drawn_once_for_all_its_uses():
    def drawn(seed):
        units = {"o": {"pre": {"a": "w", "b": "w"}}}
        network = {"inputs": ["a", "b"], "parameters": ["w"], "outputs": units}
        return set(neurosim.load({"seed": seed, "network": network}).network["o"].pre.values())

    assert len(drawn(1)) == 1
    assert drawn(1) == drawn(1) != drawn(2)


@pytest.mark.parametrize("seed", range(6))
def test_a_saved_circuit_learns_on_as_the_original_does(seed, tmp_path):
    scenario = random_circuit(seed)
    scenario["network"]["outputs"]["o2"] = "sigmoid(o1 * p0 - 2 + max(p1, p2))"
    scenario["network"]["parameters"] |= {"p1": 0.1, "p2": 0.2}
    scenario["learning"] |= {"loss": "output", "frozen": "p1", "clip": 0.5, "dropout": 0.2}
    first = neurosim.load(scenario)
    first.save(tmp_path / "m.json")
    second = neurosim.load(
        {"network": {"file": str(tmp_path / "m.json")}, "data": scenario["data"]}
    )
    for sim in (first, second):
        sim.train(2)
    assert [second[name] for name in learnt_values(scenario)] == [
        first[name] for name in learnt_values(scenario)
    ]
    assert json.loads((tmp_path / "m.json").read_bytes())["version"] == 2


def test_a_model_that_needs_nothing_new_has_only_the_keys_of_version_1(mazur, tmp_path):
    mazur.save(tmp_path / "m.json")
    saved = json.loads((tmp_path / "m.json").read_bytes())
    assert (saved["version"], list(saved)[2:]) == (1, ["learning", "context", "encoding", "units"])
    assert saved["learning"].keys().isdisjoint(["frozen", "only", "dropout", "clip"])
