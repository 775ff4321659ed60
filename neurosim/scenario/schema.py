"""The keys of a scenario file. Those of `learning` are core.settings.Settings."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from neurosim.data.spec import DataSpec
from neurosim.training.initialise import Init
from neurosim.validation import Count, Schema


def _senders(raw: Any) -> Any:
    """Take `pre: a, b` for a list, and `pre: [a: 0.1, b: 0.2]` for a mapping."""
    if isinstance(raw, str):
        return [name.strip() for name in raw.split(",")]
    if isinstance(raw, list) and raw and all(isinstance(item, dict) for item in raw):
        merged = {name: weight for item in raw for name, weight in item.items()}
        return merged if len(merged) == sum(map(len, raw)) else raw
    return raw


class UnitSpec(Schema):
    pre: Annotated[dict[str, float] | list[str] | None, BeforeValidator(_senders)] = None
    bias: float | None = None
    threshold: float | None = None
    activation: Any = None


class NetworkSpec(Schema):
    inputs: list[str] | None = None
    hidden: dict[str, UnitSpec | None] | None = None
    outputs: dict[str, UnitSpec | None] | None = None

    layers: Annotated[list[Count | Literal["auto"]], Field(min_length=2)] | None = None
    weights: list[list[list[float]] | None] | None = None
    biases: list[list[float] | None] | None = None

    file: str | None = None

    context: dict[str, str] | None = None
    activation: Any = None
    output_activation: Any = None
    init: Init | None = None
    init_biases: Init | None = None


class ScenarioSpec(Schema):
    title: str | None = None
    seed: int = 0
    digits: Annotated[int, Field(ge=0, le=17)] = 4
    network: NetworkSpec
    data: DataSpec | None = None
    learning: dict[str, Any] | None = None
    labels: dict[str, str] | None = None
    notation: dict[str, str] | None = None
    steps: list[Any] | None = None
