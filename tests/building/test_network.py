"""Networks made by hand."""

import networkx as nx
import pytest

from neurosim import InputError, Network, Simulation

pytestmark = pytest.mark.usefixtures("each_engine")


def test_units_hold_their_own_state(mazur):
    mazur.forward()
    mazur.backward()
    net, h1 = mazur.network, mazur.network["h1"]
    assert (net.I, net.H, net.O) == (("i1", "i2"), ("h1", "h2"), ("o1", "o2"))
    assert net.U == net.I + net.H + net.O
    assert (h1.x, h1.b, h1.pre) == ([0.05, 0.1], 0.35, {"i1": 0.15, "i2": 0.2})
    assert (h1.s, h1.y, h1.δ) == pytest.approx((0.3775, 0.593269992, -0.036350306 * 0.241300709))
    assert net.graph.nodes["h1"]["unit"] is h1


def test_the_graph_cannot_be_edited_behind_the_networks_back(mazur):
    with pytest.raises(nx.NetworkXError):
        mazur.network.graph.add_edge("o1", "h1")
    with pytest.raises(TypeError):
        mazur.network["h1"].pre["i1"] = 1


def test_a_refused_unit_leaves_no_trace():
    net = Network()
    net.add_input("i1")
    with pytest.raises(InputError, match="Did you mean 'i1'"):
        net.add_output("o", pre={"i1": 1, "i11": 1})
    assert (net.U, net["i1"].suc) == (("i1",), {})


@pytest.mark.slow
def test_a_chain_of_ten_thousand_units_runs():
    net = Network()
    net.add_input("u0")
    for n in range(1, 10_000):
        net.add_hidden(f"u{n}", 0, {f"u{n - 1}": 1}, "linear")
    net.add_output("o", 0, {"u9999": 1}, "linear")
    sim = Simulation(net, [{"x": [2], "d": [5]}], rate=1e-6)
    sim.train(updates=1)
    assert (sim["y[o]"], sim["dE/dW[u0,u1]"]) == (2, -6)
    assert len(str(sim.show("units, weights, schedule")).splitlines()) < 120


def test_a_layer_without_biases_has_zeros():
    network = Network.from_matrices([[[1, 2]], [[3]]], [None, [4]])
    assert network.to_matrices()[1] == [[0], [4]]
