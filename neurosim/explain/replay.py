"""Taking another scheduler through the same updates as a story's."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from neurosim.model.recording import Pass, RecordingScheduler
from neurosim.model.unit import Parameter
from neurosim.training.story import Entry


class Follower(Protocol):
    def assign(self, parameter: Parameter, value: float) -> None: ...
    def present(self, row: Pass, x: Sequence[float]) -> None:
        """`x` leaves off the context units where they follow from the row before."""

    def finish(self) -> None: ...


def reenact(
    scheduler: RecordingScheduler, follower: Follower, entries: Iterable[Entry], looks: bool = False
) -> Iterator[Entry]:
    """Yields each entry once its update is made.

    The scheduler carries its own numbers from one update to the next. It is only handed those that
    the run was given: starting weights, and any that a step set. Without `looks`, that includes
    what context units remember of a row that was only looked at.
    """
    expected: Sequence[float | None] = [None] * len(scheduler.connections)
    fed, previous = len(scheduler.network.fed), 0

    def catch_up(weights: list[float]) -> list[float]:
        if weights != expected:
            for parameter in scheduler.learners.all:
                if weights[at := parameter.uses[0].index] != expected[at]:
                    follower.assign(parameter, weights[at])
        return weights

    for entry in entries:
        update = entry.update
        for row in entry.presented if looks else update.passes:
            scheduler.configure(row.settings)
            expected = catch_up(row.weights)
            follower.present(row, row.x[:fed] if row.context_from == previous else row.x)
            previous = row.serial
            follower.finish()
            if row.gathered:
                scheduler.start_backward()
                follower.finish()
        scheduler.configure(update.settings)
        catch_up(update.weights)
        if update.rows:
            scheduler.forget_like(update)
            scheduler.start_update()
            follower.finish()
        expected = entry.after
        yield entry
