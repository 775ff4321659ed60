"""Training speed beside the peers, in µs per row. Name sections to run only those.

Needs Debian's libfann-dev, a C compiler, and jax, torch, scikit-learn and micrograd.
"""

import gc
import statistics
import sys
import time

import numpy as np
import peers
from peers import Job
from tabulate import tabulate

import neurosim

SHAPES = [(2, 2, 1), (8, 3, 8), (4, 8, 3), (60, 20, 1), (64, 32, 10), (784, 100, 10)]


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def race(trainers, rows, seconds=1.0):
    """The best of three turns each, of about `seconds`, after any compiling."""
    epochs = {}
    for name, train in trainers.items():
        count = 1
        while min(timed(train, count), taken := timed(train, count)) < 0.7 * seconds:
            count = max(int(count * seconds / taken), count + 1)
        epochs[name] = count
    turns = [{name: timed(train, epochs[name]) for name, train in trainers.items()} for _ in "123"]
    return {name: min(turn[name] for turn in turns) / epochs[name] / rows * 1e6 for name in epochs}


def check(expected, train, name, tolerance=1e-9):
    """One epoch from the same start must give the same weights."""
    gap = np.abs(np.asarray(train(1)) - expected).max()
    assert gap < tolerance, f"{name} computes something else: the weights differ by {gap}"
    return train


def label(job):
    return "-".join(map(str, job.sizes))


def show(title, rows):
    print(f"\n{title}\n{tabulate(rows, 'keys', 'pipe', floatfmt='.3g')}", flush=True)


def with_ratio(times, **about):
    fastest = min(value for name, value in times.items() if name != "neurosim")
    return about | times | {"ratio": fastest / times["neurosim"]}


def online():
    table = []
    for job in map(Job, SHAPES):
        trainers = {"neurosim": peers.ours(job)}
        expected = np.array(trainers["neurosim"](1))
        trainers["JAX"] = check(expected, peers.jax(job), "JAX")
        for kind in ("float", "double"):
            # FANN keeps y within 0.01 and 0.99 for the slope, and its rate is a float.
            trainers[f"FANN {kind}"] = check(expected, peers.fann(job, kind), "FANN", 5e-3)
        times = race(trainers, job.rows)
        few, entropy = Job(job.sizes, 100), Job(job.sizes, 100, loss="cross_entropy")
        slow = {
            "PyTorch": check(peers.ours(few)(1), peers.pytorch(few), "PyTorch"),
            "scikit-learn": check(peers.ours(entropy)(1), peers.scikit_learn(entropy), "sklearn"),
        }
        table.append(with_ratio(times | race(slow, 100, 0.1), network=label(job)))
    show("Online", table)
    print(f"Geometric mean: {statistics.geometric_mean(row['ratio'] for row in table):.2f}")


def sparse():
    table = []
    for job, density in [(Job((200, 100, 10)), 0.1), (Job((1000, 500, 10)), 0.02)]:
        theirs = peers.fann(job, "double", density)
        # FANN numbers its units through the layers, with a bias unit at the end of each.
        ends = np.cumsum(np.array(job.sizes) + 1) - 1
        net, links = neurosim.Network(), theirs.links.tolist()
        for unit in sorted(set(range(ends[-1])) - set(ends)):
            [net.add_input, net.add_hidden, net.add_output][np.searchsorted(ends, unit)](str(unit))
        for source, unit, weight in links:
            if source in ends:
                net[str(unit)].b = weight
            else:
                net.connect(str(unit), {str(source): weight})
        sim = neurosim.Simulation(net, (job.x, job.d), rate=peers.RATE, engine="compiled")
        # Only the forward pass can be compared: on a sparse network FANN's online update multiplies
        # by the first units of the network in place of each weight's own sender.
        sim.forward()
        assert np.allclose([net[name].y for name in net.O], theirs.first_outputs(), 0, 1e-9)
        trainers = {"neurosim": sim.train, "FANN double": theirs}
        trainers["FANN float"] = peers.fann(job, "float", density)
        table.append(with_ratio(race(trainers, job.rows), network=label(job), density=density))
    show("Sparse, online", table)


def batches():
    table = []
    for job in (Job(sizes, 2000, n, "cross_entropy") for sizes in SHAPES for n in (32, 2000)):
        trainers = {"neurosim": peers.ours(job)}
        expected = np.array(trainers["neurosim"](1))
        trainers["PyTorch"] = check(expected, peers.pytorch(job), "PyTorch")
        trainers["scikit-learn"] = check(expected, peers.scikit_learn(job), "scikit-learn")
        times = race(trainers, job.rows, 1.5 if job.sizes == SHAPES[-1] else 0.4)
        table.append(with_ratio(times, network=label(job), batch=job.batch))
    show("Batches, of 2,000 rows in all", table)


def objects():
    table = []
    sys.setrecursionlimit(10_000)
    gc.freeze()  # Or micrograd would pay for sweeping the other peers' objects.
    for job in (Job(sizes, 20) for sizes in SHAPES[:-1]):
        trainers = {"neurosim": peers.ours(job, "objects")}
        expected = np.array(trainers["neurosim"](1))
        trainers["micrograd"] = check(expected, peers.micrograd(job), "micrograd")
        table.append(with_ratio(race(trainers, job.rows, 0.5), network=label(job)))
    show("The object engine", table)


def sweep():
    jax, run = peers.jax_trainer()
    x, d = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], float), np.array([[0], [1], [1], [0]], float)
    rows = [{"x": inputs, "d": target} for inputs, target in zip(x, d, strict=True)]
    keys = {"network": {"layers": [2, 2, 1]}, "data": {"rows": rows}}
    starts = [neurosim.load(keys | {"seed": seed}).network.to_matrices()[0] for seed in range(256)]
    layers = [(W := np.array([start[n] for start in starts]), 0 * W[..., 0]) for n in (0, 1)]
    every_seed = jax.jit(jax.vmap(run, (0, None, None, None)), static_argnums=3)
    sim, table = neurosim.load(keys | {"learning": {"rate": peers.RATE}}, "compiled"), []
    for epochs in (10_000, 100_000):
        jobs = {
            "neurosim": lambda n=epochs: sim.sweep(seeds=256, epochs=n),
            "JAX vmap": lambda n=epochs: jax.block_until_ready(every_seed(layers, x, d, n)),
        }
        times = {name: min(timed(job) for _ in "1234") for name, job in jobs.items()}
        y = np.broadcast_to(x, (256, 4, 2))
        for W, b in jobs["JAX vmap"]():
            y = 1 / (1 + np.exp(-np.einsum("nuv,nrv->nru", W, y) - np.asarray(b)[:, None]))
        errors = 0.5 * ((d - y) ** 2).mean(axis=(1, 2))
        assert np.median(np.abs(errors - sim.show("runs")["train.E"])) < 1e-9
        per_row = {name: seconds / (256 * 4 * epochs) * 1e6 for name, seconds in times.items()}
        table.append(with_ratio(per_row, epochs=epochs))
    show("256 XOR seeds, per row and network", table)


if __name__ == "__main__":
    for section in sys.argv[1:] or ["online", "sparse", "batches", "sweep", "objects"]:
        globals()[section]()
