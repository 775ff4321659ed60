"""What the working names can be asked for, and a parameter cannot take a name that is in use."""

import pytest

import neurosim
from neurosim.explain.derivation import Derivation
from neurosim.explain.explainer import Explainer
from neurosim.explain.expression import leaves

CIRCUIT = {
    "parameters": {"w": 1.5, "x": 2, "y": -0.5, "z": 0.3, "b": 0.7, "g": 0.4},
    "outputs": {"f": "w/w + w*x + x*y + y*z + z*b + b*g + g"},
}
LAYERS = {
    "inputs": ["i"],
    "parameters": {"w": 0.4},
    "hidden": {"h": {"pre": {"i": "w"}, "bias": 0.1}, "k": {"pre": {"i": 0.3}, "bias": 0.2}},
    "outputs": {
        "o": {"pre": {"h": "w", "k": 0.6}, "bias": 0.1, "activation": "softmax"},
        "p": {"pre": {"h": -0.2}, "bias": 0.3, "activation": "softmax"},
    },
}
SETTINGS = {"η", "momentum", "clip", "l2", "dropout", "β1", "β2", "ε", "decay"}


def two_updates(network, learning):
    data = {"data": {"rows": [{"x": [1.5], "d": [1, 0]}]}} if "inputs" in network else {}
    sim = neurosim.load({"network": network, "learning": learning, **data})
    for _ in range(2):
        sim.forward()
        sim.backward()
        sim.update()
    return sim


@pytest.mark.parametrize(
    ("network", "learning"),
    [
        (CIRCUIT, {"loss": "output"}),
        (LAYERS, {"momentum": 0.5, "clip": 0.01, "l2": 0.1, "dropout": 0.1}),
        (LAYERS, {"optimizer": "adam", "loss": "squared", "clip": 0.01}),
        (LAYERS, {"optimizer": "rprop"}),
        (LAYERS, {"optimizer": "nesterov", "momentum": 0.9, "l2": 0.1}),
    ],
)
def test_each_name_in_the_working_reads_back_as_the_number_printed(network, learning):
    sim = two_updates(network, learning)
    explainer, printed = Explainer(sim.state), {}
    for section in explainer.everything():
        for line in (line for line in section.lines if isinstance(line, Derivation)):
            for step in explainer.deriver.followed(line, 1):
                for named in (step.subject, *leaves(step.expression)):
                    moves = named.quantity.is_parameter and not named.quantity.form
                    if not named.by and not moves:
                        name = sim.notation.name(named.quantity)
                        assert printed.setdefault(name, named.value) == pytest.approx(named.value)
    assert len(printed) > 20
    for name in printed.keys() - SETTINGS:
        assert sim[name] == pytest.approx(printed[name]), name
        assert sim.explain(name).format("text")
    sheet = {f"{n}@2": f"{v:.8f}" for n, v in printed.items() if n not in SETTINGS}
    assert sim.check(sheet).passed


def test_the_shares_of_a_parameter_are_told_apart():
    network = {"parameters": {"w": 4, "y": 3}, "outputs": {"f": "(w/w)*y + y"}}
    sim = neurosim.load({"network": network, "learning": {"loss": "output"}})
    sim.forward()
    sim.backward()
    assert [sim["dE/dw[f.1,1]"], sim["df/dw[f.1, 2]"]] == [3 / 4, -3 * 4 / 4**2]
    assert [sim["dE/dy[in f.2]"], sim["dE/dy[f.1]"], sim["dE/dy"]] == [1, 3, 2]
    assert sim.explain("dE/dw[f.1,2]", chain=True).format("text").count("−0.75")
    with pytest.raises(neurosim.InputError, match=r"which are w\[f.1,1\], w\[f.1,2\]"):
        sim["dE/dw[f]"]


@pytest.mark.parametrize("name", ["norm", "m[i,k]", "mask[h]", "last Δw"])
def test_a_number_that_this_working_lacks_is_refused(name):
    with pytest.raises(neurosim.InputError, match="the working here has no"):
        two_updates(LAYERS, {})[name]


@pytest.mark.parametrize("name", ["E", "epoch", "rate", "eta", "clip", "update"])
def test_a_parameter_cannot_take_a_word_that_steps_use(write, name):
    text = f"network:\n  parameters:\n    w: 1\n    {name}: 2\n  outputs:\n    f: w*{name}\n"
    with pytest.raises(neurosim.InputError, match=f"p.yaml:4: .*{name}.*cannot name a parameter"):
        neurosim.load(write(text + "learning: {loss: output}", "p.yaml"))


def test_a_parameter_cannot_take_the_courses_symbol_for_the_loss():
    keys = {"network": CIRCUIT, "learning": {"loss": "output"}, "notation": {"E": "w"}}
    with pytest.raises(neurosim.InputError, match="w is a parameter already"):
        neurosim.load(keys)
