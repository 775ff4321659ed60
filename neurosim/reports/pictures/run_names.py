"""The runs between resets, and what a legend calls each."""

from collections.abc import Mapping
from dataclasses import fields

from neurosim.explain.history import History
from neurosim.model.optimizers import OPTIMIZERS
from neurosim.model.settings import Settings


def runs_of(history: History) -> list[History]:
    """Those that have made an update."""
    return [run for run in [*history.earlier, history] if run.trail[1:]]


def _worded(settings: Settings, key: str) -> str:
    value = getattr(settings, key)
    if key == "optimizer":
        return str(OPTIMIZERS.choose(value))
    if isinstance(value, Mapping):
        value = tuple(f"{name} to {places}" for name, places in value.items())
    if isinstance(value, tuple):
        value = " and ".join(value) or None
    return f"{key} {'none' if value is None else value}".removesuffix(".0")


def names_of(runs: list[History]) -> list[str]:
    """By the learning keys that differ, the optimizer first, and if need be by number."""
    settings = [run.settings for run in runs]
    keys = sorted((field.name for field in fields(Settings)), key=lambda key: key != "optimizer")
    keys = [key for key in keys if len({_worded(each, key) for each in settings}) > 1]
    names = []
    for each in settings:
        # A key that is 0 goes without saying, unless there is nothing else to say.
        said = [key for key in keys if key in ("rate", "round", "shuffle") or getattr(each, key)]
        names.append(", ".join(_worded(each, key) for key in said or keys))
    if len(set(names)) == len(names):
        return names
    return [f"run {n}{': ' * bool(name)}{name}" for n, name in enumerate(names, start=1)]
