"""Choosing a network, its l2 and its epochs by cross-validation within the training rows.

Effort is counted in weights times rows and never by a clock, so the seed settles the choice.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from neurosim.building.layers import layered
from neurosim.building.network import Network
from neurosim.data.dataset import Dataset
from neurosim.data.rows import ArrayRows
from neurosim.data.sheet import Floats
from neurosim.data.splits import Splitter
from neurosim.model.activations import ActivationSpec
from neurosim.model.structure import parameters_of
from neurosim.training.initialise import Init, initialise
from neurosim.training.progress import Watch, watching
from neurosim.training.trainer import Trainer

FOLDS = 5
ROWS_TO_SCORE = 800
"""Once this many rows have been held out, the other folds are not worth their time."""
WORK_FOR_CLASSES, WORK_FOR_NUMBERS = 4e9, 2.8e9
"""For all the trials together. 1e9 takes about a tenth of a second."""
LEAST_WORK, WORK_FOR_ONE, WORK_FOR_A_PATIENT_ONE = 0.4e9, 0.9e9, 1.8e9
WORK_TO_BUILD = 50_000
"""For each connection."""
FEWEST_EPOCHS, FEWEST_UPDATES, MOST_UPDATES = 16, 100, 4000
LOOKS_TO_WAIT = 3
"""A trial ends after this many looks with no gain, by when it has run nearly 3 times as long."""
GAIN = 0.005
"""The share by which the error must fall with each look."""
HANDICAP = 0.4
"""Over √rows, the share by which hidden units must beat a line."""
MISCONFIDENCE = 0.4
"""Times the gap between mean confidence and accuracy, it is added to the error."""


@dataclass(frozen=True)
class Candidate:
    hidden: tuple[int, ...]
    rate: float
    l2: float

    @property
    def patient(self) -> bool:
        """Whether it is free enough to find something after a long plateau."""
        return bool(self.hidden) and self.l2 <= 0.001


@dataclass(frozen=True)
class Look:
    """How a candidate did on the held-out rows after some epochs."""

    candidate: Candidate
    epochs: int
    error: float
    accuracy: float
    """0 unless the task is to choose one class."""
    late: bool
    """Whether it is one of the last two that there was time for."""


@dataclass(frozen=True)
class Winner:
    best: Look
    tried: int

    @property
    def epochs(self) -> int:
        return self.best.epochs * (2 if self.best.late else 1)


def candidates(trainer: Trainer, hidden: tuple[int, ...] | None) -> list[Candidate]:
    """With these hidden layers, or any. The likeliest come first, in case time runs out."""
    # Adam keeps the weights jittering, which a line with many inputs cannot afford.
    size = len(trainer.scheduler.inputs) * trainer.updates_in(1)
    rate = float(f"{min(0.01, 0.1 / math.sqrt(size)):.1g}")
    lines = [Candidate((), rate, l2) for l2 in (0.001, 0.02, 0.2)]
    if hidden is None:
        return [
            *lines,
            Candidate((64, 64), 0.004, 0.0005),
            Candidate((64,), 0.004, 0.025),
            Candidate((64,), 0.004, 0.004),
            Candidate((32, 32, 32), 0.01, 0.0006),
            Candidate((64, 64), 0.004, 0.02),
        ]
    pairs = (0.004, 0.0005), (0.004, 0.025), (0.004, 0.004), (0.01, 0.0002), (0.004, 0.12)
    return [Candidate(hidden, *pair) for pair in pairs] if hidden else lines


class Trials:
    def __init__(self, trainer: Trainer, activation: ActivationSpec) -> None:
        """`trainer` lends its training rows, settings, seed and outputs."""
        self.lender, self.activation = trainer, activation
        rows, encoding = trainer.data.train, trainer.data.encoding
        self.classes = encoding.classes if encoding else None
        labels = self.classes.decode(rows.d)[0].astype(float) if self.classes else None
        every = np.arange(len(rows))
        folds = Splitter(labels, trainer.seed, in_order=False).folds(every, FOLDS)
        self.rows_learnt = len(rows) - len(folds[0])
        self.updates_in_an_epoch = math.ceil(self.rows_learnt / trainer.batch_size)
        affordable = WORK_FOR_A_PATIENT_ONE // (FEWEST_EPOCHS * self._work_of_an_epoch((64,)))
        folds = folds[: max(min(math.ceil(ROWS_TO_SCORE / len(folds[0])), int(affordable)), 1)]
        self.parts = [
            [ArrayRows(rows.x[part], rows.d[part], part + 1) for part in (np.delete(every, f), f)]
            for f in folds
        ]
        self.d = rows.d[np.concatenate(folds)]
        self.baseline, _ = self._score(np.broadcast_to(rows.d.mean(axis=0), self.d.shape))
        self.least_error = math.inf
        self.work_left = WORK_FOR_NUMBERS if encoding and encoding.regresses else WORK_FOR_CLASSES
        self._trainers: dict[tuple[int, ...], Trainer] = {}

    def choose(self, in_order: Sequence[Candidate]) -> Winner | None:
        """Try them while the work allows. None if they all diverge."""
        looks: list[Look] = []
        tried = 0
        with watching(len(in_order), "trial") as watch, np.errstate(all="ignore"):
            for number, candidate in enumerate(in_order, 1):
                if (work := self._work_to_start(candidate)) is not None and not watch.interrupted:
                    self.work_left -= work
                    looks += _smoothed(list(self._trial(candidate, watch)))
                    tried += 1
                watch.reached(number)
        if not looks:
            return None
        # A few sure mistakes can cost more error than guessing does, as on two spirals. So first
        # drop whatever is less accurate than the best by more than chance explains.
        top = max(look.accuracy for look in looks)
        enough = top - 2 * math.sqrt(top * (1 - top) / len(self.d))
        accurate = (look for look in looks if look.accuracy >= enough)
        # With few rows, one of the many looks at hidden layers will beat a line by luck.
        handicap = 1 + HANDICAP / math.sqrt(len(self.d))
        best = min(
            accurate, key=lambda look: look.error * (handicap if look.candidate.hidden else 1)
        )
        return Winner(best, tried)

    def _sizes(self, hidden: tuple[int, ...]) -> list[int]:
        scheduler = self.lender.scheduler
        return [len(scheduler.inputs), *hidden, len(scheduler.outputs)]

    def _connections(self, hidden: tuple[int, ...]) -> int:
        """The kernel pads each layer to a multiple of 8 units."""
        return sum(left * math.ceil(right / 8) * 8 for left, right in pairwise(self._sizes(hidden)))

    def _work_of_an_epoch(self, hidden: tuple[int, ...]) -> int:
        """An update costs about as much as 10 rows, and a row has a fixed cost too."""
        return (self._connections(hidden) + 500) * (
            self.rows_learnt + 10 * self.updates_in_an_epoch
        )

    def _work_to_start(self, candidate: Candidate) -> float | None:
        """None if it cannot be afforded. However large the table, one hidden layer gets a trial."""
        if candidate.hidden and not any(self._trainers):
            return 0
        new = candidate.hidden and candidate.hidden not in self._trainers
        work = WORK_TO_BUILD * self._connections(candidate.hidden) if new else 0
        return work if self.work_left - work >= LEAST_WORK else None

    def _trainer(self, candidate: Candidate) -> Trainer:
        lender = self.lender
        settings = replace(lender.settings, rate=candidate.rate, l2=candidate.l2)
        if candidate.hidden not in self._trainers:
            output = lender.scheduler.outputs[0].activation
            sizes = self._sizes(candidate.hidden)
            network = Network.of(layered(sizes, None, None, self.activation, output))
            initialise(parameters_of(network), Init(scheme="glorot"), Init(constant=0), lender.seed)
            data = Dataset({"train": lender.data.train}, lender.data.encoding)
            trainer = Trainer(network, settings, data, lender.seed, "compiled")
            self._trainers[candidate.hidden] = trainer
        self._trainers[candidate.hidden].configure(settings)
        return self._trainers[candidate.hidden]

    def _trial(self, candidate: Candidate, watch: Watch) -> Iterator[Look]:
        from neurosim.training.fold_run import FoldRun

        trainer = self._trainer(candidate)
        runs = [FoldRun(trainer, learnt, held_out) for learnt, held_out in self.parts]
        work = len(runs) * self._work_of_an_epoch(candidate.hidden)
        before = self.work_left
        share = min(WORK_FOR_A_PATIENT_ONE if candidate.patient else WORK_FOR_ONE, before)
        most = int(max(min(share / work, MOST_UPDATES / self.updates_in_an_epoch), FEWEST_EPOCHS))
        to_beat, waited = math.inf, 0
        for epochs in _looks_until(most):
            outputs = np.concatenate([run.answers_after(epochs, watch) for run in runs])
            error, accuracy = self._score(outputs)
            self.work_left = before - work * epochs
            if watch.interrupted or not math.isfinite(error):
                return
            self.least_error = min(self.least_error, error)
            to_beat, waited = (error, 0) if error < to_beat else (to_beat, waited + 1)
            to_beat *= 1 - GAIN
            yield Look(candidate, epochs, error, accuracy, epochs > 0.6 * most)
            on_a_plateau = candidate.patient and self.least_error > 0.9 * self.baseline
            begun = epochs * self.updates_in_an_epoch >= FEWEST_UPDATES
            if waited >= LOOKS_TO_WAIT and begun and not on_a_plateau:
                return

    def _score(self, outputs: Floats) -> tuple[float, float]:
        """Error and accuracy. Unlike cross-entropy, the squared error (for classes, Brier's score)
        is not ruled by a few rows."""
        error = float(np.square(outputs - self.d).sum(axis=1).mean())
        if not self.classes:
            return error, 0.0
        answers, confidence = self.classes.decode(outputs)
        accuracy = float(np.mean(answers == self.classes.decode(self.d)[0]))
        # One output stands for two classes.
        error *= 2 if outputs.shape[1] == 1 else 1
        return error + MISCONFIDENCE * abs(float(confidence.mean()) - accuracy), accuracy


def _looks_until(most: int) -> list[int]:
    """The epochs after which to look, each about √2 times the last.

    >>> _looks_until(20)
    [1, 2, 4, 5, 7, 10, 14, 20]
    """
    return sorted({round(most / 2 ** (n / 2)) for n in range(int(2 * math.log2(most)) + 1)})


def _smoothed(looks: list[Look]) -> list[Look]:
    """Each look blended with its neighbours, so that one lucky epoch does not win."""
    padded = [*looks[:1], *looks, *looks[-1:]]
    return [
        replace(
            look,
            error=(before.error + 2 * look.error + after.error) / 4,
            accuracy=(before.accuracy + 2 * look.accuracy + after.accuracy) / 4,
        )
        for before, look, after in zip(padded, looks, padded[2:], strict=False)
    ]
