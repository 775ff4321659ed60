"""Signals and closed pipes lose no model, and leave no worker."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import joblib
import pytest

import neurosim
from neurosim.training.progress import Watch

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")

ENDLESS = {"train": {"epochs": 10**9}}
ROWS = "a,b,kind\n" + "".join(f"{n % 7}.5,{n % 5}.25,{'xy'[n % 7 > 3]}\n" for n in range(40))
SIGNALLED_IN_TRAINING = """
import signal, sys
from neurosim.cli import main
from neurosim.training.progress import Watch

number = int(sys.argv.pop(1))
Watch.reached = lambda _, done: done == 3 and signal.raise_signal(number)
signal.signal(number, signal.SIG_DFL)
main()
"""
SHARING = """
import os, time
from neurosim.training.workers import spread

list(spread([lambda _: (os.write(1, b"GO\\n"), time.sleep(600))] * 2, True, "objects", None))
"""


def xor(*steps):
    rows = [{"x": [a, b], "d": a ^ b} for a in (0, 1) for b in (0, 1)]
    keys = {"network": {"layers": [2, 2, 1]}, "data": {"rows": rows}}
    return keys | {"learning": {"batch": "all"}, "steps": list(steps)}


def weights(sim):
    return [(unit.b, dict(unit.pre)) for unit in sim.network]


def after(epochs):
    return weights(neurosim.run(xor({"train": {"epochs": epochs}})))


def models(folder):
    return {path.name: weights(neurosim.load(path)) for path in folder.glob("*.json")}


@pytest.fixture
def python(tmp_path):
    """A process in a group of its own, none of which outlives the test."""

    @contextmanager
    def started(*arguments, **options):
        with subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
            cwd=tmp_path,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)

    return started


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def wait_for_go(process):
    assert "GO\n" in iter(process.stdout.readline, "")


@pytest.fixture
def stopped(monkeypatch, tmp_path):
    """Run steps from Python, with Ctrl-C at the third epoch of any training."""

    def stopped(*steps):
        with monkeypatch.context() as patch:
            # There is a bar on a terminal, and once another test has loaded Jupyter's kernel.
            for watch in (Watch, *Watch.__subclasses__()):
                patch.setattr(watch, "reached", lambda _, n: n == 3 and ctrl_c())
            with pytest.raises(KeyboardInterrupt) as stop:
                neurosim.run(xor(*steps), tmp_path, "objects")
        return " ".join(getattr(stop.value, "__notes__", ()))

    return stopped


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_keeps_what_train_had_learnt(python, write, tmp_path, name):
    write(ROWS, "rows.csv")
    number = int(getattr(signal, name))
    options = "train rows.csv --hidden 2 --epochs 999999999 --engine objects --save m.json"
    with python("-c", SIGNALLED_IN_TRAINING, number, *options.split()) as process:
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 128 + number
    assert errors.strip() == "Interrupted. Saved the model to m.json."
    model = neurosim.load(tmp_path / "m.json").network
    assert any(model[name].b for name in model.O)


def test_the_model_takes_the_name_of_the_next_save(stopped, tmp_path):
    two = {"train": {"epochs": 2}}
    stopped(two, {"save": "a.json"}, "reset", ENDLESS, {"save": "b.json"}, two, {"save": "c.json"})
    # The update in hand when the stop is seen belongs to the fourth epoch.
    assert models(tmp_path) == {"a.json": after(2), "b.json": after(4)}


def test_learning_that_a_reset_would_discard_takes_no_later_name(stopped, tmp_path):
    stopped(ENDLESS, "reset", {"train": {"epochs": 2}}, {"save": "second.json"})
    assert not models(tmp_path)


def test_a_stop_replaces_no_model_whether_finished_or_not(stopped, tmp_path):
    neurosim.run(xor({"train": {"epochs": 1}}, {"save": "m.json"}), tmp_path)
    stopped(ENDLESS, {"save": "m.json"})
    note = stopped({"train": {"epochs": 2}}, ENDLESS, {"save": "m.json"})
    assert note.endswith("m.interrupted-2.json.")
    assert models(tmp_path) == {
        "m.json": after(1),
        "m.interrupted.json": after(4),
        "m.interrupted-2.json": after(6),
    }


def test_an_empty_file_is_no_earlier_model(stopped, write, tmp_path):
    write("", "m.json")
    stopped(ENDLESS, {"save": "m.json"})
    assert models(tmp_path) == {"m.json": after(4)}


@pytest.mark.parametrize("learnt", [0, 2])
def test_half_an_update_is_never_saved(monkeypatch, tmp_path, learnt):
    monkeypatch.setattr(neurosim.Simulation, "say", lambda *_: ctrl_c())
    first = [{"train": {"epochs": learnt}}] * bool(learnt)
    batch = ["forward", "backward"] * 4
    steps = *first, *batch, {"advance": 2}, {"say": "stop"}, {"save": "m.json"}
    with pytest.raises(KeyboardInterrupt):
        neurosim.run(xor(*steps), tmp_path)
    assert models(tmp_path) == ({"m.json": after(learnt)} if learnt else {})


@pytest.mark.parametrize(
    "step",
    [
        {"repeat": {"times": 300_000, "steps": ["forward", "backward", "update"]}},
        {"sweep": {"seeds": 4, "epochs": 10**8}},
    ],
)
@pytest.mark.slow
def test_a_stop_in_any_step_keeps_the_model(python, write, tmp_path, step):
    write(json.dumps(xor({"train": {"epochs": 2}}, {"say": "GO"}, step, {"save": "m.json"})))
    with python("-m", "neurosim", "run", "lesson.yaml", "--engine", "objects") as process:
        wait_for_go(process)
        process.terminate()
        process.communicate(timeout=120)
    assert (process.returncode, list(models(tmp_path))) == (143, ["m.json"])


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="one core has no workers")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.slow
def test_workers_end_with_their_parent(python, name):
    with python("-c", SHARING) as process:
        wait_for_go(process)
        process.send_signal(getattr(signal, name))
        # The workers hold the same pipes, which end only when they all have.
        process.communicate(timeout=60)
    assert process.returncode == -getattr(signal, name)


@pytest.fixture
def unread(python):
    """The status of a command whose output and errors go to a pipe that nobody reads."""

    def unread(*arguments):
        reading, writing = os.pipe()
        os.close(reading)
        with python("-m", "neurosim", *arguments, stdout=writing, stderr=writing) as process:
            os.close(writing)
            return process.wait(120)

    return unread


@pytest.mark.slow
def test_train_goes_on_to_its_end_behind_a_closed_pipe(unread, command, write, tmp_path):
    write(ROWS, "rows.csv")
    train = "train", "rows.csv", "--hidden", 2, "--epochs", 3, "--save"
    assert unread(*train, "piped.json") == command(*train, "seen.json").returncode == 0
    assert (tmp_path / "piped.json").read_bytes() == (tmp_path / "seen.json").read_bytes()


def test_a_closed_pipe_ends_only_scenarios_that_write_nothing(unread, write, tmp_path):
    write(json.dumps(xor(ENDLESS)), "shows.yaml")
    write(json.dumps(xor({"train": {"epochs": 5}}, {"show": "weights"}, {"save": "m.json"})))
    assert unread("run", "shows.yaml", "lesson.yaml") == 141
    assert models(tmp_path) == {"m.json": after(5)}


def test_output_that_is_closed_from_the_start_loses_no_model(command, write, tmp_path):
    write(json.dumps(xor({"train": {"epochs": 5}}, {"save": "m.json"})))
    assert command("run", "lesson.yaml", preexec_fn=lambda: os.close(1)).returncode == 0
    assert models(tmp_path) == {"m.json": after(5)}
