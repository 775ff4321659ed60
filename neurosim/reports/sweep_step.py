"""The `sweep` step: from what was asked for to the tables of its results."""

from collections.abc import Callable
from functools import partial

from neurosim.errors import within
from neurosim.explain.history import History, observe
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import Quantity
from neurosim.reports.blocks import Block
from neurosim.reports.tables import sweep_tables
from neurosim.training.evaluation import EngineName
from neurosim.training.origin import Origin
from neurosim.training.sweep import Sweep


def prepare(
    keys: object, origin: Origin, seed: int, engine: EngineName, notation: Notation
) -> Callable[[History, str | None], Block]:
    """Check the request now. Return what will run it, here or on a Dask cluster."""
    sweep = Sweep(_with_names_read(keys, notation), origin, seed, engine)
    with within("record"):
        recorded = notation.read_all(sweep.keys.record or []) or [Quantity("epoch.E")]

    def run(history: History, cluster: str | None) -> Block:
        sweep.run(partial(observe, recorded), cluster)
        history.add_sweep(sweep)
        return sweep_tables.results(history.state, sweep)

    return run


def _with_names_read(keys: object, notation: Notation) -> object:
    """`frozen` and `only` may name weights in the course's own notation."""
    if not (isinstance(keys, dict) and isinstance(vary := keys.get("vary"), dict)):
        return keys
    with within("vary"):
        named = {
            key: [notation.learning_keys({key: each})[key] for each in vary[key]]
            for key in vary.keys() & {"frozen", "only"}
            if isinstance(vary[key], list | tuple)
        }
    return keys | {"vary": vary | named}
