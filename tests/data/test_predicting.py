"""Answers for new rows."""

import pytest
from samples import over_frame

import neurosim

pytestmark = pytest.mark.usefixtures("each_engine")


def test_a_prediction_can_be_redone_from_the_tables(frame):
    sim = over_frame(frame, target="price", ignore="size, kind")
    sim.train(epochs=1)
    height, price = sim.show("data").blocks[0].records()
    y = sim["W[height,price]"] * (17 - height["offset"]) / height["scale"] + sim["b[price]"]
    expected = y * price["scale"] + price["offset"]
    assert sim.predict({"height": 17})["prediction"] == [pytest.approx(expected)]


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
