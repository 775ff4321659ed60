"""Layers, as a shorthand for one kind of DAG."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from neurosim.building.plans import Pre, UnitPlan, check_size
from neurosim.errors import InputError, counted, within
from neurosim.model.activations import ActivationSpec
from neurosim.model.network import UnitGraph
from neurosim.model.structure import layers_of


def layered(
    layers: Sequence[int | Sequence[str]],
    weights: Sequence[Any] | None = None,
    biases: Sequence[Any] | None = None,
    activation: ActivationSpec = "sigmoid",
    output_activation: ActivationSpec = "sigmoid",
    context: Collection[str] = (),
) -> list[UnitPlan]:
    """A fully connected network, from each layer's size or its units' names.

    `weights` has a matrix for each layer after the first, with a row for each receiving unit, and
    `biases` has a vector. `context` units join the end of the first layer.

    >>> [unit.name for unit in layered([2, 2, 1, ["answer"]])]
    ['i1', 'i2', 'h1', 'h2', 'h3', 'answer']
    """
    sizes = [layer if isinstance(layer, int) else len(layer) for layer in layers]
    sizes[:1] = [size + len(context) for size in sizes[:1]]
    with within("layers"):
        if len(sizes) < 2 or min(sizes) < 1:
            raise InputError("layers needs two or more sizes, each 1 or more, such as [2, 3, 1].")
        check_size(sum(sizes), sum(left * right for left, right in pairwise(sizes)))
    _check_shape(weights, "weights", "matrices", [(n, before) for before, n in pairwise(sizes)])
    _check_shape(biases, "biases", "vectors", [(n,) for n in sizes[1:]])

    taken = {name for layer in layers if not isinstance(layer, int) for name in layer} | {*context}
    plans: list[UnitPlan] = []
    numbers = dict.fromkeys("iho", 0)

    def fresh_name(letter: str) -> str:
        numbers[letter] += 1
        name = f"{letter}{numbers[letter]}"
        return fresh_name(letter) if name in taken else name

    senders: Sequence[str] = []
    for depth, layer in enumerate(layers):
        letter = "i" if depth == 0 else "o" if depth == len(layers) - 1 else "h"
        names = [fresh_name(letter) for _ in range(layer)] if isinstance(layer, int) else layer
        matrix = weights[depth - 1] if depth and weights is not None else None
        vector = biases[depth - 1] if depth and biases is not None else None
        for n, name in enumerate(names):
            pre: Pre = senders if matrix is None else dict(zip(senders, matrix[n], strict=True))
            bias = None if vector is None else vector[n]
            if letter == "i":
                plans.append(UnitPlan(name, "I"))
            elif letter == "h":
                plans.append(UnitPlan(name, "H", bias, pre, activation))
            else:
                plans.append(UnitPlan(name, "O", bias, pre, output_activation))
        plans += [UnitPlan(name, "I") for name in context if depth == 0]
        senders = names if depth else [plan.name for plan in plans]
    return plans


def from_matrices(
    weights: Sequence[Any],
    biases: Sequence[Any] | None,
    hidden: ActivationSpec,
    output: ActivationSpec,
) -> list[UnitPlan]:
    try:
        matrices, vectors = (
            [_as_lists(part) for part in each]
            for each in (weights, () if biases is None else biases)
        )
        sizes = [len(matrices[0][0]), *map(len, matrices)]
    except (TypeError, IndexError):
        raise InputError("weights must be a list with a matrix for each layer.") from None
    zeros = [[0.0] * size for size in sizes[1:]]
    if len(vectors) == len(zeros):
        vectors = [zero if b is None else b for b, zero in zip(vectors, zeros, strict=True)]
    return layered(sizes, matrices, vectors or zeros, hidden, output)


def _as_lists(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


def to_matrices(network: UnitGraph) -> tuple[list[list[list[float]]], list[list[float]]]:
    layers, weights = layers_of(network), []
    for senders, receivers in pairwise(layers):
        names, pres = [unit.name for unit in senders], [unit.pre for unit in receivers]
        for unit, pre in zip(receivers, pres, strict=True):
            misplaced = (unit.set == "O") != (receivers is layers[-1])
            if pre.keys() - set(names) or misplaced or unit.gate:
                raise InputError(
                    f"{unit.name} does not keep to layers, so matrices cannot hold it."
                )
        weights.append([[pre.get(name) or 0.0 for name in names] for pre in pres])
    return weights, [[unit.b for unit in layer] for layer in layers[1:]]


def _check_shape(
    given: Sequence[Any] | None, key: str, what: str, shapes: Sequence[tuple[int, ...]]
) -> None:
    if given is None:
        return
    if len(given) != len(shapes):
        raise InputError(
            f"{key} needs {what} for {counted(len(shapes), 'layer')}, one for each after the "
            f"inputs, and has {len(given)}.",
            key,
        )
    for layer, (values, shape) in enumerate(zip(given, shapes, strict=True)):
        if values is not None and len(values) != shape[0]:
            thing = "row" if len(shape) == 2 else "number"
            raise InputError(
                f"this layer's {key} need {counted(shape[0], thing)}, one for each receiving "
                f"unit, and have {len(values)}.",
                *(key, layer),
            )
        for number, row in enumerate(values if values is not None and len(shape) == 2 else ()):
            if len(row) != shape[1]:
                raise InputError(
                    f"this row needs {counted(shape[1], 'weight')}, one for each sending unit, "
                    f"and has {len(row)}.",
                    *(key, layer, number),
                )
