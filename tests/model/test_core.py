import math

import networkx as nx
import pytest
from reference import name_of, random_case

import neurosim
from neurosim import InputError, Network, OrderError, Simulation

pytestmark = pytest.mark.usefixtures("each_engine")


def one_unit(weights, bias=0, activation="sigmoid", rows=None, **learning):
    net = Network()
    pre = {f"i{n}": weight for n, weight in enumerate(weights, start=1)}
    for name in pre:
        net.add_input(name)
    net.add_output("o", bias, pre, activation)
    return Simulation(net, rows, **learning)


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


def test_ties_in_the_order_go_by_declaration():
    net = Network()
    net.add_input("i")
    for name in "cab":
        net.add_hidden(name)
    net.add_output("o", pre=["a", "b", "c"])
    for name, source in ["ca", "ai", "bi"]:
        net.connect(name, [source])
    assert Simulation(net).show("schedule")["unit"] == ["i", "a", "c", "b", "o"]


def test_a_refused_unit_leaves_no_trace():
    net = Network()
    net.add_input("i1")
    with pytest.raises(InputError, match="Did you mean 'i1'"):
        net.add_output("o", pre={"i1": 1, "i11": 1})
    assert (net.U, net["i1"].suc) == (("i1",), {})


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


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("output", ["tanh", "softmax"])
def test_unit_by_unit_equals_whole_phases(seed, output):
    case = random_case(seed, output)
    whole, stepped = (case.simulation(batch=2, momentum=0.5) for _ in range(2))
    whole.train(epochs=2)
    learners = len(case.activations)
    stepped.advance(6 * (len(case.inputs) + 2 * learners) + 4 * learners)
    for name in [*map(name_of, case.values), "epoch", "updates", "epoch.E", "E"]:
        assert stepped[name] == pytest.approx(whole[name], abs=1e-12)


def test_no_weight_moves_before_every_delta_is_known(mazur):
    mazur.advance(6 + 3)
    assert [mazur.network[u].delta is None for u in ("h1", "h2")] == [True, False]
    with pytest.raises(OrderError, match="Finish it with `backward`"):
        mazur.update()
    mazur.advance()
    assert mazur["w5"] == 0.4


@pytest.mark.parametrize(
    ("steps", "missing"),
    [
        ("backward", "Put `forward`"),
        ("forward update", "Put `backward`"),
        ("forward backward update backward", "weights have changed"),
        ("forward backward update update", "Put `backward`"),
        ("forward backward train", "Put `update`"),
        ("advance backward", "Finish it with `forward`"),
    ],
)
def test_a_step_out_of_order_names_the_missing_one(mazur, steps, missing):
    *before, last = steps.split()
    for step in before:
        getattr(mazur, step)()
    with pytest.raises(OrderError, match=missing):
        getattr(mazur, last)(*[1] * (last == "train"))


def test_a_quantity_not_computed_names_the_missing_step(mazur):
    for name, step in [("y[h1]", "forward"), ("δ[h1]", "backward"), ("Δw1", "update")]:
        with pytest.raises(OrderError, match=f"Put `{step}`"):
            mazur[name]
        getattr(mazur, step)()
        assert mazur[name]
    mazur.forward(x=[0, 0])
    assert mazur.network["h1"].delta is None
    with pytest.raises(OrderError, match="needs targets"):
        mazur.backward()


def test_a_bias_changed_directly_is_noticed(mazur):
    mazur.forward()
    mazur.network["h1"].b = 1
    with pytest.raises(OrderError, match="weights have changed"):
        mazur.backward()


def test_a_second_backward_adds_nothing(mazur):
    mazur.set(reduce="sum")
    for step in (mazur.forward, mazur.backward, mazur.backward, mazur.update):
        step()
    mazur.expect({"w5": 0.35891648})


@pytest.mark.parametrize(
    ("activation", "low"), [("sigmoid", 0), ("bipolar_sigmoid", -1), ("tanh", -1)]
)
def test_huge_states_saturate(activation, low):
    sim = one_unit([3000], activation=activation)
    for x, y in [(1, 1), (-1, low)]:
        sim.forward(x=[x], d=[0.5])
        sim.backward()
        assert (sim["y[o]"], sim["delta[o]"]) == (y, 0)


def test_cross_entropy_stays_finite_where_y_rounds_to_the_wrong_end():
    sim = one_unit([3000], loss="cross_entropy")
    sim.forward(x=[1], d=[0])
    sim.backward()
    assert (sim["E"], sim["delta[o]"]) == (3000, -1)


@pytest.mark.parametrize(
    ("activation", "y"),
    [("step", 1), ("sign", -1), ({"step": {"low": -1, "at_threshold": "low"}}, -1), ("relu", 0)],
)
@pytest.mark.parametrize("side", [1, -1])
def test_the_threshold_is_where_it_is_on_paper(activation, y, side):
    sim = one_unit([0.3, -0.1, -0.2], activation=activation)
    sim.forward(x=[side] * 3)
    assert (sim["s[o]"], sim["y[o]"]) == (0, y)


@pytest.mark.parametrize(
    ("learning", "change"),
    [
        ({"rule": "perceptron"}, 0),
        ({"rule": "rosenblatt"}, 0),
        ({"rule": "rosenblatt", "margin": 1}, 0.2),
        ({"rule": "hebb"}, 0.2),
    ],
)
def test_perceptron_rules_on_a_row_that_is_already_right(learning, change):
    sim = one_unit([0.5], 0, "sign", [{"x": [2], "d": [1]}], **learning)
    sim.train(updates=1)
    assert sim["change W[i1,o]"] == change
    with pytest.raises(OrderError, match="no slopes or gradients"):
        sim["dE/dW[i1,o]"]


def test_a_short_last_batch_is_averaged_over_its_own_rows():
    rows = [{"x": [0], "d": [d]} for d in (1, 3, 10)]
    sim = one_unit([0], 0, "linear", rows, batch=2, rate=1)
    sim.train(updates=1)
    assert (sim["b[o]"], sim["epoch"]) == (2, 0)
    sim.train(updates=1)
    assert (sim["b[o]"], sim["epoch"], sim["epoch.sse"], sim["epoch.mae"]) == (10, 1, 74, 4)


def test_a_full_batch_is_whole_even_after_a_look_at_one_row():
    sim = one_unit([0], 0, "linear", [{"x": [0], "d": [d]} for d in (1, 5)], batch="all", rate=1)
    sim.forward()
    sim.train(updates=1)
    assert sim["b[o]"] == 3


def test_pencil_rounding_goes_half_away_from_zero_and_carries_on():
    sim = one_unit([0.125], 0, "linear", round={"y": 2})
    sim.forward(x=[-1], d=[0])
    assert (sim["s[o]"], sim["y[o]"], sim["e[o]"]) == (-0.125, -0.13, 0.13)


def test_shuffling_presents_every_row_once_an_epoch_in_a_seeded_order():
    def orders(seed):
        rows = [{"x": [n], "d": [0]} for n in range(6)]
        sim = one_unit([0], rows=rows, shuffle=True, seed=seed)
        sim.train(updates=12)
        seen = sim.show("history")["row"]
        return seen[:6], seen[6:]

    first, second = orders(1)
    assert sorted(first) == sorted(second) == [1, 2, 3, 4, 5, 6]
    assert first != second
    assert orders(1) == (first, second) != orders(2)


def test_reset_repeats_the_run_exactly():
    sim = random_case(3).simulation(shuffle=True, momentum=0.9)
    runs = []
    for _ in range(2):
        sim.train(epochs=3)
        runs.append(sim.show("weights, history").format("json"))
        sim.set(rate=1, biases="none")
        sim.reset()
    assert runs[0] == runs[1]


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


def test_divergence_names_the_unit_and_the_cause():
    sim = one_unit([1], 0, "linear", [{"x": [3], "d": [1]}], rate=5)
    with pytest.raises(neurosim.DivergenceError, match=r"E\[o\] became inf.*rate of 5"):
        sim.train(epochs=10_000)
    assert math.isfinite(sim["W[i1,o]"])


@pytest.mark.parametrize(("activation", "d"), [("sigmoid", -1), ("sign", 0), ("relu", -2)])
def test_unreachable_targets_are_pointed_out(activation, d):
    with pytest.warns(neurosim.NeurosimWarning, match=f"never reach its target {d}"):
        one_unit([1], 0, activation, [{"x": [1], "d": [d]}])


def test_outputs_that_may_be_on_together_are_each_scored():
    layers = {"layers": [1, 2], "weights": [[[3], [2]]]}
    rows = [{"x": [1], "d": [0, 0]}, {"x": [-1], "d": [1, 1]}, {"x": [2], "d": [1, 1]}]
    assert neurosim.load({"network": layers, "data": {"rows": rows}})["train.accuracy"] == 1 / 3


def test_a_network_holds_the_state_of_one_simulation(mazur):
    Simulation(mazur.network.copy()).forward(x=[1, 1])
    mazur.forward()
    Simulation(mazur.network)
    with pytest.raises(OrderError, match="taken over"):
        mazur.backward()


def test_a_label_hides_a_learning_key_and_rounding_can_be_turned_off():
    sim = one_unit([1], labels={"l2": "W[i1,o]"}, notation={"y": "out"}, round={"out": 1})
    assert sim.settings.round == {"y": 1}
    sim.set({"l2": 0.3}, round="off")
    assert (sim["W[i1,o]"], sim.settings.l2, sim.settings.round) == (0.3, 0, None)


def test_a_layer_without_biases_has_zeros():
    network = Network.from_matrices([[[1, 2]], [[3]]], [None, [4]])
    assert network.to_matrices()[1] == [[0], [4]]
