"""Which columns are identifiers, which are copies of the target, and what the task is."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_blobs

import neurosim

ROWS = 200


@pytest.fixture
def random():
    return np.random.default_rng(0)


def headerless(*columns):
    return pd.DataFrame(dict(enumerate(columns))).to_csv(header=False, index=False)


def notes(sim):
    return " ".join(sim.data.notes)


@pytest.mark.parametrize("kind", ["counting", "shuffled", "serial", "from 1001"])
def test_an_unnamed_identifier_with_a_few_repeats_is_left_out(read_table, random, kind):
    ids = {
        "counting": np.arange(1, ROWS + 1),
        "shuffled": random.permutation(ROWS),
        "serial": random.integers(10**6, 2 * 10**6, ROWS),
        "from 1001": 1001 + random.permutation(ROWS),
    }[kind]
    ids[5::14] = ids[4::14]
    x = random.normal(size=ROWS)
    sim = read_table(headerless(ids, x, 1 * (x > 0)))
    assert sim.network.I == ("col2",)
    assert "Left out col1: identifiers" in notes(sim)


def test_row_numbers_are_left_out_even_where_rows_are_sorted_by_class(read_table, random):
    rows = np.arange(ROWS)
    assert read_table(headerless(rows + 1, random.random(ROWS), rows // 70)).network.I == ("col2",)


@pytest.mark.parametrize("first", ["ages", "areas", "years", "prices"])
def test_a_sorted_measurement_is_kept(read_table, random, first):
    values = np.sort(
        {
            "ages": random.integers(30, 80, ROWS),
            "areas": random.integers(500, 5000, ROWS),
            "years": np.arange(1800, 1800 + ROWS),
            "prices": random.integers(10**5, 10**6, ROWS),
        }[first]
    )
    y = values / values.std() + random.normal(0, 1.5, ROWS)
    assert read_table(headerless(values, random.random(ROWS), y)).network.I == ("col1", "col2")


@pytest.mark.parametrize(("name", "inputs"), [("Day", ("Day", "z")), ("patient", ("z",))])
def test_a_count_of_days_is_no_identifier(read_table, random, name, inputs):
    frame = pd.DataFrame({name: range(1, 41), "z": random.random(40), "y": random.random(40)})
    assert inputs == read_table(frame).network.I


@pytest.mark.parametrize("top", [10, 20])
def test_marks_are_amounts(read_table, random, top):
    hours = random.uniform(0.2, 0.9, ROWS)
    marks = (top * (hours + random.normal(0, 0.05, ROWS))).round()
    frame = pd.DataFrame({"hours": hours, "mark": marks})
    sim = read_table(frame)
    assert sim.network.O == ("mark",)
    assert "set `task` to classify" in notes(sim)
    assert len(read_table(frame, task="classify").network.O) == len(set(marks))
    built_for_classes = {"layers": ["auto", len(set(marks))]}
    assert neurosim.load(
        {"network": built_for_classes, "data": {"file": frame}}
    ).data.encoding.classes


def test_a_count_is_an_amount_though_the_inputs_level_off(read_table, random):
    age = random.gamma(8, 1.2, 4000).round().clip(1, 28)
    size = np.minimum(age, 10) + random.normal(0, 1, 4000)
    assert read_table(pd.DataFrame({"size": size, "age": age})).network.O == ("age",)


def test_declared_labels_and_numbers_that_name_each_row_are_left_out(read_table, random):
    names = [f"n{n}" for n in range(40)]
    head = f"@relation r\n@attribute name {{{','.join(names)}}}\n"
    head += "".join(f"@attribute {name} numeric\n" for name in ("x", "student_no", "y"))
    rows = (
        f"{name},{random.random()},{7 * n % 41},{random.random()}" for n, name in enumerate(names)
    )
    assert read_table(head + "@data\n" + "\n".join(rows)).network.I == ("x",)


def test_only_a_new_table_is_held_against_what_was_learnt(read_table, random):
    x = random.normal(size=ROWS)
    sim = read_table(headerless(x, 50 + 20 * x), encode="standard")
    assert "learnt" not in notes(sim)
    with pytest.warns(neurosim.NeurosimWarning, match="far from all that was learnt"):
        sim.predict([[0.5], [500]])


def test_numbered_classes_stay_classes(read_table):
    assert len(read_table(load_digits(return_X_y=True)).network.O) == 10
    assert len(read_table(make_blobs(300, 3, centers=15, random_state=0)).network.O) == 15


@pytest.mark.parametrize("rows", [40, 3000])
def test_a_copy_of_the_target_is_named(read_table, random, rows):
    x = random.normal(size=rows)
    y = x + random.normal(0, 0.1, rows)
    for copy, target in [
        (np.where(y > 0, "pass", "fail"), 1 * (y > 0)),
        (np.where(y > 0, 1, 2), np.where(y > 0, "b", "a")),
        (np.where(np.arange(rows) % 9, 32 - 1.8 * y, np.nan), y),
    ]:
        frame = pd.DataFrame({"x": x, "coin": random.integers(0, 2, rows), "z": copy, "y": target})
        said = notes(read_table(frame))
        assert "z is a copy of the target, y" in said
        assert said.count("copy") == 1
