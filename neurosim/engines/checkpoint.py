"""How far training has got, as one engine hands it to the other."""

from dataclasses import dataclass

from neurosim.engines.scores import Tally


@dataclass
class Counts:
    """How far training has got."""

    position: int
    """How many of this epoch's rows have been presented."""
    epoch: int
    updates: int
    optimizer_steps: int
    last_epoch: Tally | None


@dataclass
class Checkpoint:
    """Where training stands, as one engine hands it to the other."""

    counts: Counts
    order: list[int]
    shuffle_state: int
    dropout_state: int
    tally: Tally
    context: list[float]
    rows_gathered: int

    # These have an entry for each connection, and are empty where there is nothing to tell.
    weights: list[float]
    gathered: list[float]
    """Each one's share of its parameter's."""
    changes: list[float]
    memories: list[tuple[float, ...]]
