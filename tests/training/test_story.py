"""Every view of a run shows the numbers that the run had."""

import copy
import json
import pickle
import re
from random import Random

import openpyxl
import pytest
import yaml

import neurosim
from neurosim.scenario import lessons
from neurosim.scenario.exporting import at_first_update
from neurosim.scenario.runner import Scenario

XOR = [{"x": [a, b], "d": [a ^ b]} for a in (0, 1) for b in (0, 1)]
LESSONS = [name for chapter in lessons.course().values() for name in chapter]


def two_rows(*steps):
    """Mazur's network, with a second row."""
    keys = yaml.safe_load(lessons.lesson("mazur").read_bytes())
    keys["data"]["rows"].append({"x": [0.9, -0.8], "d": [1, 0]})
    return keys | {"steps": list(steps)}


def page_updates(scenario, folder):
    """The new value of each weight in each update that the page steps through."""
    neurosim.export(scenario, folder / "page.html")
    data = re.search(r'id="data"[^>]*>(.*?)</script>', (folder / "page.html").read_text("utf-8"))
    updates = {}
    for frame in json.loads(data[1])["frames"]:
        for step in frame["steps"]:
            if step["name"].startswith("new "):
                update = updates.setdefault(frame["title"].partition(":")[0], {})
                update[step["name"].removeprefix("new ")] = step["value"]
    return list(updates.values())


def sheet_lines(scenario, folder):
    neurosim.export(scenario, folder / "book.xlsx")
    _, names, *lines = openpyxl.load_workbook(folder / "book.xlsx", data_only=True)[
        "Training"
    ].values
    return [dict(zip(names, line, strict=True)) for line in lines]


def expected_by_check(sim, names):
    return [a["expected"] for a in sim.check(dict.fromkeys(names, "0.5")).data["answers"]]


def random_case(seed):
    """Steps that are in order, as (name, argument), with single updates in place of `train`."""
    random = Random(seed)
    network = {"layers": [2, 2, 1], "init_biases": {"uniform": 1}}
    context = random.random() < 0.4
    learning = random.choice([{}, {"momentum": 0.5}, {"optimizer": "adam"}, {"batch": 2}])
    learning |= {"rate": 0.5, "shuffle": not context and random.random() < 0.3}
    rows = [{"x": [random.random(), random.random()], "d": [random.random()]} for _ in range(3)]
    steps, gathered = [], False

    def forward():
        row = {"x": [random.random(), 1.0], "d": [0.25]}
        return {"forward": random.choice([None, None, 1, 2, 3, row])}

    def change():
        choices = [{"W[h1,o1]": random.random()}, {"rate": random.random()}, {"b[h2]": 0.5}]
        choices += [{"optimizer": random.choice(["sgd", "adam", "rprop"]), "momentum": 0}]
        return {"set": random.choice(choices)}

    for _ in range(random.randint(3, 9)):
        kind = random.choice(["look", "gather", "gather", "update", "set", "reset", "train"])
        if kind == "look":
            steps.append(forward())
        elif kind == "gather":
            steps, gathered = [*steps, forward(), "backward"], True
        elif kind == "set":
            steps.append(change())
        elif kind == "reset":
            steps, gathered = [*steps, "reset"], False
        else:
            steps, gathered = [*steps, "update" if gathered else {"train": {"updates": 1}}], False
    steps += [forward(), "backward", "update"]
    network |= {"context": {"c": "h1"}} if context else {}
    return {"network": network, "data": {"rows": rows}, "learning": learning, "steps": steps}


def by_hand(scenario):
    """Make the steps as method calls. Yields after each update, with None for each reset."""
    sim = neurosim.load(scenario | {"steps": None})
    for step in scenario["steps"]:
        [(name, argument)] = step.items() if isinstance(step, dict) else [(step, None)]
        if isinstance(argument, dict) and name != "set":
            getattr(sim, name)(**argument)
        else:
            getattr(sim, name)(*[argument] * (argument is not None))
        if name in ("update", "train", "reset"):
            yield None if name == "reset" else sim


@pytest.mark.parametrize("seed", range(60))
def test_every_view_agrees_with_the_run(seed, tmp_path):
    scenario, run, over = random_case(seed), [], False
    names = ["W[i1,h1]", "W[h1,o1]", "b[h2]"]
    for sim in by_hand(scenario):
        over |= sim is None and bool(run)
        if sim:
            now, nth = [sim[name] for name in names], sim["updates"]
            assert expected_by_check(sim, [f"new {n}@{nth:.0f}" for n in names]) == now
            run += [now] * (not over)

    state = at_first_update(Scenario(scenario)).state
    assert [state.value(state.notation.read(name)) for name in names] == run[0]
    neurosim.export(scenario, tmp_path / "handout.md", digits=8)
    assert f"{abs(run[0][1]):.8f}".rstrip("0") in (tmp_path / "handout.md").read_text("utf-8")

    lines = [line for line in sheet_lines(scenario, tmp_path) if line["new b[h2]"] is not None]
    assert len(lines) == len(run)
    for line, values in zip(lines, run, strict=True):
        assert [line[f"new {name}"] for name in names] == pytest.approx(values, abs=1e-14)

    shown = [[update[name] for name in names] for update in page_updates(scenario, tmp_path)]
    assert shown
    assert shown == run[: len(shown)]

    asked = [f"new {name}@{len(run)}" for name in names]
    for sim in (neurosim.load(scenario), neurosim.run(scenario)):
        assert expected_by_check(sim, asked) == run[-1]


@pytest.mark.parametrize(
    ("steps", "w5"),
    [
        ([{"set": {"w5": 2}}, "forward", "reset", "forward", "backward", "update"], 0.3589),
        ([{"forward": 2}, "backward", "update"], 0.4137),
        ([{"forward": 2}], 0.4137),
        (["forward", "backward", "forward", "update"], 0.3589),
    ],
)
def test_the_first_update_is_the_one_that_happens(steps, w5, tmp_path, command, write):
    scenario = two_rows(*steps)
    assert page_updates(scenario, tmp_path)[0]["w5"] == pytest.approx(w5, abs=5e-5)
    assert sheet_lines(scenario, tmp_path)[0]["new w5"] == pytest.approx(w5, abs=5e-5)
    assert neurosim.load(scenario).check({"new w5": str(w5)}).passed
    file = write(yaml.safe_dump(scenario))
    assert f"= {w5}" in command("explain", file, "w5", "--digits", "4").stdout


def test_the_working_is_of_the_row_that_was_learnt_from():
    state = at_first_update(Scenario(two_rows("forward", "backward", "forward", "update"))).state
    assert state.value(state.notation.read("delta[o1]")) == pytest.approx(-0.138498562)
    assert state.value(state.notation.read("row")) == 1


def test_a_check_step_marks_the_run_that_it_stands_in():
    """Mazur's ∂E/∂w5 is 0.082167041."""
    update = ["forward", "backward", "update"]
    check = {"check": {"answers": {"new w5": f"{0.4 - 0.1 * 0.082167041:.6f}"}}}
    sim = neurosim.run(two_rows(*update, "reset", {"set": {"rate": 0.1}}, *update, check))
    assert sim.report[-1].passed


def test_check_follows_what_is_set_and_reads_no_file_again(write):
    path = write(lessons.lesson("mazur").read_bytes())
    sim = neurosim.load(path)
    path.unlink()
    assert expected_by_check(sim, ["new w5"]) == pytest.approx([0.35891648])
    sim.set(rate=0.1)
    assert expected_by_check(sim, ["new w5"]) == pytest.approx([0.4 - 0.1 * 0.082167041])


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


@pytest.mark.parametrize(
    ("layers", "job", "words"),
    [
        ([9, 1], lambda keys, _: neurosim.load(keys).check({"E@999": "1"}), "marking is for"),
        ([600, 1], lambda keys, to: neurosim.export(keys, to / "a.xlsx"), "one formula"),
        ([90, 90], lambda keys, to: neurosim.export(keys, to / "a.xlsx"), "columns"),
        ([90, 90], lambda keys, to: neurosim.export(keys, to / "a.html"), "up to 600"),
        (
            [90, 90],
            lambda keys, to: neurosim.run(
                keys | {"steps": [*keys["steps"], {"plot": "weights"}]}, to
            ),
            "up to 600",
        ),
    ],
)
def test_a_limit_is_met_before_the_work(layers, job, words, tmp_path):
    rows = [{"x": [0] * layers[0], "d": [0] * layers[1]}]
    keys = {"network": {"layers": layers}, "data": {"rows": rows}}
    with pytest.raises(neurosim.InputError, match=words):
        job(keys | {"steps": [{"train": {"epochs": 10**12}}]}, tmp_path)


def made(**given):
    net = neurosim.Network()
    for name in "ab":
        net.add_input(name)
    net.add_hidden("h", pre=["a", "b"], **given)
    net.add_output("o", pre=["h"])
    return net


@pytest.mark.parametrize("epochs", [0, 3])
def test_seeds_work_on_a_network_that_has_been_used(epochs):
    def errors(net):
        sim = neurosim.Simulation(net, XOR)
        sim.sweep(seeds=3, epochs=5)
        return sim.show("runs")["train.E"]

    used = neurosim.Simulation(made(), XOR, seed=9)
    for _ in range(epochs):
        used.train(1)
    assert errors(used.network.copy()) == errors(made())
    assert len(set(errors(made()))) == 3


def test_a_seed_redraws_a_copy_but_never_what_was_learnt():
    first = neurosim.Simulation(made(), XOR, seed=1)
    fresh = neurosim.Simulation(made(), XOR, seed=2)["W[a,h]"]
    assert neurosim.Simulation(first.network.copy(), XOR, seed=2)["W[a,h]"] == fresh
    assert neurosim.Simulation(first.network.copy(), XOR)["W[a,h]"] == first["W[a,h]"]
    first.train(1)
    assert neurosim.Simulation(first.network.copy(), XOR, seed=2)["W[a,h]"] == first["W[a,h]"]


@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_a_sweep_honours_what_was_set(engine):
    def sim(seed):
        keys = {"seed": seed, "network": {"layers": [2, 2, 1]}, "data": {"rows": XOR}}
        made = neurosim.load(keys, engine)
        made.set({"W[i1,h1]": 3, "b[o1]": -1}, rate=5)
        return made

    swept, alone = sim(0), sim(7)
    swept.sweep(seeds=8, epochs=20)
    alone.train(20)
    assert swept.show("runs")["train.E"][7] == pytest.approx(alone["train.E"], abs=1e-12)


@pytest.mark.parametrize("step", ["reset", "sweep", "check"])
def test_a_network_that_has_grown_is_refused(step):
    sim = neurosim.Simulation(made(), XOR)
    sim.network.add_hidden("h2", pre=["a"])
    arguments = {"reset": {}, "sweep": {"epochs": 1}, "check": {"answers": {"y[h]": "0.5"}}}
    with pytest.raises(neurosim.OrderError, match="has grown"):
        getattr(sim, step)(**arguments[step])


def test_assigning_a_units_bias_is_a_set():
    sim = neurosim.Simulation(made(), XOR, biases="none")
    sim.network["h"].b = 2
    with pytest.raises(neurosim.InputError, match="no biases to set"):
        sim["train.E"]
    assert sim.network["h"].b == 0
    sim.set(biases="learn")
    sim.network["h"].b = 2
    assert expected_by_check(sim, ["s[h]"]) == [2]


def unpickled(sim):
    return pickle.loads(pickle.dumps(sim))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, unpickled])
@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_a_copy_goes_on_just_as_the_original_does(duplicate, engine):
    table = {"a": range(12), "b": [n % 5 for n in range(12)], "k": list("pq") * 6}
    keys = {"network": {"layers": ["auto", 2, 1]}, "data": {"file": table, "folds": 2}}
    sim = neurosim.load(keys | {"learning": {"optimizer": "adam", "batch": 5}}, engine)
    sim.train(3)
    sim.advance(9)
    twin, before = duplicate(sim), sim["W[a,h1]"]
    seen = []
    for each in (twin, sim):
        assert each["W[a,h1]"] == before
        for step in (each.forward, each.backward, each.update):
            step()
        each.train(2)
        seen.append([each.show("history, weights, evaluation").format("csv"), each["folds.E"]])
    assert seen[0] == seen[1]


@pytest.mark.parametrize("lesson", ["why-mine-differ", "vanishing-delta", "six-rates"])
def test_a_scenarios_report_survives_pickling(lesson, tmp_path):
    sim = neurosim.run(lesson, tmp_path)
    assert [*map(repr, unpickled(sim).report)] == [*map(repr, sim.report)]
