"""The rows of docs/speed.md beside another checkout's, taking turns: against.py CHECKOUT [WORD…]

Words choose the rows that hold them. Each figure is the least of several turns.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import cache, partial
from pathlib import Path

import everything
import numpy as np
import peers
from speed import SHAPES, label
from tabulate import tabulate

import neurosim

TURNS = 5


def processor_seconds(work):
    def used():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    work()
    return used() - start


def training(job, engine, weight_rows):
    epochs = weight_rows / job.rows / (300 + np.dot(job.sizes[1:], job.sizes[:-1]))
    return partial(peers.ours(job, engine), max(round(epochs), 1))


def sparse(sizes, density):
    random, net = np.random.default_rng(0), neurosim.Network()
    adders, names = (net.add_input, net.add_hidden, net.add_output), []
    for depth, (size, add) in enumerate(zip(sizes, adders, strict=True)):
        senders, names = names, [f"u{depth}.{n}" for n in range(size)]
        for name in names:
            add(name)
            net.connect(name, [sender for sender in senders if random.random() < density])
    job = peers.Job(sizes)
    return partial(neurosim.Simulation(net, (job.x, job.d), engine="compiled").train, 40)


def sweep(epochs):
    rows = [{"x": [a, b], "d": a ^ b} for a in (0, 1) for b in (0, 1)]
    sim = neurosim.load({"network": {"layers": [2, 2, 1]}, "data": {"rows": rows}}, "compiled")
    return partial(sim.sweep, seeds=256, epochs=epochs)


@cache
def folder_for(size):
    with chdir(folder := tempfile.mkdtemp(dir=".")):
        everything.prepare(*everything.SIZES[size])
        python("-m", "neurosim", "train", "t.csv", "--epochs", "1", "--save", "m.json")
    return folder


def python(*arguments, folder=None):
    options = {"capture_output": True, "input": b"\n" * 20, "cwd": folder}
    return subprocess.run([sys.executable, *arguments], check=False, **options)


def command(size, typed):
    return partial(python, "-m", "neurosim", *typed.split(), folder=folder_for(size))


def call(size, work):
    def inside(folder):
        with chdir(folder):
            work()

    return partial(inside, folder_for(size))


def rows():
    """Each makes what is to be timed."""
    found = {}
    for sizes in SHAPES:
        online, name = peers.Job(sizes), label(peers.Job(sizes))
        found[f"online {name}"] = partial(training, online, "compiled", 2e9)
        for batch in (32, 2000):
            job = peers.Job(sizes, 2000, batch, "cross_entropy")
            found[f"batch {batch} {name}"] = partial(training, job, "compiled", 4e9)
    for job in (peers.Job(sizes, 20) for sizes in SHAPES[:-1]):
        found[f"objects {label(job)}"] = partial(training, job, "objects", 6e5)
    found["sparse 200-100-10"] = partial(sparse, (200, 100, 10), 0.1)
    found["sparse 1000-500-10"] = partial(sparse, (1000, 500, 10), 0.02)
    found |= {f"sweep of {epochs} epochs": partial(sweep, epochs) for epochs in (10_000, 100_000)}
    for layers in ([784, 100, 10], [1000, 990, 10]):
        build = partial(neurosim.load, {"network": {"layers": layers}})
        found[f"build {layers}"] = partial(partial, build)
    for typed in ("run han-kamber", "explain han-kamber"):
        found[f"start-up: {typed}"] = partial(command, "small", typed)
    for typed, work in everything.JOBS.items():
        for size in ["small"] if "mazur" in typed else everything.SIZES:
            found[f"{size} command: {typed}"] = partial(command, size, typed)
            if work:
                found[f"{size} call: {typed}"] = partial(call, size, work)
    return found


def serve():
    makers, made = rows(), {}
    for name in map(str.strip, sys.stdin):
        if name not in made:
            made = {name: makers[name]()}
            made[name]()
        print(json.dumps(processor_seconds(made[name])), flush=True)


def compare(checkout, words, scratch):
    workers = [
        subprocess.Popen(
            [sys.executable, Path(__file__).resolve(), "--serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=scratch,
            env=os.environ | {"PYTHONPATH": str(root.resolve())},
        )
        for root in (Path(__file__).parents[2], checkout)
    ]

    def timed(worker, name):
        print(name, file=worker.stdin, flush=True)
        return json.loads(worker.stdout.readline())

    for name in (name for name in rows() if not words or any(word in name for word in words)):
        turns = [[timed(worker, name) for worker in workers]]
        turns += [
            [timed(w, name) for w in workers] for _ in range(TURNS - 1 if max(turns[0]) < 2 else 1)
        ]
        ours, theirs = np.min(turns, axis=0)
        yield name, ours, theirs, ours / theirs
    for worker in workers:
        worker.communicate()


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        serve()
    else:
        with tempfile.TemporaryDirectory() as scratch:
            table = list(compare(Path(sys.argv[1]), sys.argv[2:], scratch))
        print(tabulate(table, ["row", "this", "that", "ratio"], "pipe", floatfmt=".3f"))
