"""Every view of a run shows the numbers that the run had."""

import json
import re
from random import Random

import pytest
import yaml
from samples import expected_by_check, sheet_lines, tiered

import neurosim
from neurosim.scenario import lessons
from neurosim.scenario.exporting import at_first_update
from neurosim.scenario.runner import Scenario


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


def random_steps(seed):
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


@pytest.mark.parametrize("seed", tiered(range(60), range(2)))
def test_every_view_agrees_with_the_run(seed, tmp_path):
    scenario, run, over = random_steps(seed), [], False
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
@pytest.mark.slow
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
