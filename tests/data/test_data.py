"""Encodings, splits, scores, predictions and saved models."""

import json
import os

import numpy as np
import pandas as pd
import pytest
from samples import FIXTURES
from sklearn import metrics
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import neurosim

pytestmark = pytest.mark.usefixtures("each_engine")


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    kind = np.repeat(["ash", "elm", "oak"], [50, 30, 20])
    height = np.repeat([10.0, 20, 30], [50, 30, 20]) + random.normal(0, 3, 100)
    size = random.choice(["small", "medium", "large"], 100)
    return pd.DataFrame({"height": height, "size": size, "price": 100 * height + 7, "kind": kind})


def build(frame, layers=("auto", "auto"), network=(), learning=None, **data):
    network = {"layers": list(layers), **dict(network)}
    return neurosim.load(
        {"network": network, "data": {"file": frame, **data}, "learning": learning}
    )


def part(frame, rows):
    return frame.iloc[np.array(rows.numbers) - 1]


@pytest.mark.parametrize(
    ("how", "scaler"), [("standard", StandardScaler), ("minmax", MinMaxScaler)]
)
def test_scaling_and_imputation_come_from_the_training_rows_alone(frame, how, scaler):
    frame.loc[::7, "height"] = np.nan
    sets = build(frame, test=0.3, encode=how).data.sets
    train, test = (part(frame, sets[name])[["height"]] for name in ("train", "test"))
    expected = scaler().fit(train).transform(test.fillna(train.mean()))
    assert sets["test"].x[:, :1] == pytest.approx(expected)


def test_a_thermometer_fills_up_to_the_rows_level(frame):
    order = ["small", "medium", "large"]
    sim = build(frame, encode={"size": {"thermometer": order}}, ignore="height, price")
    assert sim.network.I == ("size≥small", "size≥medium", "size≥large")
    levels = {"small": [1, 0, 0], "medium": [1, 1, 0], "large": [1, 1, 1]}
    assert sim.data.train.x.tolist() == [levels[size] for size in frame["size"]]
    with pytest.raises(neurosim.InputError, match="'large', which is not among"):
        build(frame, encode={"size": {"thermometer": order[:2]}})


@pytest.mark.parametrize(
    ("rows", "keys", "outputs", "activation"),
    [
        (100, {}, ("ash", "elm", "oak"), "softmax"),
        (100, {"network": {"output_activation": "sigmoid"}}, ("ash", "elm", "oak"), "sigmoid"),
        (80, {}, ("kind=elm",), "sigmoid"),
        (80, {"layers": ["auto", 2]}, ("ash", "elm"), "softmax"),
        (80, {"network": {"output_activation": "sign"}}, ("kind=elm",), "sign"),
        (100, {"target": "price"}, ("price",), "linear"),
        (100, {"autoencoder": True, "ignore": [2, 4]}, ("height_out", "price_out"), "linear"),
    ],
)
def test_outputs_follow_the_task(frame, rows, keys, outputs, activation):
    sim = build(frame[:rows], **keys)
    assert outputs == sim.network.O
    assert sim.network[outputs[0]].activation.name == activation
    sim.train(updates=1)


def test_splits_are_stratified_disjoint_and_seeded(frame):
    sets = build(frame, test=0.2, validation="10%").data.sets
    assert sorted(n for rows in sets.values() for n in rows.numbers) == list(range(1, 101))
    assert part(frame, sets["test"]).kind.value_counts().tolist() == [10, 6, 4]
    assert part(frame, sets["validation"]).kind.value_counts().tolist() == [5, 3, 2]
    assert list(build(frame, test=0.2).data.sets["test"].numbers) == list(sets["test"].numbers)


def test_class_scores_agree_with_scikit_learn(frame):
    sim = build(frame, test=0.3, ignore="price")
    sim.train(epochs=2)
    test = part(frame, sim.data.sets["test"])
    said = sim.predict(test)["prediction"]
    scores, confusion = sim.show("evaluation").blocks
    assert sim["test.accuracy"] == metrics.accuracy_score(test.kind, said) < 1
    assert [row[1:] for row in confusion.rows] == metrics.confusion_matrix(test.kind, said).tolist()
    assert scores["majority baseline"] == [0.5, 0.5]


def test_regression_is_scored_and_answered_in_the_targets_units(frame):
    sim = build(frame, test=0.3, target="price", learning={"rate": 0.01})
    sim.train(epochs=2)
    train, test = (part(frame, sim.data.sets[name]) for name in ("train", "test"))
    said = sim.predict(test)["prediction"]
    assert sim["test.rmse"] == pytest.approx(metrics.root_mean_squared_error(test.price, said))
    assert sim["test.mae"] == pytest.approx(metrics.mean_absolute_error(test.price, said))
    baseline = metrics.root_mean_squared_error(test.price, [train.price.mean()] * 30)
    assert sim.show("evaluation")["rmse of the mean"][1] == pytest.approx(baseline)


def test_a_prediction_can_be_redone_from_the_tables(frame):
    sim = build(frame, target="price", ignore="size, kind")
    sim.train(epochs=1)
    height, price = sim.show("data").blocks[0].records()
    y = sim["W[height,price]"] * (17 - height["offset"]) / height["scale"] + sim["b[price]"]
    expected = y * price["scale"] + price["offset"]
    assert sim.predict({"height": 17})["prediction"] == [pytest.approx(expected)]


def test_cross_validation_holds_each_row_out_once(frame):
    sim = build(frame, folds=5, ignore="price")
    sim.train(epochs=3)
    table = pd.DataFrame(sim.show("predictions").records())
    assert table.row.tolist() == list(range(1, 101))
    assert pd.crosstab(table.fold, table.target).to_numpy().tolist() == [[10, 6, 4]] * 5
    assert sim["folds.accuracy"] == (table.prediction == frame.kind).mean() > 0.7
    for fold in sim.data.folds:
        assert not set(fold.train.numbers) & set(fold.sets["test"].numbers)
        assert fold.encoding.inputs[0].offset == pytest.approx(
            part(frame, fold.train).height.mean()
        )


def test_early_stopping_returns_the_best_weights(frame):
    sim = build(frame, ["auto", 6, "auto"], validation=0.5, learning={"rate": 0.5}, ignore="price")
    sim.train(epochs=500, patience=7, every=1)
    errors = sim.show("history")["validation.E"]
    assert len(errors) == np.argmin(errors) + 1 + 7
    assert sim["validation.E"] == pytest.approx(min(errors), abs=1e-12)
    with pytest.raises(neurosim.OrderError):
        sim["E"]


def test_predict_matches_columns_by_name_or_else_by_position(frame, tmp_path):
    sim = neurosim.fit(frame, "kind", hidden=3, epochs=3)
    expected = sim.predict(frame).records()
    jumbled = frame[["price", "size", "height"]].rename(columns=str.upper).assign(extra=1)
    frame.to_csv(tmp_path / "bare.csv", header=False, index=False)
    for other in (jumbled, frame.to_numpy()[:, :3], tmp_path / "bare.csv"):
        assert sim.predict(other).records() == [pytest.approx(row) for row in expected]
    with pytest.raises(neurosim.InputError, match="lacks: size"):
        sim.predict(frame.drop(columns="size"))
    with pytest.warns(neurosim.NeurosimWarning, match="'huge', which the training rows do not"):
        assert len(sim.predict(frame.replace("large", "huge")).rows) == 100


def test_a_model_comes_back_exactly(frame, tmp_path):
    network = {"activation": {"tanh": {"steepness": 0.7}}, "context": {"c": "h1"}}
    sim = build(frame, ["auto", 3, "auto"], network)
    sim.train(epochs=1)
    sim.save(tmp_path / "a.json")
    again = neurosim.load(tmp_path / "a.json")
    again.save(tmp_path / "b.json")
    assert again.predict(frame).rows == sim.predict(frame).rows
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


def test_a_version_1_model_opens():
    """x = [(14 − 10)/2, red, not blue, ≥S, not ≥L, context 0], so h = 0.5 + 2 − 1 + 0.25."""
    table = neurosim.load(FIXTURES / "model-v1.json").predict({"a": 14, "c": "red", "t": "S"})
    confidence = 1 / (1 + np.exp(-2 * (1.75 * 0.8 - 1)))
    assert table.rows == [[1, "yes", pytest.approx(confidence)]]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:300], "cut off"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer neurosim"),
        (lambda text: text.replace('"h": 0.8', '"g": 0.8'), "damaged at units"),
        (lambda text: text.replace("0.8", "NaN"), "finite"),
        (lambda text: "[]", "not a neurosim model"),
    ],
)
def test_a_damaged_model_gets_a_clear_error(write, damage, words):
    path = write(damage((FIXTURES / "model-v1.json").read_text("utf-8")), "m.json")
    with pytest.raises(neurosim.InputError, match=words):
        neurosim.load({"network": {"file": str(path)}})


def test_a_failed_save_leaves_the_old_model(mazur, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    mazur.save(tmp_path / "m.json")
    old = (tmp_path / "m.json").read_text()
    mazur.train(1)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(neurosim.InputError, match="No space"):
        mazur.save(tmp_path / "m.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == [old]


def test_train_predict_and_the_written_scenario(frame, command, tmp_path):
    frame.to_csv(tmp_path / "trees.csv", index=False)
    options = "--hidden", 4, "--epochs", 30, "--save", "m.json", "--scenario", "sub/s.yaml"
    trained = command("train", "trees.csv", "--target", "kind", *options)
    assert command("run", "sub/s.yaml").stdout in trained.stdout
    assert "Confusion matrix (test)" in trained.stdout
    [table] = json.loads(command("predict", "m.json", "trees.csv", "--format", "json").stdout)[
        "blocks"
    ]
    assert np.mean([row["prediction"] for row in table["rows"]] == frame.kind) > 0.8
    assert "own inputs" in command("train", "trees.csv", "--save", "trees.csv").stderr
