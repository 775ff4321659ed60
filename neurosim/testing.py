"""Checking a student's own backpropagation from pytest, with the mistake named."""

from collections.abc import Callable
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from neurosim.building.layers import layered
from neurosim.building.network import Network
from neurosim.errors import ExpectationError
from neurosim.explain.quantity import Quantity
from neurosim.marking.calculations import QuantityInUpdate
from neurosim.marking.causes import SLIP
from neurosim.marking.marker import Marked, Marker, limit_for
from neurosim.model.activations import ActivationSpec
from neurosim.model.structure import connections_of
from neurosim.reports.numbers import number
from neurosim.simulation import Simulation

# Square layers come first: on them a transposed matrix runs, and so can be named.
SHAPES = (2, 2, 2), (3, 3, 3), (2, 3, 1), (4, 3, 2), (3, 2, 3, 2)
NOISE = 1e-6
"""What right code may be off by in float32."""


def check_backprop(
    function: Callable[..., object],
    returns: Literal["weights", "gradients"] = "weights",
    activation: ActivationSpec = "sigmoid",
    output_activation: ActivationSpec = "sigmoid",
    shapes: tuple[tuple[int, ...], ...] = SHAPES,
    seed: int = 0,
    **learning: Any,
) -> None:
    """Raise ExpectationError, an AssertionError, unless `function` is right on random networks.

    It is called as `function(weights, biases, x, d, rate)` and returns the new `(weights, biases)`,
    or changes them in place. With `returns="gradients"` it gets no rate, and returns the gradients
    of E in the same form. `weights[layer][to][from]` and `biases[layer][to]` are numpy arrays.
    """
    __tracebackhide__ = True
    failures: list[tuple[tuple[int, ...], Marker, Marked]] = []
    random = np.random.default_rng(seed)
    for shape in shapes:
        weights = [random.uniform(-1, 1, (after, before)) for before, after in pairwise(shape)]
        biases = [
            random.uniform(-1, 1, size) * (learning.get("biases") != "none") for size in shape[1:]
        ]
        x, d = (
            random.uniform(-1, 1, shape[0]),
            random.dirichlet(np.ones(max(shape[-1], 2)))[: shape[-1]],
        )
        if output_activation == "softmax" and shape[-1] == 1:
            continue
        network = Network.of(layered(shape, weights, biases, activation, output_activation))
        keys = {"rate": round(random.uniform(0.2, 0.8), 2), **learning}
        sim = Simulation(network, [{"x": x, "d": d}], **keys)
        try:
            result = function(weights, biases, x, d, *[keys["rate"]] * (returns == "weights"))
        except Exception:
            if not failures:
                raise
            continue
        marker, marked = _marked(
            sim, (weights, biases) if result is None else result, shape, returns
        )
        gaps = (abs(float(given) - marker.expected(key)) for key, given in marked.answers.items())
        if marked.first_wrong and max(gaps) > NOISE:
            failures.append((shape, marker, marked))
    if failures:
        raise ExpectationError(_message(failures))


def _marked(
    sim: Simulation, result: Any, shape: tuple[int, ...], returns: str
) -> tuple[Marker, Marked]:
    __tracebackhide__ = True
    wanted = [(after, before) for before, after in pairwise(shape)]
    try:
        weights, biases = result
        # A column vector will do for a layer's biases.
        layers = [np.column_stack([W, np.ravel(b)]) for W, b in zip(weights, biases, strict=True)]
        if [np.shape(W) for W in weights] != wanted or not all(
            np.isfinite(m).all() for m in layers
        ):
            raise ValueError
    except (TypeError, ValueError):
        message = f"expected (weights, biases) of finite numbers, with weights shaped {wanted}."
        raise ExpectationError(f"On a {_label(shape)} network: {message}") from None
    form = "gradient" if returns == "gradients" else ""
    values = np.concatenate([matrix.ravel() for matrix in layers])
    answers = {
        QuantityInUpdate(Quantity.at(w, form), new=not form): Decimal(f"{value:.7f}")
        for w, value in zip(connections_of(sim.network), values, strict=True)
        if w.source or sim.settings.has_biases
    }
    marker = Marker(
        sim.story(1, limit_for(sim.network)).go_on(1), answers, sim.notation, sim.data.train
    )
    return marker, marker.mark(answers)


def _label(shape: tuple[int, ...]) -> str:
    return "-".join(map(str, shape))


def _message(failures: list[tuple[tuple[int, ...], Marker, Marked]]) -> str:
    shape, marker, marked = failures[0]
    first = marked.first_wrong
    assert first is not None
    lines = [
        f"On a {_label(shape)} network, {first.name(marker.notation)} is {marked.answers[first]} "
        f"and should be {number(marker.expected(first), 7)}."
    ]
    # Code does not slip, and does the same on every network. The cause that fits most of them wins.
    named = [cause for _, _, each in failures for cause in each.causes if cause.id != SLIP]
    counts = {cause.id: sum(other.id == cause.id for other in named) for cause in named}
    best = {c.id: c.message for c in named if counts[c.id] == max(counts.values())}
    lines += [f"{name}: {message}" for name, message in best.items()]
    return "\n".join(lines if best else [*lines, "No known mistake gives these numbers."])
