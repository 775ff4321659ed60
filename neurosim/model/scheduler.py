"""The scheduler: forward in topological order, backward in reverse, and only then the update."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Literal

from neurosim.errors import OrderError
from neurosim.model import equations as eq
from neurosim.model import perceptrons
from neurosim.model.learners import Learners
from neurosim.model.network import UnitGraph
from neurosim.model.passes import Passes
from neurosim.model.refinements import gather
from neurosim.model.settings import Settings
from neurosim.model.softmax import Softmax, groups_of, order_with
from neurosim.model.structure import check_whole, connections_of
from neurosim.model.unit import Parameter, Unit
from neurosim.model.updating import Updater

Phase = Literal["forward", "backward", "update"]
AT_A_TIME = 4096
"""Parameters to update, so that the lists on the way stay small."""


class Scheduler(Passes):
    """Visits a network's units, a whole phase or one unit at a time.

    With its subclass it has under 30 attributes, since CPython is slower to look up among more.
    """

    learners: Learners

    def __init__(self, network: UnitGraph, settings: Settings) -> None:
        check_whole(network)
        self.network, self.softmax = network, Softmax(groups_of(network))
        self.order = order_with(network, self.softmax.groups)
        self.inputs = [network[name] for name in (*network.fed, *network.context)]
        self.outputs = network.units("O")
        self.computing = [unit for unit in self.order if unit.set != "I"]
        self.connections = connections_of(network)
        for index, connection in enumerate(self.connections):
            connection.index = index
            connection.parameter.change = connection.parameter.memory = None

        self.phase: Phase | None = None
        self.waiting: deque[Unit] = deque()
        """The units that the phase has still to visit."""
        self.E: float | None = None
        self.rows_gathered = self.updates = self.optimizer_steps = 0
        self._asked: Settings | None = None
        self.configure(settings)
        self.clear_units()

    def configure(self, settings: Settings) -> None:
        if settings == (before := self._asked):
            return
        settled = settings.settled(self.network, self.softmax.groups)
        if before is None or settings.which_learn != before.which_learn:
            learners = Learners(self.network, self.order, settled)
        else:
            learners = self.learners
        self._asked, self.settings, self.learners = settings, settled, learners
        self.places = settled.places
        loss, self._rule = settled.loss_record, settled.rule_record.bound
        self.losses = {unit: loss.at(unit, len(self.outputs)) for unit in self.outputs}
        self.updater = Updater(settled, self.learners)

    # Starting a phase lines up its units. `advance` and `finish` then visit them.

    def line_up_forward(
        self, x: Sequence[float], d: Sequence[float] | None, masks: Mapping[Unit, float] | None
    ) -> None:
        for place, unit in enumerate(self.inputs):
            unit.x = x[place]
        for place, target in enumerate(d or ()):
            self.outputs[place].d = target
        for unit, value in masks.items() if masks else ():
            unit.mask = value
        self._has_loss = bool(d) or not self.settings.needs_targets
        self.phase, self.waiting = "forward", deque(self.order)

    def line_up_backward(self) -> None:
        self.phase, self.waiting = "backward", deque(reversed(self.computing))

    def line_up_update(self) -> None:
        self.phase = "update"
        self.updater.begin(self, self.rows_gathered, self.optimizer_steps + 1)
        self.waiting = deque(self.computing)

    def advance(self) -> Unit:
        """Visit the next unit of the phase under way."""
        unit = self.waiting[0]
        self._visit(1)
        return unit

    def finish(self) -> None:
        """Visit the rest."""
        if self.waiting:
            self._visit(len(self.waiting))

    def _visit(self, count: int) -> None:
        waiting = self.waiting
        if self.phase == "forward":
            for _ in range(count):
                self.find_output(unit := waiting[0])
                if unit.set == "O" and self._has_loss:
                    self.find_loss(unit)
                waiting.popleft()
        elif self.phase == "backward":
            for _ in range(count):
                self.backward_unit(waiting[0])
                waiting.popleft()
        elif count == len(self.computing):
            self._update(self.learners.all)  # No unit's update waits for another's.
            waiting.clear()
        else:
            for _ in range(count):
                self._update(self.learners.at[waiting[0]])
                waiting.popleft()
        if not waiting:
            self.close_phase()

    def backward_unit(self, unit: Unit) -> None:
        if self._rule:
            has_margin = self.settings.rule_record.has_margin
            margin = self.setting("margin", self.settings.margin) if has_margin else 0.0
            unit.delta = self.apply("signal", unit, self._rule, unit.e, unit.d, unit.s, margin)
            name = "correction"  # A perceptron's rule descends no gradient of E.
        else:
            unit.slope = self.slope(unit)
            unit.delta, name = self.error_signal(unit, unit.slope), "gradient"
        self.find_gradients(unit, name)
        for tied in self.learners.tied and self.learners.tied_at[unit]:
            self.add_up_shares(tied, name)

    def _update(self, parameters: list[Parameter]) -> None:
        if resting := self.learners.resting:
            for parameter in resting.intersection(parameters):
                parameter.change = 0.0
            parameters = [parameter for parameter in parameters if parameter not in resting]
        moved = perceptrons.moved_exactly if self._rule else eq.moved
        for start in range(0, len(parameters), AT_A_TIME):
            some = parameters[start : start + AT_A_TIME]
            self.move(some, self.updater.changes(self, some), moved)

    def close_phase(self) -> None:
        if self.phase == "update":
            self.rows_gathered = 0
            self.updates += 1
            self.optimizer_steps += 1
        elif self.phase == "backward":
            self._gather()
        elif self._has_loss:
            self.E = self.compute("E", None, eq.total_loss, [unit.E for unit in self.outputs])

    def _gather(self) -> None:
        parameters, holders = self.learners.all, self.learners.holders
        if self.rows_gathered:
            for n, parameter in enumerate(parameters):
                so_far, new = parameter.gathered, holders[n].gradient
                parameter.gathered = self.compute("gathered", parameter, gather, so_far, new)
        else:
            for n, parameter in enumerate(parameters):
                parameter.gathered = holders[n].gradient  # type: ignore[assignment]
        self.rows_gathered += 1

    def require_finished(self, *phases: Phase) -> None:
        if self.waiting and self.phase in phases:
            raise OrderError(
                f"the {self.phase} phase has got as far as {self.waiting[0].name}. "
                f"Finish it with `{self.phase}` first."
            )

    def clear_units(self) -> None:
        if self.phase != "forward":
            for connection in self.connections:
                connection.gradient = None
            for tied in self.learners.tied:
                tied.sum_of_shares = None
        for unit in self.order:
            unit.x = unit.z = unit.s = unit.y = unit.f = unit.mask = None
            unit.d = unit.e = unit.E = unit.slope = unit.delta = None
        self.phase = self.E = None
        self.waiting.clear()
