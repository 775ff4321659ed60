"""Batches, epochs, context units, resets and divergence."""

import math

import pytest
from reference import random_case
from samples import one_unit, over_rows

import neurosim

pytestmark = pytest.mark.usefixtures("each_engine")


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


def test_divergence_names_the_unit_and_the_cause():
    sim = one_unit([1], 0, "linear", [{"x": [3], "d": [1]}], rate=5)
    with pytest.raises(neurosim.DivergenceError, match=r"E\[o\] became inf.*rate of 5"):
        sim.train(epochs=10_000)
    assert math.isfinite(sim["W[i1,o]"])


def test_a_context_unit_holds_the_last_rows_output_and_starts_each_epoch_at_zero():
    network = {"layers": [1, 1], "output_activation": "linear", "init": 1, "context": {"c": "o1"}}
    sim = over_rows(network, [{"x": x, "d": 0} for x in (1, 2, 4)], rate=0)
    sim.train(updates=5, record="y[o1]")
    assert sim.show("history")["y[o1]"] == [1, 3, 7, 1, 3]
    assert sim.show("predictions")["y[o1]"] == [1, 3, 7]
    sim.forward()
    assert sim["y[c]"] == 3
    with pytest.raises(neurosim.InputError, match="in order"):
        sim.set(shuffle=True)
