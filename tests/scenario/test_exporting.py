"""What an export runs first, and what it refuses to."""

import pytest

import neurosim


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


def test_a_page_is_written_though_longer_training_would_blow_up(tmp_path):
    scenario = {
        "network": {"layers": [1, 1], "output_activation": "linear"},
        "learning": {"rate": 1},
        "data": {"rows": [{"x": [10], "d": 1}]},
        "steps": ["forward", "backward", "update"],
    }
    neurosim.export(scenario, tmp_path / "page.html")
    assert '"moments":' in (tmp_path / "page.html").read_text(encoding="utf-8")
