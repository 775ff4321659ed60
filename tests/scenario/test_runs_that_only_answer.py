"""Views of steps that never make the update that they could have made."""

import pytest
import yaml

import neurosim

UNIT = {"pre": {"i": 0.5}, "bias": 0.25, "activation": "linear"}
KEYS = {"network": {"inputs": ["i"], "outputs": {"o": UNIT}}, "data": {"rows": [{"x": 1, "d": 0}]}}


@pytest.mark.parametrize("data", [KEYS["data"], None])
def test_every_view_is_of_the_row_that_had_no_target(data, command, write, tmp_path):
    scenario = KEYS | {"data": data, "steps": [{"forward": {"x": 7}}]}
    assert "= 3.75" in command("explain", write(yaml.safe_dump(scenario)), "y[o]").stdout
    for name in ("a.md", "a.html"):
        neurosim.export(scenario, tmp_path / name)
        assert "3.75" in (tmp_path / name).read_text("utf-8")
    sim = neurosim.load(scenario)
    assert sim.check({"y[o]": "3.75"}).passed
    assert not sim.check({"y[o]": "0.75"}).passed
    for name in ("delta[o]", "new W[i,o]"):
        with pytest.raises(neurosim.InputError, match="only runs forward"):
            sim.check({name: "0.5"})


def test_the_table_says_where_a_weight_that_was_set_moved_from():
    steps = ["forward", "backward", {"set": {"W[i,o]": 2}}, "update"]
    assert "moved W[i,o] from 2." in neurosim.run(KEYS | {"steps": steps}).show("weights").note
