"""A network for other tools: Graphviz's DOT, and GraphML."""

import io
from collections.abc import Iterator

import networkx as nx

from neurosim.model.network import UnitGraph
from neurosim.model.structure import connections_of
from neurosim.model.unit import Connection, Unit
from neurosim.reports.numbers import number
from neurosim.reports.pictures.circuit_positions import mark_of, place_of
from neurosim.reports.pictures.shapes import FILLS, NEGATIVE, POSITIVE

Facts = dict[str, str | float]


def _sender(network: UnitGraph, connection: Connection) -> str:
    """A number in a formula has no name, so it is given one that nothing else has."""
    if connection.source or connection.parameter.name:
        return connection.sender
    name = f"{connection.unit.name}:{_operand(connection)}"
    while name in network or name in network.named:
        name += "'"
    return name


def _operand(connection: Connection) -> int:
    return connection.unit.incoming.index(connection) + 1


def _edges(network: UnitGraph) -> Iterator[tuple[str, Connection]]:
    for connection in connections_of(network):
        if connection is not connection.unit.bias:
            yield _sender(network, connection), connection


def _leaves(network: UnitGraph) -> dict[str, Connection]:
    """The parameters and numbers that gates take."""
    return {name: connection for name, connection in _edges(network) if not connection.source}


def _leaf_facts(leaf: Connection) -> Facts:
    return {"set": "parameter" if leaf.parameter.name else "number", "value": leaf.parameter.value}


def _unit_facts(unit: Unit) -> Facts:
    """Those that only some units have."""
    tied = unit.bias.parameter.name if unit.bias else None
    facts = {"gate": unit.gate and unit.gate.name, "part_of": unit.part_of, "bias_parameter": tied}
    return {key: fact for key, fact in facts.items() if fact}


def _edge_facts(connection: Connection) -> Facts:
    if connection.unit.gate:
        return {"operand": _operand(connection)}
    return {"parameter": connection.parameter.name} if connection.parameter.name else {}


def as_graphml(network: UnitGraph) -> bytes:
    # A gate can take the same operand twice.
    has_gates = any(unit.gate for unit in network)
    graph: nx.DiGraph[str] = nx.MultiDiGraph() if has_gates else nx.DiGraph()
    for unit in network:
        facts: Facts = {"activation": str(unit.activation)} if unit.set != "I" else {}
        facts |= {"bias": unit.b} if unit.bias else {}
        graph.add_node(unit.name, set=unit.set, **facts, **_unit_facts(unit))
    graph.add_nodes_from((name, _leaf_facts(leaf)) for name, leaf in _leaves(network).items())
    for n, (sender, connection) in enumerate(_edges(network)):
        facts = {} if connection.W is None else {"weight": connection.W}
        facts |= {"key": f"e{n}"} if has_gates else {}
        graph.add_edge(sender, connection.unit.name, **facts, **_edge_facts(connection))
    nx.write_graphml(graph, out := io.BytesIO())
    return out.getvalue()


def _quoted(text: object) -> str:
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _listed(facts: Facts) -> str:
    return "".join(f", {key}={_quoted(fact)}" for key, fact in facts.items())


def as_dot(network: UnitGraph) -> bytes:
    """A weight goes in `W`, since to Graphviz `weight` is how hard an edge pulls."""
    lines = ["digraph network {", "  rankdir=LR;", "  node [shape=circle, style=filled];"]
    for unit in network:
        facts: Facts = {"b": unit.b} if unit.bias else {}
        if unit.gate:
            facts = {
                "label": mark_of(unit),
                "xlabel": unit.name,
                "activation": str(unit.activation),
            }
        about = f'fillcolor="{FILLS[unit.set]}", set={unit.set}{_listed(facts | _unit_facts(unit))}'
        lines.append(f"  {_quoted(unit.name)} [{about}];")
    for name, leaf in _leaves(network).items():
        label = f"{name} = " * bool(leaf.parameter.name) + number(leaf.parameter.value)
        facts = {"fillcolor": "white", "label": label, **_leaf_facts(leaf)}
        lines.append(f"  {_quoted(name)} [shape=box{_listed(facts)}];")
    for sender, connection in _edges(network):
        if (W := connection.W) is None:
            about = f"label={_quoted(place_of(connection))}"
        else:
            label = f"{connection.parameter.name} = " * bool(connection.parameter.name) + number(W)
            look = f'color="{NEGATIVE}", style=dashed' if W < 0 else f'color="{POSITIVE}"'
            about = f'label={_quoted(label)}, W="{W!r}", {look}'
        about += _listed(_edge_facts(connection))
        lines.append(f"  {_quoted(sender)} -> {_quoted(connection.unit.name)} [{about}];")
    return "\n".join([*lines, "}", ""]).encode()
