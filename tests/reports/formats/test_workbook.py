"""Workbooks, as they are stored and as LibreOffice recalculates them."""

import re
from random import Random

import openpyxl
import pytest
import yaml
from conftest import needs
from reference import EACH_OUTPUT, random_training
from samples import AWKWARD, sheet_lines, tiered
from spreadsheets import last_line, recalculate

import neurosim
from neurosim.scenario import lessons

UPDATES = 9


def random_scenario(seed):
    random = Random(seed)
    case, learning = random_training(seed, rows=4)
    learning |= {"shuffle": seed % 4 == 0, "frozen": list(learning["frozen"])}
    shape = {"inputs": case.inputs, "hidden": {}, "outputs": {}}
    for unit in case.network().units("HO"):
        keys = {"bias": unit.b, "pre": dict(unit.pre), "activation": unit.activation.spec()}
        shape["hidden" if unit.set == "H" else "outputs"][unit.name] = keys
    notation = {"delta_sign": random.choice(["error", "gradient"])}
    return {
        "network": shape,
        "data": {"rows": case.rows},
        "learning": learning,
        "notation": notation,
    }


def lesson(name, **learning):
    keys = yaml.safe_load(lessons.lesson(name).read_bytes())
    return keys | {"steps": None, "learning": keys["learning"] | learning}


BOOKS = {f"random{seed}": random_scenario(seed) for seed in range(2 * len(EACH_OUTPUT))}
BOOKS |= {
    name: lesson(name, rate=0.1)
    for name in ("negnevitsky", "perceptron-bipolar", "momentum", "sequence")
}
BOOKS |= {
    "pencil": lesson("han-kamber", round=3, rate=0.1),
    "awkward": AWKWARD | {"learning": {"rate": 0.1}},
}
LATER = [f"random{seed}" for seed in range(len(EACH_OUTPUT), 2 * len(EACH_OUTPUT))]
RATE_FACTORS = [1, 0.37]


def with_rate_times(scenario, factor):
    learning = scenario["learning"]
    return scenario | {"learning": learning | {"rate": learning["rate"] * factor}}


def assert_matches(line, scenario):
    sim = neurosim.load(scenario, "objects")
    sim.train(updates=UPDATES)
    checked = 0
    for name, value in line.items():
        try:
            quantity = sim.notation.read(name)
        except neurosim.InputError:
            continue  # The optimizer's own columns have no name outside the sheet.
        if quantity.symbol in ("W", "b") and not quantity.form and not name.startswith("new "):
            quantity = quantity._replace(form="old")
        assert value == pytest.approx(sim.state.value(quantity), rel=1e-9, abs=1e-9), name
        checked += 1
    assert checked >= 10


def exported(name, folder):
    neurosim.export(BOOKS[name], folder / f"{name}.xlsx", UPDATES)
    return folder / f"{name}.xlsx"


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    books = tmp_path_factory.mktemp("books")
    (books / "edited").mkdir()
    for name, scenario in BOOKS.items():
        book = openpyxl.load_workbook(exported(name, books))
        [cell] = (row[1] for row in book["Inputs"] if str(row[0].value).startswith("rate "))
        for factor in RATE_FACTORS:
            cell.value = scenario["learning"]["rate"] * factor
            book.save(books / "edited" / f"{name}-{factor}.xlsx")
    return recalculate(books / "edited")


def is_users_text(value):
    return "1+1" in str(value) or "SUM(A1)" in str(value)


def test_a_workbook_carries_the_context_through_a_row_that_is_only_looked_at(tmp_path):
    unit = {"bias": 0, "activation": "linear", "pre": {"i": 1, "c": 1}}
    update = ["forward", "backward", "update"]
    scenario = {
        "network": {"inputs": ["i"], "context": {"c": "o"}, "outputs": {"o": unit}},
        "data": {"rows": [{"x": x, "d": 0} for x in (1, 2, 3)]},
        "steps": [*update, "forward", *update],
    }
    line = sheet_lines(scenario, tmp_path)[-1]
    assert [line["x[c]"], line["new W[i,o]"]] == pytest.approx([2.7, -0.69])
    _, names, *_, last = openpyxl.load_workbook(tmp_path / "book.xlsx")["Training"].values
    assert re.fullmatch(r"=[A-Z]+4", last[names.index("x[c]")])
    assert "no gradient goes back" in neurosim.load(scenario).conventions.text


def test_a_softmax_of_fifty_classes_fits_a_workbook(tmp_path):
    scenario = {
        "network": {"layers": [2, 50], "output_activation": "softmax"},
        "data": {"rows": [{"x": [1, 2], "d": [1] + [0] * 49}]},
    }
    assert sheet_lines(scenario, tmp_path)[0]["y[o50]"] == neurosim.run(scenario)["y[o50]"]


@pytest.mark.parametrize("name", tiered(BOOKS, BOOKS.keys() - LATER))
def test_each_formula_has_its_value_stored(tmp_path, name):
    assert_matches(last_line(exported(name, tmp_path)), BOOKS[name])


@needs("soffice")
@pytest.mark.slow
@pytest.mark.parametrize("factor", RATE_FACTORS)
@pytest.mark.parametrize("name", BOOKS)
def test_libreoffice_reruns_the_training(recalculated, name, factor):
    line = last_line(recalculated / f"{name}-{factor}.xlsx")
    assert_matches(line, with_rate_times(BOOKS[name], factor))


def test_names_and_titles_in_a_workbook_are_text(tmp_path):
    book = openpyxl.load_workbook(exported("awkward", tmp_path))
    cells = [cell for sheet in book for row in sheet for cell in row]
    named = [cell for cell in cells if is_users_text(cell.value)]
    assert len(named) > 5
    assert {cell.data_type for cell in named} == {"s"}


def test_a_workbook_follows_the_scenarios_own_steps(tmp_path):
    scenario = lesson("mazur")
    scenario["steps"] = [
        {"train": {"updates": 2}},
        {"set": {"rate": 2, "w5": 1}},
        {"train": {"updates": 3}},
    ]
    neurosim.export(scenario, tmp_path / "book.xlsx")
    line, sim = last_line(tmp_path / "book.xlsx"), neurosim.run(scenario)
    assert [line["update"], line["new w1"], line["new w5"]] == pytest.approx(
        [5, sim["w1"], sim["w5"]]
    )


@pytest.mark.parametrize(
    ("name", "file", "words"),
    [
        ("trask-3-4-1", "a.xlsx", r"--updates \d+ or fewer"),
        ("mazur", "a.docx", "unknown file ending"),
    ],
)
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, name, file, words):
    with pytest.raises(neurosim.InputError, match=words):
        neurosim.export(name, tmp_path / file)
    assert not list(tmp_path.iterdir())
