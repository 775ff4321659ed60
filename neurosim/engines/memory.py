"""The arrays that the kernel works on."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""Inside the kernel it is a bare pointer."""


class Memory(NamedTuple):
    # For each vector of weights.
    W: Array
    gathered: Array
    carried: Array
    """The optimizer's state."""
    X: Array
    """What the senders passed, kept for the update in blocks that are not dense."""
    partials: Array
    """∂s/∂X, in gates."""
    sender: Array
    learns: Array
    """A bit for each weight that exists and may move."""
    decays: Array
    counted: Array
    """Like `learns`, but for only one use of a tied parameter."""

    # For each vector of units, and where there are tiles for each row of one.
    s: Array
    y: Array
    d: Array
    delta: Array
    back: Array
    """Σ W·δ. A row at a time, each unit has a whole vector of partial sums here."""
    L: Array
    mask: Array
    f: Array
    options: Array
    """Of the units' activations."""
    loss: Array
    """Its place in the repertoire, or −1 for hidden units."""
    real: Array
    """A bit for each unit, as against padding."""

    # The slots of the outputs, and of the units whose outputs the context units hold.
    outputs: Array
    output_vectors: Array
    group_vectors: Array
    droppable: Array
    remembered: Array
    context: Array
    ties: Array
    """For each tied parameter, how many uses it has and then their addresses."""

    x: Array
    targets: Array
    answers: Array
    E: Array
    """This epoch's sum so far, the last epoch's, and the one to stop at."""
    faults: Array
    """0, until a unit leaves its domain."""
    shuffle_state: Array
    dropout_state: Array
    numbers: Array
    """What the optimizer's steps have in common."""
    records: Array
    """Empty. Its type names the repertoire."""
    dgemm: Array
    """The address of BLAS's matrix product. Its type says whether to use it: unsigned for yes."""


def _record(whole: str, real: str) -> np.dtype[np.void]:
    fields = [(name, np.int64) for name in whole.split()]
    return np.dtype(fields + [(name, np.float64) for name in real.split()])


SETUP = _record(
    "inputs contexts outputs output_vectors droppable stride weights ties tile steps_before "
    "rule optimizer batch mean shuffle at_once learning scoring answering "
    "has_targets has_goal in_place direct_loss on_paper corrects",
    "rate l2 sparsity margin dropout clip",
)
"""What stays the same through a run. `stride` is the vectors of units in a row, and
`in_place` says that BLAS can read the inputs where they are, with no copy. `at_once` moves each
weight as soon as it has passed its δ on."""
PROGRESS = _record("position in_turn gathered rows updates epochs", "")
