"""The same job in neurosim and in other libraries: sigmoid units, plain descent, float64.

Each takes a Job and returns `train(epochs)`, which goes on from where it was and returns the first
layer's weights, a row for each receiving unit.
"""

import ctypes
import math
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

import neurosim

RATE = 0.05


@dataclass
class Job:
    sizes: tuple
    rows: int = 1000
    batch: int = 1
    loss: str = "half_squared"

    def __post_init__(self):
        random = np.random.default_rng(0)
        self.x = random.uniform(-1, 1, (self.rows, self.sizes[0]))
        self.d = (self.x @ random.normal(size=(self.sizes[0], self.sizes[-1])) > 0).astype(float)
        shapes = [(after, before) for before, after in pairwise(self.sizes)]
        self.weights = [random.uniform(-1, 1, shape) / math.sqrt(shape[1]) for shape in shapes]


def training(sim):
    first = [unit for unit in sim.network if unit.pre.keys() == set(sim.network.I)]

    def train(epochs):
        sim.train(epochs)
        return [list(unit.pre.values()) for unit in first]

    return train


def ours(job, engine="compiled"):
    shape = {"layers": list(job.sizes), "weights": [matrix.tolist() for matrix in job.weights]}
    network = neurosim.load({"network": shape}).network
    keys = {"rate": RATE, "batch": job.batch, "loss": job.loss, "engine": engine}
    return training(neurosim.Simulation(network, (job.x, job.d), **keys))


@cache
def _fann_library(kind):
    with tempfile.TemporaryDirectory() as folder:
        built, source = Path(folder, f"{kind}.so"), Path(__file__).with_name("fann.c")
        flags = ["-O3", "-shared", "-fPIC", f"-DHEADER=<{kind}fann.h>"]
        subprocess.run(["cc", *flags, source, f"-l{kind}fann", "-o", built], check=True)
        library = ctypes.CDLL(str(built))
    library.create.restype = ctypes.c_void_p
    library.weights.restype = library.fann_run.restype = ctypes.POINTER(
        getattr(ctypes, f"c_{kind}")
    )
    return library


def fann(job, kind, density=1.0):
    """Sparse, it draws its own connections, which `train.links` then lists."""
    library, sizes = _fann_library(kind), np.array(job.sizes, np.uint32)
    number = np.dtype(getattr(ctypes, f"c_{kind}"))
    arguments = ctypes.c_float(density), len(sizes), sizes.ctypes, ctypes.c_float(RATE)
    net = ctypes.c_void_p(library.create(*arguments))
    weights = np.ctypeslib.as_array(library.weights(net), (library.size(net),))
    if density == 1:
        weights[:] = np.concatenate([np.pad(m, [(0, 0), (0, 1)]).ravel() for m in job.weights])
    x, d = job.x.astype(number), job.d.astype(number)

    def train(epochs):
        library.train(net, x.ctypes, d.ctypes, job.rows, epochs)
        first = weights[: sizes[1] * (sizes[0] + 1)]
        return first.reshape(sizes[1], -1)[:, :-1] if density == 1 else None

    def first_outputs():
        return np.ctypeslib.as_array(library.fann_run(net, x.ctypes), job.sizes[-1:])

    train.first_outputs = first_outputs
    train.links = np.zeros(len(weights), [("from", "u4"), ("to", "u4"), ("weight", number)])
    library.connections(net, train.links.ctypes)
    return train


def jax_trainer():
    """`run(layers, x, d, epochs)`, with both loops under scan."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)

    def loss(layers, y, d):
        for W, b in layers:
            y = jax.nn.sigmoid(W @ y + b)
        return 0.5 * jnp.sum((d - y) ** 2)

    def row(layers, pair):
        gradients = jax.grad(loss)(layers, *pair)
        return jax.tree.map(lambda w, g: w - RATE * g, layers, gradients), None

    def run(layers, x, d, epochs):
        def epoch(layers, _):
            return jax.lax.scan(row, layers, (x, d))[0], None

        return jax.lax.scan(epoch, layers, length=epochs)[0]

    return jax, run


def jax(job):
    library, run = jax_trainer()
    run = library.jit(run, static_argnums=3)
    layers = [(W, np.zeros(len(W))) for W in job.weights]

    def train(epochs):
        layers[:] = library.block_until_ready(run(layers, job.x, job.d, epochs))
        return layers[0][0]

    return train


def pytorch(job):
    import torch

    x, d = torch.tensor(job.x), torch.tensor(job.d)
    layers = [torch.nn.Linear(*W.T.shape, dtype=torch.float64) for W in job.weights]
    for layer, W in zip(layers, job.weights, strict=True):
        layer.weight.data, layer.bias.data = torch.tensor(W), 0 * layer.bias.data
    model = torch.nn.Sequential(*[p for layer in layers for p in (layer, torch.nn.Sigmoid())][:-1])
    optimizer = torch.optim.SGD(model.parameters(), RATE)
    batches = list(zip(x.split(job.batch), d.split(job.batch), strict=True))

    def train(epochs):
        for inputs, targets in batches * epochs:
            optimizer.zero_grad()
            s = model(inputs)
            if job.loss == "cross_entropy":
                E = torch.nn.functional.binary_cross_entropy_with_logits(
                    s, targets, reduction="sum"
                )
            else:
                E = 0.5 * (targets - s.sigmoid()).square().sum()
            (E / len(s)).backward()
            optimizer.step()
        return layers[0].weight.detach().numpy()

    return train


def scikit_learn(job):
    """It has sigmoid outputs only with cross-entropy."""
    from sklearn.neural_network import MLPClassifier

    warnings.filterwarnings("ignore", module="sklearn")
    model = MLPClassifier(job.sizes[1:-1], "logistic", solver="sgd", alpha=0, momentum=0)
    model.set_params(batch_size=job.batch, learning_rate_init=RATE, shuffle=False, max_iter=1)
    model.set_params(warm_start=True, n_iter_no_change=np.inf).fit(job.x, job.d.squeeze())
    model.coefs_ = [W.T.copy() for W in job.weights]
    model.intercepts_ = [np.zeros(len(W)) for W in job.weights]
    return lambda epochs: model.set_params(max_iter=epochs).fit(job.x, job.d.squeeze()).coefs_[0].T


def micrograd(job):
    from micrograd.engine import Value

    def sigmoid(s):
        y = Value(1 / (1 + math.exp(-s.data)), (s,))

        def backward():
            s.grad += y.data * (1 - y.data) * y.grad

        y._backward = backward
        return y

    layers = [[[Value(w) for w in [*row, 0.0]] for row in W.tolist()] for W in job.weights]
    parameters = [w for layer in layers for unit in layer for w in unit]

    def train(epochs):
        for y, d in list(zip(job.x.tolist(), job.d.tolist(), strict=True)) * epochs:
            for layer in layers:
                y = [sigmoid(sum(map(Value.__mul__, unit[:-1], y), unit[-1])) for unit in layer]
            sum(0.5 * (out - target) ** 2 for out, target in zip(y, d, strict=True)).backward()
            for w in parameters:
                w.data, w.grad = w.data - RATE * w.grad, 0
        return [[w.data for w in unit[:-1]] for unit in layers[0]]

    return train
