"""From a table's columns to inputs and targets."""

import numpy as np
import pytest
from samples import over_frame, rows_of
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import neurosim

pytestmark = pytest.mark.usefixtures("each_engine")


@pytest.mark.parametrize(
    ("how", "scaler"), [("standard", StandardScaler), ("minmax", MinMaxScaler)]
)
def test_scaling_and_imputation_come_from_the_training_rows_alone(frame, how, scaler):
    frame.loc[::7, "height"] = np.nan
    sets = over_frame(frame, test=0.3, encode=how).data.sets
    train, test = (rows_of(frame, sets[name])[["height"]] for name in ("train", "test"))
    expected = scaler().fit(train).transform(test.fillna(train.mean()))
    assert sets["test"].x[:, :1] == pytest.approx(expected)


def test_a_thermometer_fills_up_to_the_rows_level(frame):
    order = ["small", "medium", "large"]
    sim = over_frame(frame, encode={"size": {"thermometer": order}}, ignore="height, price")
    assert sim.network.I == ("size≥small", "size≥medium", "size≥large")
    levels = {"small": [1, 0, 0], "medium": [1, 1, 0], "large": [1, 1, 1]}
    assert sim.data.train.x.tolist() == [levels[size] for size in frame["size"]]
    with pytest.raises(neurosim.InputError, match="'large', which is not among"):
        over_frame(frame, encode={"size": {"thermometer": order[:2]}})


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
    sim = over_frame(frame[:rows], **keys)
    assert outputs == sim.network.O
    assert sim.network[outputs[0]].activation.name == activation
    sim.train(updates=1)
