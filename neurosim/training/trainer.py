"""A scheduler with rows to present: which row comes next, and when an epoch is over."""

import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from neurosim.data.dataset import Dataset
from neurosim.data.rows import Row, Rows
from neurosim.data.shuffling import first_state, is_dropped, next_state, shuffle
from neurosim.engines.checkpoint import Checkpoint, Counts
from neurosim.engines.scores import Tally
from neurosim.errors import (
    DivergenceError,
    DomainError,
    InputError,
    NeurosimWarning,
    OrderError,
    counted,
    unknown,
    within,
)
from neurosim.model.learners import check_can_share
from neurosim.model.network import UnitGraph
from neurosim.model.optimizers import OPTIMIZERS
from neurosim.model.recording import ROWS_KEPT, Pass, RecordingScheduler
from neurosim.model.scheduler import Phase
from neurosim.model.settings import Settings
from neurosim.model.structure import copy_of
from neurosim.model.unit import Parameter, Unit
from neurosim.model.updating import starting_state
from neurosim.training import advice
from neurosim.training.evaluation import EngineName, Evaluator


class Trainer:
    def __init__(
        self, network: UnitGraph, settings: Settings, data: Dataset, seed: int, engine: EngineName
    ) -> None:
        self.network, self.data, self.seed = network, data, seed
        with within("learning"):
            if settings.biases == "shared":
                check_can_share(network, learnt=False)
            self.scheduler = RecordingScheduler(network, settings)
            self.zero_absent_biases()
        self.evaluator = Evaluator(self.scheduler, data, engine)
        self.folds = [
            Trainer(copy_of(network), settings, fold, seed, engine) for fold in data.folds
        ]
        """For cross-validation: copies that learn from all the rows but their own fold."""
        self.reorder(list(range(len(data.train))), first_state("rows", seed))
        self.dropout_state = first_state("dropout", seed)
        self._dropped_again: Collection[str] | None = None
        """The units that a row which was taken back had dropped."""
        self.position = 0
        """How many of this epoch's rows have been presented."""
        self.epoch = 0
        self.tally = self.evaluator.empty_tally(data.train)
        self.last_epoch: Tally | None = None
        self.closing: list[Tally] = []
        """Epochs whose rows have all been gathered, and which the next update ends."""
        self.visited: Unit | None = None
        """Where `advance` last went."""
        self._observer: Callable[[Phase], None] | None = None
        """Told of each phase as it ends."""

    def reorder(self, order: list[int], state: int) -> None:
        self.order, self.shuffle_state = order, state
        self._positions: dict[int, int] = {}

    def use_rows(self, rows: Rows) -> None:
        self.data = replace(self.data, sets={"train": rows})
        self.evaluator = Evaluator(self.scheduler, self.data, self.evaluator.engine)
        self.reorder(list(range(len(rows))), self.shuffle_state)
        self.tally = self.evaluator.empty_tally(rows)

    @property
    def settings(self) -> Settings:
        return self.scheduler.settings

    @property
    def row_number(self) -> int | None:
        return self.scheduler.last.number if self.scheduler.last else None

    @property
    def batch_size(self) -> int:
        batch, rows = self.settings.batch, max(len(self.order), 1)
        return rows if batch == "all" else min(batch, rows)

    def updates_in(self, epochs: int) -> int:
        """How many updates it takes to reach the end of an epoch this many times."""
        rows, batch = len(self.order), self.batch_size
        return -(-(rows - self.position % rows) // batch) + (epochs - 1) * -(-rows // batch)

    def rows_in(self, updates: int) -> int:
        """How many rows the next `updates` updates present."""
        rows, batch = len(self.order), self.batch_size
        if updates < (to_the_end := self.updates_in(1)):
            return updates * batch
        epochs, rest = divmod(updates - to_the_end, -(-rows // batch))
        return rows - self.position % rows + epochs * rows + rest * batch

    def restart_epoch(self) -> None:
        self.position = 0

    def checkpoint(self) -> Checkpoint:
        """Between updates, for the compiled engine to go on from."""
        scheduler, optimizer = self.scheduler, self.scheduler.updater.optimizer
        parameters = scheduler.learners.by_connection
        start = starting_state(self.settings, optimizer)
        steps = scheduler.updates, scheduler.optimizer_steps
        return Checkpoint(
            Counts(self.position, self.epoch, *steps, self.last_epoch),
            self.order,
            self.shuffle_state,
            self.dropout_state,
            self.tally,
            scheduler.context,
            rows_gathered=0,
            weights=scheduler.weights(),
            gathered=[],
            changes=[p.change or 0.0 for p in parameters] if "change" in optimizer.reads else [],
            memories=[p.memory or start for p in parameters] if start else [],
        )

    def skip_to(self, counts: Counts) -> None:
        """Count what the compiled engine has done, leaving the units behind."""
        self.position, self.epoch = counts.position, counts.epoch
        self.last_epoch = counts.last_epoch
        self.scheduler.skip_to(counts.updates, counts.optimizer_steps)

    def resume(self, reached: Checkpoint) -> None:
        self.skip_to(reached.counts)
        self.reorder(reached.order, reached.shuffle_state)
        self.dropout_state, self.tally = reached.dropout_state, reached.tally
        # The batch's earlier rows, for explanations. Their contexts and masks are not known.
        earlier = self.order[self.position - reached.rows_gathered : self.position]
        known = 0 if reached.context or self.settings.dropout else ROWS_KEPT
        batch = [
            Pass(*self.data.train[n], reached.weights, self.settings, gathered=True, number=n + 1)
            for n in earlier[:known]
        ]
        self.scheduler.resume(reached.weights, reached.changes, reached.memories, reached.context)
        self.scheduler.resume_batch(reached.rows_gathered, reached.gathered, batch)

    def configure(self, settings: Settings) -> None:
        before, scheduler = self.settings, self.scheduler
        if (settings.biases == "shared") != (before.biases == "shared"):
            if scheduler.rows_gathered:
                raise OrderError("there are gradients still to apply. Put `update` before this.")
            check_can_share(self.network, learnt=bool(scheduler.updates))
        scheduler.configure(settings)
        if settings.biases != before.biases:
            self.zero_absent_biases()
        if OPTIMIZERS.choose(settings.optimizer).name != OPTIMIZERS.choose(before.optimizer).name:
            scheduler.restart_optimizer()

    def assign(self, values: Mapping[Parameter, float]) -> None:
        for parameter, value in values.items():
            parameter.value = value

    def zero_absent_biases(self) -> None:
        if not self.settings.has_biases:
            self.assign(dict.fromkeys(self.scheduler.learners.biases, 0.0))

    def check_rows(self, rows: Rows, settings: Settings) -> None:
        """Refuse targets that `settings` cannot use."""
        if settings.shuffle and self.network.context:
            raise InputError("context units need the rows in order. Leave out shuffle.")
        places = {unit: place for place, unit in enumerate(self.scheduler.outputs)}
        groups = [
            [places[member] for member in members if member in places]
            for unit, members in self.scheduler.softmax.groups.items()
            if unit is members[0] and unit in places
        ]
        for number, d in rows.targets().items():
            if d is not None:
                with within(number, "d"):
                    settings.check_targets(d, groups)

    def warn_of_targets(self, rows: Rows) -> None:
        for message in advice.unreachable_targets(self.network, rows):
            warnings.warn(message, NeurosimWarning, stacklevel=3)

    def require_rows(self, step: str, number: int = 1) -> None:
        if not self.order:
            raise InputError(
                f"{step} needs rows, and there are none. Add `data`, "
                "or present one with `forward: {x: […], d: […]}`."
            )
        if not 1 <= number <= len(self.order):
            have = counted(len(self.order), "row")
            raise InputError(f"there is no row {number}: the data has {have}, numbered from 1.")

    def score(self, name: str) -> Tally:
        """Over a set of rows with the present weights. "folds" scores each row where held out."""
        if name == "folds" and self.folds:
            return sum((fold.score("test") for fold in self.folds), Tally(self.tally.outputs))
        return self.evaluator.tally(self.data.rows(name))

    def report_to(self, observer: Callable[[Phase], None]) -> None:
        """Call it as each phase ends, and keep all of a batch's rows for it to read."""
        self._observer = observer
        self.scheduler.keep_every_row()

    def row_in_hand(self, step: str) -> Row:
        """The last row presented, or else the first of the data, for a step that needs targets."""
        last = self.scheduler.last
        if last is None:
            self.require_rows(step)
        row = Row(last.x, last.d) if last else self.data.train[0]
        if row.d is None and self.settings.needs_targets:
            raise InputError(f"{step} needs targets, and the row has none. Give it a `d`.")
        return row

    # The three phases, each whole or begun for `advance` to go through.

    def check_dropped(self, names: Collection[str]) -> None:
        known = dict.fromkeys(unit.name for unit in self.scheduler.droppable)
        for name in names:
            if name not in known:
                raise unknown("hidden unit to drop", name, known, "dropped")

    def _draw_dropped(self) -> set[str]:
        dropped = set()
        for unit in self.scheduler.droppable:
            self.dropout_state = next_state(self.dropout_state)
            if is_dropped(self.dropout_state, self.settings.dropout):
                dropped.add(unit.name)
        return dropped

    def start_row(
        self, row: Row | int | None = None, dropped: Collection[str] | None = None
    ) -> None:
        """Present the next row of the data, the one with this number, or this very row."""
        self.scheduler.require_finished("update")
        number = None
        if not isinstance(row, Row):
            if row is not None or not self.order:
                self.require_rows("forward", 1 if row is None else row)
            if row is not None:
                self._positions = self._positions or {n: at for at, n in enumerate(self.order)}
                self.position = self._positions[row - 1]
            elif self.position == len(self.order):
                self.position = 0
            if self.position == 0:
                self.tally = Tally(self.tally.outputs)
                self.scheduler.forget_context()
                if row is None and self.settings.shuffle:
                    self.reorder(self.order, shuffle(self.order, self.shuffle_state))
            number = self.order[self.position] + 1
            row = self.data.train[number - 1]
            self.position += 1
        dropped, self._dropped_again = self._dropped_again if dropped is None else dropped, None
        # A row that cannot be learnt from is only being answered.
        settings = self.scheduler.settings
        if settings.dropout and dropped is None and (row.d or not settings.needs_targets):
            dropped = self._draw_dropped()
        self.scheduler.start_forward(row.x, row.d, number, dropped)

    def take_back(self) -> Row | int | None:
        """Undo the presenting of a row that nothing has been learnt from. Returns which it was."""
        last = self.scheduler.last
        if last is None:
            return None
        self.scheduler.take_back()
        self.position -= bool(last.number)
        self._dropped_again = last.dropped
        return last.number or Row(last.x[: len(self.network.fed)], last.d)

    def forward(self, row: Row | int | None = None, dropped: Collection[str] | None = None) -> None:
        if row is not None or dropped is not None or not self._under_way("forward"):
            self.start_row(row, dropped)
        self._finish()

    def backward(self) -> None:
        if not self._under_way("backward"):
            self.scheduler.start_backward()
        self._finish()

    def update(self) -> None:
        if not self._under_way("update"):
            self.scheduler.start_update()
        self._finish()

    def advance(self) -> None:
        """Visit one unit, beginning the next phase if the last one is over."""
        scheduler = self.scheduler
        if not scheduler.waiting:
            ends_batch = scheduler.rows_gathered >= self.batch_size or self.closing
            has_loss = scheduler.last and scheduler.last.has_loss
            if scheduler.phase == "forward" and has_loss and not scheduler.stale:
                scheduler.start_backward()
            elif scheduler.phase == "backward" and ends_batch:
                scheduler.start_update()
            else:
                self.start_row()
        self.visited = scheduler.advance()
        if not scheduler.waiting:
            self._count_phase()

    def learn_row(self) -> bool:
        """For a checked run. Returns whether the row ended a batch, as an epoch's last does."""
        scheduler = self.scheduler
        self.start_row()
        scheduler.finish()
        self._count_phase()
        scheduler.line_up_backward()
        scheduler.finish()
        self._count_phase()
        is_full = scheduler.rows_gathered == scheduler.settings.batch
        if ends := is_full or self.position == len(self.order):
            scheduler.start_update(scheduler.last.weights if scheduler.last else None)
            self._finish()
        return ends

    def learn_batch(self) -> None:
        while not self.learn_row():
            pass

    def _under_way(self, phase: str) -> bool:
        return self.scheduler.phase == phase and bool(self.scheduler.waiting)

    def _finish(self) -> None:
        if self.scheduler.waiting:
            self.scheduler.finish()
            self._count_phase()

    def _count_phase(self) -> None:
        phase, last, tally = self.scheduler.phase, self.scheduler.last, self.tally
        if phase == "update" and self.closing:
            self.epoch += len(self.closing)
            self.last_epoch, self.closing = self.closing[-1], []
        # Rows taken out of turn teach the network, but do not make an epoch.
        if phase == "backward" and last and last.number and tally.rows == self.position - 1:
            tally.add(self.scheduler, self.evaluator.boundaries, self.evaluator.scales)
            if self.position == len(self.order):
                self.closing.append(tally)
        if self._observer and phase:
            self._observer(phase)

    @contextmanager
    def diagnosing(self) -> Iterator[None]:
        """Add where it happened, and the likely cause, to a divergence."""
        try:
            yield
        except DivergenceError as error:
            if error.diagnosed:
                raise
            scheduler, error.diagnosed = self.scheduler, True
            row = f" on row {self.row_number}" if self.row_number else ""
            when = (
                f"in the {scheduler.phase} phase{row}, after {counted(scheduler.updates, 'update')}"
            )
            if not isinstance(error, DomainError):
                error.message += f" {when}. {advice.divergence_cause(scheduler)}"
            elif scheduler.waiting:
                error.message += f" This was {when}."
            raise
