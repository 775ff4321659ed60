"""The steps that change a simulation, as data, so that the same ones can be made on a copy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from neurosim.data.rows import Row, Rows
from neurosim.errors import InputError, Key
from neurosim.model.settings import Settings
from neurosim.model.structure import Address, connection_at
from neurosim.training import train_loop
from neurosim.training.progress import Watch
from neurosim.training.trainer import Trainer


@dataclass(frozen=True)
class Forward:
    """Present this row, the row with this number, or the next one."""

    row: Row | int | None = None
    dropped: tuple[str, ...] | None = None

    def make(self, trainer: Trainer) -> None:
        trainer.forward(self.row, self.dropped)


@dataclass(frozen=True)
class Backward:
    """Send the error signals back."""

    def make(self, trainer: Trainer) -> None:
        trainer.backward()


@dataclass(frozen=True)
class Update:
    """Apply the gradients that have been gathered."""

    def make(self, trainer: Trainer) -> None:
        trainer.update()


@dataclass(frozen=True)
class Advance:
    """Visit the next units."""

    units: int = 1

    def make(self, trainer: Trainer) -> None:
        for _ in range(self.units):
            trainer.advance()


@dataclass(frozen=True)
class TakeBack:
    """Undo the presenting of a row, so that it comes next again."""

    def make(self, trainer: Trainer) -> None:
        trainer.take_back()


@dataclass(frozen=True)
class UseRows:
    """Give rows to a simulation that has no data."""

    rows: Rows

    def make(self, trainer: Trainer) -> None:
        trainer.use_rows(self.rows)


@dataclass(frozen=True)
class Train:
    """Learn for some epochs or updates."""

    plan: train_loop.Plan
    interrupted_after: int | None = None
    """The count of updates at which Ctrl-C stopped it."""

    def make(self, trainer: Trainer) -> None:
        train_loop.train(trainer, self.plan, watch=Watch(), last_update=self.interrupted_after)


@dataclass(frozen=True)
class Set:
    """Change learning keys, weights or biases."""

    keys: Mapping[str, Any] = field(default_factory=dict)
    """Learning keys, already validated."""
    values: Mapping[Address, float] = field(default_factory=dict)

    def settings(self, before: Settings) -> Settings:
        return replace(before, **self.keys) if self.keys else before

    def check(self, trainer: Trainer, before: Settings) -> Settings:
        """The settings that it would leave, or the reason that it cannot be made."""
        network, groups = trainer.network, trainer.scheduler.softmax.groups
        after = self.settings(before).settled(network, groups) if self.keys else before
        parameters = (connection_at(network, address).parameter for address in self.values)
        if not after.has_biases and any(parameter.is_bias for parameter in parameters):
            raise InputError("there are no biases to set. Change `biases: none` to `fixed` first.")
        if any(getattr(after, key) != getattr(before, key) for key in ("loss", "rule", "shuffle")):
            trainer.check_rows(trainer.data.train, after)
        return after

    def make(self, trainer: Trainer) -> None:
        trainer.scheduler.require_finished("forward", "backward", "update")
        if (settings := self.check(trainer, trainer.settings)) != trainer.settings:
            trainer.configure(settings)
        network = trainer.network
        trainer.assign({connection_at(network, at).parameter: v for at, v in self.values.items()})
        for fold in trainer.folds:
            self.make(fold)


Move = Forward | Backward | Update | Advance | TakeBack | UseRows | Train | Set


class Cue(NamedTuple):
    move: Move
    at: tuple[Key, ...] = ()
    """Its place in a scenario, for errors."""


@dataclass(frozen=True)
class Reset:
    """It ends a run. The next one starts on a new trainer."""


@dataclass(frozen=True)
class Repeat:
    """Part of a script that is followed several times."""

    times: int
    script: "Script"


Script = tuple[Cue | Reset | Repeat, ...]


def unrolled(script: Script) -> Iterator[Cue | Reset]:
    for part in script:
        if isinstance(part, Repeat):
            for _ in range(part.times if part.script else 0):
                yield from unrolled(part.script)
        else:
            yield part


def rows_given(script: Script) -> list[Row]:
    """The rows that are written into `forward` steps, each step's once."""
    rows: list[Row] = []
    for part in script:
        match part:
            case Repeat(_, inside):
                rows += rows_given(inside)
            case Cue(Forward(Row() as row)):
                rows.append(row)
    return rows
