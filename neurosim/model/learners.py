"""Which parameters there are under some learning keys, and which of them learn."""

from dataclasses import replace
from functools import cached_property

from neurosim.errors import InputError, listed, unknown
from neurosim.model.network import UnitGraph
from neurosim.model.settings import Settings
from neurosim.model.structure import connections_of, layers_of, parameters_of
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
            unit.bias.parameter = replace(shared, uses=(unit.bias,))


class Learners:
    def __init__(self, network: UnitGraph, order: list[Unit], settings: Settings) -> None:
        """This ties the biases, or parts them, as `settings` says."""
        (share_biases if settings.biases == "shared" else part_biases)(network)
        self._network, self._order = network, order
        biases = [u.bias.parameter for u in order if u.bias and u.bias is u.bias.parameter.uses[0]]
        self.biases = {parameter for parameter in biases if parameter.is_bias}
        self.tied = [*network.named.values(), *(p for p in biases if p.is_tied and not p.name)]
        self.resting = self._resting(network, settings)

    # These take time in a large network, and not every run needs them.

    @cached_property
    def by_connection(self) -> list[Parameter]:
        return [connection.parameter for connection in connections_of(self._network)]

    @cached_property
    def all(self) -> list[Parameter]:
        return parameters_of(self._network)

    @cached_property
    def moving(self) -> list[Parameter]:
        return [p for p in self.all if p not in self.resting] if self.resting else self.all

    @cached_property
    def holders(self) -> list[Parameter | Connection]:
        """What holds the whole gradient of each of them all."""
        return [p if p.is_tied else p.uses[0] for p in self.all]

    @cached_property
    def at(self) -> dict[Unit, list[Parameter]]:
        return self._by_first_user(self.all)

    @cached_property
    def tied_at(self) -> dict[Unit, list[Parameter]]:
        return self._by_first_user(self.tied)

    def _by_first_user(self, parameters: list[Parameter]) -> dict[Unit, list[Parameter]]:
        """That is the last of their users that the backward pass visits."""
        found: dict[Unit, list[Parameter]] = {unit: [] for unit in self._order}
        place = {unit: number for number, unit in enumerate(self._order)}
        for p in parameters:
            found[min((use.unit for use in p.uses), key=place.__getitem__)].append(p)
        return found

    def _resting(self, network: UnitGraph, settings: Settings) -> set[Parameter]:
        resting = set() if settings.biases in ("learn", "shared") else set(self.biases)
        if settings.frozen or settings.only:
            known: dict[str, list[Parameter]] = {name: [p] for name, p in network.named.items()}
            for connection in connections_of(network):
                if connection.parameter.uses:
                    if not connection.unit.gate:
                        known.setdefault(repr(connection), [connection.parameter])
                    for name in filter(None, (connection.unit.name, connection.unit.part_of)):
                        known.setdefault(name, []).append(connection.parameter)
            key, names = ("only", settings.only) if settings.only else ("frozen", settings.frozen)
            for name in names:
                if name in network and name not in known:
                    raise InputError(f"{name} has no weights of its own. Leave it out.", key)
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
