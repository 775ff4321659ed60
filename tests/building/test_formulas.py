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
        ("σ(x) * cos(pi*x)", math.cos(math.pi * X) / (1 + math.exp(-X))),
        ("min(in, x) + abs(w - 3*x) + 2^x", min(2, X) + abs(W - 3 * X) + 2**X),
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
        ("x^h", 8, "exp(b*ln(a))"),
        ("e^h", 8, "write exp(x)"),
        ("sin h", 8, "as in sin(h)"),
        ("leaky_relu(h, 0.1)", 8, "{leaky_relu: {leak: "),
        ("{pre: {h: -w}}", 8, "Write the unit as a formula"),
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


LAYERS = {
    "network": {
        "inputs": ["x"],
        "parameters": {"w": 0.5, "b": 0.1, "v": 2, "c": 1},
        "hidden": {"h": "tanh(w*x + b)"},
        "outputs": {"o": "v*h + c", "p": "x + h"},
    },
    "data": {"rows": [{"x": [1], "d": [0, 0]}]},
    "steps": ["forward", "backward", "update"],
}


@pytest.mark.parametrize(
    ("keys", "moved"), [({"frozen": "o"}, "wb"), ({"frozen": "h"}, "vc"), ({"only": "o"}, "vc")]
)
def test_a_formulas_name_stands_for_all_its_parameters(keys, moved):
    sim, start = neurosim.run(LAYERS | {"learning": keys}), LAYERS["network"]["parameters"]
    assert "".join(name for name in start if sim[name] != start[name]) == moved


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"frozen": "p"}, "p has no weights of its own"),
        ({"frozen": "zz"}, "unknown weight, bias or parameter 'zz'"),
        ({"frozen": "w", "v": None}, r"needs brackets, as in `frozen: \[w, v\]`"),
        ({"biases": "fixed"}, r"no biases, only parameters.*frozen: \[c\]"),
    ],
)
def test_holding_still_what_a_formula_lacks_is_refused(keys, words):
    with pytest.raises(neurosim.InputError, match=words):
        neurosim.load(LAYERS | {"learning": keys})


@pytest.mark.parametrize("engine", ["objects", "compiled"])
@pytest.mark.parametrize(
    ("formula", "moved"),
    [("max(c, a + b)", "c"), ("min(a + b, c)", "ab"), ("max(a, c, a + b, b)", "c")],
)
def test_a_tie_on_paper_goes_to_the_first(formula, moved, engine):
    start = {"a": 0.1, "b": 0.2, "c": 0.3}
    scenario = {"network": {"parameters": start, "outputs": {"f": formula}}}
    sim = neurosim.load(scenario | {"learning": {"loss": "output", "rate": 1e-14}}, engine)
    sim.train(updates=5)
    assert "".join(name for name in start if sim[name] != start[name]) == moved


@pytest.mark.parametrize(
    ("unit", "words"),
    [
        ("2 * ln(h - 1)", "ln needs a number above 0"),
        ("h / (x - 1)", "divides by 0"),
        ("h + sqrt(x*w - w)", "has no slope at s = 0"),
    ],
)
def test_a_value_outside_a_domain_is_placed_at_its_formula(write, unit, words):
    path = write(SCENARIO.replace("UNIT", unit) + "steps: [forward, backward]")
    with pytest.raises(neurosim.DomainError, match=f":8: .*{words}"):
        neurosim.run(path)


def test_a_model_with_an_activation_that_is_not_registered_says_so(tmp_path):
    neurosim.load(LAYERS).save(path := tmp_path / "m.json")
    path.write_text(path.read_text().replace('"tanh"', '"mish"'))
    with pytest.raises(neurosim.InputError, match=r"m.json: unknown activation 'mish'.*`register`"):
        neurosim.load(path)


def test_setting_an_input_points_to_the_row():
    with pytest.raises(neurosim.InputError, match="x comes from the row"):
        neurosim.load(LAYERS).set({"x": 3})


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
