import csv
import io
import json

import pytest

import neurosim
from neurosim.reports.numbers import number

pytestmark = pytest.mark.usefixtures("each_engine")

NAMES = ["=1+1", "a|b", "50%_\\x", "<b>", "007", "a, b"]


@pytest.fixture
def awkward():
    net = neurosim.Network()
    for name in NAMES:
        net.add_input(name)
    net.add_output("o", pre=NAMES)
    sim = neurosim.Simulation(net, [{"x": [1 / 3, 1e-9, -1234.5678, 0, 1, 2], "d": [1]}])
    sim.train(updates=1)
    return sim


@pytest.mark.parametrize("digits", [0, 1, 4, 12])
@pytest.mark.parametrize("value", [1e-300, -4e-5, 0.004, 0.04, 0.4, -0.49])
def test_a_non_zero_value_never_prints_as_zero(value, digits):
    assert float(number(value, digits)) == pytest.approx(value, rel=0.3)


def test_csv_and_json_keep_full_precision(awkward):
    table = awkward.show("units")
    assert json.loads(table.format("json"))["rows"][0]["y"] == 1 / 3
    assert float(next(csv.DictReader(io.StringIO(table.format("csv"))))["y"]) == 1 / 3


def test_names_stay_text(awkward):
    table = awkward.show("units")
    assert [row[0] for row in csv.reader(io.StringIO(table.format("csv")))][1:3] == ["'=1+1", "a|b"]
    assert "\n007 " in table.format("text")
    assert r"| a\|b " in table.format("markdown")
    assert "<b>" not in table.format("markdown")
    assert r"50\%\_\textbackslash{}x" in table.format("latex")
    assert awkward["W[a, b,o]"] == awkward.network["o"].pre["a, b"]


def test_every_table_fits_in_100_columns(awkward):
    text = str(awkward.show("units, weights, matrices, schedule, history, predictions, evaluation"))
    assert max(map(len, text.splitlines())) <= 100


def test_a_table_says_when_it_mixes_before_and_after(mazur):
    mazur.train(updates=1)
    first = mazur.show("weights").records()[0]
    assert (first["old W"], first["W"]) == (0.15, pytest.approx(0.149780716))
    assert first["ΔW"] == pytest.approx(-0.5 * first["dE/dW"])
    assert "before the weights moved: y[h1]." in str(mazur.show("w1, y[h1]"))
    mazur.forward()
    assert mazur.show("weights").columns[-3:] == ["W", "dE/dW", "last ΔW"]


def test_history_has_the_spreadsheets_rows():
    """Rows 2 and 8 of the sheet that the lesson credits: x, w, net, y, desired, Δw."""
    sim = neurosim.load("perceptron-and")
    sim.train(updates=8)
    rows = [row[2:] for row in sim.show("history").rows]
    assert rows[1] == [1, 0, 1, 0.5, 1, 1, 1.5, 1, 0, -0.5, 0, -0.5]
    assert rows[7] == [1, 1, 1, -1, 0.5, 0, -0.5, 0, 1, 0.5, 0.5, 0.5]


def test_a_big_network_gives_a_summary_unless_units_are_named(write):
    sim = neurosim.load(write("network: {layers: [30, 20, 2]}"))
    assert sim.show("units")["count"] == [30, 20, 2]
    assert sim.show("weights")["count"] == [620, 42]
    assert sim.show(units="h3, o1")["unit"] == ["h3", "o1"]
    assert len(sim.show(weights=["o1"]).rows) == 21


def test_looking_changes_nothing(mazur):
    mazur.advance(8)
    before = mazur.show("units, weights").format("json")
    mazur.show("predictions, evaluation, train.E, dE/dy[o2]")
    assert mazur.show("units, weights").format("json") == before
