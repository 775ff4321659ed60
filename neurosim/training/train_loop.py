"""The `train` step: updates until a count is reached or the error stops falling."""

import math
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import model_validator

from neurosim.errors import InputError, OrderError, within
from neurosim.model.settings import Settings
from neurosim.training import stalls
from neurosim.training.engine_choice import Engine, engine_for
from neurosim.training.evaluation import require_targets
from neurosim.training.progress import Watch, watching
from neurosim.training.trainer import Trainer
from neurosim.validation import Count, Schema


class Plan(Schema):
    epochs: Count | None = None
    updates: Count | None = None
    until: float | None = None
    patience: Count | None = None
    record: str | list[str] | None = None
    every: Count | None = None

    @model_validator(mode="after")
    def _one_count(self) -> Self:
        if (self.epochs is None) == (self.updates is None):
            raise InputError("train needs either epochs or updates, as in `train: {epochs: 100}`.")
        return self

    @property
    def count(self) -> int:
        return self.epochs or self.updates or 0

    def rows(self, trainer: Trainer) -> int:
        """How many rows it presents at most."""
        return self.count * (len(trainer.order) if self.epochs else trainer.batch_size)

    def next_record(self, done: int) -> int:
        """The next count that history keeps.

        Left to itself it keeps those with two significant digits (1…100, 110, 120…), so that the
        early drop is there in full and memory hardly grows with the length of a run.

        >>> [Plan(epochs=5000).next_record(done) for done in (0, 99, 100, 990, 1000, 4900)]
        [1, 100, 110, 1000, 1100, 5000]
        """
        every: int = self.every or 10 ** max(len(str(done)) - 2, 0)
        return min((done // every + 1) * every, self.count)


@dataclass
class Outcome:
    """How a `train` step ended."""

    done: int = 0
    """Epochs or updates, whichever the plan counts."""
    stop: Literal["count", "until", "patience", "interrupt"] = "count"
    best_epoch: int | None = None
    """The epoch whose weights were restored."""
    findings: list[str] = field(default_factory=list)
    """Why it stalled, if it did."""


def check_can_train(trainer: Trainer, plan: Plan, settings: Settings) -> None:
    settings.check_can_learn(trainer.network)
    require_targets(trainer.data.train, "train", settings)
    if (plan.until or 0) < 0 and settings.needs_targets:
        raise InputError("until must be at least 0, as this error is never negative.", "until")
    if plan.patience:
        with within("patience"):
            trainer.data.rows("validation")


def train(
    trainer: Trainer,
    plan: Plan,
    record: Callable[[Engine], None] | None = None,
    watch: Watch | None = None,
    last_update: int | None = None,
) -> Outcome:
    """Given a `watch`, this is one part of a larger job, and looks for no cause of a stall.

    `last_update` is where to break off, as Ctrl-C once did.
    """
    check_can_train(trainer, plan, trainer.settings)
    trainer.scheduler.require_finished("forward", "backward", "update")
    if trainer.scheduler.rows_gathered:
        raise OrderError("there are gradients still to apply. Put `update` before `train`.")
    rows = plan.rows(trainer) * (1 + len(trainer.folds))
    with ExitStack() as stack:
        shown = watch or stack.enter_context(
            watching(plan.count, "epoch" if plan.epochs else "update")
        )
        run = stack.enter_context(_Training(trainer, plan, rows, shown, last_update))
        for fold in trainer.folds:
            fold.evaluator.use_engine_of(trainer.evaluator)
        folds = [stack.enter_context(_Training(fold, plan, rows, shown)) for fold in trainer.folds]
        while not run.over:
            run.go_to(plan.next_record(run.outcome.done))
            # The folds keep step, so that what is recorded of them is of this same moment.
            for each in folds:
                each.go_to(plan.count if run.over else run.outcome.done)
                if each.over:
                    each.close()
            if record:
                record(run.engine)
    if run.outcome.stop != "until" and not watch:
        stopped_early = run.outcome.best_epoch is not None
        had_goal = plan.until is not None
        run.outcome.findings = stalls.findings(trainer, run.errors, had_goal, stopped_early)
    return run.outcome


class _Training:
    def __init__(
        self, trainer: Trainer, plan: Plan, rows: int, watch: Watch, last_update: int | None = None
    ) -> None:
        if plan.epochs or trainer.settings.batch == "all":
            trainer.restart_epoch()
        self.trainer, self.plan, self.engine = trainer, plan, engine_for(trainer, rows)
        self.watch, self.last_update = watch, last_update
        self.outcome, self.closed = Outcome(), False
        self.errors: list[float] = []
        """epoch.E after 1, 2, 4, 8… epochs, and at the end."""
        self.first_epoch, self.first_update = trainer.epoch, trainer.scheduler.updates
        self.least_error = math.inf
        self.best_weights: Iterable[float] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self.engine.close() if failure else self.close()

    @property
    def over(self) -> bool:
        return self.outcome.stop != "count" or self.outcome.done == self.plan.count

    def go_to(self, due: int) -> None:
        trainer, plan, outcome = self.trainer, self.plan, self.outcome
        while outcome.done < due and not self.over:
            epoch = trainer.epoch
            left = (
                math.inf
                if self.last_update is None
                else self.last_update - trainer.scheduler.updates
            )
            with trainer.diagnosing():
                self.engine.learn(int(min(self._updates_until(due), left)), plan.until)
            updates = trainer.scheduler.updates - self.first_update
            outcome.done = trainer.epoch - self.first_epoch if plan.epochs else updates
            if trainer.epoch > epoch:
                self._end_epoch()
            if self.watch.interrupted or trainer.scheduler.updates == self.last_update:
                outcome.stop = "interrupt"
            self.watch.reached(outcome.done)

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        self.engine.close()
        if self.errors and self.trainer.last_epoch:
            self.errors.append(self.trainer.last_epoch.E)
        if self.best_weights is not None:
            self.trainer.scheduler.restore(self.best_weights)

    def _updates_until(self, due: int) -> int:
        """How far the engine may go before there is something to look at."""
        trainer = self.trainer
        epochs = trainer.epoch - self.first_epoch
        ahead = 1 if self.plan.patience else 2 ** len(self.errors) - epochs
        if self.plan.epochs:
            return trainer.updates_in(min(ahead, due - epochs))
        return min(trainer.updates_in(ahead), due - self.outcome.done)

    def _end_epoch(self) -> None:
        trainer, plan, outcome = self.trainer, self.plan, self.outcome
        assert trainer.last_epoch is not None
        if trainer.epoch - self.first_epoch == 2 ** len(self.errors):
            self.errors.append(trainer.last_epoch.E)
        if plan.patience:
            error = trainer.score("validation").E
            if error < self.least_error:
                self.least_error, self.best_weights = error, self.engine.weights()
                outcome.best_epoch = trainer.epoch
            elif trainer.epoch - (outcome.best_epoch or 0) >= plan.patience:
                outcome.stop = "patience"
        # Rosenblatt's rule corrects some rows that have no error.
        unsettled = trainer.last_epoch.mistakes and not trainer.last_epoch.E
        if plan.until is not None and plan.until >= trainer.last_epoch.E and not unsettled:
            outcome.stop = "until"
