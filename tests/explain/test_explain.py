"""Every derivation, read as a person would read it, gives the simulator's number."""

from random import Random

import pytest
from reference import EACH_OUTPUT, name_of, random_training
from samples import tiered
from working_numbers import assert_explains, evaluated, steps

import neurosim


@pytest.mark.parametrize("seed", tiered(range(80), range(len(EACH_OUTPUT))))
def test_every_derivation_evaluates_to_the_simulators_number(seed, each_engine):
    random = Random(seed)
    case, learning = random_training(seed, rows=random.choice([3, 9]))
    notation = {"delta_sign": random.choice(["error", "gradient"])}
    sim = case.simulation(notation=notation, **learning)
    sim.train(epochs=3)
    units, o = list(case.activations), case.outputs[0]
    parameters = [*map(name_of, case.values), f"theta[{o}]"]
    gradients = [
        f"{top}/d{name}" for name in random.sample(parameters, 4) for top in ("dE", f"dE[{o}]")
    ]
    gradients += [f"{top}/ds[{u}]" for u in units for top in ("dE", f"dE[{o}]")]
    gradients += [f"dE/dy[{u}]" for u in sim.network.I + sim.network.H] + [
        f"delta[{u}]" for u in units
    ]
    names = [f"{symbol}[{u}]" for u in units for symbol in ("z", "s", "y", "slope")]
    names += [f"{symbol}[{o}]" for symbol in ("d", "e", "E", "dE/dy")] + ["E", "epoch", "updates"]
    names += [f"{form}{name}" for name in random.sample(parameters, 3) for form in ("", "change ")]
    names += [f"X[{v},{u}]" for v, u in case.values if v][:2]
    names += [f"epoch.{score}" for score in ("E", "sse", "mae", "mistakes")]
    names += [f"train.{score}" for score in ("E", "sse", "mae", "rmse", "accuracy")]
    for name in random.sample(names, 16) + random.sample(gradients, 6):
        assert_explains(sim, name, depth=random.choice([0, 2]))
    for name in random.sample(gradients, 8):
        assert_explains(sim, name, chain=True)
    whole = steps(sim.explain("all"))
    assert [evaluated(s["numbers"]) for s in whole] == pytest.approx(
        [s["value"] for s in whole], abs=1e-9
    )
    assert any(step["value"] for step in whole)


@pytest.mark.parametrize("lesson", ["perceptron-and", "perceptron-bipolar", "negnevitsky"])
def test_perceptron_rules_are_explained_without_gradients(lesson):
    sim = neurosim.load(lesson)
    sim.train(updates=3)
    found = assert_explains(sim, f"change W[{sim.network.I[0]},o]", depth=3)
    assert found[0]["value"] != 0
    assert "dE/" not in str(sim.explain("all"))


def test_the_working_has_its_general_equation_its_units_and_its_numbers():
    sim = neurosim.load("mazur-10000")
    sim.train(updates=1)
    assert str(sim.explain("delta[h1]")).splitlines() == [
        "δ[h] = f′(s[h]) · Σ_{k∈Suc(h)} W[h,k]·δ[k]",
        "δ[h1] = y[h1]·(1 − y[h1]) · (W[h1,o1]·δ[o1] + W[h1,o2]·δ[o2])",
        "      = 0.5933·(1 − 0.5933) · (0.4·(−0.1385) + 0.5·0.0381)",
        "      = −0.0088",
        "",
        "These are the last pass's numbers, from before the weights moved.",
    ]


def test_a_change_is_explained_from_its_own_row_after_later_passes_and_sets(mazur):
    mazur.train(updates=1)
    mazur.set({"w6": 9}, rate=7)
    mazur.forward(x=[1, 1], d=[1, 1])
    mazur.backward()
    change, gradient = assert_explains(mazur, "change w5", depth=1)
    assert change["numbers"].startswith("−0.5·0.08216704")
    assert gradient["value"] == pytest.approx(0.082167041)
    assert "was set" in str(mazur.explain("w6"))


def test_working_is_in_the_courses_notation_and_shows_its_rounding():
    sim = neurosim.load("han-kamber")
    sim.set(round={"y": 3, "delta": 4})
    sim.train(updates=1)
    text = str(sim.explain("Err[6]"))
    assert "Err[6] = O[6]·(1 − O[6]) · e[6]" in text
    assert "0.474·(1 − 0.474) · 0.526" in text
    assert "0.1311  (to 4 decimals)" in text


def test_long_sums_and_path_lists_are_cut_with_a_count():
    shape = {"layers": [30, *[2] * 51, 1], "activation": "linear", "init": 0.5}
    sim = neurosim.load({"network": shape, "data": {"rows": [{"x": [0.1] * 30, "d": 0}]}})
    sim.train(updates=1)
    assert "24 more terms" in assert_explains(sim, "s[h1]")[0]["units"]
    [paths] = assert_explains(sim, "dE/dW[i1,h1]", chain=True)
    assert f"{2**50 - 6:,} more paths" in paths["units"]
    assert len(assert_explains(sim, "dE/dW[i1,h1]", depth=10**6)) <= 200
