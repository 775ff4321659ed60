"""Why training has stopped getting anywhere, read from the states of the units."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from neurosim.errors import DivergenceError, counted, listed
from neurosim.model.recording import RecordingScheduler
from neurosim.model.structure import copy_of
from neurosim.model.unit import Unit
from neurosim.training.advice import LARGE_INPUT
from neurosim.training.trainer import Trainer

WORK = 1_000_000
"""Connections times rows: what a diagnosis may cost."""
FLAT = 0.02
"""A unit is saturated where its slope is under this share of its steepest."""
STILL_FALLING = 0.02
FADED = 0.01
"""Under l2, a unit whose weights are all below this was not needed, and is no fault."""


def findings(trainer: Trainer, errors: list[float], had_goal: bool, stops_early: bool) -> list[str]:
    """`errors` is epoch.E after 1, 2, 4… epochs and at the end. Says nothing if all is well."""
    last = trainer.last_epoch
    if last is None or len(errors) < 4 or not (trainer.settings.rate and last.outputs):
        return []
    if not trainer.settings.needs_targets:
        return []
    if not trainer.settings.follows_gradient:
        return list(_cycle(trainer)) if last.mistakes else []
    if errors[-1] > 100 * errors[0] > 0:
        return ["The error has grown: each update overshoots. Lower the rate, or scale the inputs."]
    rows = trainer.data.train.sample(max(20, min(WORK // 100 // len(trainer.network), 200)))
    spread = sum(
        fmean(d * d for d in column) - fmean(column) ** 2 for column in zip(*rows.d, strict=True)
    )
    # The last entry but two is from between a quarter and a half of the way.
    flat = errors[-1] >= (1 - STILL_FALLING) * errors[-3]
    # Against the error of always answering the mean. Stopping early leaves some error on purpose.
    share = 0.95 if stops_early else 0.2 if flat else 0.5
    poor = last.sse / last.rows > share * (spread or 0.05)
    had_goal = had_goal and flat and not stops_early
    if not (poor or had_goal):
        return []

    try:
        states = trainer.evaluator.states(rows)
    except DivergenceError:
        return []
    seen = {unit: states[unit.name] for unit in trainer.network if not _faded(unit, trainer)}
    targets = dict(zip(trainer.scheduler.outputs, zip(*rows.d, strict=True), strict=True))
    causes = list(_causes(seen, targets)) if poor else []
    if not causes and had_goal:
        causes = ["it may be in a local minimum, or have too few hidden units. Try another seed."]
    verdict = "Training has stalled" if flat and not stops_early else "Learning is held back"
    return [f"{verdict}: {cause}" for cause in causes]


def _faded(unit: Unit, trainer: Trainer) -> bool:
    small = not unit.gate and all(abs(c.parameter.value) < FADED for c in unit.incoming)
    return bool(trainer.settings.l2) and unit.set == "H" and small


def _causes(seen: dict[Unit, list[tuple[float, float]]], targets: dict[Unit, Any]) -> Iterator[str]:
    """`seen` holds each unit's s and y on each of the sampled rows."""
    hidden = [unit for unit in seen if unit.set == "H"]
    sizes = {u.name: max(abs(y) for _, y in seen[u]) for u in seen if u.set == "I"}
    if large := [name for name, size in sizes.items() if size > 2 * LARGE_INPUT]:
        yield (
            f"the inputs are unscaled: {listed(large, 4)} reach {max(sizes.values()):g}. "
            "Bring them to about ±1, as `encode: standard` does."
        )

    def flat(unit: Unit) -> list[bool]:
        f = unit.activation
        if f.slope is None or f.group is not None or math.isinf(f.high - f.low):
            return [False] * len(seen[unit])
        least = FLAT * f.derivative(0, f.output(0))
        return [abs(f.derivative(s, y)) < least for s, y in seen[unit]]

    saturated = [unit.name for unit in hidden if fmean(flat(unit)) > 0.9]
    saturated = saturated if 2 * len(saturated) >= len(hidden) else []
    for unit, wanted in targets.items():
        rows = zip(flat(unit), seen[unit], wanted, strict=True)
        if fmean(is_flat and abs(d - y) > 0.5 for is_flat, (_, y), d in rows) > 0.2:
            saturated.append(unit.name)
    if saturated:
        yield (
            f"{listed(saturated, 6)} saturated. With a slope near 0, hardly any δ gets through. "
            "Start from smaller weights, or lower the rate."
        )

    rectifiers = [unit for unit in seen if unit.activation.name == "relu"]
    dead = [unit for unit in rectifiers if not any(y for _, y in seen[unit])]
    if dead and (2 * len(dead) >= len(rectifiers) or any(unit.set == "O" for unit in dead)):
        yield (
            f"{listed((unit.name for unit in dead), 6)} dead: 0 on every row, so no δ gets "
            "through. Lower the rate, or use leaky_relu."
        )

    alike: dict[object, list[str]] = {}
    for unit in (unit for unit in hidden if not unit.gate):
        numbers = [*(s for s, _ in seen[unit]), *(c.parameter.value for c in unit.outgoing)]
        key = (*unit.suc, *(round(number, 9) for number in numbers))
        alike.setdefault(key, []).append(unit.name)
    if twins := [name for names in alike.values() if len(names) > 1 for name in names]:
        yield (
            f"{listed(twins, 6)} are identical, so they get the same δ and can never part. "
            "Start from random weights."
        )


def _cycle(trainer: Trainer) -> Iterator[str]:
    """Run a copy on, to see whether its weights come round again while it still makes mistakes."""
    settings = replace(trainer.settings, shuffle=False, momentum=0.0)
    data = replace(trainer.data, folds=[])
    copy = Trainer(copy_of(trainer.network), settings, data, trainer.seed, "objects")
    scheduler: RecordingScheduler = copy.scheduler
    visited: dict[tuple[float, ...], int] = {}
    for epoch in range(min(WORK // 10 // (len(copy.order) * len(scheduler.connections)), 500)):
        weights = tuple(round(weight, 9) for weight in scheduler.weights())
        if weights in visited and settings.rule_record.stops_when_right:
            fixed = "" if settings.biases in ("learn", "shared") else " with this threshold"
            yield (
                "Training has stalled: the perceptron cycles, coming back to the same weights "
                f"every {counted(epoch - visited[weights], 'epoch')}. No line{fixed} gives these "
                "targets; that takes hidden units."
            )
            return
        visited[weights] = epoch
        for _ in range(copy.updates_in(1)):
            copy.learn_batch()
        if copy.last_epoch and not copy.last_epoch.mistakes:
            return
