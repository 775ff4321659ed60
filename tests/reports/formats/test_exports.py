"""Workbooks recalculated by LibreOffice, and worked solutions compiled by pdflatex."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from random import Random

import openpyxl
import pytest
import yaml
from conftest import needs
from reference import OUTPUTS_AND_LOSSES, random_case, random_learning
from samples import AWKWARD, LESSONS

import neurosim
from neurosim.scenario import lessons

UPDATES = 9


def random_scenario(seed):
    random = Random(seed)
    output, loss = OUTPUTS_AND_LOSSES[-1 - seed % 2 if seed % 3 == 0 else seed * 7 % 20]
    case, learning = (
        random_case(seed, output, "tanh" if seed % 2 else None, 4),
        random_learning(random),
    )
    learning |= {"loss": loss, "shuffle": seed % 4 == 0}
    if learning["biases"] == "shared":
        case.values |= {key: 0.3 for key in case.values if key[0] is None}
        learning |= {"optimizer": "sgd"} if output == "softmax" else {}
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


BOOKS = {f"random{seed}": random_scenario(seed) for seed in range(16)}
BOOKS |= {
    name: lesson(name) for name in ("negnevitsky", "perceptron-bipolar", "momentum", "sequence")
}
BOOKS |= {"pencil": lesson("han-kamber", round=3), "awkward": AWKWARD | {"learning": {}}}


def at_rate(scenario, rate):
    return scenario | {"learning": scenario["learning"] | {"rate": rate}}


def last_line(path):
    _, names, *_, values = openpyxl.load_workbook(path, data_only=True)["Training"].values
    return dict(zip(names, values, strict=True))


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


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    for name, scenario in BOOKS.items():
        neurosim.export(at_rate(scenario, 0.1), folder / f"{name}.xlsx", UPDATES)
    return folder


@pytest.fixture(scope="module")
def recalculated(books):
    """openpyxl drops the stored values, so LibreOffice must work out every cell."""
    (books / "edited").mkdir()
    for name in BOOKS:
        book = openpyxl.load_workbook(books / f"{name}.xlsx")
        [cell] = (row[1] for row in book["Inputs"] if str(row[0].value).startswith("rate "))
        for cell.value in (0.1, 0.037):
            book.save(books / "edited" / f"{name}-{cell.value}.xlsx")
    profile = f"-env:UserInstallation={(books / 'profile').as_uri()}"
    arguments = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        books / "out",
    ]
    subprocess.run([*arguments, *(books / "edited").iterdir()], check=True, timeout=300)
    return books / "out"


@pytest.mark.parametrize("name", BOOKS)
def test_each_formula_has_its_value_stored(books, name):
    assert_matches(last_line(books / f"{name}.xlsx"), at_rate(BOOKS[name], 0.1))


@needs("soffice")
@pytest.mark.parametrize("rate", [0.1, 0.037])
@pytest.mark.parametrize("name", BOOKS)
def test_libreoffice_reruns_the_training(recalculated, name, rate):
    assert_matches(last_line(recalculated / f"{name}-{rate}.xlsx"), at_rate(BOOKS[name], rate))


def test_names_and_titles_in_a_workbook_are_text(books):
    book = openpyxl.load_workbook(books / "awkward.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row]
    named = [cell for cell in cells if is_users_text(cell.value)]
    assert len(named) > 5
    assert {cell.data_type for cell in named} == {"s"}


def is_users_text(value):
    return "1+1" in str(value) or "SUM(A1)" in str(value)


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


@needs("pdflatex")
def test_every_lessons_worked_solution_compiles_within_its_margins(tmp_path, command, write):
    for name, scenario in [*zip(LESSONS, LESSONS, strict=True), ("awkward", AWKWARD)]:
        neurosim.export(scenario, tmp_path / f"{name}.tex")
    steps = ["forward", "backward", "update", {"show": "units, history"}, {"say": AWKWARD["title"]}]
    steps += [{"explain": {"quantity": "dE/d=SUM(A1)", "chain": True}}, {"explain": "train.rmse"}]
    steps += [{"plot": "network"}]
    run = command("run", write(yaml.safe_dump(AWKWARD | {"steps": steps})), "--format", "latex")
    write(run.stdout.encode(), "run.tex")

    def faults(path):
        arguments = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", path.name]
        done = subprocess.run(
            arguments, cwd=tmp_path, capture_output=True, timeout=120, check=False
        )
        lines = done.stdout.decode(errors="replace").splitlines()
        found = [line for line in lines if line.startswith(("!", "Overfull \\hbox"))]
        return [(path.stem, line) for line in found] or [(path.stem, "failed")] * done.returncode

    with ThreadPoolExecutor(2) as pool:
        assert [
            fault for found in pool.map(faults, tmp_path.glob("*.tex")) for fault in found
        ] == []


def test_names_in_markdown_cannot_end_the_maths_or_become_markup(tmp_path):
    neurosim.export(AWKWARD, tmp_path / "a.md")
    text = (tmp_path / "a.md").read_text("utf-8")
    assert "<b>" not in text
    for maths in text.split("$$\n")[1::2]:
        bare = maths.replace("\\$", "").replace("\\{", "").replace("\\}", "")
        assert "$" not in bare
        assert "\\input" not in bare
        assert bare.count("{") == bare.count("}")


def test_a_page_is_written_though_longer_training_would_blow_up(tmp_path):
    scenario = {
        "network": {"layers": [1, 1], "output_activation": "linear"},
        "learning": {"rate": 1},
        "data": {"rows": [{"x": [10], "d": 1}]},
        "steps": ["forward", "backward", "update"],
    }
    neurosim.export(scenario, tmp_path / "page.html")
    assert '"moments":' in (tmp_path / "page.html").read_text(encoding="utf-8")
