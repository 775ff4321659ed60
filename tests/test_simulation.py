"""Setting, copying and pickling a simulation."""

import copy
import pickle

import pytest
from samples import XOR, expected_by_check, one_unit, two_one_one

import neurosim
from neurosim import OrderError, Simulation


def unpickled(sim):
    return pickle.loads(pickle.dumps(sim))


@pytest.mark.usefixtures("each_engine")
def test_a_network_holds_the_state_of_one_simulation(mazur):
    Simulation(mazur.network.copy()).forward(x=[1, 1])
    mazur.forward()
    Simulation(mazur.network)
    with pytest.raises(OrderError, match="taken over"):
        mazur.backward()


@pytest.mark.usefixtures("each_engine")
def test_a_label_hides_a_learning_key_and_rounding_can_be_turned_off():
    sim = one_unit([1], labels={"l2": "W[i1,o]"}, notation={"y": "out"}, round={"out": 1})
    assert sim.settings.round == {"y": 1}
    sim.set({"l2": 0.3}, round="off")
    assert (sim["W[i1,o]"], sim.settings.l2, sim.settings.round) == (0.3, 0, None)


@pytest.mark.parametrize("step", ["reset", "sweep", "check"])
def test_a_network_that_has_grown_is_refused(step):
    sim = neurosim.Simulation(two_one_one(), XOR)
    sim.network.add_hidden("h2", pre=["a"])
    arguments = {"reset": {}, "sweep": {"epochs": 1}, "check": {"answers": {"y[h]": "0.5"}}}
    with pytest.raises(neurosim.OrderError, match="has grown"):
        getattr(sim, step)(**arguments[step])


def test_assigning_a_units_bias_is_a_set():
    sim = neurosim.Simulation(two_one_one(), XOR, biases="none")
    sim.network["h"].b = 2
    with pytest.raises(neurosim.InputError, match="no biases to set"):
        sim["train.E"]
    assert sim.network["h"].b == 0
    sim.set(biases="learn")
    sim.network["h"].b = 2
    assert expected_by_check(sim, ["s[h]"]) == [2]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, unpickled])
@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_a_copy_goes_on_just_as_the_original_does(duplicate, engine):
    table = {"a": range(12), "b": [n % 5 for n in range(12)], "k": list("pq") * 6}
    keys = {"network": {"layers": ["auto", 2, 1]}, "data": {"file": table, "folds": 2}}
    sim = neurosim.load(keys | {"learning": {"optimizer": "adam", "batch": 5}}, engine)
    sim.train(3)
    sim.advance(9)
    twin, before = duplicate(sim), sim["W[a,h1]"]
    seen = []
    for each in (twin, sim):
        assert each["W[a,h1]"] == before
        for step in (each.forward, each.backward, each.update):
            step()
        each.train(2)
        seen.append([each.show("history, weights, evaluation").format("csv"), each["folds.E"]])
    assert seen[0] == seen[1]


@pytest.mark.parametrize("lesson", ["why-mine-differ", "vanishing-delta", "six-rates"])
@pytest.mark.slow
def test_a_scenarios_report_survives_pickling(lesson, tmp_path):
    sim = neurosim.run(lesson, tmp_path)
    assert [*map(repr, unpickled(sim).report)] == [*map(repr, sim.report)]
