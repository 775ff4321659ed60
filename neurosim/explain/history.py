"""Chosen quantities, kept for some of the updates or epochs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from neurosim.errors import InputError
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import TOTALS, Quantity
from neurosim.explain.values import State, Value
from neurosim.model.network import UnitGraph
from neurosim.model.structure import connections_of
from neurosim.training.engine_choice import Engine
from neurosim.training.moves import Advance, Move, Train, Update
from neurosim.training.train_loop import Outcome, Plan, train
from neurosim.training.trainer import Trainer

if TYPE_CHECKING:
    from neurosim.training.sweep import Sweep

MOST_IN_FULL = 12
"""Up to this many parameters, an update's row holds them all, as a spreadsheet would."""
MOST_FOLLOWED = 600
"""Up to this many, pictures can follow them through training."""
MOST_MOMENTS = 2000
MOST_RUNS = 8
_HELD_OUT = "train.E", "validation.E"


def require_followed(network: UnitGraph) -> None:
    if len(connections_of(network)) > MOST_FOLLOWED:
        raise InputError(f"weights are followed only in networks of up to {MOST_FOLLOWED}.")


@dataclass
class Stretch:
    """Consecutive rows with the same columns."""

    columns: list[Quantity]
    rows: list[list[Value | None]] = field(default_factory=list)
    spaced: bool = False
    """Whether the user chose which rows to keep."""


@dataclass
class Moment:
    """What pictures need of a row of history, whichever columns the user chose."""

    updates: int
    epoch: int
    weights: list[float]
    errors: dict[str, float] = field(default_factory=dict)


class History:
    def __init__(self, state: State, before: "History | None" = None) -> None:
        """`before` is the history that a `reset` has just ended."""
        self.state, self.settings = state, state.trainer.settings
        self.stretches: list[Stretch] = []
        self.trail: list[Moment] = []
        self.earlier: list[History] = [*before.earlier, before][-MOST_RUNS:] if before else []
        if before:
            before.earlier = []
        self.best_epoch: int | None = None
        self.trained_since_sweep = False
        self._follows = len(state.scheduler.connections) <= MOST_FOLLOWED

    def make(self, move: Move) -> None:
        """Make a move, and keep a row if it completes an update."""
        trainer = self.state.trainer
        if isinstance(move, Train):
            self.train(move.plan)
            return
        if isinstance(move, Advance) and move.units > 1:
            for _ in range(move.units):
                self.make(Advance())
            return
        updates = trainer.scheduler.updates
        if isinstance(move, Update | Advance):
            self._mark_start()
        with trainer.diagnosing():
            move.make(trainer)
        if trainer.scheduler.updates > updates:
            self._record_by_hand()

    def train(self, plan: Plan) -> Outcome:
        chosen = self.state.notation.read_all(plan.record) if plan.record else None
        record = partial(self._record_during, self.columns(bool(plan.epochs), chosen), plan.every)
        self._mark_start()
        with self.state.trainer.diagnosing():
            ended = train(self.state.trainer, plan, record)
        self.best_epoch = ended.best_epoch
        return ended

    def add_sweep(self, sweep: "Sweep") -> None:
        self.state.add_sweep(sweep)
        self.trained_since_sweep = False

    def _mark_start(self) -> None:
        """Before an update, so that the trail begins at weights that a `set` may have changed."""
        if not self.trail:
            scheduler = self.state.scheduler
            self.trail.append(Moment(0, 0, scheduler.weights() if self._follows else []))

    def _extend_trail(self, weights: Callable[[], Iterable[float]], settled: bool) -> None:
        trainer, row = self.state.trainer, self.stretches[-1]
        errors: Any = {
            q.symbol: v
            for q, v in zip(row.columns, row.rows[-1], strict=True)
            if q.symbol in _HELD_OUT
        }
        if trainer.last_epoch:
            errors["epoch.E"] = trainer.last_epoch.E
        if settled and trainer.scheduler.last and trainer.scheduler.last.E is not None:
            errors["E"] = trainer.scheduler.last.E
        values = list(map(float, weights())) if self._follows else []
        self.trail.append(Moment(trainer.scheduler.updates, trainer.epoch, values, errors))
        if len(self.trail) > MOST_MOMENTS:
            del self.trail[1:-1:2]
        self.settings, self.trained_since_sweep = trainer.settings, True

    def columns(self, by_epoch: bool, chosen: list[Quantity] | None = None) -> list[Quantity]:
        if by_epoch:
            return _distinct([Quantity("epoch"), *(chosen or self._for_an_epoch())])
        batch = self.state.trainer.batch_size > 1
        return _distinct([Quantity("updates"), *(chosen or self._for_an_update(batch))])

    def _record_by_hand(self) -> None:
        scheduler = self.state.scheduler
        batch = scheduler.rows_applied > 1 or not (scheduler.last and scheduler.last.gathered)
        self.record([Quantity("updates"), *self._for_an_update(batch)])
        self._extend_trail(scheduler.weights, settled=True)

    def _for_an_epoch(self) -> list[Quantity]:
        if "validation" in self.state.trainer.data.sets:
            return [Quantity("epoch.E"), Quantity("train.E"), Quantity("validation.E")]
        if self.state.trainer.settings.follows_gradient:
            return [Quantity("epoch.E")]
        return [Quantity("epoch.sse"), Quantity("epoch.mistakes")]

    def _for_an_update(self, batch: bool) -> list[Quantity]:
        scheduler, trainer = self.state.scheduler, self.state.trainer
        settings = trainer.settings
        if len(scheduler.learners.all) > MOST_IN_FULL + len(scheduler.computing):
            return [Quantity("epoch.E")] if batch else [Quantity("row"), Quantity("E")]
        learnt = scheduler.learners.moving
        old = [Quantity.at(w, "old") for w in learnt]
        changes = [Quantity.at(w, "change") for w in learnt]
        if batch:
            return [Quantity("epoch.E"), *old, *changes]
        x = [Quantity("x", (unit.name,)) for unit in scheduler.inputs]
        symbols = "syd" if settings.needs_targets else "y"
        outputs = [Quantity(symbol, (u.name,)) for u in scheduler.outputs for symbol in symbols]
        loss = [Quantity("E")] if settings.follows_gradient else []
        return [Quantity("row"), *x, *old, *outputs, *loss, *changes]

    def _record_during(self, columns: list[Quantity], every: int | None, engine: Engine) -> None:
        _settle_for(columns, engine)
        self.record(columns, bool(every))
        self._extend_trail(engine.weights, engine.settled)

    def record(self, columns: list[Quantity], spaced: bool = False) -> None:
        if not self.stretches or self.stretches[-1].columns != columns:
            self.stretches.append(Stretch(columns))
        self.stretches[-1].rows.append([self.state.peek(quantity) for quantity in columns])
        self.stretches[-1].spaced |= spaced


def observe(quantities: list[Quantity], trainer: Trainer, engine: Engine) -> list[Value | None]:
    """For a sweep's curves, which are read from other networks than the scenario's own."""
    _settle_for(quantities, engine)
    state = State(trainer, Notation(trainer.network, {}, {}))
    return [state.peek(quantity) for quantity in quantities]


def _settle_for(quantities: list[Quantity], engine: Engine) -> None:
    if any(quantity.symbol not in TOTALS or quantity.symbol == "row" for quantity in quantities):
        engine.settle()


def _distinct(quantities: list[Quantity]) -> list[Quantity]:
    return list(dict.fromkeys(quantities))
