"""The public face. Each step of a scenario is a method of the same name."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from neurosim.core.network import Network
from neurosim.core.settings import Settings
from neurosim.core.unit import Unit
from neurosim.data.loading import dataset_for
from neurosim.data.rows import Row, Rows, RowSpec
from neurosim.errors import (
    ExpectationError,
    InputError,
    OrderError,
    counted,
    listed,
    unknown,
    within,
)
from neurosim.files import write_whole
from neurosim.learning import models, training
from neurosim.learning.chance import Init, initialise
from neurosim.learning.evaluation import EngineName
from neurosim.learning.gradcheck import gradcheck
from neurosim.learning.origin import Copier, Origin
from neurosim.learning.sweep import Sweep
from neurosim.learning.trainer import Trainer
from neurosim.seals import MODEL
from neurosim.validation import Count, validated
from neurosim.views import data_tables, run_tables, show, sweep_tables
from neurosim.views.blocks import Block, Picture, Table, Text
from neurosim.views.conventions import conventions
from neurosim.views.numbers import number
from neurosim.working.changes import LEARNING_KEYS, Changes
from neurosim.working.expectation import Expectation
from neurosim.working.history import History, observe
from neurosim.working.notation import Notation
from neurosim.working.quantity import Quantity
from neurosim.working.values import State, Value

if TYPE_CHECKING:
    from neurosim.teaching.reports import Report
    from neurosim.working.journal import Entry


class Simulation:
    """A network, how it learns, and the rows that it learns from.

    >>> net = Network()
    >>> _ = net.add_input("i"), net.add_output("o", bias=0, pre={"i": 0.5}, activation="linear")
    >>> sim = Simulation(net, rate=0.1)
    >>> sim.forward(x=[2], d=[3]); sim.backward(); sim.update()
    >>> sim["delta[o]"], sim["W[i,o]"]
    (2.0, 0.9)
    """

    def __setattr__(self, name: str, value: Any) -> None:
        if name in LEARNING_KEYS:
            raise InputError(f"change a learning key with sim.set({name}={value!r}).")
        super().__setattr__(name, value)

    def __init__(
        self,
        network: Network,
        data: Any = None,
        *,
        seed: int = 0,
        engine: EngineName = "auto",
        init: Any = "glorot",
        init_biases: Any = 0,
        labels: Mapping[str, str] | None = None,
        notation: Mapping[str, str] | None = None,
        **learning: Any,
    ) -> None:
        self.network, self.seed = network, seed
        if engine not in get_args(EngineName):
            raise unknown("engine", engine, get_args(EngineName))
        self.engine = engine
        self.own_updates: Callable[[int], list[Entry]] | None = None
        """A scenario's way to the first so many updates of its own steps."""
        self.report: list[Block] = []
        """What a scenario's steps have shown."""
        self.notation = Notation(network, notation or {}, labels or {})
        with within("data"):
            self.data = dataset_for(network, data, seed)
            self.data.check_fits(network)
        with within("learning"):
            usual = {"shuffle": bool(self.data.files) and not network.context}
            learning = usual | self.notation.learning_keys(learning)
            self._first_settings = validated(Settings, learning)
        copier = Copier(network, [parameter.value for parameter in network.parameters()], self.data)
        self.origin = Origin(copier, learning, validated(Init, init), validated(Init, init_biases))
        initialise(network.parameters(), self.origin.init, self.origin.init_biases, seed)
        self._first_weights = [parameter.value for parameter in network.parameters()]
        self._size = len(network), network.connections
        self._start()
        with within("data", "rows"):
            self.trainer.check_rows(self.data.train, self.settings)
        self.trainer.warn_of_targets(self.data.train)

    def _start(self, before: History | None = None) -> None:
        self._trainer = Trainer(
            self.network, self._first_settings, self.data, self.seed, self.engine
        )
        self._history = History(State(self._trainer, self.notation), before)
        self.network.driver = self._trainer

    def _require_units(self) -> None:
        if self._size != (len(self.network), self.network.connections):
            raise OrderError("the network has grown since. Make a new Simulation of it.")
        if self.network.driver is not self._trainer:
            raise OrderError(
                "another Simulation has taken over this network, whose units can hold the state "
                "of only one. Give each its own: Simulation(net.copy(), …)."
            )

    @property
    def trainer(self) -> Trainer:
        self._require_units()
        return self._trainer

    @property
    def history(self) -> History:
        self._require_units()
        return self._history

    @property
    def state(self) -> State:
        return self.history.state

    @property
    def settings(self) -> Settings:
        return self.trainer.settings

    @property
    def conventions(self) -> Text:
        return conventions(self.state)

    def __getitem__(self, name: str) -> Value:
        return self.state.value(self.notation.read(name))

    def __setitem__(self, name: str, value: Any) -> None:
        self.set({name: value})

    def __repr__(self) -> str:
        return f"Simulation({self.network}, {counted(self.trainer.scheduler.updates, 'update')})"

    @contextmanager
    def _by_hand(self) -> Iterator[None]:
        """A step that history keeps, if it completes an update."""
        updates = self.trainer.scheduler.updates
        self.history.mark_start()
        with self.trainer.diagnosing():
            yield
        if self.trainer.scheduler.updates > updates:
            self.history.record_by_hand()

    def checked_row(self, x: Any, d: Any, settings: Settings) -> Row:
        row = validated(RowSpec, {"x": x, "d": d}).fitted(self.network)
        self.trainer.check_rows(Rows.of([row]), settings)
        return row

    def forward(self, row: int | None = None, *, x: Any = None, d: Any = None) -> None:
        """Present the next row, the row with this number (from 1), or inputs x and targets d."""
        if isinstance(row, int | None) and x is None and d is None:
            chosen: Row | int | None = row
        elif row is None:
            chosen = self.checked_row(x, d, self.settings)
            self.trainer.warn_of_targets(Rows.of([chosen]))
        else:
            raise InputError("forward takes a row's number, or x=[…] and d=[…].")
        with self.trainer.diagnosing():
            self.trainer.forward(chosen)

    def backward(self) -> None:
        """Send the error signals back, and gather the gradients."""
        with self.trainer.diagnosing():
            self.trainer.backward()

    def update(self) -> None:
        """Apply all the gradients gathered since the last update."""
        with self._by_hand():
            self.trainer.update()

    def advance(self, units: int = 1) -> Unit:
        """Move the scheduler on, from one phase into the next. Returns the last unit visited."""
        for _ in range(validated(Count, units)):
            with self._by_hand():
                unit = self.trainer.advance()
        return unit

    def train(self, epochs: int | None = None, **plan: Any) -> Text:
        """Takes `epochs` or `updates`, and `until`, `patience`, `record` and `every`."""
        checked = validated(training.Plan, {"epochs": epochs, **plan})
        chosen = self.notation.read_all(checked.record) if checked.record else None
        columns = self.history.columns(bool(checked.epochs), chosen)
        self.history.mark_start()
        record = partial(self.history.record_during, columns, bool(checked.every))
        with self.trainer.diagnosing():
            ended = training.train(self.trainer, checked, record)
        self.history.best_epoch = ended.best_epoch
        return run_tables.outcome(self.state, checked, ended)

    def planned_sweep(self, keys: Any) -> tuple[Sweep, list[Quantity]]:
        """A sweep that has been checked but not run, and what its curves record."""
        sweep = Sweep(keys, self.origin, self.seed, self.engine)
        with within("record"):
            return sweep, self.notation.read_all(sweep.keys.record or []) or [Quantity("epoch.E")]

    def sweep(self, cluster: str | None = None, **keys: Any) -> Block:
        """Takes `vary`, `seeds` and the keys of `train`. `cluster` is a Dask address."""
        sweep, recorded = self.planned_sweep(keys)
        sweep.run(partial(observe, recorded), cluster)
        self.state.sweep, self.history.trained_since_sweep = sweep, False
        return sweep_tables.results(self.state, sweep)

    def set(self, values: Mapping[str, Any] | None = None, **learning: Any) -> None:
        """Change weights, biases and learning keys: `set({"W[i1,h1]": 0.2}, rate=0.1)`."""
        Changes.read({**(values or {}), **learning}, self.notation, self.settings).apply(
            self.trainer
        )

    def reset(self) -> None:
        """Go back to the starting weights and settings."""
        for parameter, value in zip(self.network.parameters(), self._first_weights, strict=True):
            parameter.value = value
        self._start(self._history)

    def repeat(self, times: int, steps: Callable[[], object]) -> None:
        for _ in range(times):
            steps()

    def say(self, text: str) -> Text:
        return Text(text, "say")

    def show(self, *what: Any, **named: Any) -> Block:
        """`show("units")`, `show("y[h1], E")`, `show(weights=["h1"])`."""
        view, _ = show.prepare([*what, *[named] * bool(named)], self.notation)
        return view(self.history)

    def explain(self, quantity: Any = "all", depth: int = 0, chain: bool = False) -> Block:
        """The working of quantities, or of `forward`, `backward`, `update` or `all`."""
        from neurosim.views import explain

        request = {"quantity": quantity or "all", "depth": depth, "chain": chain}
        answer, _ = explain.prepare(request, self.notation)
        return answer(self.state)

    def plot(
        self, kind: str = "network", file: str | Path | None = None, **options: Any
    ) -> Picture:
        """A picture that shows itself in a notebook, and is written to `file` if that is given."""
        from neurosim.views import plot

        picture = plot.plot(
            self.history, plot.read_request({"kind": kind, **options}, self.notation)
        )
        if file:
            picture.save(file, self.data.files)
        return picture

    def _repr_html_(self) -> str:
        return self.conventions._repr_html_() + self.plot()._repr_html_()

    def journal(self, count: int) -> "list[Entry]":
        """The first `count` updates from the start, made on a copy."""
        from neurosim.working.journal import Entry

        if self.own_updates:
            return self.own_updates(count)
        trainer, entries = self.origin.trainer(self.seed, {}, "objects"), []
        training.check_can_train(trainer, training.Plan(updates=count), trainer.settings)
        scheduler = trainer.scheduler
        scheduler.rows_kept = trainer.batch_size
        for _ in range(count):
            trainer.learn_batch()
            assert scheduler.last_update is not None
            entries.append(Entry(scheduler.last_update, scheduler.weights()))
        return entries

    def check(
        self, answers: Mapping[str, Any] | str | Path, decimals: int | None = None
    ) -> "Report":
        """Mark a file of answers, or `{"y[h1]": "0.593"}`, against the first updates."""
        from neurosim.teaching import reports

        return reports.check(answers, self.journal, self.notation, self.data.train, decimals)

    def predict(self, source: Any, **hints: Any) -> Table:
        """A row for each row of a file, data frame or array. `hints`: header, decimal, sheet."""
        return data_tables.predicted(self.state, source, **hints)

    def save(self, path: str | Path) -> Text:
        """Write the network, its learning keys and its encodings as JSON."""
        self.trainer.scheduler.require_finished("update")
        content = models.as_json(self.network, self.settings, self.data.encoding)
        write_whole(Path(path), content, self.data.files, MODEL)
        return Text(f"Saved the model to {path}.")

    def expect(self, values: Mapping[str, Any]) -> Table:
        """Raises ExpectationError unless each quantity has its value."""
        expected = [Expectation.read(name, raw, self.notation) for name, raw in values.items()]
        return _passed(run_tables.expectations(self.state, expected))

    def gradcheck(self) -> Table:
        """Compare the gradients for the last row, or else the first, with central differences."""
        row = self.trainer.row_in_hand("gradcheck")
        checks = gradcheck(self.network, self.settings, row, self.seed)
        return _passed(run_tables.gradient_checks(self.state, checks))


def _passed(table: Table) -> Table:
    """Its columns are the quantity, its value, what was expected, and the verdict."""
    wrong = [list(row.values()) for row in table.records() if row["verdict"] == "WRONG"]
    if wrong:
        lines = (
            f"{name} is {number(value, 10)}, expected {want}" for name, value, want, _ in wrong
        )
        error = ExpectationError(f"{listed(lines, 5)}.")
        error.evidence = table
        raise error
    return table
