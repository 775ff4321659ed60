"""From a scenario's `network` and `data` to a Network and its rows."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from neurosim.building.formulas import formula_units
from neurosim.building.layers import layered
from neurosim.building.model_file import read_model
from neurosim.building.network import Network
from neurosim.building.plans import UnitPlan
from neurosim.data.dataset import Dataset
from neurosim.data.loading import dataset_for
from neurosim.data.rows import RowSpec
from neurosim.errors import InputError, within
from neurosim.model.activations import ACTIVATIONS, Activation
from neurosim.model.softmax import groups_of, order_with
from neurosim.model.structure import check_whole, put_uses_in_order
from neurosim.model.unit import UnitSet
from neurosim.scenario.schema import NetworkSpec, ScenarioSpec, UnitSpec
from neurosim.validation import validated


def build(spec: ScenarioSpec, folder: Path) -> tuple[Network, Dataset, dict[str, object]]:
    """The network, the data, and the learning keys of a saved model."""
    shape, data = spec.network, spec.data
    with within("network"):
        _check_form(shape)
        if shape.file:
            with within("file"):
                model = read_model(folder / shape.file)
    if shape.file:
        with within("data"):
            rows = dataset_for(model.network, data, spec.seed, folder, model.encoding)
        return model.network, rows, model.learning
    if data and data.file is not None:
        return *_around_a_file(spec, folder), {}

    with within("data", "rows"):
        first = validated(list[RowSpec], (data.rows or [])[:1] if data else [])
    sizes = (len(first[0].x), len(first[0].d or ())) if first else (0, 0)
    with within("network"):
        network = _network(shape, *sizes, shape.output_activation or "sigmoid")
    with within("data"):
        return network, dataset_for(network, data, spec.seed), {}


def rebuild(
    spec: ScenarioSpec, data: Dataset, seed: int, shape: Mapping[str, object]
) -> tuple[Network, Dataset]:
    """The same scenario with another seed, and for a sweep other hidden layers or folds."""
    keys = {key: getattr(spec.network, key) for key in spec.network.model_fields_set}
    if "activation" in shape:
        keys["activation"] = shape["activation"]
    if "hidden" in shape:
        if not spec.network.layers or spec.network.weights or spec.network.biases:
            raise InputError("varying hidden needs `layers`, with no weights given.", "hidden")
        with within("hidden"):
            hidden = shape["hidden"]
            sizes = validated(list[int], hidden if isinstance(hidden, list | tuple) else [hidden])
        keys["layers"] = [keys["layers"][0], *filter(None, sizes), keys["layers"][-1]]
        if not any(sizes):
            keys.pop("activation", None)
    source = data.respecified(shape) if data.spec or "folds" in shape else spec.data
    changed = {"seed": seed, "network": validated(NetworkSpec, keys), "data": source}
    return build(spec.model_copy(update=changed), Path())[:2]


def _around_a_file(spec: ScenarioSpec, folder: Path) -> tuple[Network, Dataset]:
    """The network's stated outputs shape the encoding, which then settles the rest."""
    from neurosim.data.preparing import Needs, prepare

    shape = spec.network
    assert spec.data is not None
    named = [unit or UnitSpec() for unit in (shape.outputs or {}).values()]
    stated = (named[0].activation if named else None) or shape.output_activation
    if named and (named[0].gate or named[0].formula):
        stated = named[0].activation
    outputs = shape.layers[-1] if shape.layers else len(named)
    with within("network", "output_activation"):
        f = ACTIVATIONS.choose(stated) if stated else None
    with within("data"):
        needs = Needs(f, outputs if isinstance(outputs, int) else None, bool(shape.context))
        data = prepare(spec.data, needs, spec.seed, folder)
    assert data.encoding is not None
    with within("network"):
        output = shape.output_activation or data.encoding.usual_activation
        return _network(shape, *data.encoding.unit_names(), output), data


def _check_form(spec: NetworkSpec) -> None:
    given = [key for key in NetworkSpec.model_fields if getattr(spec, key) is not None]
    if spec.file:
        barred, why = set(given) - {"file"}, "a saved model has all it needs"
    elif spec.layers:
        barred, why = (
            {"inputs", "parameters", "hidden", "outputs"},
            "give either layers or units by name",
        )
    elif spec.outputs:
        barred, why = {"weights", "biases"}, "a named unit has its own pre and bias"
    else:
        raise InputError("a network needs `layers: [2, 2, 1]`, or inputs and outputs by name.")
    if stray := [key for key in given if key in barred]:
        raise InputError(f"{why}. Take out {stray[0]}.", stray[0])
    if spec.activation and not (
        spec.hidden or len(spec.layers or ()) > 2 or spec.output_activation
    ):
        message = "activation is for hidden units, and there are none. Write output_activation."
        raise InputError(message, "activation")


Suggested = int | Sequence[str]
"""How many units the data asks for, or their names."""


def _network(spec: NetworkSpec, inputs: Suggested, outputs: Suggested, output: object) -> Network:
    with within("activation"):
        hidden = ACTIVATIONS.choose(spec.activation or "sigmoid")
    with within("output_activation"):
        output = ACTIVATIONS.choose(output)
    if spec.layers:
        sizes = [_size(spec.layers, n, inputs, outputs) for n in range(len(spec.layers))]
        plans = layered(sizes, spec.weights, spec.biases, hidden, output, spec.context or ())
        network = Network.of(plans, spec.context)
    else:
        network = _named(spec, hidden, output)
    for name, source in network.context.items():
        with within("context", name):
            network[source]
    return network


def _size(layers: Sequence[int | str], n: int, inputs: Suggested, outputs: Suggested) -> Suggested:
    size, suggested = layers[n], {0: inputs, len(layers) - 1: outputs}.get(n, 0)
    if isinstance(size, int):
        return suggested if not isinstance(suggested, int) and len(suggested) == size else size
    if not suggested:
        raise InputError(
            "auto takes the first or last size from the data, and there is none to take here. "
            "Give a number.",
            *("layers", n),
        )
    return suggested


def _named(spec: NetworkSpec, hidden: Activation, output: Activation) -> Network:
    network, context = Network(), spec.context or {}
    for number, name in enumerate(spec.inputs or []):
        with within("inputs", number):
            if name not in context:
                network.add_input(name)
    for name, source in context.items():
        with within("context", name):
            network.add_context(name, source)
    for name, value in (spec.parameters or {}).items():
        with within("parameters", name):
            network.add_parameter(name, value)
    groups: list[tuple[str, UnitSet, Activation]] = [
        ("hidden", "H", hidden),
        ("outputs", "O", output),
    ]
    known = dict.fromkeys([*network.U, *network.named, *(spec.hidden or ()), *(spec.outputs or ())])
    places: dict[str, tuple[str, str]] = {name: ("parameters", name) for name in network.named}
    plans: list[UnitPlan] = []
    for key, to, usual in groups:
        for name, unit in (getattr(spec, key) or {}).items():
            with within(key, name):
                for plan in _plans(name, to, unit or UnitSpec(), usual, known):
                    network.add(plan._replace(pre=()))
                    plans.append(plan)
                    places[plan.name] = key, name
    for plan in plans:
        with within(*places[plan.name], "pre"):
            network.connect(plan.name, plan.pre)
    try:
        check_whole(network)
        order_with(network, groups_of(network))
    except InputError as error:
        error.at = places[str(error.at[0])] if error.at else ()
        raise
    put_uses_in_order(network)
    return network


def _plans(
    name: str, to: UnitSet, unit: UnitSpec, usual: Activation, known: Collection[str]
) -> list[UnitPlan]:
    if unit.bias is not None and unit.threshold is not None:
        raise InputError("give bias or threshold, not both: one is minus the other.")
    bias = unit.bias if unit.threshold is None else -unit.threshold
    plan = UnitPlan(name, to, bias, unit.pre, unit.activation, unit.gate)
    if unit.formula is not None:
        return formula_units(plan, unit.formula, known)
    return [plan if unit.gate else plan._replace(activation=unit.activation or usual)]
