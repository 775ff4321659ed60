"""Starting weights, and what a seed redraws."""

import math

import pytest
from samples import XOR, two_one_one

import neurosim


@pytest.mark.usefixtures("each_engine")
@pytest.mark.parametrize(
    ("init", "deviation"),
    [
        ("glorot", math.sqrt(2 / (100 + 50))),
        ("he", math.sqrt(2 / 100)),
        ("{uniform: 0.3}", 0.3 / math.sqrt(3)),
        ("{normal: 0.2}", 0.2),
        ("{constant: 2}", 2),
    ],
)
def test_starting_weights_have_their_published_spread(write, init, deviation):
    net = neurosim.load(write(f"network: {{layers: [100, 50], init: {init}}}")).network
    weights = [weight for name in net.O for weight in net[name].pre.values()]
    assert math.sqrt(sum(w * w for w in weights) / 5000) == pytest.approx(deviation, rel=0.03)
    assert {net[name].b for name in net.O} == {0}


@pytest.mark.parametrize("epochs", [0, 3])
def test_seeds_work_on_a_network_that_has_been_used(epochs):
    def errors(net):
        sim = neurosim.Simulation(net, XOR)
        sim.sweep(seeds=3, epochs=5)
        return sim.show("runs")["train.E"]

    used = neurosim.Simulation(two_one_one(), XOR, seed=9)
    for _ in range(epochs):
        used.train(1)
    assert errors(used.network.copy()) == errors(two_one_one())
    assert len(set(errors(two_one_one()))) == 3


def test_a_seed_redraws_a_copy_but_never_what_was_learnt():
    first = neurosim.Simulation(two_one_one(), XOR, seed=1)
    fresh = neurosim.Simulation(two_one_one(), XOR, seed=2)["W[a,h]"]
    assert neurosim.Simulation(first.network.copy(), XOR, seed=2)["W[a,h]"] == fresh
    assert neurosim.Simulation(first.network.copy(), XOR)["W[a,h]"] == first["W[a,h]"]
    first.train(1)
    assert neurosim.Simulation(first.network.copy(), XOR, seed=2)["W[a,h]"] == first["W[a,h]"]


@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_a_sweep_honours_what_was_set(engine):
    def sim(seed):
        keys = {"seed": seed, "network": {"layers": [2, 2, 1]}, "data": {"rows": XOR}}
        made = neurosim.load(keys, engine)
        made.set({"W[i1,h1]": 3, "b[o1]": -1}, rate=5)
        return made

    swept, alone = sim(0), sim(7)
    swept.sweep(seeds=8, epochs=20)
    alone.train(20)
    assert swept.show("runs")["train.E"][7] == pytest.approx(alone["train.E"], abs=1e-12)
