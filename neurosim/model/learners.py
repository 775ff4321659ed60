"""Which parameters there are under some learning keys, and which of them learn."""

from dataclasses import replace

from neurosim.errors import InputError, listed, unknown
from neurosim.model.network import UnitGraph
from neurosim.model.settings import Settings
from neurosim.model.structure import connections_of, layers_of
from neurosim.model.unit import Connection, Parameter, Unit


def _layers_of_biases(network: UnitGraph) -> list[list[Connection]]:
    layers = (
        [unit.bias for unit in layer if unit.bias and not unit.bias.parameter.name]
        for layer in layers_of(network)
    )
    return [biases for biases in layers if biases]


def check_can_share(network: UnitGraph, learnt: bool) -> None:
    for biases in _layers_of_biases(network):
        fixed = [bias.unit for bias in biases if bias.parameter.given or learnt]
        if len({unit.b for unit in fixed}) > 1:
            raise InputError(
                f"{listed(unit.name for unit in fixed)} are to share one bias, but theirs "
                "differ. Make them equal, or use `biases: learn`.",
                "biases",
            )


def share_biases(network: UnitGraph) -> None:
    """Tie each layer's biases to one parameter: one that was given, if any was."""
    for biases in _layers_of_biases(network):
        kept = next((bias for bias in biases if bias.parameter.given), biases[0]).parameter
        kept.uses = biases
        for bias in biases:
            bias.parameter = kept


def part_biases(network: UnitGraph) -> None:
    for unit in network:
        if unit.bias and not (shared := unit.bias.parameter).name and len(shared.uses) > 1:
            unit.bias.parameter = replace(shared, uses=[unit.bias])


class Learners:
    def __init__(self, network: UnitGraph, order: list[Unit], settings: Settings) -> None:
        """This ties the biases, or parts them, as `settings` says."""
        (share_biases if settings.biases == "shared" else part_biases)(network)
        self.by_connection = [connection.parameter for connection in connections_of(network)]
        self.all = [p for p in dict.fromkeys(self.by_connection) if p.uses]
        self.tied = [parameter for parameter in self.all if len(parameter.uses) > 1]
        self.biases = {u.bias.parameter for u in order if u.bias and u.bias.parameter.is_bias}
        self.resting = self._resting(network, settings)
        self.moving = [p for p in self.all if p not in self.resting]
        self.at: dict[Unit, list[Parameter]] = {unit: [] for unit in order}
        """By the first unit to use them, which is the last that the backward pass visits."""
        place = {unit: number for number, unit in enumerate(order)}
        for p in self.all:
            first = min(p.uses, key=lambda use: place[use.unit]) if len(p.uses) > 1 else p.uses[0]
            self.at[first.unit].append(p)

    def _resting(self, network: UnitGraph, settings: Settings) -> set[Parameter]:
        resting = set() if settings.biases in ("learn", "shared") else set(self.biases)
        if settings.frozen or settings.only:
            known: dict[str, list[Parameter]] = {name: [p] for name, p in network.named.items()}
            for connection in connections_of(network):
                if connection.parameter.uses:
                    known.setdefault(repr(connection), [connection.parameter])
                    known.setdefault(connection.unit.name, []).append(connection.parameter)
            key, names = ("only", settings.only) if settings.only else ("frozen", settings.frozen)
            for name in names:
                if name not in known:
                    raise unknown("weight, bias or parameter", name, known, key)
            chosen = {parameter for name in names for parameter in known[name]}
            if settings.only and (held := chosen & resting) == chosen:
                raise InputError(
                    f"`biases: {settings.biases}` holds {listed(held)} still, so nothing would "
                    "learn. Leave that out.",
                    key,
                )
            resting |= set(self.all) - chosen if settings.only else chosen
        return resting
