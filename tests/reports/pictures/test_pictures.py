import itertools
import math
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from reference import random_case
from samples import AWKWARD, tiered
from sklearn import metrics

import neurosim
from neurosim.reports.pictures import (
    answer_plots,
    network_picture,
    plot_step,
    shapes,
    training_plots,
)
from neurosim.reports.pictures.sampling import roc


def drawn(sim, kind, **options):
    """The plot's axes, to read its numbers back from."""
    maker = getattr(training_plots, kind, None) or getattr(answer_plots, kind)
    maker(sim.history, plot_step.Request(kind=kind, **options))(figure := Figure())
    return figure.axes


def texts(picture):
    return [
        text.text for text in ElementTree.fromstring(picture.render("svg")).iterfind(".//{*}text")
    ]


@pytest.mark.parametrize("seed", tiered(range(40), range(3)))
def test_connections_run_rightwards_and_clear_of_the_units_that_they_pass(seed):
    sim = random_case(seed).simulation()
    picture = network_picture.Painter(sim.notation).scene()
    assert len(picture.lines) == sim.network.connections
    centres = [disc.centre for disc in picture.discs]
    assert all(math.dist(a, b) > 2 * shapes.RADIUS for a, b in itertools.combinations(centres, 2))
    for line in picture.lines:
        assert line.points[0][0] < line.points[-1][0]
        along = np.concatenate([np.linspace(a, b) for a, b in itertools.pairwise(line.points)])
        assert (
            min(math.dist(point, centre) for point in along for centre in centres)
            > shapes.RADIUS - 2
        )


def test_the_network_shows_its_numbers_and_marks_sign_in_two_ways():
    sim = neurosim.load("han-kamber")
    sim.train(updates=1)
    assert {"I −0.7", "O 0.3318", "Err −0.0087", "0.2 → 0.1921"} <= set(texts(sim.plot()))
    lines = network_picture.Painter(sim.notation).scene().lines
    negative = [W < 0 for unit in sim.network for W in unit.pre.values()]
    assert (
        [line.dashed for line in lines]
        == [line.colour == shapes.NEGATIVE for line in lines]
        == negative
    )


@pytest.mark.slow
def test_a_large_network_folds_into_layers():
    assert {"784 units", "78,400 weights"} <= set(
        texts(neurosim.load({"network": {"layers": [784, 100, 10]}}).plot())
    )
    assert len(texts(neurosim.load({"network": {"layers": [1] * 3000}}).plot())) < 60


@pytest.mark.parametrize(
    ("ending", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_pictures_take_any_name_and_repeat_exactly(tmp_path, ending, start):
    for name in "ab":
        neurosim.export(AWKWARD, tmp_path / f"{name}.{ending}")
    first, second = ((tmp_path / f"{name}.{ending}").read_bytes() for name in "ab")
    assert first.startswith(start)
    assert first == second


def test_graphs_for_other_tools(tmp_path):
    for ending in ("graphml", "dot"):
        neurosim.export(AWKWARD, tmp_path / f"a.{ending}")
    weight = neurosim.load(AWKWARD)["W[=1+1,50%_\\x]"]
    assert nx.read_graphml(tmp_path / "a.graphml").edges["=1+1", "50%_\\x"]["weight"] == weight
    assert '"=1+1" -> "50%_\\\\x" [' in (tmp_path / "a.dot").read_text("utf-8")


def test_error_curves_are_the_historys_and_mark_the_stopping_point(each_engine):
    sim = neurosim.load("overfitting")
    sim.train(epochs=300, patience=10)
    history, (train, validation, stop) = sim.show("history"), drawn(sim, "error")[0].lines
    assert (list(train.get_ydata()), list(validation.get_ydata())) == (
        history["train.E"],
        history["validation.E"],
    )
    assert stop.get_xdata()[0] == history["epoch"][np.argmin(history["validation.E"])]


def test_a_sweep_has_a_curve_for_each_setting(mazur):
    mazur.sweep(vary={"rate": [0.1, 2]}, epochs=10)
    [axes] = drawn(mazur, "error")
    assert [text.get_text() for text in axes.get_legend().texts] == ["rate 0.1", "rate 2"]
    assert [line.get_ydata()[0] for line in axes.lines] == pytest.approx([0.298371109] * 2)


def test_the_decision_boundary_is_where_the_weights_put_it():
    shape = {"layers": [2, 1], "weights": [[[2, -1]]], "biases": [[-0.5]]}
    rows = [{"x": [0, 1], "d": 0}, {"x": [1, 0], "d": 1}]
    [axes] = drawn(neurosim.load({"network": shape, "data": {"rows": rows}}), "decision")
    x, y = axes.collections[0].get_paths()[0].vertices.T
    assert 2 * x - y == pytest.approx(0.5, abs=1e-3)


def test_a_fit_is_drawn_in_the_columns_own_units():
    table = {"cm": np.linspace(100, 200, 9), "kg": np.linspace(100, 200, 9) / 2 + 0.25}
    sim = neurosim.load({"network": {"layers": ["auto", "auto"]}, "data": {"file": table}})
    sim.train(100)
    x, y = drawn(sim, "fit")[0].lines[0].get_data()
    assert x.min() < 100 < 200 < x.max()
    assert y == pytest.approx(x / 2 + 0.25)


def test_weights_and_the_path_of_descent_start_at_the_start(each_engine):
    """The lesson's hand-worked updates, on E = ¼·((1 − a)² + (a + b)²)."""
    sim = neurosim.load("momentum")
    sim.train(updates=2)
    a, b, _ = drawn(sim, "weights")[0].lines
    assert [*a.get_ydata(), *b.get_ydata()] == pytest.approx([0.2, 0.6, 0.46, 0.4, 0.4, -0.1])
    axes, _ = drawn(sim, "surface")
    assert axes.lines[0].get_xydata().ravel() == pytest.approx([0.2, 0.4, 0.6, 0.4, 0.46, -0.1])
    (low_a, high_a), (low_b, high_b) = axes.get_xlim(), axes.get_ylim()
    highest = max(
        ((1 - a) ** 2 + (a + b) ** 2) / 4 for a in (low_a, high_a) for b in (low_b, high_b)
    )
    assert axes.collections[0].levels[-1] == pytest.approx(highest)


def test_deltas_and_features(mazur):
    mazur.forward()
    mazur.backward()
    assert drawn(mazur, "deltas")[0].lines[0].get_ydata()[1] == pytest.approx(
        (0.1385 + 0.0381) / 2, abs=1e-4
    )
    images = [
        axes.images[0].get_array().tolist() for axes in drawn(mazur, "features", shape=(2, 1))[:2]
    ]
    assert images == [[[0.15], [0.2]], [[0.25], [0.3]]]


def test_the_roc_curve_agrees_with_scikit_learn_where_scores_tie():
    random = np.random.default_rng(0)
    scores, truth = random.integers(0, 9, 50) / 8, random.random(50) < 0.4
    expected = metrics.roc_curve(truth, scores, drop_intermediate=False)[:2]
    assert np.array(roc(scores, truth)) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("eror", "Did you mean 'error'"),
        ("error", "Put `update` before it"),
        ("{kind: network, file: a.gif}", "ends in .svg or .png or .pdf"),
        ("{kind: network, file: ../a.svg}", "outside the output folder"),
        ("{kind: roc, inputs: [i1]}", "goes with the plots decision and fit"),
    ],
)
def test_a_bad_plot_is_refused_before_anything_runs(write, step, words):
    with pytest.raises(neurosim.NeurosimError, match=f"yaml:3: .*{words}"):
        neurosim.load(write(f"network: {{layers: [1, 1]}}\nsteps:\n- plot: {step}"))
