"""A scheduler with rows to present: which row comes next, and when an epoch is over."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from neurosim.data.rows import Dataset, Row, Rows
from neurosim.engines.scores import Tally
from neurosim.errors import DivergenceError, InputError, NeurosimWarning, counted, listed, within
from neurosim.model.network import Network
from neurosim.model.scheduler import Phase, Scheduler
from neurosim.model.settings import Settings
from neurosim.model.unit import Parameter, Unit
from neurosim.training import advice
from neurosim.training.evaluation import EngineName, Evaluator
from neurosim.training.initialise import shuffle, shuffle_state


class Trainer:
    def __init__(
        self, network: Network, settings: Settings, data: Dataset, seed: int, engine: EngineName
    ) -> None:
        self.network, self.data, self.seed = network, data, seed
        with within("learning"):
            self.scheduler = Scheduler(network, settings)
            self.apply_bias_policy()
        self.evaluator = Evaluator(self.scheduler, data, engine)
        self.folds = [Trainer(network.copy(), settings, fold, seed, engine) for fold in data.folds]
        """For cross-validation: copies that learn from all the rows but their own fold."""
        self.reorder(list(range(len(data.train))), shuffle_state(seed))
        self.position = 0
        """How many of this epoch's rows have been presented."""
        self.epoch = 0
        self.tally = Tally(len(self.scheduler.outputs))
        self.last_epoch: Tally | None = None
        self.closing: list[Tally] = []
        """Epochs whose rows have all been gathered, and which the next update ends."""
        self.visited: Unit | None = None
        """Where `advance` last went."""
        self.observer: Callable[[Phase], None] | None = None
        """Told of each phase as it ends."""

    def reorder(self, order: list[int], state: int) -> None:
        self.order, self.shuffle_state = order, state
        self._positions: dict[int, int] = {}

    def use_rows(self, rows: Rows) -> None:
        self.data = replace(self.data, sets={"train": rows})
        self.evaluator = Evaluator(self.scheduler, self.data, self.evaluator.engine)
        self.reorder(list(range(len(rows))), self.shuffle_state)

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

    def restore(self, weights: Iterable[float]) -> None:
        """Go back to earlier weights, to which the last pass and update do not belong."""
        self.scheduler.clear()
        self.scheduler.optimizer_steps, self.scheduler.last_update = 0, None
        for parameter, value in zip(self.scheduler.parameters, weights, strict=True):
            parameter.value, parameter.change, parameter.memory = float(value), None, None

    def configure(self, settings: Settings) -> None:
        before = self.settings
        self.scheduler.configure(settings)
        try:
            self.apply_bias_policy()
        except InputError:
            self.scheduler.configure(before)
            raise
        if settings.optimizer != before.optimizer:
            self.scheduler.optimizer_steps = 0
            for parameter in self.scheduler.parameters:
                parameter.memory = None

    def assign(self, values: Mapping[Parameter, float]) -> None:
        """Set weights and biases by hand. Of the values for a shared bias, the last one counts."""
        layers: dict[Unit, float] = {}
        for parameter, value in values.items():
            parameter.value = value
            if not parameter.source and parameter.unit in self.scheduler.sharing:
                layers[self.scheduler.sharing[parameter.unit][0]] = value
        for first, value in layers.items():
            for unit in self.scheduler.sharing[first]:
                unit.bias.value = value

    def apply_bias_policy(self) -> None:
        if self.settings.biases == "none":
            for unit in self.scheduler.learners:
                unit.bias.value = 0.0
        layers = [layer for unit, layer in self.scheduler.sharing.items() if unit is layer[0]]
        for layer in layers:
            fixed = [unit for unit in layer if unit.bias.given or self.scheduler.updates]
            if len({unit.b for unit in fixed}) > 1:
                raise InputError(
                    f"{listed(unit.name for unit in fixed)} are to share one bias, but theirs "
                    "differ. Make them equal, or use `biases: learn`.",
                    "biases",
                )
        for layer in layers:
            shared = next((unit.b for unit in layer if unit.bias.given), layer[0].b)
            for unit in layer:
                unit.bias.value = shared

    def check_rows(self, rows: Rows, settings: Settings) -> None:
        """Refuse targets that `settings` cannot use."""
        if settings.shuffle and self.network.context:
            raise InputError("context units need the rows in order. Leave out shuffle.")
        for number, d in rows.targets().items():
            if d is not None:
                with within(number, "d"):
                    settings.check_targets(d, self.scheduler.softmax)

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

    def row_in_hand(self, step: str) -> Row:
        """The last row presented, or else the first of the data, for a step that needs targets."""
        last = self.scheduler.last
        if last is None:
            self.require_rows(step)
        row = Row(last.x, last.d) if last else self.data.train[0]
        if row.d is None:
            raise InputError(f"{step} needs targets, and the row has none. Give it a `d`.")
        return row

    # The three phases, each whole or begun for `advance` to go through.

    def start_row(self, row: Row | int | None = None) -> None:
        """Present the next row of the data, the one with this number, or this very row."""
        self.scheduler.require_finished("update")
        number = None
        if not isinstance(row, Row):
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
        self.scheduler.start_forward(*row, number)

    def take_back(self) -> Row | int | None:
        """Undo the presenting of a row that nothing has been learnt from. Returns which it was."""
        last = self.scheduler.last
        if last is None:
            return None
        self.scheduler.take_back()
        self.position -= bool(last.number)
        return last.number or Row(last.x[: len(self.network.fed)], last.d)

    def forward(self, row: Row | int | None = None) -> None:
        if row is not None or not self._under_way("forward"):
            self.start_row(row)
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
            has_targets = scheduler.last and scheduler.last.d is not None
            if scheduler.phase == "forward" and has_targets and not scheduler.stale:
                scheduler.start_backward()
            elif scheduler.phase == "backward" and ends_batch:
                scheduler.start_update()
            else:
                self.start_row()
        self.visited = scheduler.advance()
        if not scheduler.waiting:
            self._count_phase()

    def learn_batch(self) -> None:
        """One update from the next rows. A batch never reaches across the end of an epoch."""
        for _ in range(self.batch_size):
            self.forward()
            self.backward()
            if self.position == len(self.order):
                break
        self.update()

    def _under_way(self, phase: str) -> bool:
        return self.scheduler.phase == phase and bool(self.scheduler.waiting)

    def _finish(self) -> None:
        if self.scheduler.waiting:
            self.scheduler.finish()
            self._count_phase()

    def _count_phase(self) -> None:
        if self.scheduler.phase == "update" and self.closing:
            self.epoch += len(self.closing)
            self.last_epoch, self.closing = self.closing[-1], []
        # Rows taken out of turn teach the network, but do not make an epoch.
        in_turn = self.row_number and self.tally.rows == self.position - 1
        if self.scheduler.phase == "backward" and in_turn:
            self.evaluator.count(self.tally, self.scheduler)
            if self.tally.rows == len(self.order):
                self.closing.append(self.tally)
        if self.observer and self.scheduler.phase:
            self.observer(self.scheduler.phase)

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
            error.message += (
                f" in the {scheduler.phase} phase{row}, after "
                f"{counted(scheduler.updates, 'update')}. {advice.divergence_cause(scheduler)}"
            )
            raise
