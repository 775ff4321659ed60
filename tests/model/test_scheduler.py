"""The order of units and of phases."""

import pytest
from reference import name_of, random_case
from samples import XOR, over_rows

import neurosim
from neurosim import Network, OrderError, Simulation

pytestmark = pytest.mark.usefixtures("each_engine")


def test_ties_in_the_order_go_by_declaration():
    net = Network()
    net.add_input("i")
    for name in "cab":
        net.add_hidden(name)
    net.add_output("o", pre=["a", "b", "c"])
    for name, source in ["ca", "ai", "bi"]:
        net.connect(name, [source])
    assert Simulation(net).show("schedule")["unit"] == ["i", "a", "c", "b", "o"]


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


@pytest.mark.parametrize("keys", [{"loss": "squared"}, {"round": 2}])
def test_backward_refuses_a_pass_that_was_worked_another_way(keys):
    sim = over_rows({"layers": [2, 1]}, XOR)
    sim.forward()
    sim.set(**keys)
    with pytest.raises(neurosim.OrderError, match="has changed since the last pass"):
        sim.backward()
