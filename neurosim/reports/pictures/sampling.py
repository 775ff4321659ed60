"""What pictures need to know: the network's answers over a range of inputs, or of weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neurosim.data.classes import classes_of
from neurosim.data.rows import ArrayRows, Rows
from neurosim.errors import DivergenceError, InputError, listed, unknown
from neurosim.training.evaluation import require_targets
from neurosim.training.trainer import Trainer

Array = NDArray[np.float64]
Classes = NDArray[np.intp]


@dataclass
class Axis:
    """One input or output, with what turns its values back into the column's own units."""

    index: int
    name: str
    offset: float = 0.0
    scale: float = 1.0

    def shown(self, values: Array | float) -> Array:
        return np.asarray(values, np.float64) * self.scale + self.offset


class Probe:
    def __init__(self, trainer: Trainer) -> None:
        self.trainer, network, encoding = trainer, trainer.network, trainer.data.encoding
        if not network.fed:
            raise InputError("this plot needs inputs, and the network has none. Try `surface`.")
        if trainer.data.train.first_without_target and not trainer.settings.needs_targets:
            raise InputError(
                f"this plot compares answers with targets, and `loss: {trainer.settings.loss}` has "
                "none. Try `network`, `error` or `surface`."
            )
        require_targets(trainer.data.train, "this plot")
        self.x, self.d = (
            np.asarray(part, float) for part in (trainer.data.train.x, trainer.data.train.d)
        )
        self.inputs, self.outputs = (
            [Axis(n, name) for n, name in enumerate(names)] for names in (network.fed, network.O)
        )
        for axes, encoders in (
            zip((self.inputs, self.outputs), (encoding.inputs, encoding.targets), strict=True)
            if encoding
            else ()
        ):
            for axis, encoder in zip(axes, (e for e in encoders for _ in e.units), strict=True):
                axis.offset, axis.scale = (
                    getattr(encoder, "offset", 0.0),
                    getattr(encoder, "scale", 1.0),
                )
        self.varying = [axis for axis in self.inputs if np.ptp(self.x[:, axis.index])]

    def chosen(self, names: Sequence[str] | None, count: int) -> list[Axis]:
        if self.trainer.network.context:
            raise InputError("with context units an answer depends on the rows before it too.")
        if not names:
            axes = self.varying if len(self.varying) >= count else self.inputs
        else:
            known = {axis.name: axis for axis in self.inputs}
            for name in (name for name in names if name not in known):
                raise unknown("input", name, known, "inputs")
            axes = [known[name] for name in names]
        if len(self.inputs) < count:
            raise InputError(f"this plot is over {count} inputs, and there is one. Try `fit`.")
        if len(axes) != count:
            raise InputError(
                f"this plot is over {count} inputs. Choose them with `inputs`, from "
                f"{listed(axis.name for axis in self.inputs)}."
            )
        return axes

    def span(self, axis: Axis, points: int, margin: float = 0.15) -> Array:
        column = self.x[:, axis.index]
        room = margin * (np.ptp(column) or 4)
        return np.linspace(column.min() - room, column.max() + room, points)

    def answers(self, rows: Rows) -> Array:
        return np.array(self.trainer.evaluator.outputs(rows))

    def held_out(self) -> tuple[str, Array, Classes]:
        """The rows that are the fairest test: what to call them, their outputs and their classes.

        With folds, each row is answered by the network that did not learn from it.
        """
        sets, folds = self.trainer.data.sets, self.trainer.folds
        if folds and "test" not in sets:
            name = f"held-out rows of {len(folds)} folds"
            parts = [(Probe(fold), fold.data.rows("test")) for fold in folds]
        else:
            first = next(name for name in ("test", "validation", "train") if name in sets)
            name, parts = f"{first} rows", [(self, sets[first])]
        outputs = np.concatenate([probe.answers(rows) for probe, rows in parts])
        truth = np.concatenate([probe.classes(np.array(rows.d)) for probe, rows in parts])
        return name, outputs, truth

    def over(self, axes: list[Axis], spans: list[Array]) -> Array:
        """The outputs on a grid, with the other inputs at their means. The last axis runs down."""
        grids = np.meshgrid(*spans)
        x = np.tile(self.x.mean(axis=0), (grids[0].size, 1))
        for axis, grid in zip(axes, grids, strict=True):
            x[:, axis.index] = grid.ravel()
        return self.answers(ArrayRows.as_written(x, None)).reshape(*grids[0].shape, -1)

    def classes(self, outputs: Array) -> Classes:
        """Each row's class: by its largest output, or by which side its first output is on."""
        return np.asarray(classes_of(outputs, self.trainer.evaluator.boundaries))

    @property
    def class_names(self) -> list[str]:
        encoding = self.trainer.data.encoding
        if encoding and encoding.classes:
            return encoding.classes.labels
        if boundaries := self.trainer.evaluator.boundaries:
            shown, classes = self.outputs[0].shown, self.classes(self.d)
            sides = f"under {shown(boundaries[0]):g}", f"{shown(boundaries[0]):g} or more"
            targets = [np.unique(shown(self.d[classes == n, 0])) for n in (0, 1)]
            return [
                f"{values[0]:g}" if len(values) == 1 else side
                for values, side in zip(targets, sides, strict=True)
            ]
        return [axis.name for axis in self.outputs]


def errors_at(trainer: Trainer, settings: Sequence[Sequence[float]], rows: Rows) -> list[float]:
    """The mean E of the rows under each list of weights, worked on the evaluator's copy.

    It is NaN where it has no value, as outside the domain of ln.
    """
    twin, errors = trainer.evaluator.twin(), []
    for weights in settings:
        twin.load(weights)
        twin.forget_context()
        total = 0.0
        try:
            for row in rows:
                twin.start_forward(*row)
                twin.finish()
                total += (twin.last and twin.last.E) or 0.0
        except DivergenceError:
            total = np.nan
        errors.append(total / len(rows))
    return errors


def roc(scores: Array, truth: NDArray[np.bool_]) -> tuple[Array, Array]:
    """False and true positive rates as the threshold falls. Equal scores pass it together."""
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.append(np.diff(scores[order]), 1))
    hits = np.cumsum(truth[order])[ends]
    return np.append(0, ends + 1 - hits) / (~truth).sum(), np.append(0, hits) / truth.sum()
