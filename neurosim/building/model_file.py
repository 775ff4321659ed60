"""Saved models: versioned JSON holding the graph, the weights and the encodings."""

import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from neurosim.building.network import Network
from neurosim.building.plans import UnitPlan, keys_of
from neurosim.errors import InputError, NeurosimError, UnknownRecord, within
from neurosim.files import read_bytes
from neurosim.model.settings import Settings
from neurosim.model.structure import check_whole
from neurosim.validation import Schema, validated

if TYPE_CHECKING:
    from neurosim.data.encoding import Encoding

FORMAT = "neurosim-model"
VERSION = 2
_SINCE_VERSION_2 = (
    *("decimal", "date", "order", "separator"),
    *("parameters", "frozen", "only", "dropout", "clip"),
)
"""A model that needs none of these keys, and no gate, is written as version 1."""
MOST_MEGABYTES = 500


class _Unit(Schema):
    name: str
    set: Literal["I", "H", "O"]
    activation: Any = "linear"
    bias: float | str | None = None
    pre: dict[str, float | str] | list[float | str] | None = None
    gate: str | None = None
    part_of: str | None = None
    formula: str | None = None


class _File(Schema):
    format: str
    version: int
    learning: dict[str, Any]
    context: dict[str, str]
    encoding: dict[str, Any] | None
    parameters: dict[str, float] | None = None
    units: list[_Unit]


@dataclass
class Model:
    """What a saved model holds."""

    network: Network
    learning: dict[str, Any]
    encoding: "Encoding | None"


def as_json(network: Network, settings: Settings, encoding: "Encoding | None") -> bytes:
    """A line for each unit. Python writes a float so that it reads back exactly."""
    encodings = encoding.model_dump() if encoding else None
    head: dict[str, Any] = {
        "format": FORMAT,
        "version": 1,
        "learning": dict(vars(settings)),
        "context": network.context,
        "encoding": encodings,
        "parameters": {name: parameter.value for name, parameter in network.named.items()},
    }
    parts = [head, head["learning"]]
    parts += [encodings, *encodings["inputs"], *encodings["targets"]] if encodings else []
    for part, key in product(parts, _SINCE_VERSION_2):
        if not part.get(key):
            part.pop(key, None)
    has_gates = any(unit.gate for unit in network)
    if has_gates or any(key in part for part in parts for key in _SINCE_VERSION_2):
        head["version"] = 2
    units = []
    for unit in network:
        saved: dict[str, object] = {"name": unit.name, "set": unit.set}
        if unit.set != "I":
            origin = {"part_of": unit.part_of, "formula": unit.formula}
            saved |= keys_of(unit) | {key: text for key, text in origin.items() if text}
        units.append(json.dumps(saved, ensure_ascii=False))
    lines = [f'"{key}": {json.dumps(value, ensure_ascii=False)},' for key, value in head.items()]
    return "\n".join(["{", *lines, '"units": [', ",\n".join(units), "]}", ""]).encode()


def is_model(path: Path) -> bool:
    """A scenario may be written in JSON too, but has no "format"."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return FORMAT.encode() in file.read(200)


def read_model(path: Path) -> Model:
    try:
        raw = json.loads(read_bytes(path, MOST_MEGABYTES))
    except NeurosimError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            "this is not a whole model: it has been cut off or edited, or is another kind of "
            "file. Save it again with `neurosim train --save` or a `save` step.",
            file=str(path),
            line=getattr(error, "lineno", None),
        ) from None
    try:
        return _built(raw)
    except InputError as error:
        if isinstance(error, UnknownRecord):
            error.message += " If it is your own, `register` it before you open the model."
        elif error.at:
            error.message = (
                f"the model is damaged at {'.'.join(map(str, error.at))}: {error.message}"
            )
        error.file = str(path)
        raise


def _built(raw: Any) -> Model:
    if not isinstance(raw, dict) or raw.get("format") != FORMAT:
        raise InputError("this is not a neurosim model. Make one with `neurosim train --save`.")
    if isinstance(raw.get("version"), int) and raw["version"] > VERSION:
        raise InputError(
            f"a newer neurosim saved this model, in format version {raw['version']}; this one "
            f"reads up to version {VERSION}. Upgrade neurosim."
        )
    saved, network = validated(_File, raw), Network()
    with within("parameters"):
        for name, value in (saved.parameters or {}).items():
            network.add_parameter(name, value)
    with within("units"):
        for unit in saved.units:
            bias = 0.0 if unit.bias is None and not unit.gate else unit.bias
            plan = UnitPlan(unit.name, unit.set, bias, (), unit.activation, unit.gate)
            network.add(plan._replace(part_of=unit.part_of, formula=unit.formula))
        for unit in saved.units:
            network.connect(unit.name, unit.pre)
        network.order()
        check_whole(network)
    with within("context"):
        for name, source in saved.context.items():
            if name not in network.I:
                raise InputError(f"{name} is not an input unit.")
            network.context[name] = network[source].name
    with within("learning"):
        validated(Settings, saved.learning)
    if saved.encoding is None:
        return Model(network, saved.learning, None)
    from neurosim.data.encoding import Encoding

    with within("encoding"):
        encoding = validated(Encoding, saved.encoding)
        if list(map(len, encoding.unit_names())) != [len(network.fed), len(network.O)]:
            raise InputError("it does not fit the units.")
    return Model(network, saved.learning, encoding)
