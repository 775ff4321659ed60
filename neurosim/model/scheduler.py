"""The scheduler: forward in topological order, backward in reverse, and only then the update."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from neurosim.errors import OrderError
from neurosim.model import equations as eq
from neurosim.model.network import Network
from neurosim.model.passes import Phases
from neurosim.model.settings import Settings
from neurosim.model.unit import Unit

Phase = Literal["forward", "backward", "update"]
ROWS_KEPT = 6
"""Of a batch, so that its update can be explained."""


@dataclass(slots=True)
class Pass:
    """One row on its way through the network."""

    x: Sequence[float]
    d: Sequence[float] | None
    weights: list[float]
    """The value that each parameter had when the row was presented."""
    settings: Settings
    E: float | None = None
    gathered: bool = False
    number: int | None = None
    """Its row of the data, from 1."""
    serial: int = 0
    """Its place among all the passes, from 1."""
    context_from: int | None = None
    """The serial of the pass that the context units remember, if they have not been emptied."""


@dataclass(slots=True)
class Update:
    """What an update started from. The lists have an entry for each parameter."""

    passes: list[Pass]
    """The first few of its rows."""
    rows: int
    gathered: list[float]
    """Left empty where `passes` has all the rows."""
    weights: list[float]
    carried: list[tuple[Any, Any]]
    """Each one's last change and memory, if the optimizer uses them."""
    settings: Settings
    optimizer_steps: int


class Scheduler(Phases):
    """Visits a network's units, a whole phase or one unit at a time."""

    def __init__(self, network: Network, settings: Settings) -> None:
        super().__init__(network, settings)
        self.order = network.order()
        self.inputs = [network[name] for name in (*network.fed, *network.context)]
        self.remembered = [network[name] for name in network.context.values()]
        self.context = [0.0] * len(self.remembered)
        """What the context units will hold for the next row."""
        self.context_from: int | None = None
        self.passes = 0
        self.learners = [unit for unit in self.order if unit.set != "I"]
        self.parameters = network.parameters()
        for index, parameter in enumerate(self.parameters):
            parameter.index, parameter.change, parameter.memory = index, None, None

        self.phase: Phase | None = None
        self.waiting: deque[Unit] = deque()
        """The units that the phase has still to visit."""
        self.last: Pass | None = None
        self.batch: list[Pass] = []
        self.rows_kept: float = ROWS_KEPT
        self.last_update: Update | None = None
        self.updates = 0
        self.clear()

    # Starting a phase lines up its units. `advance` and `finish` then visit them.

    def start_forward(
        self, x: Sequence[float], d: Sequence[float] | None = None, number: int | None = None
    ) -> None:
        """`x` may leave off the context units, which come last."""
        self.clear()
        if len(x) < len(self.inputs):
            x = [*x, *self.context]
        for unit, value in zip(self.inputs, x, strict=True):
            unit.x = value
        if d is not None:
            for unit, value in zip(self.outputs, d, strict=True):
                unit.d = value
        self.passes += 1
        self.last = Pass(x, d, self.weights(), self.settings, number=number, serial=self.passes)
        self.last.context_from = self.context_from
        self.phase, self.waiting = "forward", deque(self.order)

    def start_backward(self) -> None:
        if not self.can_learn:
            self.settings.check_can_learn(self.network)
            self.can_learn = True
        if self.last is None:
            raise OrderError("backward needs a forward pass. Put `forward` before it.")
        self.require_finished("forward")
        if self.last.d is None:
            raise OrderError("backward needs targets, and this row has none. Give it a `d`.")
        if self.stale:
            raise OrderError("the weights have changed since the last pass. Run `forward` again.")
        then, now = self.last.settings, self.settings
        if (then.loss, then.round) != (now.loss, now.round):
            raise OrderError("loss or round has changed since the last pass. Run `forward` again.")
        if not self.last.gathered:
            self.last.settings = now
            self.phase, self.waiting = "backward", deque(reversed(self.learners))

    def start_update(self) -> None:
        self.require_finished("forward", "backward")
        if not self.rows_gathered:
            raise OrderError("update has no gradients to apply. Put `backward` before it.")
        self.prepare_update()
        remembers = self.settings.momentum or self.settings.optimizer != "sgd"
        self.last_update = Update(
            self.batch,
            self.rows_gathered,
            [w.gathered for w in self.parameters] if self.rows_gathered > len(self.batch) else [],
            self.weights(),
            [(w.change, w.memory) for w in self.parameters] if remembers else [],
            self.settings,
            self.optimizer_steps,
        )
        self.batch = []
        self.phase, self.waiting = "update", deque(self.learners)

    def advance(self) -> Unit:
        """Visit the next unit of the phase under way."""
        unit = self.waiting[0]
        if self.phase == "forward":
            self.forward_unit(unit)
        elif self.phase == "backward":
            self.backward_unit(unit)
        else:
            self.update_unit(unit)
        self.waiting.popleft()
        if not self.waiting:
            self._close_phase()
        return unit

    def finish(self) -> None:
        """Visit the rest."""
        while self.waiting:
            self.advance()

    def _close_phase(self) -> None:
        if self.phase == "update":
            self.rows_gathered = 0
            self.updates += 1
            self.optimizer_steps += 1
            return
        assert self.last is not None
        if self.phase == "backward":
            self._gather()
            self.last.gathered = True
            if len(self.batch) == self.rows_gathered - 1 < self.rows_kept:
                self.batch.append(self.last)
            return
        self.context = [unit.y for unit in self.remembered]  # type: ignore[misc]
        self.context_from = self.last.serial
        if self.last.d is not None:
            self.last.E = self.compute("E", None, eq.total_loss, [o.E for o in self.outputs])

    def _gather(self) -> None:
        if self.rows_gathered:
            for w in self.parameters:
                w.gathered = self.compute("gathered", w, eq.gather, w.gathered, w.gradient)
        else:
            for w in self.parameters:
                w.gathered = w.gradient  # type: ignore[assignment]
        self.rows_gathered += 1

    def require_finished(self, *phases: Phase) -> None:
        if self.waiting and self.phase in phases:
            raise OrderError(
                f"the {self.phase} phase has got as far as {self.waiting[0].name}. "
                f"Finish it with `{self.phase}` first."
            )

    def clear(self) -> None:
        """Forget the last pass."""
        self.require_finished("update")
        for unit in self.order:
            unit.clear()
        self.phase, self.last = None, None
        self.waiting.clear()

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
        self.load(earlier.weights)
        self.configure(earlier.settings)
        self.start_forward(earlier.x, earlier.d)
        self.finish()
        self.last = earlier
        if earlier.gathered:
            for unit in reversed(self.learners):
                self.backward_unit(unit)
            self.load(weights)
            self.configure(settings)
            self.phase = "update"

    def forget_context(self) -> None:
        self.context, self.context_from = [0.0] * len(self.remembered), None

    def load(self, weights: Iterable[float]) -> None:
        for parameter, value in zip(self.parameters, weights, strict=True):
            parameter.value = value

    def weights(self) -> list[float]:
        return [parameter.value for parameter in self.parameters]

    @property
    def rows_applied(self) -> int:
        return self.last_update.rows if self.last_update else 0

    @property
    def stale(self) -> bool:
        """Whether a weight or bias has moved since the last row was presented."""
        return self.last is not None and self.last.weights != self.weights()
