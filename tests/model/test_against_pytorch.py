"""Random DAGs of gates and tied weights, trained here and by PyTorch's autograd and optimizers."""

from functools import cache, reduce
from random import Random

import pytest
from circuits import learnt_values, random_circuit
from conftest import import_or_skip

import neurosim
from neurosim.model.optimizers import OPTIMIZERS

pytestmark = pytest.mark.slow
UPDATES = 6
THEIRS = {
    "sgd": ("SGD", {}),
    "nesterov": ("SGD", {}),
    "adagrad": ("Adagrad", {"epsilon": ("eps", 1e-4)}),
    "rmsprop": ("RMSprop", {"decay": ("alpha", 0.9), "epsilon": ("eps", 1e-6)}),
    "adam": ("Adam", {"epsilon": ("eps", 1e-5)}),
    "adamw": ("AdamW", {"weight_decay": ("weight_decay", 0.3)}),
    "rprop": ("Rprop", {}),
}


@pytest.fixture(scope="module")
def torch():
    return import_or_skip("torch")


def loss_and_outputs(torch, scenario, values, row, dropped=None):
    network, F = scenario["network"], torch.nn.functional
    units = network["hidden"] | network["outputs"]
    inputs = dict(zip(network["inputs"], row["x"], strict=True))
    functions = {
        **{name: getattr(torch, name) for name in ("sigmoid", "tanh", "relu", "sin", "exp")},
        **{name: getattr(F, name) for name in ("leaky_relu", "elu", "softplus", "silu")},
        "cos": torch.cos,
        "abs": torch.abs,
        "gelu": lambda s: F.gelu(s, approximate="tanh"),
        "bipolar_sigmoid": lambda s: torch.tanh(s / 2),
        "gaussian": lambda s: torch.exp(-s.square()),
        "linear": lambda s: s,
        "ln": torch.log,
        "power": torch.pow,
    }
    gates = {
        "add": torch.sum,
        "multiply": torch.prod,
        "mean": torch.mean,
        "max": lambda X: X[X.argmax()],
        "min": lambda X: X[X.argmin()],
        "subtract": lambda X: reduce(torch.sub, X),
        "divide": lambda X: reduce(torch.div, X),
    }

    def number(given, name=None):
        if given in units:
            return y(given)
        value = values.get(given, values.get(name, inputs.get(given, given)))
        return torch.as_tensor(value, dtype=torch.float64)

    @cache
    def s(name):
        unit = units[name]
        if "gate" in unit:
            return gates[unit["gate"]](torch.stack([number(each) for each in unit["pre"]]))
        products = (number(W, f"W[{v},{name}]") * number(v) for v, W in unit["pre"].items())
        return sum(products) + number(unit["bias"], f"b[{name}]")

    @cache
    def y(name):
        spec = units[name].get("activation", "linear")
        [(kind, options)] = spec.items() if isinstance(spec, dict) else [(spec, {})]
        if kind == "softmax":
            group = [other for other in units if units[other].get("activation") == spec]
            return torch.stack([*map(s, group)]).softmax(0)[group.index(name)]
        value = functions[kind](s(name), *options.values())
        if dropped is None or name in network["outputs"]:
            return value
        return value * (name not in dropped) / (1 - scenario["learning"]["dropout"])

    outputs = torch.stack([*map(y, network["outputs"])])
    d = torch.tensor(row.get("d", []), dtype=torch.float64)
    losses = {
        "half_squared": lambda: F.mse_loss(outputs, d, reduction="sum") / 2,
        "mean_squared": lambda: F.mse_loss(outputs, d),
        "cross_entropy": lambda: F.binary_cross_entropy_with_logits(
            torch.stack([*map(s, network["outputs"])]), d, reduction="sum"
        ),
        "output": outputs.sum,
    }
    return losses[scenario["learning"]["loss"]](), outputs


def tensors(torch, values):
    return {n: torch.tensor(v, dtype=torch.float64, requires_grad=True) for n, v in values.items()}


def used_as_more_than_a_bias(scenario):
    units = (scenario["network"]["hidden"] | scenario["network"]["outputs"]).values()
    return {
        each for unit in units for each in (unit["pre"] if "gate" in unit else unit["pre"].values())
    }


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("name", OPTIMIZERS.built_in)
def test_training_agrees(torch, name, seed):
    random, scenario = Random(f"{name} {seed}"), random_circuit(f"{name} {seed}", rows=6)
    values, (kind, known) = tensors(torch, learnt_values(scenario)), THEIRS[name]
    options = known if seed % 2 else {}
    learning = {
        "rate": 0.02,
        "optimizer": {name: {ours: value for ours, (_, value) in options.items()}},
        "momentum": {"nesterov": 0.8, "sgd": 0.7 * (seed % 2)}.get(name, 0),
        "batch": random.choice([1, 2, 3]),
        "reduce": random.choice(["mean", "sum"]),
        "l2": random.choice([0, 0.05]),
        "clip": random.choice([0, 0, 0.2]),
        "frozen": random.sample([*values], random.choice([0, 0, 2])),
    }
    scenario["learning"] |= learning
    learners = {key: value for key, value in values.items() if key not in learning["frozen"]}
    decayed = used_as_more_than_a_bias(scenario)
    extra = {"momentum": learning["momentum"], "nesterov": name == "nesterov"}
    optimizer = getattr(torch.optim, kind)(
        learners.values(), 0.02, **dict(options.values()), **(extra if kind == "SGD" else {})
    )
    rows, batch = scenario["data"]["rows"] * UPDATES, learning["batch"]
    for n in range(UPDATES):
        optimizer.zero_grad()
        losses = [
            loss_and_outputs(torch, scenario, values, row)[0]
            for row in rows[n * batch : (n + 1) * batch]
        ]
        getattr(torch.stack(losses), learning["reduce"])().backward()
        norm = torch.nn.utils.get_total_norm([value.grad for value in learners.values()])
        for key, value in learners.items():
            value.grad *= min(1, learning["clip"] / norm) if learning["clip"] else 1
            value.grad += learning["l2"] * value.detach() * (key[0] == "W" or key in decayed)
        optimizer.step()

    expected = {key: value.item() for key, value in values.items()}
    assert expected != pytest.approx(learnt_values(scenario), abs=1e-3)
    for engine in ("objects", "compiled"):
        sim = neurosim.load(scenario, engine)
        sim.train(updates=UPDATES, every=UPDATES)
        assert {key: sim[key] for key in values} == pytest.approx(expected, rel=0, abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_derivatives_of_an_output_and_by_an_input_agree_under_a_given_mask(torch, seed):
    scenario, random = random_circuit(seed), Random(seed)
    scenario["learning"]["dropout"] = 0.25
    sim, row = neurosim.load(scenario), scenario["data"]["rows"][0]
    droppable = [name for name in sim.network.H if sim.network[name].activation.name != "softmax"]
    dropped = random.sample(droppable, len(droppable) // 4)
    x = tensors(torch, {f"x[i{n}]": value for n, value in enumerate(row["x"])})
    values = tensors(torch, learnt_values(scenario))
    E, y = loss_and_outputs(torch, scenario, values, row | {"x": x.values()}, dropped)
    sim.forward(**row, dropped=dropped)
    for top, theirs in [("y[o1]", y[0]), ("y[o2]", y[1]), ("E", E)]:
        if top == "E":
            sim.backward()
        by = values | x
        gradients = torch.autograd.grad(theirs, [*by.values()], None, True, materialize_grads=True)
        ours = [sim[f"d{top}/d{name}"] for name in by]
        assert ours == pytest.approx([each.item() for each in gradients], rel=0, abs=1e-9)
