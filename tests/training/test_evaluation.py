"""Scores, folds and early stopping."""

import numpy as np
import pandas as pd
import pytest
from samples import over_frame, rows_of
from sklearn import metrics

import neurosim

pytestmark = pytest.mark.usefixtures("each_engine")


def test_outputs_that_may_be_on_together_are_each_scored():
    layers = {"layers": [1, 2], "weights": [[[3], [2]]]}
    rows = [{"x": [1], "d": [0, 0]}, {"x": [-1], "d": [1, 1]}, {"x": [2], "d": [1, 1]}]
    assert neurosim.load({"network": layers, "data": {"rows": rows}})["train.accuracy"] == 1 / 3


@pytest.mark.parametrize("plan", [{}, {"patience": 2}, {"until": 1.8}])
def test_the_folds_are_recorded_as_they_learn(plan):
    random = np.random.default_rng(1)
    a = random.normal(size=40)
    data = {"file": {"a": a, "y": a + random.normal(size=40) > 0}, "folds": 2, "validation": 0.2}

    def sim():
        return neurosim.load({"network": {"layers": [1, 2, 1]}, "data": data})

    whole, shorter, swept = sim(), sim(), sim()
    whole.train(12, record="folds.E", **plan)
    shorter.train(1)
    curve = whole.show("history")["folds.E"]
    assert [curve[0], curve[-1]] == pytest.approx([shorter["folds.E"], whole["folds.E"]], abs=1e-12)
    assert curve[0] != curve[-1]
    _, curves = swept.sweep(epochs=12, record="folds.E", **plan).blocks
    assert curves["folds.E"] == pytest.approx(curve, abs=1e-12)


def test_class_scores_agree_with_scikit_learn(frame):
    sim = over_frame(frame, test=0.3, ignore="price")
    sim.train(epochs=2)
    test = rows_of(frame, sim.data.sets["test"])
    said = sim.predict(test)["prediction"]
    scores, confusion = sim.show("evaluation").blocks
    assert sim["test.accuracy"] == metrics.accuracy_score(test.kind, said) < 1
    assert [row[1:] for row in confusion.rows] == metrics.confusion_matrix(test.kind, said).tolist()
    assert scores["majority baseline"] == [0.5, 0.5]


def test_regression_is_scored_and_answered_in_the_targets_units(frame):
    sim = over_frame(frame, test=0.3, target="price", learning={"rate": 0.01})
    sim.train(epochs=2)
    train, test = (rows_of(frame, sim.data.sets[name]) for name in ("train", "test"))
    said = sim.predict(test)["prediction"]
    assert sim["test.rmse"] == pytest.approx(metrics.root_mean_squared_error(test.price, said))
    assert sim["test.mae"] == pytest.approx(metrics.mean_absolute_error(test.price, said))
    baseline = metrics.root_mean_squared_error(test.price, [train.price.mean()] * 30)
    assert sim.show("evaluation")["rmse of the mean"][1] == pytest.approx(baseline)


def test_cross_validation_holds_each_row_out_once(frame):
    sim = over_frame(frame, folds=5, ignore="price")
    sim.train(epochs=3)
    table = pd.DataFrame(sim.show("predictions").records())
    assert table.row.tolist() == list(range(1, 101))
    assert pd.crosstab(table.fold, table.target).to_numpy().tolist() == [[10, 6, 4]] * 5
    assert sim["folds.accuracy"] == (table.prediction == frame.kind).mean() > 0.7
    for fold in sim.data.folds:
        assert not set(fold.train.numbers) & set(fold.sets["test"].numbers)
        assert fold.encoding.inputs[0].offset == pytest.approx(
            rows_of(frame, fold.train).height.mean()
        )


def test_early_stopping_returns_the_best_weights(frame):
    sim = over_frame(
        frame, ["auto", 6, "auto"], validation=0.5, learning={"rate": 0.5}, ignore="price"
    )
    sim.train(epochs=500, patience=7, every=1)
    errors = sim.show("history")["validation.E"]
    assert len(errors) == np.argmin(errors) + 1 + 7
    assert sim["validation.E"] == pytest.approx(min(errors), abs=1e-12)
    with pytest.raises(neurosim.OrderError):
        sim["E"]
