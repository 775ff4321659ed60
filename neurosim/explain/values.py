"""The value of a quantity, read from the units."""

from neurosim.errors import DivergenceError, InputError, OrderError
from neurosim.explain.notation import Notation
from neurosim.explain.partials import partial
from neurosim.explain.quantity import PARAMETERS, SWEEP_RESULTS, TOTALS, Quantity
from neurosim.model.scheduler import Scheduler
from neurosim.model.unit import Parameter
from neurosim.training.sweep import Sweep
from neurosim.training.trainer import Trainer

Value = float | list[float]


class State:
    """A trainer, seen through a notation."""

    def __init__(self, trainer: Trainer, notation: Notation) -> None:
        self.trainer, self.notation = trainer, notation
        self.scheduler, self.network = trainer.scheduler, trainer.network
        self.sweep: Sweep | None = None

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
        if group == "epoch":
            return getattr(trainer.last_epoch, score, None)
        return trainer.score(group).score(score)

    def last_sweep(self) -> Sweep:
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
        if quantity.form == "change":
            return "Put `update` first."
        if last is None or (self.scheduler.waiting and self.scheduler.phase == "forward"):
            return "Put `forward` first."
        if quantity.symbol == "row":
            return "The last pass was not on a row of the data."
        if last.d is None:
            return "It needs targets: give the row a `d`."
        if last.settings.rule != "backprop" and quantity.symbol != "delta":
            return f"rule: {last.settings.rule} uses no slopes or gradients. Ask for `change W[…]`."
        return "Put `backward` first."


def parameter_of(scheduler: Scheduler, quantity: Quantity) -> Parameter:
    if quantity.symbol == "W":
        return scheduler.network.weight(*quantity.units)
    return scheduler.network[quantity.units[0]].bias


def read(scheduler: Scheduler, quantity: Quantity) -> Value | None:
    """A quantity of the last pass or update, with the scheduler's signs (θ gives b)."""
    symbol, last = quantity.symbol, scheduler.last
    if quantity.form == "gradient":
        if last is None or last.settings.rule not in (None, "backprop"):
            return None
        if symbol in PARAMETERS and not quantity.share:
            return parameter_of(scheduler, quantity).gradient
        return partial(scheduler, quantity)
    if symbol in PARAMETERS:
        parameter = parameter_of(scheduler, quantity)
        if quantity.form == "change":
            pending = scheduler.phase == "update" and parameter.unit in scheduler.waiting
            return None if pending else parameter.change
        if quantity.form == "old":
            return last.weights[parameter.index] if last else None
        return parameter.value
    if not quantity.units:
        return last.E if last else None
    unit = scheduler.network[quantity.units[0]]
    f = unit.activation
    if symbol == "slope" and unit.slope is None and unit.y is not None and f.slope:
        return scheduler.compute("slope", unit, f.slope, unit.s, unit.y, f.constant)
    value: Value | None = getattr(unit, "y" if symbol == "X" else symbol)
    return value
