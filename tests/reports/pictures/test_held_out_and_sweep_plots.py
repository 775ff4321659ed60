"""The numbers in these plots are read back from the figure."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from samples import tiered
from sklearn import metrics

import neurosim

XOR = [{"x": [a, b], "d": a ^ b} for a in (0, 1) for b in (0, 1)]


def drawn(sim, kind, **options):
    (draw,) = sim.plot(kind, **options).render.args
    draw(figure := Figure())
    return figure.axes[0]


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def xor(**network):
    return neurosim.load({"network": {"layers": [2, 3, 1], **network}, "data": {"rows": XOR}})


@pytest.fixture
def noise(write):
    """Makes a network that can only learn these rows by heart."""
    rows = np.random.default_rng(0).normal(size=(30, 12))
    lines = [",".join([*map(str, row), "ab"[n % 2]]) for n, row in enumerate(rows)]
    file = write("\n".join([",".join("cdefghijklmno"), *lines]), "noise.csv")

    def make(folds=3):
        data = {"file": str(file), "folds": folds}
        learning = {"rate": 0.5, "loss": "cross_entropy"}
        network = {"layers": ["auto", 6, 1]}
        return neurosim.load({"network": network, "data": data, "learning": learning})

    return make


def test_with_folds_the_roc_curve_is_of_the_held_out_answers(noise):
    sim = noise()
    sim.train(epochs=30)
    table = sim.show("predictions")
    said_b, confidence = np.array(table["prediction"]) == "b", np.array(table["confidence"])
    truth = np.array(table["target"]) == "b"
    area = metrics.roc_auc_score(truth, np.where(said_b, confidence, 1 - confidence))
    axes = drawn(sim, "roc")
    assert sim["train.accuracy"] == 1
    assert area < 0.8
    assert np.trapezoid(*axes.lines[0].get_data()[::-1]) == pytest.approx(area)
    assert "held-out rows of 3 folds" in axes.get_title()


@pytest.mark.parametrize("kind", tiered(["sweep", "error"], ["sweep"]))
@pytest.mark.parametrize("key", ["epochs", "folds"])
def test_accuracy_against_a_swept_value_is_that_of_separate_runs(noise, kind, key):
    expected = []
    for value in (2, 3, 5):
        plan = {"epochs": 4, "folds": 3, key: value}
        alone = noise(plan["folds"])
        alone.train(epochs=plan["epochs"])
        expected.append([alone["folds.accuracy"], alone["train.accuracy"]])
    sim = noise()
    sim.sweep(vary={key: [5, 2, 3]}, epochs=4)
    axes = drawn(sim, kind)
    assert (axes.get_xlabel(), legend(axes)) == (key, ["folds.accuracy", "train.accuracy"])
    assert list(axes.lines[0].get_xdata()) == [2, 3, 5]
    assert np.transpose([line.get_ydata() for line in axes.lines]).tolist() == expected


def test_a_sweep_that_records_keeps_its_curves_over_time():
    sim = xor()
    sim.sweep(vary={"epochs": [5, 10]}, record="epoch.E")
    assert drawn(sim, "error").get_xlabel() == "epoch"


def test_a_second_key_has_a_line_for_each_value_with_the_median_and_range_of_the_seeds():
    sim = xor()
    sim.sweep(vary={"momentum": [0, 0.5], "rate": [0.1, 1, 10]}, seeds=3, epochs=5)
    runs = sim.show("runs")
    errors = np.reshape(runs["train.E"], (2, 3, 3))
    axes = drawn(sim, "sweep", score="train.E", over="rate")
    assert (legend(axes), axes.get_xscale()) == (["momentum 0", "momentum 0.5"], "log")
    for line, band, each in zip(axes.lines, axes.collections, errors, strict=True):
        assert line.get_ydata() == pytest.approx(np.median(each, axis=1))
        assert set(band.get_paths()[0].vertices[:, 1]) == {*each.min(axis=1), *each.max(axis=1)}


def test_names_are_not_joined_by_a_line():
    sim = xor()
    sim.sweep(vary={"activation": ["tanh", "relu"]}, epochs=2)
    axes = drawn(sim, "sweep")
    assert [label.get_text() for label in axes.get_xticklabels()] == ["tanh", "relu"]
    assert axes.lines[0].get_linestyle() == "None"


def test_runs_that_are_left_out_are_counted_in_the_title():
    sim = xor(activation="linear", output_activation="linear")
    sim.sweep(vary={"rate": [0.01, 1000]}, seeds=2, epochs=50, until=0.001)
    axes = drawn(sim, "sweep")
    assert "the 2 runs that diverged" in axes.get_title()
    assert axes.get_xlim()[1] >= 1000
    assert "the 4 runs that did not converge" in drawn(sim, "sweep", score="epochs").get_title()
    assert list(drawn(sim, "sweep", score="diverged").lines[0].get_ydata()) == [0, 1]


@pytest.mark.parametrize(
    ("sweep", "options", "words"),
    [
        (None, {}, "Put `sweep` before it"),
        ({}, {}, "varied nothing"),
        ({"rate": [1, 2]}, {"over": "rat"}, "Did you mean 'rate'"),
        ({"rate": [1, 2]}, {"score": "acuracy"}, "Did you mean 'accuracy'"),
        ({"rate": [1, 2]}, {"score": "test.E"}, "needs `test` in the data"),
        ({"rate": [1, 2]}, {"score": "converged"}, "needs a goal"),
    ],
)
def test_a_sweep_plot_that_cannot_be_drawn_says_why(tmp_path, sweep, options, words):
    steps = [] if sweep is None else [{"sweep": {"vary": sweep, "epochs": 1}}]
    steps.append({"plot": {"kind": "sweep", **options}})
    scenario = {"network": {"layers": [2, 1]}, "data": {"rows": XOR}, "steps": steps}
    with pytest.raises(neurosim.NeurosimError, match=words):
        neurosim.run(scenario, tmp_path)


@pytest.mark.parametrize(
    ("targets", "names"),
    [([0, 0], ["0", "0.5 or more"]), ([1, 1], ["under 0.5", "1"]), ([0.1, 0.9], ["0.1", "0.9"])],
)
def test_the_two_sides_of_a_decision_have_their_own_names(targets, names):
    rows = [{"x": [n, n], "d": d} for n, d in enumerate(targets)]
    sim = neurosim.load({"network": {"layers": [2, 1]}, "data": {"rows": rows}})
    assert legend(drawn(sim, "decision")) == names
