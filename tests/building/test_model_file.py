"""Saving and opening models."""

import os

import numpy as np
import pytest
from samples import FIXTURES, over_frame

import neurosim

pytestmark = pytest.mark.usefixtures("each_engine")


def test_a_model_comes_back_exactly(frame, tmp_path):
    network = {"activation": {"tanh": {"steepness": 0.7}}, "context": {"c": "h1"}}
    sim = over_frame(frame, ["auto", 3, "auto"], network)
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
