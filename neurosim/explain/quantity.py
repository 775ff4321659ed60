"""What can be asked for."""

from typing import NamedTuple

from neurosim.engines.scores import SET_SCORES
from neurosim.model.unit import Connection, Parameter

SYMBOLS = {
    "x": "inputs",
    "X": "passed",
    "W": "weight",
    "b": "bias",
    "theta": "threshold",
    "z": "weighted_sum",
    "s": "state",
    "y": "output",
    "d": "target",
    "e": "error",
    "E": "loss",
    "slope": "derivative",
    "delta": "error_signal",
    "eta": "rate",
    "f": "activation",
}
"""Each symbol with a long name, which still reaches it when a course's name hides the short one."""
GREEK = {"delta": "δ", "theta": "θ", "eta": "η"}

PARAMETERS = ("W", "b", "theta", "parameter")
"""The last is for a named one, whose name stands in place of a unit's. For one use of it, the gate
follows, and then the operand's number if the gate takes it more than once."""
EPOCH_SCORES = ("E", "sse", "mae", "mistakes")
SETS = ("train", "validation", "test", "folds")
TOTALS = (
    "epoch",
    "updates",
    "row",
    *(f"epoch.{score}" for score in EPOCH_SCORES),
    *(f"{name}.{score}" for name in SETS for score in SET_SCORES),
)
SWEEP_RESULTS = tuple(
    f"sweep.{name}"
    for name in ("converged", "diverged", "epochs", *(t for t in TOTALS if t.split(".")[0] in SETS))
)
"""Each takes the number of a setting, as in sweep.converged[2]."""
OF_UNITS = {"f": "forward", "mask": "forward", "mean pull": "backward"}
"""The intermediates that belong to a unit, with their phases. The others belong to an update."""
_KEPT = frozenset((*SYMBOLS, *PARAMETERS, *TOTALS, *SWEEP_RESULTS)) - OF_UNITS.keys()


class Quantity(NamedTuple):
    """`W[i1,h1]` is Quantity("W", ("i1", "h1")). `epoch.E` is Quantity("epoch.E")."""

    symbol: str
    units: tuple[str, ...] = ()
    form: str = ""
    """"gradient" for dE/d…, "batch" for the gradient that the last update used, "change" for what
    it added, "last" for what the one before added, and "old" for as last used."""
    share: str | None = None
    """The unit o of dE[o]/d… or dy[o]/d…"""
    of: str = "E"
    """What it is a derivative of: E or y."""

    @classmethod
    def at(cls, owner: Parameter | Connection, form: str = "") -> "Quantity":
        if isinstance(owner, Parameter):
            return (
                cls("parameter", (owner.name,), form) if owner.name else cls.at(owner.uses[0], form)
            )
        symbol = "b" if owner is owner.unit.bias else "parameter" if owner.unit.gate else "W"
        if symbol == "parameter" and owner.parameter.name:
            operands = owner.unit.incoming
            if sum(each.parameter is owner.parameter for each in operands) > 1:
                return cls(symbol, (*owner.address, str(operands.index(owner) + 1)), form)
        return cls(symbol, owner.address, form)

    def derivative_of(self, top: "Quantity | None") -> "Quantity":
        share = top.units[0] if top and top.units else None
        return Quantity(self.symbol, self.units, "gradient", share, top.symbol if top else "E")

    @property
    def top(self) -> "Quantity | None":
        """What it is a derivative of, unless that is E."""
        return Quantity(self.of, (self.share,)) if self.share else None

    @property
    def is_parameter(self) -> bool:
        return self.symbol in PARAMETERS

    @property
    def is_named(self) -> bool:
        """Whether it is of a named parameter as a whole, and not of one use."""
        return self.symbol == "parameter" and len(self.units) == 1

    @property
    def is_intermediate(self) -> bool:
        """Whether it is a number on the way, such as f[h], g[v,u], norm or an optimizer's state."""
        return self.form == "last" or self.symbol not in _KEPT

    @property
    def plain(self) -> "Quantity":
        return Quantity(self.symbol, self.units)

    @property
    def phase(self) -> str | None:
        """The phase that must have run for it to have a value."""
        if self.symbol.startswith("sweep."):
            return "sweep"
        if self.is_intermediate:
            return OF_UNITS.get(self.symbol, "update")
        if self.form in ("change", "batch") or self.symbol.startswith("epoch."):
            return "update"
        if (self.form == "gradient" and self.of == "E") or self.symbol == "delta":
            return "backward"
        lasting = self.is_parameter or (self.symbol in TOTALS and self.symbol != "row")
        return None if lasting and not self.form else "forward"
