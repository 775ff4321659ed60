"""A network for other tools: Graphviz's DOT, and GraphML."""

import io

import networkx as nx

from neurosim.model.network import UnitGraph
from neurosim.reports.numbers import number
from neurosim.reports.pictures.network_picture import FILLS, NEGATIVE, POSITIVE


def as_graphml(network: UnitGraph) -> bytes:
    graph: nx.DiGraph[str] = nx.DiGraph()
    for unit in network:
        own = {"activation": str(unit.activation), "bias": unit.b} if unit.set != "I" else {}
        graph.add_node(unit.name, set=unit.set, **own)
    for unit in network:
        for sender, W in unit.pre.items():
            graph.add_edge(sender, unit.name, **({} if W is None else {"weight": W}))
    nx.write_graphml(graph, out := io.BytesIO())
    return out.getvalue()


def as_dot(network: UnitGraph) -> bytes:
    """A weight goes in `W`, since to Graphviz `weight` is how hard an edge pulls."""

    def quoted(name: str) -> str:
        return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = ["digraph network {", "  rankdir=LR;", "  node [shape=circle, style=filled];"]
    for unit in network:
        bias = f', b="{unit.b!r}"' if unit.set != "I" else ""
        lines.append(
            f'  {quoted(unit.name)} [fillcolor="{FILLS[unit.set]}", set={unit.set}{bias}];'
        )
    for unit in network:
        for sender, W in unit.pre.items():
            look = f'color="{NEGATIVE}", style=dashed' if (W or 0) < 0 else f'color="{POSITIVE}"'
            about = f'label="{"" if W is None else number(W)}", W="{W!r}", {look}'
            lines.append(f"  {quoted(sender)} -> {quoted(unit.name)} [{about}];")
    return "\n".join([*lines, "}", ""]).encode()
