import pickle

import numpy as np
import pytest
from samples import tiered

import neurosim

XOR = {"rows": [{"x": [a, b], "d": [a ^ b]} for a in (0, 1) for b in (0, 1)]}
CLASSES = {"rows": [{"x": [k, k % 2], "d": np.eye(3)[k].tolist()} for k in range(3)]}


def scenario(hidden=2, data=XOR, seed=0, network=(), **learning):
    shape = {"layers": ["auto", hidden, "auto"], **dict(network)}
    return {"seed": seed, "network": shape, "data": data, "learning": learning}


@pytest.mark.parametrize("engine", tiered(["objects", "compiled"], ["compiled"]))
@pytest.mark.parametrize(
    "keys",
    [
        {"momentum": 0.8},
        {"shuffle": True, "loss": "cross_entropy"},
        {"optimizer": "adam", "batch": 3, "l2": 0.001},
        {"optimizer": "rprop", "batch": "all"},
        {"biases": "shared", "network": {"init_biases": {"uniform": 1}, "activation": "tanh"}},
        {"data": CLASSES, "network": {"output_activation": "softmax", "context": {"c": "h1"}}},
    ],
)
def test_each_run_equals_the_same_run_made_alone(keys, engine):
    sim, plan = neurosim.load(scenario(seed=5, **keys), engine), {"epochs": 40, "until": 0.45}
    sim.sweep(vary={"hidden": [2, 3], "rate": [0.3]}, seeds=9, **plan)
    runs = sim.show("runs").records()
    assert [run["seed"] for run in runs] == [*range(5, 14)] * 2
    for run, kept in zip(runs, (r for s in sim.state.sweep.settings for r in s.runs), strict=True):
        alone = neurosim.load(scenario(run["hidden"], seed=run["seed"], rate=0.3, **keys))
        alone.train(**plan)
        assert run["epochs taken"] == alone["epoch"]
        assert run["train.E"] == pytest.approx(alone["train.E"], abs=1e-9)
        assert run["train.accuracy"] == alone["train.accuracy"]
        curve = [point[0] for point in kept.curve.values()]
        assert curve == pytest.approx(alone.show("history")["epoch.E"], abs=1e-9)
    assert sim["updates"] == 0


@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_the_table_counts_what_converged_and_what_diverged(engine):
    """One linear unit on x = d = 1 from W = 0: each epoch multiplies e by 1 − rate."""
    network = {"layers": [1, 1], "output_activation": "linear", "init": 0}
    keys = {
        "network": network,
        "data": {"rows": [{"x": 1, "d": 1}]},
        "learning": {"biases": "none"},
    }
    sim = neurosim.load(keys, engine)
    table, curves = sim.sweep(vary={"rate": [0, 0.5, 1000]}, seeds=8, epochs=100, until=0.01).blocks
    assert (table["converged"], table["diverged"]) == ([0, 1, 0], [0, 0, 1])
    assert table["epochs taken"] == [None, 4, None]
    assert curves["rate 0.5"][:5] == [0.5, 0.125, 0.03125, 0.0078125, 0.0078125]
    assert sim["sweep.train.E[2]"] == 0.5 / 16**2


def test_a_file_is_split_afresh_for_each_seed_and_folds_can_vary():
    random = np.random.default_rng(0)
    table = {"a": random.normal(size=40), "k": random.choice(["p", "q"], 40)}
    data = {"file": table, "test": 0.25}
    sim = neurosim.load(scenario(data=data))
    sim.sweep(vary={"folds": [2, 3]}, seeds=[7], epochs=2, record="test.E")
    alone = neurosim.load(scenario(data=data | {"folds": 3}, seed=7))
    alone.train(2)
    assert (sim["sweep.folds.E[2]"], sim["sweep.test.E[2]"]) == (alone["folds.E"], alone["test.E"])


def test_a_hand_made_network_is_swept_from_its_start():
    def made(seed):
        net = neurosim.Network()
        net.add_input("a")
        net.add_input("b")
        net.add_output("o", pre={"a": 0.5, "b": None})
        return neurosim.Simulation(net, XOR, seed=seed)

    sim, alone = made(0), made(3)
    sim.train(5)
    sim.sweep(seeds=[3], epochs=2)
    alone.train(2)
    assert sim["sweep.train.E"] == alone["train.E"]
    with pytest.raises(neurosim.InputError, match="needs a scenario with `layers`"):
        sim.sweep(vary={"hidden": [2]}, epochs=1)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("vary: {rat: [1]}, epochs: 1", "Did you mean 'rate'"),
        ("vary: {rate: [1, fast]}, epochs: 1", "must be a number"),
        ("seeds: 1000000, epochs: 1", "over 100,000 runs"),
        ("seeds: 2", "epochs or updates"),
        ("epochs: 1, cluster: somewhere", "unknown key 'cluster'"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_runs(write, keys, words):
    text = "network: {layers: [1, 1]}\ndata: {rows: [{x: 1, d: 1}]}\nsteps:\n- sweep: {KEYS}"
    with pytest.raises(neurosim.InputError, match=f"yaml:4: .*{words}"):
        neurosim.load(write(text.replace("KEYS", keys)))


@pytest.mark.slow
def test_a_long_chain_can_be_sent_to_another_process():
    chain = neurosim.load({"network": {"layers": [1] * 3000}}).network
    assert pickle.loads(pickle.dumps(chain))["o1"].pre == chain["o1"].pre


@pytest.mark.slow
def test_cores_and_a_local_cluster_give_the_same_runs():
    from distributed import LocalCluster

    def runs(cluster=None):
        sim = neurosim.load(scenario(rate=2))
        sim.sweep(cluster, vary={"hidden": [2, 3]}, seeds=40, epochs=1000, until=0.01)
        return sim.show("runs").rows

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        assert runs(cluster.scheduler_address) == runs()
        assert cluster.scheduler.n_tasks > 0
