"""Tied weights, frozen weights, dropout, clipping and domains, on numbers worked by hand."""

import math

import numpy as np
import pytest

import neurosim
from neurosim import DomainError, InputError, OrderError

pytestmark = pytest.mark.usefixtures("each_engine")


def function(formula, parameters, rows=None, **learning):
    network = {"inputs": ["x"] * bool(rows), "parameters": parameters, "outputs": {"f": formula}}
    data = {"data": {"rows": [{"x": x} for x in rows]}} if rows else {}
    return neurosim.load({"network": network, "learning": {"loss": "output", **learning}} | data)


def test_a_tied_gradient_is_the_sum_of_its_shares_and_l2_counts_it_once():
    net = neurosim.Network()
    net.add_parameter("w", 2)
    for name in "ab":
        net.add_input(name)
    net.add_output("o", "w", {"a": "w", "b": "w"}, "linear")
    sim = neurosim.Simulation(net, [{"x": [3, 5]}], loss="output", rate=0.1, l2=0.5)
    sim.train(updates=1)
    assert [sim[f"dE/d{name}"] for name in ("W[a,o]", "W[b,o]", "b[o]", "w")] == [3, 5, 1, 9]
    assert (sim["old w"], sim["change w"], sim["new w"], net["o"].b) == (2, -1, 1, 1)
    sim.train(updates=2)
    assert sim["w"] == pytest.approx((1 - 0.95) * 0.95 - 0.9)
    sim.set({"W[a,o]": 7})
    assert net["o"].pre == {"a": 7, "b": 7}


def test_the_first_of_equals_gets_the_gradient_of_a_max():
    sim = function("max(a, b, c)", {"a": 1, "b": 2, "c": 2}, batch="all", rate=1, rows=[0, 0])
    sim.train(updates=1)
    assert [sim[name] for name in "abc"] == [1, 1, 2]


def test_clipping_keeps_the_direction_and_leaves_out_what_is_frozen():
    sim = function("3*a + 4*b + 12*c", dict.fromkeys("abc", 0), rate=1, clip=1, frozen="c")
    sim.train(updates=10)
    assert [sim[name] for name in "abc"] == pytest.approx([-6, -8, 0])
    assert (sim["batch dE/da"], sim["change c"]) == (3, 0)
    sim.set(clip=5.5)
    sim.train(updates=2)
    assert sim["a"] == pytest.approx(-12)


@pytest.mark.parametrize(("reduce", "g"), [("mean", 3), ("sum", 9)])
def test_the_batchs_gradient_outlasts_the_next_pass(reduce, g):
    sim = function("w*x", {"w": 1}, rows=[1, 2, 6], batch="all", reduce=reduce)
    sim.train(updates=1)
    sim.forward()
    sim.backward()
    assert (sim["batch dE/dw"], sim["dE/dw"]) == (g, 1)


@pytest.mark.parametrize(
    ("keys", "moving"),
    [
        ({"frozen": "w1, W[h1,o1]"}, {"w2", "w3", "w4", "w6", "w7", "w8"}),
        ({"frozen": ["h1", "h2"]}, {"w5", "w6", "w7", "w8"}),
        ({"only": "w3"}, {"w3"}),
    ],
)
def test_only_what_is_meant_to_learn_moves(mazur, keys, moving):
    before = {f"w{n}": mazur[f"w{n}"] for n in range(1, 9)}
    mazur.set(**keys)
    mazur.train(updates=5)
    assert {name for name, value in before.items() if mazur[name] != value} == moving


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"frozen": "y[h1]"}, "does not learn"),
        ({"frozen": "w1", "only": "w2"}, "not both"),
        ({"only": "b[o1]"}, "nothing would learn"),
        ({"dropout": 1}, "under 1"),
        ({"optimizer": "nesterov"}, "needs momentum"),
        ({"optimizer": {"adam": {"beta1": 1}}}, "beta1 must be"),
        ({"optimizer": {"rmsprop": {"rho": 0.9}}}, "Did you mean 'decay'"),
    ],
)
def test_keys_that_cannot_hold_are_refused(mazur, keys, words):
    with pytest.raises(InputError, match=words):
        mazur.set(**keys)


def test_epsilon_may_go_inside_the_root():
    options = {"decay": 0.9, "epsilon": 0.1, "epsilon_in_root": True}
    sim = function("2*w", {"w": 0}, rate=1, optimizer={"rmsprop": options})
    sim.train(updates=2)
    assert sim["w"] == pytest.approx(-2 / math.sqrt(0.4 + 0.1) - 2 / math.sqrt(0.76 + 0.1))


def test_dropout_drops_its_share_and_is_off_when_scoring():
    """Each hidden unit gives 1, so its weight's gradient is 1/(1 − p) where it is kept."""
    hidden = {f"h{n}": {"bias": 1, "activation": "linear"} for n in range(20)}
    output = {"pre": dict.fromkeys(hidden, 0), "bias": 0, "activation": "linear"}
    learning = {"loss": "output", "dropout": 0.25, "only": "o", "rate": 0.75}
    sim = neurosim.load(
        {"network": {"hidden": hidden, "outputs": {"o": output}}, "learning": learning}
    )
    sim.train(updates=400)
    times_kept = -np.array([*sim.network["o"].pre.values()])
    assert times_kept.mean() == pytest.approx(300, abs=7)
    assert 4 < times_kept.std() < 14
    assert sim["train.E"] == pytest.approx(-times_kept.sum() - 300)


def test_a_mask_by_hand(mazur):
    mazur.set(dropout=0.5)
    mazur.forward(1, dropped=["h2"])
    mazur.backward()
    assert (mazur["y[h1]"], mazur["y[h2]"]) == pytest.approx((2 * 0.593269992, 0))
    assert (mazur["delta[h2]"], mazur["dE/dw6"]) == (0, 0)
    assert set(mazur.gradcheck()["verdict"]) == {"ok"}
    with pytest.raises(InputError, match="hidden unit to drop 'o1'"):
        mazur.forward(dropped="o1")


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("tanh(ln(x))", r"y\[f.1\] has no value: ln needs a number above 0, and was given 0"),
        ("tanh(1/x)", r"z\[f.1\] has no value: it divides by 0"),
        ("max(1, (x - 1)^0.5)", r"y\[f.2\] has no value: .* negative"),
    ],
)
def test_a_value_outside_a_domain_names_its_unit_even_if_a_later_one_would_hide_it(formula, words):
    for job in (
        lambda sim: sim.train(9),
        lambda sim: sim["train.E"],
        lambda sim: sim.show("predictions"),
    ):
        with pytest.raises(DomainError, match=words):
            job(function(f"{formula} * w", {"w": 1}, rows=[2, 3, 0, 2]))


def test_a_sweep_counts_a_run_that_leaves_a_domain():
    sim = function("ln(w)", {"w": 1})
    sim.sweep(vary={"rate": [0.001, 0.5]}, epochs=20, seeds=8)
    assert (sim["sweep.diverged[1]"], sim["sweep.diverged[2]"]) == (0, 1)


def test_with_no_targets_there_is_only_e_and_it_may_be_negative():
    sim = function("(w - 2)^2 - 5", {"w": 0})
    sim.train(epochs=1000, until=-4.99)
    assert (sim["epoch"], sim["w"]) == (15, pytest.approx(2 - 2 * 0.8**15))
    with pytest.raises(InputError, match="needs targets"):
        sim["train.accuracy"]


@pytest.mark.parametrize(("x", "y"), [(0.3, 1), (0.2, 0), (-0.2, 0), (-0.3, -1)])
def test_a_sign_is_undecided_within_its_band(x, y):
    unit = {"pre": {"i": 1}, "bias": 0, "activation": {"sign": {"band": 0.2}}}
    keys = {"network": {"inputs": ["i"], "outputs": {"o": unit}}, "data": {"rows": [{"x": x}]}}
    assert neurosim.load(keys).show("predictions")["y[o]"] == [y]


def test_biases_cannot_be_tied_in_the_middle_of_a_batch(mazur):
    mazur.forward()
    mazur.backward()
    with pytest.raises(OrderError, match="Put `update`"):
        mazur.set(biases="shared")
