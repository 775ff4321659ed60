"""The `set` step: new values for weights, biases and learning keys."""

from collections.abc import Mapping
from dataclasses import fields

from neurosim.errors import InputError, finite, unknown, within
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import PARAMETERS, Quantity
from neurosim.model.settings import Settings
from neurosim.training.moves import Set
from neurosim.validation import validated

LEARNING_KEYS = [field.name for field in fields(Settings)]


def read_changes(raw: Mapping[str, object], notation: Notation, settings: Settings) -> Set:
    keys, values = {}, {}
    for name, value in raw.items():
        key = name.removeprefix("learning.")
        is_key = key in LEARNING_KEYS or name in ("eta", notation.symbol("eta"))
        if is_key and name not in notation.labels:
            keys[key if key in LEARNING_KEYS else "rate"] = value
            continue
        with within(name):
            quantity = _settable(name, notation)
            values[quantity.units] = notation.sign(quantity) * finite(value, name)
    if keys:
        settings = validated(Settings, vars(settings) | notation.learning_keys(keys))
    return Set({key: getattr(settings, key) for key in keys}, values)


def _settable(name: str, notation: Notation) -> Quantity:
    try:
        quantity = notation.read(name)
    except InputError:
        if "[" in name:
            raise
        raise unknown("learning key or label", name, [*LEARNING_KEYS, *notation.labels]) from None
    if quantity.symbol in ("x", "d") and not quantity.form:
        raise InputError(f"{name} comes from the row. Change it under `data`, or in `forward`.")
    if quantity.symbol not in PARAMETERS or quantity.form:
        raise InputError(f"{name} is computed. Only weights, biases and learning keys can be set.")
    return quantity
