"""Pictures of gates, tied weights and dropout. Expected numbers are worked by hand."""

import itertools
import math
import random
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

import neurosim
from neurosim.reports.pictures import training_plots
from neurosim.reports.pictures.painters import painter_for
from neurosim.reports.pictures.plot_request import Request


def function(formula, inputs=None, **parameters):
    network = {"inputs": list(inputs or ()), "parameters": parameters, "outputs": {"f": formula}}
    data = {"data": {"rows": [{"x": list(inputs.values())}]}} if inputs else {}
    return {"network": network, "learning": {"loss": "output"}, **data}


def worked(scenario):
    sim = neurosim.load(scenario)
    sim.forward()
    sim.backward()
    return sim


def scene_of(sim):
    return painter_for(sim.notation).scene(sim.state)


def on_wires(sim):
    """Each part's name, with the texts above and below its wire."""
    scene = scene_of(sim)
    text = {label.id: label.text for label in scene.labels}
    return [(d.name, text[f"{d.id}-value"], text[f"{d.id}-gradient"]) for d in scene.discs]


def captions(sim, kind):
    painter = painter_for(sim.notation)
    return [
        (painter.subjects()[label.id.removesuffix(kind)].title, label.text)
        for label in painter.scene(sim.state).labels
        if label.id.endswith(kind)
    ]


def texts(sim):
    return [t.text for t in ElementTree.fromstring(sim.plot().render("svg")).iterfind(".//{*}text")]


def axes_of(sim, kind):
    getattr(training_plots, kind)(sim.history, Request(kind=kind))(figure := Figure())
    return figure.axes[0]


def test_each_wire_has_its_value_and_then_its_gradient():
    sim = neurosim.load("cs231n-circuit")
    sim.forward()
    assert [gradient for _, _, gradient in on_wires(sim)] == [""] * 5
    sim.backward()
    assert on_wires(sim) == [
        ("x", "−2", "−4"),
        ("y", "5", "−4"),
        ("z", "−4", "3"),
        ("q", "3", "−4"),
        ("f", "−12", "1"),
    ]
    assert {"+", "×"} <= set(texts(sim))


def test_a_wire_after_an_activation_has_the_gradient_by_its_output():
    sim = worked(function("3*x^2", {"x": 5}))
    assert on_wires(sim)[:2] == [("x", "5", "30"), ("f.1", "25", "3")]
    assert "^2" in texts(sim)


def test_branches_carry_shares_that_add_up_on_the_trunk():
    sim = worked(function("x*x - x", {"x": 3}))
    assert on_wires(sim)[0] == ("x", "3", "5")
    assert captions(sim, "-share") == [("x → f.1", "3"), ("x → f.1", "3"), ("x → f", "−1")]
    first, second = scene_of(sim).lines[:2]
    assert first.points[-1][1] < second.points[-1][1] - 5


@pytest.mark.parametrize("sign", "-/")
def test_operands_are_numbered_where_their_order_matters(sign):
    sim = worked(function(f"(y {sign} x) * x", {"x": 1, "y": 2}))
    assert captions(sim, "-place") == [("y → f.1", "1st"), ("x → f.1", "2nd")]


def test_a_parameter_has_a_leaf_for_each_use_and_their_sum_below():
    sim = worked(function("a^2 - 5*a", a=1))
    sim.update()
    assert [wire for wire in on_wires(sim) if wire[0] == "a"] == [("a", "1", "2"), ("a", "1", "−5")]
    assert {"dE/da = 2 − 5 = −3", "→ 1.3"} <= set(texts(sim))


def test_tied_weights_go_by_their_name(tmp_path):
    shown = texts(worked("through-time"))
    assert shown.count("Wx = 0.5") == 2
    assert "dE/dWx = −0.1462 − 0.6873 = −0.8335" in shown
    network = {"inputs": ["u", "v"], "parameters": {"K": 2, "c": 1}}
    network["outputs"] = {"o": {"pre": {"u": "K", "v": "K"}, "bias": "c"}}
    plain = {"network": network, "data": {"rows": [{"x": [1, 2], "d": 1}]}}
    assert {"K = 2", "c = 1"} <= set(texts(neurosim.load(plain)))
    for ending, words in [("md", '|"K = 2"|'), ("tex", "$K=2$"), ("dot", 'parameter="K"')]:
        neurosim.export(plain, path := tmp_path / f"a.{ending}")
        assert words in path.read_text("utf-8")


def test_a_dropped_unit_is_marked():
    sim = neurosim.load({"network": {"layers": [1, 2, 1]}, "learning": {"dropout": 0.5}})
    sim.forward(x=[1], d=[1], dropped=["h2"])
    assert [disc.name for disc in scene_of(sim).discs if disc.dashed] == ["h2"]
    assert "y 0, dropped" in texts(sim)


def test_a_long_chain_keeps_its_gates_and_a_huge_one_claims_no_weights():
    assert texts(worked(function("x" + "*2" * 13, {"x": 1}))).count("×") == 13
    folded = texts(worked(function("x" + "*2" * 60, {"x": 1})))
    assert "1 connection" in folded
    assert "1" not in folded


@pytest.mark.parametrize("seed", range(30))
def test_parts_stand_apart_and_wires_pass_clear_of_them(seed):
    draw, names, hidden = random.Random(seed), ["x", "y"], {}
    for n in range(8):
        a, b, c = (draw.choice([*names, "p", "2"]) for _ in range(3))
        formula = f"{names[-1]} * {a} {draw.choice('+-*')} tanh({b} - {c})"
        hidden[f"h{n}"] = formula if draw.random() < 0.6 else {"pre": draw.sample(names, 2)}
        names.append(f"h{n}")
    network = {"inputs": ["x", "y"], "parameters": {"p": 1}, "hidden": hidden}
    scene = scene_of(neurosim.load({"network": network | {"outputs": {"f": "h7 * p"}}}))
    for a, b in itertools.combinations(scene.discs, 2):
        assert math.dist(a.centre, b.centre) > a.radius + b.radius
    centres, radii = np.array([d.centre for d in scene.discs]), [d.radius for d in scene.discs]
    for line in scene.lines:
        along = np.concatenate([np.linspace(a, b, 30) for a, b in itertools.pairwise(line.points)])
        assert (np.diff(along[:, 0]) > -1e-9).all()
        assert (np.linalg.norm(along[:, None] - centres, axis=2) > np.array(radii) - 1).all()


@pytest.mark.parametrize(
    ("ending", "start", "end"), [("md", "```mermaid", "```\n"), ("tex", "{tikzpicture}[", "\\end")]
)
def test_a_hand_outs_drawing_has_what_is_given_and_no_answer(tmp_path, ending, start, end):
    neurosim.export(function("a*x - 0.25", {"x": 1.5}, a=2.5), path := tmp_path / f"a.{ending}")
    drawing = path.read_text("utf-8").partition(start)[2].partition(end)[0]
    assert all(given in drawing for given in ("2.5", "25", "1st", "2nd"))
    assert "3.75" not in drawing


def test_graph_files_keep_every_operand_in_its_place(tmp_path):
    for ending in ("graphml", "dot"):
        neurosim.export(function("x*x / (3 - a)", {"x": 1}, a=2), tmp_path / f"a.{ending}")
    graph = nx.read_graphml(tmp_path / "a.graphml")

    def value(name):
        node = graph.nodes[name]
        if "gate" not in node:
            return node.get("value", 4)
        edges = sorted(graph.in_edges(name, data="operand"), key=lambda edge: edge[2])
        a, b = (value(sender) for sender, _, _ in edges)
        return {"multiply": a * b, "subtract": a - b, "divide": a / b}[node["gate"]]

    assert value("f") == 16
    assert not nx.get_edge_attributes(graph, "weight")
    dot = (tmp_path / "a.dot").read_text("utf-8")
    assert dot.count('"x" -> "f.1"') == 2
    assert '"a" -> "f.2" [label="2nd", operand="2"]' in dot
    assert "W=" not in dot


def test_the_surface_moves_every_use_of_a_parameter(each_engine):
    sim = neurosim.load(function("a*a + b*b + a*b - 9", a=1, b=2))
    sim.train(updates=5)
    axes = axes_of(sim, "surface")
    corners = itertools.product(axes.get_xlim(), axes.get_ylim())
    highest = max(a * a + b * b + a * b - 9 for a, b in corners)
    assert axes.collections[0].levels[-1] == pytest.approx(highest)
    assert "other weights" not in axes.get_title()
    assert axes_of(sim, "error").get_ylim()[0] < -7


def test_the_surface_is_blank_outside_a_domain():
    sim = neurosim.load(function("a - ln(a) + b^2", a=0.2, b=2))
    sim.train(updates=5)
    axes = axes_of(sim, "surface")
    drawn = np.concatenate([path.vertices for path in axes.collections[0].get_paths()])
    assert axes.get_xlim()[0] < 0 < drawn[:, 0].min()


@pytest.mark.parametrize(
    ("runs", "names"),
    [
        (
            [{"momentum": 0.5}, {"optimizer": {"adam": {"beta1": 0.8}}}],
            ["sgd, momentum 0.5", "adam (beta1 0.8)"],
        ),
        ([{}, {"frozen": "a"}], ["frozen none", "frozen a"]),
        ([{}, {"a": 3}], ["run 1", "run 2"]),
    ],
)
def test_runs_are_named_by_what_differs(runs, names):
    sim = neurosim.load(function("a^2 + b^2 + c^2", a=1, b=2, c=3))
    for changes in runs:
        sim.reset()
        sim.set(changes)
        sim.train(updates=3)
    assert [t.get_text() for t in axes_of(sim, "error").get_legend().texts] == names
    [legend] = axes_of(sim, "surface").figure.legends
    assert [t.get_text() for t in legend.texts] == names
    assert len({(line.get_color(), line.get_marker()) for line in legend.get_lines()}) == 2


@pytest.mark.parametrize(
    ("kind", "inputs", "words"),
    [
        ("fit", None, "the network has none"),
        ("decision", {"x": 1, "y": 2}, "`loss: output` has none"),
        ("roc", {"x": 1}, "`loss: output` has none"),
        ("features", {"x": 1}, "no unit has weights"),
    ],
)
def test_a_plot_that_has_no_meaning_says_why(kind, inputs, words):
    with pytest.raises(neurosim.NeurosimError, match=words):
        neurosim.load(function("a*x" if inputs else "a^2", inputs, a=1)).plot(kind)
