"""A simulation's data: its sets of rows, and how they were made."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from neurosim.data.rows import Rows, RowSpec
from neurosim.data.spec import DataSpec
from neurosim.errors import InputError, counted, listed
from neurosim.model.network import UnitGraph
from neurosim.validation import validated

if TYPE_CHECKING:
    from neurosim.data.encoding import Encoding


@dataclass
class Dataset:
    """The rows to learn from, and those that are held out."""

    sets: dict[str, Rows]
    """"train", and "validation" and "test" where rows are held out."""
    encoding: Encoding | None = None
    folds: list[Dataset] = field(default_factory=list)
    """For cross-validation: in each, "test" is the fold."""
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    spec: DataSpec | None = None
    """What it was prepared from, with the files already read."""
    fitted_here: bool = False

    def respecified(self, changes: Mapping[str, object]) -> DataSpec:
        """The same source, to be split afresh, perhaps into another number of folds."""
        if self.spec is None:
            raise InputError("folds needs data from a file.", "folds")
        keys = {key: getattr(self.spec, key) for key in self.spec.model_fields_set}
        return validated(DataSpec, keys | {k: v for k, v in changes.items() if k == "folds"})

    @property
    def train(self) -> Rows:
        return self.sets["train"]

    def rows(self, name: str) -> Rows:
        if name not in self.sets:
            key = "folds: 5" if name == "folds" else f"{name}: 0.2"
            raise InputError(f"no rows are held out for {name}. Add `{key}` to data from a file.")
        return self.sets[name]

    def check_fits(self, network: UnitGraph) -> None:
        """Refuse data that has not one value for each input and each output."""
        if self.encoding:
            pairs = zip(self.encoding.unit_names(), (network.fed, network.O), strict=True)
            for kind, (names, units) in zip(("input", "output"), pairs, strict=True):
                jumbled = sorted(names) == sorted(units) and names != list(units)
                if len(names) != len(units) or jumbled:
                    raise InputError(
                        f"the data gives {counted(len(names), kind)} ({listed(names)}), but the "
                        f"network has {listed(units)}. Give it those, in order, or use `auto`."
                    )
        elif len(self.train):
            RowSpec.model_construct(**self.train[0]._asdict()).fitted(network)
