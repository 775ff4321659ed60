"""What each pass and update started from, so that it can be explained, and the checks of order."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from neurosim.errors import OrderError
from neurosim.model.network import UnitGraph
from neurosim.model.scheduler import Scheduler
from neurosim.model.settings import Settings, droppable
from neurosim.model.unit import Unit

ROWS_KEPT = 6
"""Of a batch, so that its update can be explained."""


@dataclass(slots=True)
class Pass:
    """One row on its way through the network."""

    x: Sequence[float]
    d: Sequence[float] | None
    weights: list[float]
    """The value on each connection when the row was presented."""
    settings: Settings
    dropped: Collection[str] | None = None
    """The units that dropout left out, if it was on."""
    E: float | None = None
    gathered: bool = False
    number: int | None = None
    """Its row of the data, from 1."""
    serial: int = 0
    """Its place among all the passes, from 1."""
    context_from: int | None = None
    """The serial of the pass that the context units remember, if they have not been emptied."""

    @property
    def has_loss(self) -> bool:
        return self.d is not None or not self.settings.needs_targets


@dataclass(slots=True)
class UpdateStart:
    """What an update started from. The lists have an entry for each connection."""

    passes: list[Pass]
    """The first few of its rows."""
    rows: int
    gathered: list[float]
    weights: list[float]
    changes: list[float | None]
    """The last ones. This and `memories` are empty if the optimizer has no use for them."""
    memories: list[tuple[float, ...] | None]
    settings: Settings
    optimizer_steps: int


class RecordingScheduler(Scheduler):
    rows_kept: float = ROWS_KEPT

    def __init__(self, network: UnitGraph, settings: Settings) -> None:
        super().__init__(network, settings)
        self.remembered = [network[name] for name in network.context.values()]
        self.droppable = droppable(network)
        self.context = [0.0] * len(self.remembered)
        """What the context units will hold for the next row."""
        self.context_from: int | None = None
        self.passes = 0
        self.last: Pass | None = None
        self.batch: list[Pass] = []
        self.last_update: UpdateStart | None = None

    def start_forward(
        self,
        x: Sequence[float],
        d: Sequence[float] | None = None,
        number: int | None = None,
        dropped: Collection[str] | None = None,
    ) -> None:
        """`x` may leave off the context units, which come last."""
        self.clear()
        if len(x) < len(self.inputs):
            x = [*x, *self.context]
        self.passes += 1
        place = number, self.passes, self.context_from
        self.last = Pass(x, d, self.weights(), self.settings, dropped, None, False, *place)
        self.line_up_forward(x, d, None if dropped is None else self.masks(dropped))

    def masks(self, dropped: Collection[str]) -> dict[Unit, float]:
        return {unit: float(unit.name not in dropped) for unit in self.droppable}

    def start_backward(self) -> None:
        self.settings.check_can_learn(self.network)
        if self.last is None:
            raise OrderError("backward needs a forward pass. Put `forward` before it.")
        self.require_finished("forward")
        if not self.last.has_loss:
            raise OrderError(
                "backward needs targets, and this row has none. Give it a `d`, or for the outputs' "
                "own gradient write `loss: output`."
            )
        if self.stale:
            raise OrderError("the weights have changed since the last pass. Run `forward` again.")
        then, now = self.last.settings, self.settings
        if then is not now and (then.loss, then.round) != (now.loss, now.round):
            raise OrderError("loss or round has changed since the last pass. Run `forward` again.")
        if then.dropout != now.dropout:
            raise OrderError("dropout has changed since the last pass. Run `forward` again.")
        if not self.last.gathered:
            self.last.settings = now
            self.line_up_backward()

    def start_update(self, weights: list[float] | None = None) -> None:
        """`weights` are the present ones, for a caller that has them at hand."""
        self.require_finished("forward", "backward")
        if not self.rows_gathered:
            raise OrderError("update has no gradients to apply. Put `backward` before it.")
        self.line_up_update()
        parameters, optimizer = self.learners.by_connection, self.updater.optimizer
        self.last_update = UpdateStart(
            self.batch,
            self.rows_gathered,
            [parameter.gathered for parameter in parameters],
            weights or self.weights(),
            [p.change for p in parameters] if "change" in optimizer.reads else [],
            [p.memory for p in parameters] if optimizer.state else [],
            self.settings,
            self.optimizer_steps,
        )
        self.batch = []

    def close_phase(self) -> None:
        super().close_phase()
        if self.last and self.phase == "backward":
            self.last.gathered = True
            if len(self.batch) == self.rows_gathered - 1 < self.rows_kept:
                self.batch.append(self.last)
        elif self.last and self.phase == "forward":
            if self.remembered:
                self.context = [unit.y for unit in self.remembered if unit.y is not None]
            self.context_from, self.last.E = self.last.serial, self.E

    def clear(self) -> None:
        """Forget the last pass."""
        self.require_finished("update")
        self.clear_units()
        self.last = None

    def take_back(self) -> None:
        """Forget the last pass, and what the context units remember of it."""
        if last := self.last:
            self.context = list(last.x[len(self.inputs) - len(self.remembered) :])
            self.context_from = last.context_from
        self.clear()

    def recall(self, earlier: Pass) -> None:
        """Have the units hold an earlier pass again. Nothing is learnt from it a second time."""
        if self.last is earlier and not self.waiting:
            return
        weights, settings = self.weights(), self.settings
        self.configure(earlier.settings)
        self.load(earlier.weights)
        self.start_forward(earlier.x, earlier.d, dropped=earlier.dropped)
        self.finish()
        self.last = earlier
        if earlier.gathered:
            for unit in reversed(self.computing):
                self.backward_unit(unit)
            self.configure(settings)
            self.load(weights)
            self.phase = "update"

    def restore(self, weights: Iterable[float]) -> None:
        """Go back to earlier weights, to which the last pass and update do not belong."""
        self.clear()
        self.load([float(value) for value in weights])
        self.restart_optimizer()
        self.last_update = None
        for parameter in self.learners.all:
            parameter.change = None

    def abandon_update(self) -> None:
        """Undo an update that is half made. It may have stopped between two weights of a unit."""
        if self.phase == "update" and self.waiting and self.last_update:
            self.waiting.clear()
            self.restore(self.last_update.weights)

    def keep_every_row(self) -> None:
        self.rows_kept = math.inf

    def forget_like(self, update: UpdateStart) -> None:
        """Forget what another run had by then, as after a change of optimizer."""
        self.optimizer_steps = update.optimizer_steps
        for parameter in self.learners.all:
            if update.changes and update.changes[parameter.uses[0].index] is None:
                parameter.change = None
            if update.memories and update.memories[parameter.uses[0].index] is None:
                parameter.memory = None

    def skip_to(self, updates: int, optimizer_steps: int) -> None:
        self.updates, self.optimizer_steps, self.last_update = updates, optimizer_steps, None

    def resume(
        self,
        weights: list[float],
        changes: list[float],
        memories: list[tuple[float, ...]],
        context: list[float],
    ) -> None:
        """Take over from another engine. An empty list changes nothing."""
        self.clear()
        self.load(weights)
        self.context = context
        for parameter in self.learners.moving if changes else ():
            parameter.change = changes[parameter.uses[0].index]
        for parameter in self.learners.moving if memories else ():
            parameter.memory = memories[parameter.uses[0].index]

    def resume_batch(self, rows: int, shares: list[float], first_passes: list[Pass]) -> None:
        self.rows_gathered, self.batch = rows, first_passes
        for parameter in self.learners.all if rows else ():
            parameter.gathered = shares[parameter.uses[0].index]
        for parameter in self.learners.tied if rows else ():
            parameter.gathered = sum(shares[use.index] for use in parameter.uses)

    def restart_optimizer(self) -> None:
        self.optimizer_steps = 0
        for parameter in self.learners.all:
            parameter.memory = None

    def forget_context(self) -> None:
        self.context, self.context_from = [0.0] * len(self.remembered), None

    def load(self, weights: Sequence[float]) -> None:
        for parameter in self.learners.all:
            parameter.value = weights[parameter.uses[0].index]

    def weights(self) -> list[float]:
        return [parameter.value for parameter in self.learners.by_connection]

    @property
    def rows_applied(self) -> int:
        return self.last_update.rows if self.last_update else 0

    @property
    def stale(self) -> bool:
        """Whether a weight or bias has moved since the last row was presented."""
        return self.last is not None and self.last.weights != self.weights()
