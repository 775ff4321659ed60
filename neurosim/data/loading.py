"""From whatever was given as `data` to a Dataset, for a network that already exists."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from neurosim.data.dataset import Dataset
from neurosim.data.rows import ArrayRows, Rows
from neurosim.data.spec import DataSpec
from neurosim.errors import InputError, within
from neurosim.model.network import UnitGraph
from neurosim.validation import validated

if TYPE_CHECKING:
    from neurosim.data.encoding import Encoding


def dataset_for(
    network: UnitGraph,
    raw: object,
    seed: int,
    folder: Path = Path(),
    encoding: "Encoding | None" = None,
) -> Dataset:
    """`raw` is a list of rows, a pair of arrays (x, d), a path, a data frame, or `data`'s keys."""
    if isinstance(raw, Dataset):
        return raw
    if isinstance(raw, tuple) and len(raw) == 2 and not isinstance(raw[0], Mapping):
        return Dataset({"train": ArrayRows.as_written(*raw)}, encoding)
    if raw is None or isinstance(raw, list | tuple):
        # With no inputs, there is only one row that there could be.
        raw = {"rows": raw or [{}] * (not network.fed)}
    spec = validated(DataSpec, raw if isinstance(raw, Mapping | DataSpec) else {"file": raw})
    if spec.rows is not None:
        with within("rows"):
            return Dataset({"train": Rows.inline(spec.rows, network)}, encoding)

    from neurosim.data.preparing import Needs, prepare

    if not network.O:
        raise InputError("the network has no output unit. Add one.")
    activation = network[network.O[0]].activation
    needs = Needs(activation, len(network.O), bool(network.context), encoding)
    return prepare(spec, needs, seed, folder)
