"""Losses E[o], each beside its own term −∂E[o]/∂y[o]. n is the number of outputs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from neurosim.errors import InputError
from neurosim.maths.binding import Bound
from neurosim.maths.primitives import Equation, exp, ln_sigmoid
from neurosim.maths.syntax import symbols
from neurosim.model.records import Record, Registry
from neurosim.model.unit import Unit

OFFERED = "d", "y", "e", "s", "L"


@dataclass(frozen=True, eq=False)
class Loss(Record):
    """How an output's error E follows from its y and its target d."""

    E: Equation
    own: Equation
    formula: str = ""
    """For the line of conventions, with {E}, {d} and {y} for the course's symbols."""
    direct: Equation | None = None
    """−∂E/∂s, for a loss that is worked from s. The backward pass then uses this, not `own`."""
    by_activation: Mapping[str, "Loss"] = field(default_factory=dict)
    """For a loss of probabilities: its form at each kind of output that gives them."""

    def equations(self) -> Iterator[tuple[Equation, tuple[str, ...]]]:
        for equation in filter(None, (self.E, self.own, self.direct)):
            yield equation, ("d", "y", "e", "s", "n", *["L", "steepness"] * bool(self.direct))

    @cached_property
    def needs_targets(self) -> bool:
        return bool({"d", "e"} & {*symbols(self.E), *symbols(self.own)})

    def form_at(self, unit: Unit) -> "Loss":
        if self.by_activation and unit.activation.name not in self.by_activation:
            raise InputError(
                f"cross-entropy needs outputs that are probabilities, and {unit.name} is "
                f"{unit.activation.name}. Use sigmoid or softmax outputs, or a squared loss.",
                "loss",
            )
        return self.by_activation.get(unit.activation.name, self)

    def at(self, unit: Unit, outputs: int) -> "OutputLoss":
        form, constants = self.form_at(unit), {"n": outputs, **unit.activation.constants}
        direct = form.direct and Bound(form.direct, OFFERED, constants)
        E, own = (Bound(equation, OFFERED, constants) for equation in (form.E, form.own))
        return OutputLoss(E, own, direct)


@dataclass(frozen=True)
class OutputLoss:
    E: Bound
    own: Bound
    direct: Bound | None


def half_squared(e: float) -> float:
    return 0.5 * e**2


def half_squared_own(e: float) -> float:
    return e


def squared(e: float) -> float:
    return e**2


def squared_own(e: float) -> float:
    return 2 * e


def mean_squared(e: float, n: float) -> float:
    return e**2 / n


def mean_squared_own(e: float, n: float) -> float:
    return 2 * e / n


def output(y: float) -> float:
    return y


def output_own() -> float:
    return -1.0


def binary_cross_entropy(d: float, s: float, steepness: float) -> float:
    """−d·ln y − (1 − d)·ln(1 − y), where y = σ(k·s) and so 1 − y = σ(−k·s)"""
    return -d * ln_sigmoid(steepness * s) - (1 - d) * ln_sigmoid(-steepness * s)


def binary_cross_entropy_own(d: float, s: float, steepness: float) -> float:
    """d/y − (1 − d)/(1 − y), from s because y may have rounded to 0 or 1"""
    return (d * (1 + exp(-steepness * s)) if d > 0 else 0.0) - (
        (1 - d) * (1 + exp(steepness * s)) if d < 1 else 0.0
    )


def binary_cross_entropy_direct(e: float, steepness: float) -> float:
    """The slope cancels out."""
    return steepness * e


def softmax_cross_entropy(d: float, s: float, L: float) -> float:
    """−d·ln y, where ln y = s − L"""
    return -d * (s - L)


def softmax_cross_entropy_own(d: float, y: float) -> float:
    return d / y if d > 0 else 0.0


def softmax_cross_entropy_direct(e: float) -> float:
    """Of the whole group's loss, as its targets add up to 1."""
    return e


_BINARY = binary_cross_entropy, binary_cross_entropy_own
_SOFTMAX = softmax_cross_entropy, softmax_cross_entropy_own
LOSSES = Registry(
    "loss",
    "squared",
    Loss("half_squared", half_squared, half_squared_own, "{E} = ½Σ({d} − {y})²"),
    Loss("squared", squared, squared_own, "{E} = Σ({d} − {y})²"),
    Loss("mean_squared", mean_squared, mean_squared_own, "{E} = mean ({d} − {y})²"),
    Loss("output", output, output_own, "{E} = Σ{y} over the outputs"),
    Loss(
        "cross_entropy",
        *_BINARY,
        "{E} = cross-entropy",
        binary_cross_entropy_direct,
        by_activation={
            "sigmoid": Loss("binary", *_BINARY, direct=binary_cross_entropy_direct),
            "softmax": Loss("softmax", *_SOFTMAX, direct=softmax_cross_entropy_direct),
        },
    ),
)
