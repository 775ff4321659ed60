import os
import pkgutil
import shutil
import signal
import subprocess
import sys
import textwrap
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import neurosim
from neurosim.training.evaluation import Evaluator


def pytest_configure():
    # A background job ignores Ctrl-C, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # setup.cfg's filters do not reach the commands under test, and this variable takes no patterns.
    package = Path(neurosim.__file__).parent
    os.environ["PYTHONWARNINGS"] = ",".join(
        f"error::{kind}Warning:{module.name}"
        for module in pkgutil.walk_packages([str(package / "cli")], "neurosim.cli.")
        for kind in ("Deprecation", "PendingDeprecation", "Future")
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # The quick tier runs each lesson once, on the engine that it would choose.
    for item in items:
        if item.path.suffix == ".yaml" and item.engine != "auto":
            item.add_marker("slow")


def needs(program):
    """Skip a test where an outside program is absent, but never in CI."""
    absent = not shutil.which(program) and not os.environ.get("CI")
    return pytest.mark.skipif(absent, reason=f"needs {program}")


def import_or_skip(module):
    """Import a library of the slow tier. Where it is absent skip the test, but never in CI."""
    return import_module(module) if os.environ.get("CI") else pytest.importorskip(module)


@pytest.fixture
def write(tmp_path):
    """Write a file, dedenting text, and return its path."""

    def write(content, name="lesson.yaml"):
        path = tmp_path / name
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        return path

    return write


@pytest.fixture
def read_table(tmp_path):
    """A network with no hidden units over a file's content, or a frame. Numbers stay raw."""

    def read_table(content, **keys):
        if isinstance(content, str | bytes):
            path = tmp_path / "data"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            content = path
        data = {"file": content, "encode": "raw", **keys}
        return neurosim.load({"network": {"layers": ["auto", "auto"]}, "data": data})

    return read_table


@pytest.fixture
def command(tmp_path):
    """Run the real command in a scratch folder. It must never end in a traceback."""

    def command(*arguments, **options):
        done = subprocess.run(
            [sys.executable, "-m", "neurosim", *map(str, arguments)],
            **{"cwd": tmp_path, "capture_output": True, "encoding": "utf-8", **options},
            check=False,
        )
        assert "Traceback" not in done.stderr
        return done

    return command


@pytest.fixture(params=["objects", "compiled"])
def each_engine(request, monkeypatch):
    """Run a test twice, with `auto` standing for each engine in turn."""
    # Loaded now, so that no test's stand-in for an equation is ever compiled.
    import_module("neurosim.training.compiled_engine")
    original = Evaluator.__init__

    def forced(self, scheduler, data, engine):
        original(self, scheduler, data, request.param if engine == "auto" else engine)

    monkeypatch.setattr(Evaluator, "__init__", forced)


@pytest.fixture
def mazur():
    return neurosim.load("mazur")


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    kind = np.repeat(["ash", "elm", "oak"], [50, 30, 20])
    height = np.repeat([10.0, 20, 30], [50, 30, 20]) + random.normal(0, 3, 100)
    size = random.choice(["small", "medium", "large"], 100)
    return pd.DataFrame({"height": height, "size": size, "price": 100 * height + 7, "kind": kind})
