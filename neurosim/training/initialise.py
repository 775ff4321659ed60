"""All that is random: starting weights and the order of rows. The seed decides both."""

import math
from collections.abc import Iterable, MutableSequence
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from neurosim.errors import InputError, unknown
from neurosim.model.network import Network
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
    def _shorthand(cls, raw: Any) -> Any:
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
        fan_in = max(len(parameter.unit.incoming), 1)
        if self.scheme == "glorot":
            fan_out = len(parameter.source.outgoing) if parameter.source else 1
            return random.uniform(-1, 1) * math.sqrt(6 / (fan_in + fan_out))
        if self.scheme == "he":
            return random.gauss(0, math.sqrt(2 / fan_in))
        if self.uniform is not None:
            return random.uniform(-self.uniform, self.uniform)
        if self.normal is not None:
            return random.gauss(0, self.normal)
        return self.constant or 0.0


def initialise(parameters: Iterable[Parameter], weights: Init, biases: Init, seed: int) -> bool:
    """Draw each weight and bias that has no value yet. Returns whether there were any."""
    # Separate streams, so that changing how biases start leaves the weights as they were.
    for_weights = Random(f"weights {seed}")
    for_biases = Random(f"biases {seed}") if biases.constant is None else for_weights
    undrawn = [parameter for parameter in parameters if math.isnan(parameter.value)]
    for parameter in undrawn:
        init, random = (weights, for_weights) if parameter.source else (biases, for_biases)
        parameter.value = init.draw(parameter, random)
    return bool(undrawn)


def forget_untouched(network: Network) -> None:
    """Take back an earlier draw, unless something has been learnt or set since."""
    parameters = network.parameters()
    if network.drawn == [parameter.value for parameter in parameters]:
        for parameter in parameters:
            parameter.value = parameter.value if parameter.given else math.nan


def shuffle_state(seed: int) -> int:
    return Random(f"rows {seed}").randrange(1, 2**31 - 1)


def shuffle(order: MutableSequence[int], state: int) -> int:
    """Shuffle in place and return the next state.

    Fisher–Yates on Park and Miller's generator, spelt out in whole numbers so that compiled code
    can follow the very same stream.
    """
    for last in range(len(order) - 1, 0, -1):
        state = state * 48271 % 2147483647
        other = state * (last + 1) >> 31
        order[last], order[other] = order[other], order[last]
    return state
