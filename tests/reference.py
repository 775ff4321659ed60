"""Random networks, and their loss worked out with none of neurosim's code."""

import math
from dataclasses import dataclass
from random import Random

import neurosim

FUNCTIONS = {
    "sigmoid": lambda s, k=1: 1 / (1 + math.exp(-k * s)),
    "bipolar_sigmoid": lambda s, k=1: math.tanh(k * s / 2),
    "tanh": lambda s, k=1: math.sinh(k * s) / math.cosh(k * s),
    "linear": lambda s, k=1: k * s,
    "relu": lambda s: max(s, 0),
    "leaky_relu": lambda s, leak=0.01: max(s, leak * s),
    "exp": math.exp,
}
MIXED = [kind for kind in FUNCTIONS if kind != "exp"]
"""Training overflows where one exp feeds another, so a case has them only if it asks."""
OPTIONS = {"leaky_relu": "leak", "relu": None, "exp": None, "softmax": None}
SQUARED = ["half_squared", "squared", "mean_squared"]
OUTPUTS_AND_LOSSES = [
    *[(output, loss) for output in FUNCTIONS for loss in SQUARED],
    ("sigmoid", "cross_entropy"),
    ("softmax", "cross_entropy"),
]


@dataclass
class Case:
    inputs: list
    outputs: list
    activations: dict
    """(name, options) for each other unit, in an order in which they can be computed."""
    values: dict
    """Keyed (v, u) for a weight and (None, u) for a bias."""
    rows: list
    declared: list

    def network(self):
        net = neurosim.Network()
        for name in self.inputs:
            net.add_input(name)
        for name in self.declared:
            add = net.add_output if name in self.outputs else net.add_hidden
            add(name, self.values[None, name], activation=dict([self.activations[name]]))
        for (source, name), value in self.values.items():
            if source:
                net.connect(name, {source: value})
        return net

    def simulation(self, **learning):
        return neurosim.Simulation(self.network(), self.rows, **learning)

    def losses(self, values, row, loss, nudge=(None, 0)):
        """Each output's loss, and every y. `nudge` adds an amount to one unit's y."""
        y = dict(zip(self.inputs, row["x"], strict=True))
        y = {name: value + nudge[1] * (name == nudge[0]) for name, value in y.items()}
        for name, (kind, options) in self.activations.items():
            s = sum(w * (y[v] if v else 1) for (v, u), w in values.items() if u == name)
            y[name] = math.exp(s) if kind == "softmax" else FUNCTIONS[kind](s, *options.values())
            y[name] += nudge[1] * (name == nudge[0] and kind != "softmax")
        pairs = list(zip(self.outputs, row["d"], strict=True))
        if self.activations[self.outputs[0]][0] == "softmax":
            total = sum(y[o] for o in self.outputs)
            y |= {o: y[o] / total + nudge[1] * (o == nudge[0]) for o in self.outputs}
            return {o: -d * math.log(y[o]) for o, d in pairs}, y
        if loss == "cross_entropy":
            return {o: -d * math.log(y[o]) - (1 - d) * math.log(1 - y[o]) for o, d in pairs}, y
        scale = {"half_squared": 0.5, "squared": 1, "mean_squared": 1 / len(pairs)}[loss]
        return {o: scale * (d - y[o]) ** 2 for o, d in pairs}, y

    def objective(self, values, rows, loss, reduce="mean", l2=0, sparsity=0):
        total = 0
        for row in rows:
            losses, y = self.losses(values, row, loss)
            hidden = [y[name] for name in self.activations if name not in self.outputs]
            total += sum(losses.values()) + sparsity * sum(map(abs, hidden))
        decay = l2 / 2 * sum(w**2 for (source, _), w in values.items() if source)
        return total / (len(rows) if reduce == "mean" else 1) + decay


def central_difference(function, values, keys, h=1e-6):
    above, below = ({**values, **{key: values[key] + by for key in keys}} for by in (h, -h))
    return (function(above) - function(below)) / (2 * h)


def name_of(key):
    return f"W[{key[0]},{key[1]}]" if key[0] else f"b[{key[1]}]"


def random_case(seed, output="sigmoid", hidden=None, rows=3):
    """A DAG with skips, fan-out, outputs that feed on and empty Pre, declared out of order."""
    random = Random(seed)
    inputs = [f"i{n}" for n in range(random.randint(1, 4))]
    outputs = [f"o{n}" for n in range(random.randint(1 + (output == "softmax"), 3))]
    order = [f"h{n}" for n in range(random.randint(1, 5))] + outputs
    if output != "softmax":
        order[:-1] = random.sample(order[:-1], len(order) - 1)
    activations, values = {}, {}
    for place, name in enumerate(order):
        kind = output if name in outputs else hidden or random.choice(MIXED)
        option = OPTIONS.get(kind, "steepness")
        options = {option: random.uniform(0.3, 0.9)} if option and random.random() < 0.5 else {}
        activations[name] = kind, options
        earlier = inputs + [u for u in order[:place] if activations[u][0] != "softmax"]
        chance = 1 if name == order[-1] else random.choice([0, 0.6, 0.6, 1])
        for source in random.sample(earlier, len(earlier)):
            if random.random() < chance:
                values[source, name] = random.uniform(-1, 1)
        # Rectifiers mostly start switched on, or there would be no gradient to check.
        # An exp starts small, or its size would swamp the other gradients.
        values[None, name] = random.uniform(-1, 1) + {"relu": 1.5, "exp": -2}.get(kind, 0)
    declared = random.sample(order, len(order))
    outputs = [name for name in declared if name in outputs]
    data = []
    for _ in range(rows):
        d = [random.random() for _ in outputs]
        d = [target / sum(d) for target in d] if output == "softmax" else d
        data.append({"x": [random.uniform(-1, 1) for _ in inputs], "d": d})
    return Case(inputs, outputs, activations, values, data, declared)


def random_learning(random):
    optimizer = random.choice(["sgd", "sgd", "adam", "rprop"])
    return {
        "rate": random.choice([0.01, 0.03]),
        "optimizer": optimizer,
        "momentum": random.choice([0, 0.6]) * (optimizer == "sgd"),
        "batch": "all" if optimizer == "rprop" else random.choice([1, 1, 3, "all"]),
        "reduce": random.choice(["mean", "sum"]),
        "biases": random.choice(["learn", "fixed", "none", "shared"]),
        "l2": random.choice([0, 0.01]),
        "sparsity": random.choice([0, 0, 0.01]),
    }
