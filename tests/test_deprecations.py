"""The suite's own settings: a deprecated call fails if it is ours, and only then."""

import subprocess
import sys
import warnings

import pytest
from matplotlib import MatplotlibDeprecationWarning
from numba.core.errors import NumbaDeprecationWarning

KINDS = [
    DeprecationWarning,
    PendingDeprecationWarning,
    FutureWarning,
    MatplotlibDeprecationWarning,
    NumbaDeprecationWarning,
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "module", ["neurosim.reports.pictures.training_plots", "/clone/neurosim/model/unit"]
)
def test_a_deprecated_call_of_ours_is_an_error(kind, module):
    with pytest.raises(kind):
        warnings.warn_explicit("going", kind, "a.py", 1, module)


@pytest.mark.parametrize("module", ["pandas.core", "/neurosim/.venv/site-packages/numba/core"])
def test_a_deprecated_call_inside_a_library_is_not(module):
    with warnings.catch_warnings(record=True) as caught:
        warnings.warn_explicit("going", DeprecationWarning, "a.py", 1, module)
    assert len(caught) == 1


def test_it_is_an_error_in_a_command_too():
    warn = "warn_explicit('going', DeprecationWarning, 'a.py', 1, 'neurosim.cli.commands')"
    program = [sys.executable, "-c", f"import warnings; warnings.{warn}"]
    done = subprocess.run(program, capture_output=True, text=True, check=False)
    assert done.returncode
    assert "DeprecationWarning: going" in done.stderr
