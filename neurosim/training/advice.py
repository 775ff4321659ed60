"""Why a run is going wrong, in words."""

from collections.abc import Iterator

from neurosim.data.rows import Rows
from neurosim.model.network import UnitGraph
from neurosim.model.recording import RecordingScheduler

LARGE_INPUT = 10


def unreachable_targets(network: UnitGraph, rows: Rows) -> Iterator[str]:
    """A target at a sigmoid's limit can be approached as nearly as one likes, so it passes."""
    said, targets = set(), rows.targets().values()
    for number, unit in enumerate(network.units("O")):
        f = unit.activation
        for target in dict.fromkeys(d[number] for d in targets if d is not None):
            if f in said:
                break
            if f.slope is None and target not in (f.low, f.high, f.output(0)):
                gives, mend = f"only {f.low:g} or {f.high:g}", "step for 0 and 1, sign for -1 and 1"
            elif not f.low <= target <= f.high:
                gives = f"only values from {f.low:g} to {f.high:g}"
                mend = "tanh for -1 to 1, linear for any number"
            else:
                continue
            said.add(f)
            yield (
                f"{unit.name} can never reach its target {target:g}: {f.name} gives {gives}. "
                f"Change the targets or the output's activation ({mend})."
            )


def divergence_cause(scheduler: RecordingScheduler) -> str:
    settings = scheduler.settings
    largest = max(map(abs, scheduler.last.x), default=0) if scheduler.last else 0
    if not scheduler.updates and scheduler.phase != "update":
        return "Nothing has been learnt yet, so the inputs or starting weights are too large."
    rate = f"the rate of {settings.rate:g} is too large"
    if largest > LARGE_INPUT:
        return f"Likely cause: {rate} for inputs as big as {largest:g}. Scale them, or lower it."
    if settings.momentum:
        return f"Likely cause: {rate} with momentum {settings.momentum:g}. Lower either."
    return f"Likely cause: {rate}, so that each update overshoots. Try {settings.rate / 10:g}."
