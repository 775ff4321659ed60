"""The arrays that the kernel works on."""

from typing import Any, NamedTuple

import numpy as np


class Memory(NamedTuple):
    # For each vector of weights.
    W: Any
    gathered: Any
    change: Any
    first: Any
    """Adam's m, or Rprop's step size."""
    second: Any
    """Adam's v, or the gradient that Rprop kept."""
    X: Any
    """What the senders passed, kept for the update in blocks that are not dense."""
    sender: Any
    learns: Any
    """A bit for each weight that exists and may move."""
    decays: Any

    # For each vector of units, and where there are tiles for each row of one.
    s: Any
    y: Any
    d: Any
    delta: Any
    back: Any
    """Σ W·δ. A row at a time, each unit has a whole vector of partial sums here."""
    constant: Any
    real: Any
    """A bit for each unit, as against padding."""

    # The slots of the outputs, and of the units whose outputs the context units hold.
    outputs: Any
    output_vectors: Any
    remembered: Any
    context: Any
    shared: Any
    """For each shared bias, how many units share it and then their addresses."""

    x: Any
    targets: Any
    answers: Any
    E: Any
    """This epoch's sum so far, the last epoch's, and the one to stop at."""
    shuffle_state: Any
    dgemm: Any
    """The address of BLAS's matrix product. Its type says whether to use it: unsigned for yes."""


def _record(whole: str, real: str) -> Any:
    fields = [(name, np.int64) for name in whole.split()]
    return np.dtype(fields + [(name, np.float64) for name in real.split()])


SETUP = _record(
    "inputs contexts outputs output_vectors stride weights shared tile softmax steps_before "
    "loss rule optimizer batch mean shuffle direct learning scoring answering "
    "has_targets has_goal in_place",
    "rate momentum l2 sparsity margin",
)
"""What stays the same through a run. `stride` is the vectors of units in a row, and
`in_place` says that BLAS can read the inputs where they are, with no copy."""
PROGRESS = _record("position in_turn gathered rows updates epochs", "")
