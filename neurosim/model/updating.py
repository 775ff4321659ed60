"""From gathered gradients to changes: the batch's mean, clipping, l2, and the optimizer's steps."""

from itertools import repeat

from neurosim.maths.syntax import symbols
from neurosim.model import refinements
from neurosim.model.arithmetic import Arithmetic
from neurosim.model.learners import Learners
from neurosim.model.optimizers import Optimizer
from neurosim.model.settings import Settings
from neurosim.model.unit import Parameter


def common_numbers(settings: Settings, optimizer: Optimizer) -> dict[str, float]:
    """The learning keys and options that an optimizer reads."""
    numbers = {"eta": settings.rate, "momentum": settings.momentum, **optimizer.constants}
    return {symbol: value for symbol, value in numbers.items() if symbol in optimizer.reads}


def starting_state(settings: Settings, optimizer: Optimizer) -> tuple[float, ...]:
    numbers = common_numbers(settings, optimizer)
    return tuple(numbers[at] if isinstance(at, str) else at for at in optimizer.state.values())


class Updater:
    def __init__(self, settings: Settings, learners: Learners) -> None:
        self.settings, self.learners = settings, learners
        self.optimizer = optimizer = settings.optimizer_record
        self.norm: float | None = None
        """Of the last update's gradient, if it was to be clipped."""
        self._numbers = common_numbers(settings, optimizer)
        options = {name: optimizer.option(name) for name in optimizer.options}
        self._state = list(enumerate(optimizer.state.items()))
        self._switches = {name for name, each in options.items() if isinstance(each.default, bool)}
        self._for_all, self._for_each = (
            [(name, equation, symbols(equation)) for name, equation in steps]
            for steps in optimizer.stages
        )

    def begin(self, maths: Arithmetic, rows: int, t: int) -> None:
        """Work out what all the weights' changes have in common."""
        self._rows, self._common = rows, {"t": float(t)}
        common = self._common
        for symbol, value in self._numbers.items():
            common[symbol] = value if symbol in self._switches else maths.setting(symbol, value)
        for name, equation, names in self._for_all:
            common[name] = maths.compute(name, None, equation, *(common[each] for each in names))
        if self.settings.clip:
            g = self.reduced(maths, self.learners.moving)
            self._unclipped = dict(zip(self.learners.moving, g, strict=True))
            self.norm = maths.compute("norm", None, refinements.norm, g)

    def reduced(self, maths: Arithmetic, parameters: list[Parameter]) -> list[float]:
        g = [parameter.gathered for parameter in parameters]
        if self._rows > 1 and self.settings.reduce == "mean":
            return maths.compute_each("mean", parameters, refinements.mean, g, repeat(self._rows))
        return g

    def changes(self, maths: Arithmetic, parameters: list[Parameter]) -> list[float]:
        optimizer = self.optimizer
        lists = {"g": self._gradients(maths, parameters)}
        if "W" in optimizer.reads:
            lists["W"] = [parameter.value for parameter in parameters]
        if "change" in optimizer.reads:
            lists["change"] = [0.0 if p.change is None else p.change for p in parameters]
        for place, (name, start) in self._state:
            first = self._common[start] if isinstance(start, str) else float(start)
            lists[name] = [p.memory[place] if p.memory else first for p in parameters]
        for name, equation, names in self._for_each:
            operands = []
            for each in names:
                operands.append(
                    lists[each] if each in lists else [self._common[each]] * len(parameters)
                )
            lists[name] = maths.compute_each(name, parameters, equation, *operands)
        if optimizer.state:
            memories = zip(*(lists[name] for name in optimizer.state), strict=True)
            for parameter, memory in zip(parameters, memories, strict=True):
                parameter.memory = memory
        return lists["change"]

    def _gradients(self, maths: Arithmetic, parameters: list[Parameter]) -> list[float]:
        settings = self.settings
        if settings.clip:
            g = [self._unclipped[parameter] for parameter in parameters]
            limits = repeat(self.norm), repeat(maths.setting("clip", settings.clip))
            g = maths.compute_each("clipped", parameters, refinements.clipped, g, *limits)
        else:
            g = self.reduced(maths, parameters)
        if settings.l2:
            l2, biases = maths.setting("l2", settings.l2), self.learners.biases
            g = [
                each
                if p in biases
                else maths.compute("decayed", p, refinements.with_decay, each, l2, p.value)
                for p, each in zip(parameters, g, strict=True)
            ]
        return g
