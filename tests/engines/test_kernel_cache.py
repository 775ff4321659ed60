"""Whatever the state of numba and its cache, the answers are the same."""

import errno
import os
import struct

import numba
import numpy as np
import pytest

from neurosim.engines.caching import CachedKernel

LESSON = """
    network: {layers: [2, 2, 1]}
    data: {rows: [{x: [0, 0], d: 0}, {x: [0, 1], d: 1}, {x: [1, 1], d: 0}]}
    steps:
      - train: {epochs: 5}
      - show: weights
    """
SWEEP = LESSON + "  - sweep: {seeds: 8, epochs: 5, vary: {rate: [0.1, 1]}}\n"


def scale(values):
    values[0] *= 1.25


def compiles_to_scale(kind=np.float64):
    """Run `scale` as a new process would, and say whether it had to be compiled."""
    values = np.array([4], kind)
    with numba.core.event.install_recorder("numba:compile") as compiling:
        CachedKernel(scale)(values)
    assert values[0] == 5
    return bool(compiling.buffer)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compiles_to_scale()
    return tmp_path


def test_each_kernel_is_compiled_once(cache):
    assert compiles_to_scale(np.float32)
    assert not compiles_to_scale()
    assert not compiles_to_scale(np.float32)


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[: len(whole) // 2], lambda whole: bytes(len(whole))],
    ids=["empty", "cut short", "zeroed"],
)
def test_a_damaged_file_costs_one_recompile(cache, ending, damage):
    (file,) = cache.rglob(f"*.{ending}")
    file.write_bytes(damage(file.read_bytes()))
    assert compiles_to_scale()
    assert not compiles_to_scale()


def test_damaged_machine_code_is_not_run(cache):
    (file,) = cache.rglob("*.nbc")
    file.write_bytes(file.read_bytes().replace(struct.pack("d", 1.25), struct.pack("d", 1.5)))
    assert compiles_to_scale()


def test_damage_that_cannot_be_removed_is_passed_by(cache):
    (file,) = cache.rglob("*.nbi")
    file.unlink()
    file.mkdir()
    assert compiles_to_scale()


def test_a_full_disk_costs_a_recompile(cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full)
        assert compiles_to_scale(np.float32)
    assert compiles_to_scale(np.float32)


def test_a_function_with_nowhere_to_be_cached_still_runs():
    homeless, values = {}, np.array([4.0])
    exec("def double(values): values[0] *= 2", homeless)
    CachedKernel(homeless["double"])(values)
    assert values[0] == 8


@pytest.mark.slow
def test_the_command_recovers_from_an_emptied_cache(command, write, tmp_path):
    arguments = "run", write(LESSON), "--engine", "compiled"
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    first = command(*arguments, env=environment)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    again = command(*arguments, env=environment)
    assert (again.returncode, again.stdout) == (0, first.stdout)
    assert "Compiling" in again.stderr


@pytest.mark.slow
def test_without_the_compiler_the_objects_train_and_sweep(command, write):
    lesson, environment = write(SWEEP), {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    done = command("run", lesson, "--engine", "compiled", env=environment)
    assert (done.returncode, done.stdout) == (0, command("run", lesson).stdout)
    assert done.stderr.count("NUMBA_DISABLE_JIT") == 1
