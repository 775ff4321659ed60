"""What an update applies, against central differences of an independent loss."""

from itertools import cycle
from random import Random

import pytest
from reference import (
    EACH_OUTPUT,
    OUTPUTS_AND_LOSSES,
    SLOPED,
    central_difference,
    name_of,
    random_case,
)
from samples import tiered

import neurosim
from neurosim.model import equations

pytestmark = pytest.mark.usefixtures("each_engine")

RATE = 0.3
HIDDEN = [*SLOPED, None]
PAIRS = tiered(OUTPUTS_AND_LOSSES, EACH_OUTPUT)
TRIPLES = tiered(
    [(hidden, *pair) for hidden in HIDDEN for pair in OUTPUTS_AND_LOSSES],
    [(hidden, *pair) for hidden, pair in zip(cycle(HIDDEN[::-1]), EACH_OUTPUT)],
)


def assert_applied_change_is_descent(case, loss, batch=1, **penalties):
    sim = case.simulation(rate=RATE, loss=loss, batch=batch, **penalties)
    sim.train(updates=1)

    def objective(values):
        return case.objective(values, case.rows[:batch], loss, **penalties)

    applied = [sim[name_of(key)] - before for key, before in case.values.items()]
    descent = [-RATE * central_difference(objective, case.values, [key]) for key in case.values]
    assert applied == pytest.approx(descent, rel=1e-6, abs=1e-8)
    return max(map(abs, applied))


@pytest.mark.parametrize(("hidden", "output", "loss"), TRIPLES)
def test_online_update_descends_the_loss(hidden, output, loss):
    cases = [random_case(f"{hidden} {output} {loss} {n}", output, hidden) for n in range(4)]
    sizes = [assert_applied_change_is_descent(case, loss) for case in cases]
    assert sum(size > 1e-4 for size in sizes) >= 3, "the gradients are all zero"


@pytest.mark.parametrize("seed", tiered(range(40), range(10)))
def test_batches_and_penalties_descend_their_objective(seed):
    random = Random(seed)
    output, loss = random.choice(OUTPUTS_AND_LOSSES)
    extras = {"reduce": random.choice(["mean", "sum"]), "l2": 0.1, "sparsity": 0.05}
    assert assert_applied_change_is_descent(random_case(seed, output), loss, 3, **extras) > 1e-4


def test_the_property_fails_when_gradients_are_zero(monkeypatch):
    monkeypatch.setattr(equations, "error_signal", lambda slope, own, back: 0.0)
    with pytest.raises(AssertionError):
        test_online_update_descends_the_loss("tanh", "sigmoid", "half_squared")


@pytest.mark.parametrize("seed", range(10))
def test_a_shared_bias_moves_by_the_sum_of_its_gradients(seed):
    case = random_case(seed)
    case.values |= {key: 0.3 for key in case.values if key[0] is None}
    depth = dict.fromkeys(case.inputs, 0)
    for unit in case.activations:
        depth[unit] = 1 + max((depth[v] for v, u in case.values if v and u == unit), default=0)
    sim = case.simulation(rate=RATE, biases="shared")
    sim.train(updates=1)
    for unit in case.activations:
        group = [(None, u) for u in case.activations if (u[0], depth[u]) == (unit[0], depth[unit])]
        gradient = central_difference(
            lambda values: case.objective(values, case.rows[:1], "half_squared"), case.values, group
        )
        assert sim[f"b[{unit}]"] == pytest.approx(0.3 - RATE * gradient, abs=1e-8)


@pytest.mark.parametrize(("output", "loss"), PAIRS)
def test_partial_derivatives_and_each_outputs_share(output, loss):
    case = random_case(output + loss, output)
    sim, row = case.simulation(loss=loss), case.rows[0]
    sim.train(updates=1)  # They must still be those of the pass, once the weights have moved.
    for top, outputs in [("E", case.outputs), *[(f"E[{o}]", [o]) for o in case.outputs]]:

        def part(values, nudge=(None, 0), outputs=outputs):
            losses, _ = case.losses(values, row, loss, nudge)
            return sum(losses[o] for o in outputs)

        for key in case.values:
            expected = pytest.approx(central_difference(part, case.values, [key]), abs=1e-7)
            assert sim[f"d{top}/d{name_of(key)}"] == expected
            assert key[0] or sim[f"d{top}/ds[{key[1]}]"] == expected
        for unit in sim.network.U:
            slope = (part(case.values, (unit, 1e-6)) - part(case.values, (unit, -1e-6))) / 2e-6
            assert sim[f"d{top}/dy[{unit}]"] == pytest.approx(slope, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize(("output", "loss"), PAIRS)
def test_gradcheck_passes_and_changes_nothing(output, loss):
    sim = random_case(loss + output, output).simulation(loss=loss, sparsity=0.01)
    before = sim.show("units, weights").format("json")
    assert set(sim.gradcheck()["verdict"]) == {"ok"}
    assert sim.show("units, weights").format("json") == before


def test_gradcheck_catches_a_wrong_equation(mazur, monkeypatch):
    monkeypatch.setattr(equations, "fed_back", lambda W, delta: W[0] * delta[0])
    with pytest.raises(neurosim.ExpectationError, match="dE/dw1"):
        mazur.gradcheck()


def test_gradcheck_allows_for_kinks_and_large_inputs():
    net = neurosim.Network()
    net.add_input("i")
    net.add_hidden("kinked", 0, {"i": 0}, "relu")
    net.add_hidden("steep", 0, {"i": 1e-4})
    net.add_output("o", 0, {"kinked": 1, "steep": 1}, "linear")
    table = neurosim.Simulation(net, [{"x": [5000], "d": [2]}]).gradcheck()
    assert table["verdict"] == ["at a kink"] * 2 + ["ok"] * 5
