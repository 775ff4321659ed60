"""Activation functions y = f(s), each beside its slope f′(s).

All take one constant after s, so that the engines can call them alike. A new activation is its two
equations and a record in ACTIVATIONS.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from neurosim.errors import InputError, unknown, within
from neurosim.maths.primitives import exp, tanh
from neurosim.model.unit import finite


def sigmoid(s: float, k: float) -> float:
    return 1 / (1 + exp(-k * s))


def sigmoid_slope(s: float, y: float, k: float) -> float:
    return k * y * (1 - y)


def bipolar_sigmoid(s: float, k: float) -> float:
    return 2 / (1 + exp(-k * s)) - 1


def bipolar_sigmoid_slope(s: float, y: float, k: float) -> float:
    return k * (1 + y) * (1 - y) / 2


def hyperbolic_tangent(s: float, k: float) -> float:
    return tanh(k * s)


def hyperbolic_tangent_slope(s: float, y: float, k: float) -> float:
    return k * (1 - y**2)


def linear(s: float, k: float) -> float:
    return k * s


def linear_slope(s: float, y: float, k: float) -> float:
    return k


def rectifier(s: float, leak: float) -> float:
    return s if s > 0 else leak * s


def rectifier_slope(s: float, y: float, leak: float) -> float:
    return 1.0 if s > 0 else leak


def exponential(s: float, k: float) -> float:
    return exp(s)


def exponential_slope(s: float, y: float, k: float) -> float:
    return y


def softmax(s: float, L: float) -> float:
    """y = exp(s)/Σ exp(s[o]). In place of a constant it takes L = ln Σ exp(s[o])."""
    return exp(s - L)


def step_from_zero(s: float, low: float) -> float:
    return 1.0 if s >= 0 else low


def step_above_zero(s: float, low: float) -> float:
    return 1.0 if s > 0 else low


@dataclass(frozen=True, slots=True)
class Activation:
    """One activation function, with its constant filled in."""

    name: str
    function: Callable[[float, float], float]
    slope: Callable[[float, float, float], float] | None
    """None for a step, through which nothing can be backpropagated."""
    low: float = -inf
    high: float = inf
    option: str | None = "steepness"
    """What users call the constant."""
    constant: float = 1.0
    threshold: bool = False
    """Whether the function or its slope jumps at s = 0."""

    def spec(self) -> str | dict[str, dict[str, Any]]:
        """What `activation` turns back into this.

        >>> activation({"tanh": {"steepness": 2}}).spec(), activation("sign").spec()
        ({'tanh': {'steepness': 2.0}}, 'sign')
        """
        usual = ACTIVATIONS[self.name]
        options: dict[str, Any] = {}
        if self.option and self.constant != usual.constant:
            options[self.option] = self.constant
        if self.function is not usual.function:
            options["at_threshold"] = "high" if self.function is step_from_zero else "low"
        return {self.name: options} if options else self.name

    def __str__(self) -> str:
        spec = self.spec()
        if isinstance(spec, str):
            return spec
        options = (f"{key} {value}".removesuffix(".0") for key, value in spec[self.name].items())
        return f"{self.name} ({', '.join(options)})"


ACTIVATIONS = {
    record.name: record
    for record in [
        Activation("sigmoid", sigmoid, sigmoid_slope, 0, 1),
        Activation("bipolar_sigmoid", bipolar_sigmoid, bipolar_sigmoid_slope, -1, 1),
        Activation("tanh", hyperbolic_tangent, hyperbolic_tangent_slope, -1, 1),
        Activation("linear", linear, linear_slope),
        Activation("relu", rectifier, rectifier_slope, 0, inf, None, 0.0, True),
        Activation("leaky_relu", rectifier, rectifier_slope, -inf, inf, "leak", 0.01, True),
        Activation("exp", exponential, exponential_slope, 0, inf, None),
        # An output's softmax, with the other outputs held still, has the sigmoid's slope.
        Activation("softmax", softmax, sigmoid_slope, 0, 1, None),
        Activation("step", step_from_zero, None, 0, 1, "low", 0.0, True),
        Activation("sign", step_above_zero, None, -1, 1, "low", -1.0, True),
    ]
}
AT_THRESHOLD = {"high": step_from_zero, "low": step_above_zero}

ActivationSpec = str | Mapping[str, Any] | Activation


def activation(spec: ActivationSpec) -> Activation:
    """The activation for `"tanh"`, or for `{"sigmoid": {"steepness": 2}}`."""
    if isinstance(spec, Activation):
        return spec
    if isinstance(spec, str):
        spec = {spec: {}}
    if not isinstance(spec, Mapping) or [isinstance(o, Mapping) for o in spec.values()] != [True]:
        raise InputError("write an activation as a name, or like {sigmoid: {steepness: 2}}.")
    [(name, options)] = spec.items()
    if str(name).lower() not in ACTIVATIONS:
        raise unknown("activation", name, ACTIVATIONS)
    chosen = ACTIVATIONS[name.lower()]
    for option, value in options.items():
        with within(name, option):
            chosen = _with_option(chosen, option, value)
    return chosen


def _with_option(chosen: Activation, option: str, value: Any) -> Activation:
    is_step = chosen.slope is None
    if is_step and option == "at_threshold":
        if str(value) not in AT_THRESHOLD:
            raise unknown("at_threshold", value, AT_THRESHOLD)
        return replace(chosen, function=AT_THRESHOLD[value])
    if option != chosen.option:
        options = [chosen.option, "at_threshold" if is_step else None]
        raise unknown(f"{chosen.name} option", option, filter(None, options))
    constant = finite(value, option)
    if is_step and constant >= 1:
        raise InputError("low must be under 1, the step's other output. It is usually 0 or -1.")
    if not is_step and constant <= 0:
        raise InputError(f"{option} must be above 0.")
    return replace(chosen, constant=constant, low=constant if is_step else chosen.low)
