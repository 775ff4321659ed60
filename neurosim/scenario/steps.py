"""A scenario's steps, once they have been checked and are ready to run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from neurosim.errors import Key
from neurosim.reports.blocks import Block
from neurosim.training import moves

Action = Callable[[], Block | None]


@dataclass(frozen=True)
class Step:
    """One item of a scenario's `steps`."""

    name: str
    at: tuple[Key, ...]
    action: Action
    file: Path | None = None
    """What it writes."""
    move: moves.Move | moves.Reset | None = None
    """For a step that changes the simulation."""


@dataclass(frozen=True)
class Loop:
    """A `repeat` step."""

    times: int
    steps: "list[Step | Loop]"


def unrolled(steps: list[Step | Loop]) -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Step):
            yield step
        else:
            for _ in range(step.times):
                yield from unrolled(step.steps)


def distinct(steps: list[Step | Loop]) -> Iterator[Step]:
    """Each step once, however often it is repeated."""
    for step in steps:
        yield from [step] if isinstance(step, Step) else distinct(step.steps)


def script_of(steps: list[Step | Loop]) -> moves.Script:
    script: list[moves.Cue | moves.Reset | moves.Repeat] = []
    for step in steps:
        if isinstance(step, Loop):
            script.append(moves.Repeat(step.times, script_of(step.steps)))
        elif isinstance(step.move, moves.Reset):
            script.append(step.move)
        elif step.move:
            script.append(moves.Cue(step.move, step.at))
    return tuple(script)
