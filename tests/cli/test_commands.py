import json
import os
import signal
import subprocess
import sys

import pytest

import neurosim

ENDLESS = """
network: {layers: [1, 1]}
data: {rows: [{x: 1, d: 1}]}
steps:
  - STEP
"""


def started(path):
    arguments = [sys.executable, "-m", "neurosim", "run", str(path)]
    process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.readline()
    return process


def test_a_lesson_runs_by_name_and_prints_the_same_each_time(command):
    first, second = (
        command("run", "mazur", env=os.environ | {"PYTHONHASHSEED": n, "PYTHONIOENCODING": stream})
        for n, stream in [("1", "utf-8"), ("2", "cp1252")]
    )
    assert (first.returncode, first.stderr) == (0, "")
    assert "0.149780716" in first.stdout
    assert first.stdout == second.stdout


def test_version_list_and_new(command, tmp_path):
    assert command("--version").stdout == f"neurosim {neurosim.__version__}\n"
    assert "han-kamber" in command("list").stdout
    assert command("new", "mazur").returncode == 0
    assert command("run", "mazur.yaml").returncode == 0
    (tmp_path / "mazur.yaml").write_text("my work")
    assert command("new", "mazur").returncode == 2
    assert (tmp_path / "mazur.yaml").read_text() == "my work"


def test_failed_expectations_exit_1_after_the_whole_lesson(command):
    done = command("run", "mazur", "--set", "learning.rate=0.1", "--format", "json")
    last = json.loads(done.stdout)["blocks"][-1]
    assert (done.returncode, last["rows"][0]["quantity"]) == (1, "E")
    assert "w1 is 0.14995614" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["mazr"], "Did you mean 'mazur'"),
        (["mazur.yaml"], "unknown file"),
        (["mazur", "--set", "learning.rat=1"], "Did you mean 'rate'"),
        (["mazur", "--format", "xml"], "'xml' is not one of"),
    ],
)
def test_bad_input_exits_2_with_nothing_on_standard_output(command, arguments, words):
    done = command("run", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_divergence_names_the_step(command):
    done = command("run", "adaline", "--set", "learning.rate=50")
    assert done.returncode == 1
    assert "train diverged: E[o] became inf" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.slow
def test_ctrl_c_leaves_no_traceback(write):
    process = started(write(ENDLESS.replace("STEP", "train: {epochs: 1000000000000}")))
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert b"Traceback" not in errors


def test_a_closed_pipe_leaves_no_traceback(write):
    step = "repeat: {times: 100000, steps: [show: units]}"
    with started(write(ENDLESS.replace("STEP", step))) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_small_lesson_loads_no_heavy_library(command):
    done = command("run", "mazur", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "networkx" in imported
    assert not imported & {"numpy", "pandas", "numba", "matplotlib"}
