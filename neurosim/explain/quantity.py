"""What can be asked for."""

from typing import NamedTuple

from neurosim.engines.scores import SET_SCORES
from neurosim.model.unit import Parameter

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

PARAMETERS = ("W", "b", "theta")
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


class Quantity(NamedTuple):
    """`W[i1,h1]` is Quantity("W", ("i1", "h1")). `epoch.E` is Quantity("epoch.E")."""

    symbol: str
    units: tuple[str, ...] = ()
    form: str = ""
    """"gradient" for dE/d…, "change" for what the last update added, "old" for as last used."""
    share: str | None = None
    """The output o of dE[o]/d…"""

    @classmethod
    def of(cls, parameter: Parameter, form: str = "") -> "Quantity":
        if parameter.source:
            return cls("W", (parameter.source.name, parameter.unit.name), form)
        return cls("b", (parameter.unit.name,), form)

    @property
    def plain(self) -> "Quantity":
        return Quantity(self.symbol, self.units)

    @property
    def phase(self) -> str | None:
        """The phase that must have run for it to have a value."""
        if self.symbol in SWEEP_RESULTS:
            return "sweep"
        if self.form == "change" or self.symbol.startswith("epoch."):
            return "update"
        if self.form == "gradient" or self.symbol == "delta":
            return "backward"
        lasting = self.symbol in (*PARAMETERS, *TOTALS) and self.symbol != "row"
        return None if lasting and not self.form else "forward"
