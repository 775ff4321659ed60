"""The value of a quantity, read from the units."""

from typing import TYPE_CHECKING

from neurosim.errors import DivergenceError, DomainError, InputError, OrderError
from neurosim.explain.intermediates import intermediate
from neurosim.explain.notation import Notation
from neurosim.explain.partials import Derivatives, uses_of
from neurosim.explain.quantity import SWEEP_RESULTS, TOTALS, Quantity
from neurosim.model import refinements
from neurosim.model.recording import RecordingScheduler
from neurosim.model.structure import connection_at
from neurosim.model.unit import Parameter
from neurosim.training.trainer import Trainer

if TYPE_CHECKING:
    from neurosim.training.sweep import Sweep

Value = float | list[float]


class State:
    """A trainer, seen through a notation."""

    def __init__(self, trainer: Trainer, notation: Notation) -> None:
        self.trainer, self.notation = trainer, notation
        self.scheduler, self.network = trainer.scheduler, trainer.network
        self.sweep: Sweep | None = None

    def add_sweep(self, sweep: "Sweep") -> None:
        self.sweep = sweep

    def value(self, quantity: Quantity) -> Value:
        """Raises an error that names the missing step, if there is one."""
        value = self.peek(quantity)
        if value is None:
            name = self.notation.name(quantity)
            raise OrderError(f"{name} has not been computed yet. {self._missing(quantity)}")
        return value

    def number(self, quantity: Quantity) -> float:
        value = self.value(quantity)
        if isinstance(value, list):
            name = self.notation.name(quantity)
            raise InputError(f"{name} is a list of inputs. Ask for one of them with X[v,u].")
        return value

    def peek(self, quantity: Quantity) -> Value | None:
        """None where it has not been computed."""
        if quantity.symbol in TOTALS:
            return self._total(*quantity.symbol.split("."))
        if quantity.symbol in SWEEP_RESULTS:
            return self._swept(quantity)
        try:
            value = read(self.scheduler, quantity)
        except DomainError:
            raise
        except DivergenceError:
            name = self.notation.name(quantity)
            raise InputError(
                f"{name} is too large to hold. Ask for δ, which stays finite."
            ) from None
        if isinstance(value, list):
            return list(value)
        return None if value is None else self.notation.sign(quantity) * value + 0.0

    def _total(self, group: str, score: str = "") -> float | None:
        trainer = self.trainer
        if not score:
            counts = {"epoch": trainer.epoch, "updates": self.scheduler.updates}
            return counts.get(group, trainer.row_number)
        if (tally := trainer.last_epoch if group == "epoch" else trainer.score(group)) is None:
            return None
        if score != "E" and not tally.outputs:
            raise InputError(
                f"{group}.{score} needs targets. Without them there is only {group}.E."
            )
        return float(getattr(tally, score)) if group == "epoch" else tally.score(score)

    def last_sweep(self) -> "Sweep":
        if self.sweep is None:
            raise OrderError("there has been no sweep yet. Put `sweep` first.")
        return self.sweep

    def _swept(self, quantity: Quantity) -> float:
        settings, number = self.last_sweep().settings, int(quantity.units[0])
        if number > len(settings):
            raise InputError(f"the sweep has no setting {number}: it has {len(settings)}.")
        result = settings[number - 1].result(quantity.symbol.removeprefix("sweep."))
        if result is None:
            raise InputError(f"no run of the sweep gives {self.notation.name(quantity)}.")
        return result

    def _missing(self, quantity: Quantity) -> str:
        last = self.scheduler.last
        if quantity.symbol.startswith("epoch."):
            return "It needs a whole epoch: put `train: {epochs: 1}` first."
        if quantity.phase == "update":
            return "Put `update` first."
        if last is None or (self.scheduler.waiting and self.scheduler.phase == "forward"):
            return "Put `forward` first."
        if quantity.symbol == "row":
            return "The last pass was not on a row of the data."
        if not last.has_loss or (last.d is None and quantity.symbol in ("d", "e")):
            return "It needs targets: give the row a `d`."
        if not last.settings.follows_gradient and quantity.symbol != "delta":
            return f"rule: {last.settings.rule} uses no slopes or gradients. Ask for `change W[…]`."
        return "Put `backward` first."


def parameter_of(scheduler: RecordingScheduler, quantity: Quantity) -> Parameter:
    return connection_at(scheduler.network, quantity.units).parameter


def read(scheduler: RecordingScheduler, quantity: Quantity) -> Value | None:
    """A quantity of the last pass or update, with the scheduler's signs (θ gives b)."""
    symbol, last = quantity.symbol, scheduler.last
    if quantity.is_intermediate:
        return intermediate(scheduler, quantity)
    if quantity.form == "gradient":
        if last is None or not (last.settings.follows_gradient or quantity.of == "y"):
            return None
        if quantity.is_parameter and not quantity.top:
            uses = uses_of(scheduler, quantity)
            return (
                uses[0].parameter.gradient if uses is uses[0].parameter.uses else uses[0].gradient
            )
        return Derivatives(scheduler, quantity.top).by(quantity)
    if quantity.is_parameter:
        return _of_parameter(scheduler, quantity)
    if not quantity.units:
        return last.E if last else None
    unit = scheduler.network[quantity.units[0]]
    if symbol == "slope" and unit.y is not None and unit.activation.slope:
        return Derivatives(scheduler, None).slope(unit)
    value: Value | None = getattr(unit, "y" if symbol == "X" else symbol)
    return value


def is_waiting(scheduler: RecordingScheduler, parameter: Parameter) -> bool:
    """Whether the update under way has still to come to it."""
    waiting = scheduler.waiting if scheduler.phase == "update" else ()
    return bool(waiting) and all(use.unit in waiting for use in parameter.uses)


def _of_parameter(scheduler: RecordingScheduler, quantity: Quantity) -> float | None:
    connection = connection_at(scheduler.network, quantity.units)
    parameter, last, update = connection.parameter, scheduler.last, scheduler.last_update
    if quantity.form == "change":
        return None if is_waiting(scheduler, parameter) else parameter.change
    if quantity.form == "old":
        return last.weights[connection.index] if last else None
    if quantity.form != "batch":
        return parameter.value
    if update is None or not update.settings.follows_gradient:
        return None
    g = update.gathered[connection.index]
    if update.rows > 1 and update.settings.reduce == "mean":
        return scheduler.compute("mean", parameter, refinements.mean, g, update.rows)
    return g
