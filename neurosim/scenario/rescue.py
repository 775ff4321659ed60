"""Keeping what was learnt when a run is stopped."""

from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

from neurosim.errors import NeurosimError
from neurosim.files import holds
from neurosim.scenario.steps import Step
from neurosim.simulation import Simulation
from neurosim.training.progress import uninterrupted


def rescue(sim: Simulation, steps_left: Iterable[Step], stop: KeyboardInterrupt) -> None:
    """Save under the name that this learning was heading for, and say so in a note on `stop`.

    A file of that name may be a finished model, so it is never replaced.
    """
    with uninterrupted():
        end = next((step for step in steps_left if step.name in ("save", "reset")), None)
        if end is None or end.file is None:
            return
        meant, scheduler = end.file, sim.trainer.scheduler
        if not scheduler.updates:
            stop.add_note(f"Nothing had been learnt yet, so {meant} was not written.")
            return
        scheduler.abandon_update()
        stop.add_note(save_beside(sim, meant))


def save_beside(sim: Simulation, meant: Path) -> str:
    """Save under that name if it is free, or else the first like it. Says what was done."""
    endings = chain([".interrupted.json"], (f".interrupted-{n}.json" for n in count(2)))
    names = chain([meant], map(meant.with_suffix, endings))
    try:
        return sim.save(next(name for name in names if not name.exists() or holds(name, b""))).text
    except (NeurosimError, OSError) as error:
        return f"The model could not be saved: {error}"
