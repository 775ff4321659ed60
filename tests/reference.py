"""Random networks, and their loss worked out with none of neurosim's code."""

import math
from dataclasses import dataclass
from itertools import cycle, product
from random import Random

import neurosim
from neurosim.model.activations import ACTIVATIONS
from neurosim.model.losses import LOSSES
from neurosim.model.optimizers import OPTIMIZERS


def logistic(s):
    return math.exp(min(s, 0)) / (1 + math.exp(-abs(s)))


def gelu(s):
    """Hendrycks and Gimpel's tanh form, by ½(1 + tanh u) = σ(2u)."""
    return s * logistic(math.sqrt(8 / math.pi) * s * (1 + 0.044715 * s * s))


FUNCTIONS = {
    "sigmoid": lambda s, steepness=1: logistic(steepness * s),
    "bipolar_sigmoid": lambda s, steepness=1: math.tanh(steepness * s / 2),
    "tanh": lambda s, steepness=1: logistic(2 * steepness * s) - logistic(-2 * steepness * s),
    "linear": lambda s, steepness=1: steepness * s,
    "relu": lambda s: max(s, 0),
    "leaky_relu": lambda s, leak=0.01: max(s, 0) + leak * min(s, 0),
    "elu": lambda s, alpha=1: max(s, 0) + alpha * math.expm1(min(s, 0)),
    "softplus": lambda s: max(s, 0) + math.log1p(math.exp(-abs(s))),
    "silu": lambda s: s * logistic(s),
    "gelu": gelu,
    "gaussian": lambda s: math.exp(-(s**2)),
    "sin": math.sin,
    "cos": math.cos,
    "abs": math.fabs,
    "exp": math.exp,
    "ln": math.log,
    "power": lambda s, exponent=2: math.pow(s, exponent),
    "softmax": math.exp,  # `Case.losses` divides by the group's total.
    "step": lambda s: 1 if s >= 0 else 0,
    "sign": lambda s: 1 if s > 0 else -1,
}
OUTPUT_LOSSES = {
    "half_squared": lambda d, y, n: (d - y) ** 2 / 2,
    "squared": lambda d, y, n: (d - y) ** 2,
    "mean_squared": lambda d, y, n: (d - y) ** 2 / n,
    "output": lambda d, y, n: y,
    "cross_entropy": lambda d, y, n: -d * math.log(y) - (1 - d) * math.log(1 - y),
}
SAFE_STATE = {"exp": -1, "ln": 3, "power": 1}
"""These overflow or are undefined far from here, so a case has them only if it asks."""

SLOPED = [
    name
    for name in ACTIVATIONS.built_in
    if ACTIVATIONS[name].slope and ACTIVATIONS[name].group is None
]
MIXED = [name for name in SLOPED if name not in SAFE_STATE]
_ANY_OUTPUT = [name for name in LOSSES.built_in if not LOSSES[name].by_activation]
_PROBABILITIES = [(kind, name) for name in LOSSES.built_in for kind in LOSSES[name].by_activation]
OUTPUTS_AND_LOSSES = [*product(SLOPED, _ANY_OUTPUT), *_PROBABILITIES]
EACH_OUTPUT = [*zip(SLOPED, cycle(_ANY_OUTPUT)), *_PROBABILITIES]
"""A few of those pairs, in which each activation and each loss has a turn."""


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
            y[name] = FUNCTIONS[kind](s, **options)
            y[name] += nudge[1] * (name == nudge[0] and kind != "softmax")
        pairs = list(zip(self.outputs, row["d"], strict=True))
        if self.activations[self.outputs[0]][0] == "softmax":
            total = sum(y[o] for o in self.outputs)
            y |= {o: y[o] / total + nudge[1] * (o == nudge[0]) for o in self.outputs}
            return {o: -d * math.log(y[o]) for o, d in pairs}, y
        return {o: OUTPUT_LOSSES[loss](d, y[o], len(pairs)) for o, d in pairs}, y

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
        options = {key: random.uniform(0.3, 0.9) for key in ACTIVATIONS[kind].options}
        options = options if random.random() < 0.5 else {}
        activations[name] = kind, options
        earlier = inputs + [u for u in order[:place] if activations[u][0] != "softmax"]
        chance = 1 if name == order[-1] else random.choice([0, 0.6, 0.6, 1])
        for source in random.sample(earlier, len(earlier)):
            if random.random() < chance:
                values[source, name] = random.uniform(-1, 1)
        # Rectifiers mostly start switched on, or there would be no gradient to check.
        values[None, name] = random.uniform(-1, 1) + 1.5 * (kind == "relu")
        if kind in SAFE_STATE:
            values |= {key: w / 10 for key, w in values.items() if key[1] == name}
            values[None, name] += SAFE_STATE[kind]
    declared = random.sample(order, len(order))
    outputs = [name for name in declared if name in outputs]
    data = []
    for _ in range(rows):
        d = [random.random() for _ in outputs]
        d = [target / sum(d) for target in d] if output == "softmax" else d
        data.append({"x": [random.uniform(-1, 1) for _ in inputs], "d": d})
    return Case(inputs, outputs, activations, values, data, declared)


def random_learning(random, optimizer=None):
    """Learning keys for any `random_case`."""
    optimizer = optimizer or random.choice(OPTIMIZERS.built_in)
    record = OPTIMIZERS[optimizer]
    momenta = [0.6] if "momentum" in record.reads else [0, 0.6] if record.with_momentum else [0]
    return {
        "rate": random.choice([0.01, 0.03]),
        "optimizer": optimizer,
        "momentum": random.choice(momenta),
        "batch": "all" if optimizer == "rprop" else random.choice([1, 1, 3, "all"]),
        "reduce": random.choice(["mean", "sum"]),
        "biases": random.choice(["learn", "fixed", "none", "shared"]),
        "l2": random.choice([0, 0.01]),
        "sparsity": random.choice([0, 0, 0.01]),
        "clip": random.choice([0, 0, 0.2]),
        "dropout": random.choice([0, 0, 0.25]),
        "frozen": random.choice([(), (), (), ("h0",)]),
    }


def random_training(seed, rows):
    """A case, and learning keys that suit it. The first seeds take every record in turn."""
    random = Random(seed)
    pairs = OUTPUTS_AND_LOSSES if seed % 3 else _PROBABILITIES
    output, loss = EACH_OUTPUT[seed] if seed < len(EACH_OUTPUT) else random.choice(pairs)
    optimizers = [*OPTIMIZERS.built_in, "sgd"]
    learning = random_learning(random, optimizers[seed % len(optimizers)]) | {"loss": loss}
    if learning["biases"] == "shared" and output == "softmax":
        learning["optimizer"] = "sgd"  # Its gradient is 0, and the others would magnify the noise.
    if "epsilon" in OPTIMIZERS[learning["optimizer"]].options:
        learning["rate"] /= 10  # Steps that stay long at a minimum make the run chaotic.
    if output in SAFE_STATE:
        learning["loss"] = loss if LOSSES[loss].needs_targets else "squared"
        learning |= {"biases": random.choice(["learn", "fixed"]), "rate": 0.001}
        if learning["optimizer"] == "rprop":
            learning["optimizer"] = "sgd"  # Its steps grow until one leaves the domain.
    case = random_case(seed, output, "tanh" if learning["optimizer"] == "rprop" else None, rows)
    if learning["biases"] == "shared":
        case.values |= {key: 0.3 for key in case.values if key[0] is None}
    return case, learning
