"""The `show` step: from what was asked for to the table that answers it."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches

from neurosim.errors import InputError, unknown, within
from neurosim.explain.history import History
from neurosim.explain.notation import Notation, split
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.reports.blocks import Block, grouped
from neurosim.reports.tables import data_tables, run_tables, state_tables

View = Callable[[History], Block]


def _runs(state: State) -> Block:
    from neurosim.reports.tables import sweep_tables

    return sweep_tables.runs(state)


_OF_UNITS: dict[str, Callable[..., Block]] = {
    "units": state_tables.units,
    "weights": state_tables.weights,
    "matrices": state_tables.matrices,
}
_OF_STATE: dict[str, Callable[..., Block]] = _OF_UNITS | {
    "schedule": state_tables.schedule,
    "predictions": data_tables.predictions,
    "runs": _runs,
    "data": data_tables.data,
    "evaluation": data_tables.evaluation,
}
TABLES = (*_OF_STATE, "history")


def prepare(what: object, notation: Notation) -> tuple[View, list[Quantity]]:
    """Check the request now. Return what will answer it later, and the quantities it needs."""
    views: list[View] = []
    quantities: list[Quantity] = []
    if not what:
        raise InputError(f"show needs quantities, or one of: {', '.join(TABLES)}.")
    for number, item in enumerate(what if isinstance(what, list | tuple) else [what]):
        with within(*[number] * isinstance(what, list)):
            if isinstance(item, Mapping):
                views += [_of_named_units(table, names, notation) for table, names in item.items()]
                continue
            for name in split(str(item)):
                table = name if name in notation.labels else name.lower()
                if table == "history":
                    views.append(run_tables.history)
                elif table in _OF_STATE:
                    views.append(_view(_OF_STATE[table]))
                else:
                    quantities.append(_quantity(name, notation))
    if quantities:
        views.append(_view(state_tables.quantities, quantities))
    return lambda history: grouped([view(history) for view in views]), quantities


def _view(table: Callable[..., Block], *arguments: object) -> View:
    return lambda history: table(history.state, *arguments)


def _quantity(name: str, notation: Notation) -> Quantity:
    try:
        return notation.read(name)
    except InputError:
        if get_close_matches(name.lower(), TABLES, cutoff=0.7):
            raise unknown("table", name, TABLES) from None
        raise


def _of_named_units(table: str, names: object, notation: Notation) -> View:
    if table not in _OF_UNITS:
        raise unknown("table of named units", table, _OF_UNITS, table)
    if names != "all" or "all" in notation.network:
        with within(table):
            names = names if isinstance(names, list | tuple) else split(str(names))
            names = [notation.network[str(name)].name for name in names]
    return _view(_OF_UNITS[table], names)
