"""Activation functions y = f(s), each beside its slope f′(s), and the record that joins the two."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from math import inf
from typing import Self

from neurosim.errors import InputError
from neurosim.maths.binding import Bound
from neurosim.maths.primitives import (
    Equation,
    cos,
    exact,
    exp,
    ln,
    ln_1_plus_exp,
    sgn,
    sin,
    tanh,
    σ,
)
from neurosim.model.records import (
    NOT_NEGATIVE,
    POSITIVE,
    Allowed,
    Option,
    RecordSpec,
    RecordWithOptions,
    Registry,
)


@dataclass(frozen=True, eq=False)
class Activation(RecordWithOptions):
    """How a unit's output y follows from its s."""

    y: Equation
    """Of s and the options."""
    slope: Equation | None
    """Of s, y and the options. None for a step, through which nothing can be backpropagated."""
    _: KW_ONLY
    low: float = -inf
    high: float = inf
    threshold: bool = False
    """Whether the function or its slope jumps at s = 0."""
    always_finite: bool = False
    """Whether every finite s has a finite y and slope, so that compiled code need not look."""
    group: str | None = None
    """For softmax, the name that its units share. The outputs' own group is ""."""

    def equations(self) -> Iterator[tuple[Equation, tuple[str, ...]]]:
        yield self.y, ("s", *["L"] * (self.group is not None), *self.options)
        if self.slope:
            yield self.slope, ("s", "y", *self.options)

    @cached_property
    def output(self) -> Bound:
        return Bound(self.y, ["s", *["L"] * (self.group is not None)], self.constants)

    @cached_property
    def derivative(self) -> Bound:
        if self.slope is None:
            raise InputError(f"{self.name} has no slope to follow. Use sigmoid in its place.")
        return Bound(self.slope, ("s", "y"), self.constants)

    def with_options(self, raw: Mapping[str, object]) -> Self:
        if self.group is not None and "group" in raw:
            others = {name: value for name, value in raw.items() if name != "group"}
            return replace(super().with_options(others), group=str(raw["group"]))
        chosen = super().with_options(raw)
        return replace(chosen, low=chosen.constants.get("low", self.low))

    def spec(self) -> RecordSpec:
        return {self.name: {"group": self.group}} if self.group else super().spec()


def sigmoid(s: float, steepness: float) -> float:
    return 1 / (1 + exp(-steepness * s))


def sigmoid_slope(y: float, steepness: float) -> float:
    return steepness * y * (1 - y)


def bipolar_sigmoid(s: float, steepness: float) -> float:
    return 2 / (1 + exp(-steepness * s)) - 1


def bipolar_sigmoid_slope(y: float, steepness: float) -> float:
    return steepness * (1 + y) * (1 - y) / 2


def hyperbolic_tangent(s: float, steepness: float) -> float:
    return tanh(steepness * s)


def hyperbolic_tangent_slope(y: float, steepness: float) -> float:
    return steepness * (1 - y**2)


def linear(s: float, steepness: float) -> float:
    return steepness * s


def linear_slope(steepness: float) -> float:
    return steepness


def relu(s: float) -> float:
    return s if s > 0 else 0.0


def relu_slope(s: float) -> float:
    return 1.0 if s > 0 else 0.0


def leaky_relu(s: float, leak: float) -> float:
    return s if s > 0 else leak * s


def leaky_relu_slope(s: float, leak: float) -> float:
    return 1.0 if s > 0 else leak


def elu(s: float, alpha: float) -> float:
    return s if s > 0 else alpha * (exp(s) - 1)


def elu_slope(s: float, alpha: float) -> float:
    return 1.0 if s > 0 else alpha * exp(s)


def softplus(s: float) -> float:
    return ln_1_plus_exp(s)


def softplus_slope(s: float) -> float:
    return 1 / (1 + exp(-s))


def silu(s: float) -> float:
    return s * σ(s)


def silu_slope(s: float, y: float) -> float:
    return y + σ(s) * (1 - y)


ROOT_2_BY_PI = 0.7978845608028654


def _gelu_tanh(s: float) -> float:
    return tanh(ROOT_2_BY_PI * (s + 0.044715 * s**3))


def gelu(s: float) -> float:
    """The tanh form (Hendrycks and Gimpel, 2016)."""
    return 0.5 * s * (1 + _gelu_tanh(s))


def gelu_slope(s: float) -> float:
    return 0.5 * (1 + _gelu_tanh(s)) + 0.5 * s * (1 - _gelu_tanh(s) ** 2) * ROOT_2_BY_PI * (
        1 + 0.134145 * s**2
    )


def gaussian(s: float) -> float:
    return exp(-s * s)


def gaussian_slope(s: float, y: float) -> float:
    return -2 * s * y


def sine(s: float) -> float:
    return sin(s)


def sine_slope(s: float) -> float:
    return cos(s)


def cosine(s: float) -> float:
    return cos(s)


def cosine_slope(s: float) -> float:
    return -sin(s)


def absolute(s: float) -> float:
    return abs(s)


def absolute_slope(s: float) -> float:
    return sgn(s)


def exponential(s: float) -> float:
    return exp(s)


def exponential_slope(y: float) -> float:
    return y


def logarithm(s: float) -> float:
    return ln(s)


def logarithm_slope(s: float) -> float:
    return 1 / s


def power(s: float, exponent: float) -> float:
    return s**exponent  # type: ignore[no-any-return]


def power_slope(s: float, exponent: float) -> float:
    return exponent * s ** (exponent - 1)  # type: ignore[no-any-return]


def softmax(s: float, L: float) -> float:
    """y = exp(s)/Σ exp(s), from its group's L = ln Σ exp(s)."""
    return exp(s - L)


def softmax_slope(y: float) -> float:
    """With the rest of its group held still."""
    return y * (1 - y)


def step(s: float, low: float, at_threshold: float) -> float:
    return (1.0 if s >= 0 else low) if at_threshold > 0 else (1.0 if s > 0 else low)


def sign(s: float, low: float, at_threshold: float, band: float) -> float:
    """With a band, it is undecided within that distance of 0, as Fausett's perceptron is."""
    return _banded(s, low, band) if band >= 0 else step(s, low, at_threshold)


def _banded(s: float, low: float, band: float) -> float:
    return 1.0 if exact(s - band) > 0 else low if exact(s + band) < 0 else 0.0


def _under_one(value: float) -> bool:
    return value < 1


def _step_options(low: float, at_threshold: str) -> dict[str, Option]:
    return {
        "low": Option(low, Allowed(_under_one, "under 1, the other output. It is usually 0 or -1")),
        "at_threshold": Option(at_threshold, words=("low", "high")),
    }


def _steep(name: str, y: Equation, slope: Equation, low: float, high: float) -> Activation:
    options = {"steepness": Option(1.0, POSITIVE)}
    return Activation(name, y, slope, options=options, low=low, high=high, always_finite=True)


ACTIVATIONS = Registry(
    "activation",
    "{sigmoid: {steepness: 2}}",
    _steep("sigmoid", sigmoid, sigmoid_slope, 0, 1),
    _steep("bipolar_sigmoid", bipolar_sigmoid, bipolar_sigmoid_slope, -1, 1),
    _steep("tanh", hyperbolic_tangent, hyperbolic_tangent_slope, -1, 1),
    _steep("linear", linear, linear_slope, -inf, inf),
    Activation("relu", relu, relu_slope, low=0, threshold=True, always_finite=True),
    Activation(
        "leaky_relu",
        leaky_relu,
        leaky_relu_slope,
        options={"leak": Option(0.01, POSITIVE)},
        threshold=True,
        always_finite=True,
    ),
    Activation("elu", elu, elu_slope, options={"alpha": Option(1.0, POSITIVE)}, threshold=True),
    Activation("softplus", softplus, softplus_slope, low=0),
    Activation("silu", silu, silu_slope),
    Activation("gelu", gelu, gelu_slope),
    Activation("gaussian", gaussian, gaussian_slope, low=0, high=1),
    Activation("sin", sine, sine_slope, low=-1, high=1),
    Activation("cos", cosine, cosine_slope, low=-1, high=1),
    Activation("abs", absolute, absolute_slope, low=0, threshold=True),
    Activation("exp", exponential, exponential_slope, low=0),
    Activation("ln", logarithm, logarithm_slope),
    Activation(
        "power",
        power,
        power_slope,
        options={"exponent": Option(2.0, Allowed(bool, "other than 0"))},
    ),
    Activation("softmax", softmax, softmax_slope, low=0, high=1, always_finite=True, group=""),
    Activation(
        "step",
        step,
        None,
        options=_step_options(0.0, "high"),
        low=0,
        high=1,
        threshold=True,
        always_finite=True,
    ),
    Activation(
        "sign",
        sign,
        None,
        # A band that no user can choose stands for none.
        options=_step_options(-1.0, "low") | {"band": Option(-1.0, NOT_NEGATIVE)},
        low=-1,
        high=1,
        threshold=True,
        always_finite=True,
    ),
)
ActivationSpec = str | Mapping[str, object] | Activation
