"""Drawing the starting weights."""

import math
from collections.abc import Sequence
from random import Random
from typing import Annotated, Literal

from pydantic import Field, model_validator

from neurosim.errors import InputError, unknown
from neurosim.model.unit import Parameter
from neurosim.validation import Schema

Spread = Annotated[float, Field(ge=0)]


class Init(Schema):
    """How to draw starting values: `glorot`, `he`, `{uniform: 0.01}`, `{normal: 0.1}`, a number."""

    scheme: Literal["glorot", "he"] | None = None
    uniform: Spread | None = None
    normal: Spread | None = None
    constant: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, raw: object) -> object:
        if isinstance(raw, str) and raw.isalpha():
            if raw.lower() in ("uniform", "normal", "constant"):
                raise InputError(f"{raw} needs a size. Write {{{raw}: 0.1}}.")
            if raw.lower() not in ("glorot", "he"):
                raise unknown("init", raw, ["glorot", "he", "uniform", "normal", "constant"])
            return {"scheme": raw.lower()}
        if isinstance(raw, dict) and len(raw) != 1:
            raise InputError("give one way to draw values, such as glorot or {uniform: 0.1}.")
        return {"constant": raw} if isinstance(raw, str | int | float) else raw

    def draw(self, parameter: Parameter, random: Random) -> float:
        use = parameter.uses[0]
        fan_in = len(use.unit.incoming) or 1
        if self.scheme == "glorot":
            fan_out = len(use.source.outgoing) if use.source else 1
            return (2 * random.random() - 1) * math.sqrt(6 / (fan_in + fan_out))
        if self.scheme == "he":
            return random.gauss(0, math.sqrt(2 / fan_in))
        if self.uniform is not None:
            return random.uniform(-self.uniform, self.uniform)
        if self.normal is not None:
            return random.gauss(0, self.normal)
        return self.constant or 0.0


def initialise(parameters: Sequence[Parameter], weights: Init, biases: Init, seed: int) -> bool:
    """Draw each weight and bias that has no value yet. Returns whether there were any."""
    # Separate streams, so that changing how biases start leaves the weights as they were.
    for_weights = Random(f"weights {seed}")
    for_biases = Random(f"biases {seed}") if biases.constant is None else for_weights
    undrawn = [parameter for parameter in parameters if math.isnan(parameter.value)]
    for parameter in undrawn:
        is_bias = parameter.uses[0].source is None and parameter.is_bias
        init, random = (biases, for_biases) if is_bias else (weights, for_weights)
        parameter.value = init.draw(parameter, random)
    return bool(undrawn)


def forget_drawn(parameters: list[Parameter]) -> list[Parameter]:
    """Take back every value that was not given. Returns the same list."""
    for parameter in parameters:
        parameter.value = parameter.value if parameter.given else math.nan
    return parameters
