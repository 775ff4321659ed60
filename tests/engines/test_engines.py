"""The compiled engine against the unit objects."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from reference import EACH_OUTPUT, random_training
from samples import tiered

import neurosim
from neurosim.engines import scorer

ENGINES = "objects", "compiled"


def whole_state(sim):
    trainer, scheduler = sim.trainer, sim.trainer.scheduler
    numbers = [trainer.epoch, trainer.position, trainer.row_number, trainer.shuffle_state]
    numbers += [scheduler.updates, scheduler.optimizer_steps, scheduler.rows_applied]
    numbers += [*trainer.order, *trainer.tally.sums, *trainer.last_epoch.sums, *scheduler.context]
    numbers += [*scheduler.last.weights, sim["E"], sim["train.E"], sim["train.accuracy"]]
    for unit in sim.network:
        numbers += [*np.ravel(unit.x), unit.z, unit.s, unit.y, unit.d, unit.e, unit.delta]
    for w in scheduler.learners.all:
        numbers += [w.value, w.gradient, w.gathered, w.change]
        numbers += w.memory if w.memory and w.change else ()
    numbers += [cell for stretch in sim.history.stretches for row in stretch.rows for cell in row]
    return [-999 if number is None else number for number in numbers]


@pytest.mark.parametrize("blas", [False, True])
@pytest.mark.parametrize("seed", tiered(range(150), range(len(EACH_OUTPUT))))
def test_whole_state_is_equal_after_100_updates_on_random_dags(seed, blas, monkeypatch):
    if blas:
        monkeypatch.setattr(scorer, "mode_for", lambda *_: "tiles")
    case, learning = random_training(seed, rows=7)
    if learning["optimizer"] == "rprop":
        # It goes by a gradient's sign, which rounding error decides once the gradient has gone.
        case, learning = random_training(seed, rows=30)
    context, states = not blas and seed % 4 == 1, []
    for name in ENGINES:
        net = case.network()
        if context:
            net.add_context("c", net.H[0])
            net.connect(net.O[0], {"c": 0.4})
        shuffle = seed % 2 == 0
        sim = neurosim.Simulation(net, case.rows, shuffle=shuffle, engine=name, **learning)
        sim.forward()
        sim.train(updates=37, record=["E", f"change b[{net.O[0]}]"], every=10)
        sim.train(updates=63, record=["epoch.E", "train.mae"], every=20)
        states.append(whole_state(sim))
    assert states[1] == pytest.approx(states[0], rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("batch", tiered([1, 5, 300], [300]))
@pytest.mark.parametrize("output", ["softmax", "sigmoid"])
def test_layers_wider_than_a_vector_and_batches_longer_than_a_tile(batch, output):
    random = np.random.default_rng(0)
    data = random.normal(size=(310, 30)), np.eye(11)[random.integers(11, size=310)]
    states = []
    for name in ENGINES:
        shape = {"layers": [30, 21, 9, 11], "activation": "tanh", "output_activation": output}
        sim = neurosim.Simulation(
            neurosim.load({"network": shape}).network, data, batch=batch, engine=name
        )
        sim.train(epochs=1)
        states.append(whole_state(sim) + np.ravel(sim.show("predictions").rows).tolist())
    assert states[1] == pytest.approx(states[0], rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("activation", ["sigmoid", "bipolar_sigmoid", "tanh"])
def test_compiled_functions_are_right_to_the_last_digits_over_their_whole_range(activation):
    s = np.concatenate([np.geomspace(1e-12, 1e300, 2000), np.linspace(0, 40, 2000), [708.5, 709.5]])
    s = np.concatenate([s, -s])
    net = neurosim.Network()
    net.add_input("i")
    net.add_output("o", 0, {"i": 1}, activation)
    y = neurosim.Simulation(net, (s, None), engine="compiled").show("predictions")["y[o]"]
    with np.errstate(over="ignore"):
        sigmoid = 1 / (1 + np.exp(-s))
    expected = {"sigmoid": sigmoid, "bipolar_sigmoid": 2 * sigmoid - 1, "tanh": np.tanh(s)}
    floor = 1e-15 if activation == "bipolar_sigmoid" else 1e-300
    assert y == pytest.approx(expected[activation], rel=2e-15, abs=floor)


def test_both_engines_name_the_same_divergence():
    messages = []
    for name in ENGINES:
        sim = neurosim.load("adaline", engine=name)
        sim.set(rate=3)
        with pytest.raises(neurosim.DivergenceError) as caught:
            sim.train(epochs=100_000)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


@pytest.mark.slow
def test_an_edited_equation_is_compiled_afresh(command, tmp_path):
    shutil.copytree(Path(neurosim.__file__).parent, tmp_path / "neurosim")
    shutil.copy(Path(neurosim.scenario.lessons.FOLDER, "adaline.yaml"), tmp_path)
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}

    def run():
        done = command(
            "run", "adaline.yaml", "--engine", "compiled", "--format", "json", env=environment
        )
        return json.loads(done.stdout)["blocks"][-1]["rows"][0]["value"], done.stderr

    assert run()[0] == pytest.approx(0.5)
    assert run()[1] == ""
    equations = tmp_path / "neurosim/model/equations.py"
    equations.write_bytes(equations.read_bytes().replace(b"return d - y", b"return 2 * d - y"))
    weight, said = run()
    assert weight == pytest.approx(1)
    assert said.count("Compiling") == 1
