"""Random DAGs of gates, weighted units, softmax groups and tied parameters, as scenarios."""

from random import Random

from neurosim.model.activations import ACTIVATIONS
from neurosim.model.gates import GATES

# These are given a sigmoid's output, which keeps them in their domain and of a modest size.
OF_A_SIGMOID = "ln", "power", "exp"
SMOOTH = [n for n in ACTIVATIONS.built_in if ACTIVATIONS[n].slope and n != "softmax"]


def random_circuit(seed, rows=5):
    random = Random(seed)
    inputs = [f"i{n}" for n in range(random.randint(1, 3))]
    parameters = {f"p{n}": random.uniform(0.3, 1) for n in range(random.randint(1, 3))}
    units, earlier = {}, list(inputs)

    def value():
        return random.choice([*parameters]) if random.random() < 0.4 else random.uniform(-1, 1)

    def weighted(activation):
        senders = random.sample(earlier, random.randint(1, min(len(earlier), 4)))
        return {"pre": {v: value() for v in senders}, "bias": value(), "activation": activation}

    def add(unit):
        units[name := f"h{len(units)}"] = unit
        return name

    def softmax_group():
        group = {"softmax": {"group": f"g{len(units)}"}}
        return [add(weighted(group)) for _ in range(random.randint(2, 3))]

    for _ in range(random.randint(4, 12)):
        kind, gate = random.choice(SMOOTH), random.choice(GATES.built_in)
        if random.random() < 0.15:
            earlier += softmax_group()
        elif kind in OF_A_SIGMOID:
            options = {"exponent": random.choice([2, 3, 0.5, -1.0])} if kind == "power" else {}
            source = add(weighted("sigmoid"))
            earlier.append(
                add({"gate": "add", "pre": [source, 0.5], "activation": {kind: options}})
            )
        elif random.random() < 0.4:
            earlier.append(add(weighted(kind)))
        else:
            operands = [random.choice(earlier), *(value() for _ in range(random.randint(0, 1)))]
            other = random.choice(earlier)
            if gate == "divide":
                # Softmax is never 0, even under dropout.
                other, operands = softmax_group()[0], operands[:1]
            # A unit less itself has a gradient of 0, whose rounding error Rprop would follow.
            other = 0.25 if other == operands[0] and gate == "subtract" else other
            activation = random.choice(["linear", "tanh", kind])
            earlier.append(add({"gate": gate, "pre": [*operands, other], "activation": activation}))
    outputs = {
        "o1": weighted("sigmoid") | {"pre": {v: random.uniform(-1, 1) for v in earlier}},
        "o2": {"gate": "mean", "pre": [earlier[-1], *parameters], "activation": "sigmoid"},
    }
    loss = random.choice(["half_squared", "mean_squared", "cross_entropy", "output"])
    data = [{"x": [random.uniform(-1, 1) for _ in inputs]} for _ in range(rows)]
    for row in data if loss != "output" else ():
        row["d"] = [random.random(), random.random()]
    declared = dict(random.sample([*units.items()], len(units)))
    return {
        "network": {
            "inputs": inputs,
            "parameters": parameters,
            "hidden": declared,
            "outputs": outputs,
        },
        "data": {"rows": data},
        "learning": {"loss": loss},
    }


def learnt_values(scenario):
    """Each weight, bias and parameter by its name as a quantity."""
    network = scenario["network"]
    values = dict(network.get("parameters", {}))
    for name, unit in (network.get("hidden", {}) | network["outputs"]).items():
        if isinstance(unit, dict) and "gate" not in unit:
            own = {f"W[{v},{name}]": W for v, W in unit["pre"].items()}
            own[f"b[{name}]"] = unit["bias"]
            values |= {key: value for key, value in own.items() if not isinstance(value, str)}
    return values
