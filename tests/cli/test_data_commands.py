"""The commands `train` and `predict`."""

import json

import numpy as np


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
