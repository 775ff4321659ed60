"""Choosing between the two pictures of a network: in layers, or as a circuit."""

from neurosim.explain.notation import Notation
from neurosim.model.network import UnitGraph
from neurosim.reports.pictures.network_picture import Painter
from neurosim.reports.pictures.shapes import as_svg


def painter_for(notation: Notation, digits: int = 4, biases: bool = True) -> Painter:
    if any(unit.gate for unit in notation.network):
        from neurosim.reports.pictures import circuit_picture, circuit_positions

        if circuit_positions.is_circuit(notation.network):
            return circuit_picture.CircuitPainter(notation, digits, biases)
    return Painter(notation, digits, biases)


def of_network(network: UnitGraph) -> str:
    return as_svg(painter_for(Notation(network, {}, {})).scene()) if len(network) else ""
