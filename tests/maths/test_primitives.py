"""Each primitive over its whole domain in every back end, and equations that none could follow."""

import math

import numpy as np
import pytest
from conftest import needs
from spreadsheets import recalculate

import neurosim
from neurosim.extend import Activation, Combiner, Optimizer, register
from neurosim.model.activations import ACTIVATIONS

SIZES = np.concatenate([np.geomspace(1e-300, 1e100, 401), np.linspace(0.01, 40, 400)])
ALL = np.concatenate([SIZES, -SIZES])
MODEST = ALL[abs(ALL) < 700]
RANGES = [
    ("ln", np.concatenate([SIZES, [5e-324, 1e-310, 1e308], 1 + SIZES[SIZES < 1e-3]]), np.log),
    ("softplus", ALL[ALL > -700], lambda s: np.logaddexp(0, s)),
    ("exp", MODEST, np.exp),
    ("sin", ALL[abs(ALL) < 1e9], np.sin),
    ("silu", MODEST, lambda s: s / (1 + np.exp(-s))),
    ({"power": {"exponent": 3}}, ALL[abs(ALL) > 1e-100], lambda s: s**3),
    ({"power": {"exponent": -2}}, ALL[abs(ALL) > 1e-100], lambda s: s**-2.0),
    ({"power": {"exponent": 0.5}}, SIZES, np.sqrt),
]


def one_unit(activation):
    unit = {"pre": {"i": 1}, "bias": 0, "activation": activation}
    return {"network": {"inputs": ["i"], "outputs": {"o": unit}}}


@pytest.mark.parametrize("engine", ["objects", "compiled"])
@pytest.mark.parametrize(("activation", "s", "expected"), RANGES)
def test_each_engine_is_right_to_the_last_digits(activation, s, expected, engine):
    network = neurosim.load(one_unit(activation)).network
    y = neurosim.Simulation(network, (s, None), engine=engine).show("predictions")["y[o]"]
    assert y == pytest.approx(expected(s), rel=2e-15, abs=0)


@needs("soffice")
@pytest.mark.slow
def test_a_workbook_is_right_too(tmp_path):
    import openpyxl

    samples = [s[(abs(s) > 1e-30) & (abs(s) < 1e30)][::9] for _, s, _ in RANGES]
    for n, (activation, _, _) in enumerate(RANGES):
        rows = [{"x": [s]} for s in samples[n].tolist()]
        keys = {"data": {"rows": rows}, "learning": {"rate": 0, "loss": "output"}}
        neurosim.export(one_unit(activation) | keys, tmp_path / f"{n}.xlsx", len(rows))
    out = recalculate(tmp_path)
    for n, (_, _, expected) in enumerate(RANGES):
        _, names, *lines = (
            openpyxl.load_workbook(out / f"{n}.xlsx", data_only=True).worksheets[1].values
        )
        y = [line[names.index("y[o]")] for line in lines]
        assert y == pytest.approx(expected(samples[n]), rel=1e-9, abs=1e-14 * (n == 0))


def floored(s):
    return math.floor(s)


def remainder(s):
    return s % 2


def two_lines(s):
    half = s / 2
    return half * s


def misnamed(x):
    return x


def cubed(s):
    return math.sqrt(math.pi) * s**3


@pytest.mark.parametrize(
    ("record", "words"),
    [
        (Activation("mine", floored, cubed), r"floored uses `math.floor\(s\)`"),
        (Activation("mine", cubed, remainder), "remainder uses `s % 2`"),
        (Activation("mine", two_lines, cubed), "a single `return`"),
        (Activation("mine", misnamed, cubed), "takes x, and operands go by name"),
        (Activation("mine", math.sin, cubed), "written with `def`"),
        (Activation("tanh", cubed, cubed), "built in"),
        (Combiner("mine", misnamed, misnamed), "takes x"),
        (Optimizer("mine", steps=[("v", lambda g: g)]), "the last is 'change'"),
        (Optimizer("mine", state={"v": 0}, steps=[("change", lambda g: g)]), "the state v"),
    ],
)
def test_what_a_back_end_could_not_follow_is_refused_by_name(record, words):
    with pytest.raises(neurosim.InputError, match=words):
        register(record)


def test_a_record_that_is_not_in_use_is_not_compiled(capsys):
    def trained():
        sim = neurosim.load("xor-hidden", "compiled")
        sim.train(5)
        return sim["train.E"]

    before, _ = trained(), capsys.readouterr()
    register(Activation("cube", cubed, cubed))
    try:
        assert (trained(), capsys.readouterr().err) == (before, "")
    finally:
        del ACTIVATIONS["cube"]
