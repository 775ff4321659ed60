"""With no options `train` generalises, says what it chose, and keeps to what it is given."""

import os
import signal
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

import neurosim
from neurosim.scenario.fitting import recipe

SLOPES = np.array([0.8, -0.6, 0.4, 0, 0, 0, 0, 0])
SIGNALLED_IN_A_TRIAL = """
import signal, sys
from neurosim.cli import main
from neurosim.scenario.trials import Trials

number, score = int(sys.argv.pop(1)), Trials._score
def signalled(trials, outputs):
    if hasattr(trials, "baseline"):
        signal.raise_signal(number)
    return score(trials, outputs)
Trials._score = signalled
signal.signal(number, signal.SIG_DFL)
main()
"""


def noisy_numbers(rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, len(SLOPES)))
    return X, X @ SLOPES + random.normal(size=rows)


def noisy_classes(rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, len(SLOPES)))
    return X, np.where(X @ SLOPES + random.logistic(size=rows) > 0, "yes", "no")


def said(sim):
    return " ".join(getattr(block, "text", "") for block in sim.report)


@pytest.fixture
def noisy_file(tmp_path):
    X, y = noisy_classes(150)
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(tmp_path / "noisy.csv", index=False)


def test_noisy_classes_get_nearly_the_best_accuracy_and_an_honest_confidence():
    sim = neurosim.fit(*noisy_classes(300))
    X, y = noisy_classes(4000, seed=1)
    answers = sim.predict(X)
    accuracy = np.mean(answers["prediction"] == y)
    assert accuracy > np.mean((X @ SLOPES > 0) == (y == "yes")) - 0.04
    assert np.mean(answers["confidence"]) == pytest.approx(accuracy, abs=0.06)
    assert sim["train.accuracy"] < 0.85


@pytest.mark.slow
def test_noisy_numbers_are_learnt_as_well_as_by_least_squares():
    X, y = noisy_numbers(100)
    sim, (new_X, new_y) = neurosim.fit(X, y, test=0), noisy_numbers(4000, seed=1)
    line = LinearRegression().fit(X, y).score(new_X, new_y)
    assert r2_score(new_y, sim.predict(new_X)["prediction"]) > line - 0.03


@pytest.mark.slow
def test_pure_noise_is_neither_learnt_nor_called_a_stall():
    X, _ = noisy_numbers(200)
    sim = neurosim.fit(X, np.random.default_rng(5).normal(size=200))
    assert sim["train.rmse"] > 0.85
    assert "stalled" not in said(sim)
    assert "held back" not in said(sim)


@pytest.mark.slow
def test_parity_is_learnt():
    X = np.array(list(product([0, 1], repeat=8)))
    assert neurosim.fit(X, X.sum(axis=1) % 2)["test.accuracy"] > 0.85


@pytest.mark.slow
def test_two_spirals_are_learnt_despite_their_plateau():
    step = np.arange(97)
    arm = (104 - step) / 104 * np.array([np.sin(step * np.pi / 16), np.cos(step * np.pi / 16)])
    sim = neurosim.fit(np.vstack([arm.T, -arm.T]), np.repeat(["a", "b"], 97))
    # Stopping on the plateau gives about a half on both.
    assert sim["train.accuracy"] > 0.95
    assert sim["test.accuracy"] > 0.65


def test_a_truth_table_is_fitted_with_no_trials():
    sim = neurosim.fit({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "xor": list("FTTF")})
    assert sim["train.accuracy"] == 1
    assert "Chose" not in said(sim)


@pytest.mark.slow
def test_the_test_rows_play_no_part_in_the_choice():
    X, y = noisy_numbers(100)
    held_out = neurosim.fit(X, y, epochs=1).data.sets["test"].numbers - 1
    other_X, other_y = X.copy(), y.copy()
    other_X[held_out], other_y[held_out] = 3 * X[held_out], 50 - y[held_out]
    first, second = recipe((X, y)), recipe((other_X, other_y))
    assert first | {"data": None} == second | {"data": None}


@pytest.mark.parametrize(
    "given",
    [
        {"l2": 0.0},
        {"rate": 0.03, "batch": 64},
        {"optimizer": "rprop"},
        {"optimizer": "sgd", "momentum": 0.5},
    ],
    ids=str,
)
@pytest.mark.slow
def test_learning_keys_that_are_given_hold_to_the_end(given):
    sim = neurosim.fit(*noisy_classes(100), hidden=5, **given)
    assert {key: getattr(sim.settings, key) for key in given} == given
    assert len(sim.network.H) == 5
    assert "Chose" in said(sim)


@pytest.mark.slow
def test_an_activation_gets_hidden_units_even_where_a_line_would_do():
    network = neurosim.fit(*noisy_numbers(60), activation="tanh").network
    assert {unit.activation.name for unit in network.units("H")} == {"tanh"}


def test_given_epochs_are_all_that_is_trained():
    sim = neurosim.fit(*noisy_classes(100), epochs=7)
    assert sim.trainer.epoch == 7
    assert "Chose" not in said(sim)


def test_a_rate_that_ruins_every_trial_is_reported_as_a_divergence():
    with pytest.raises(neurosim.DivergenceError, match="rate"):
        neurosim.fit(*noisy_numbers(100), hidden=0, optimizer="sgd", rate=1e200)


def test_folds_are_said_to_have_helped_choose():
    assert "may flatter" in said(neurosim.fit(*noisy_numbers(60), hidden=0, folds=3))


@pytest.mark.usefixtures("noisy_file")
@pytest.mark.slow
def test_the_scenario_records_the_choice_and_gives_the_same_model(command, tmp_path):
    trained = command("train", "noisy.csv", "--save", "m.json", "--scenario", "s.yaml")
    scenario = yaml.safe_load((tmp_path / "s.yaml").read_text())
    epochs, l2 = scenario["steps"][1]["train"]["epochs"], scenario["learning"]["l2"]
    assert f"Chose {epochs:,} epoch" in trained.stdout
    assert f"and l2 {l2}." in " ".join(trained.stdout.split())
    assert command("run", "s.yaml").stdout in trained.stdout
    neurosim.run(tmp_path / "s.yaml").save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == (tmp_path / "m.json").read_text()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.usefixtures("noisy_file")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_a_stop_during_the_trials_writes_nothing_and_says_so(number, tmp_path):
    arguments = "train noisy.csv --save m.json --scenario s.yaml"
    done = subprocess.run(
        [sys.executable, "-c", SIGNALLED_IN_A_TRIAL, str(int(number)), *arguments.split()],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode == 128 + number
    assert "nothing was written to m.json and s.yaml" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["noisy.csv"]
