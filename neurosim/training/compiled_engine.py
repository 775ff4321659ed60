"""Training and scoring in compiled code, on behalf of the unit objects."""

from typing import Any

import numpy as np

from neurosim.data.rows import Rows
from neurosim.engines.lanes import floats
from neurosim.engines.lowering import Lowering, Mode
from neurosim.engines.machine import Machine
from neurosim.engines.scores import Tally
from neurosim.errors import DivergenceError
from neurosim.model.scheduler import ROWS_KEPT, Pass, Scheduler
from neurosim.training.evaluation import Evaluator
from neurosim.training.trainer import Trainer

WORK_AT_A_TIME = 40_000_000
"""Weights times rows: some milliseconds, after which progress and Ctrl-C get their turn."""
BLAS_ROWS = 32
"""From this batch on, a dense network goes through BLAS."""


def _mode(scheduler: Scheduler, batch: int) -> Mode:
    network = scheduler.network
    if batch < BLAS_ROWS or network.context:
        return "rows"
    cells, earlier = 0, 0
    for layer in network.layers():
        cells += earlier * len(layer)
        earlier += len(layer)
    return "tiles" if cells <= 8 * network.connections else "rows"


class CompiledScorer:
    """Runs rows forward, with the units' weights or with those of a training run under way."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.training: Machine | None = None
        self._lowerings: dict[Mode, Lowering] = {}
        self._machines: dict[int, tuple[Rows, Machine]] = {}

    def machine(self, rows: Rows, batch: int | None) -> Machine:
        """One that holds the units' present weights."""
        scheduler = self.evaluator.scheduler
        # For scoring, whichever kernel is already in use will do.
        known: list[Mode] = [*self._lowerings, "rows"]
        mode = known[0] if batch is None else _mode(scheduler, batch)
        if mode not in self._lowerings:
            self._lowerings[mode] = Lowering(scheduler, mode)
        machine = Machine(self._lowerings[mode], self.evaluator, rows)
        machine.by_parameter("W")[machine.lowering.addresses, 0] = scheduler.weights()
        return machine

    def follow(self, training: Machine | None) -> None:
        self.training, self._machines = training, {}

    def _forward_only(self, rows: Rows) -> Machine:
        if id(rows) in self._machines:
            return self._machines[id(rows)][1]
        holder = self.training or self.machine(rows.sample(1), None)
        machine = Machine(holder.lowering, self.evaluator, rows, holder.memory.W)
        if self.training:
            self._machines[id(rows)] = rows, machine
        return machine

    def outputs(self, rows: Rows) -> list[list[float]] | None:
        """None if a number was not finite, which the unit objects must then name."""
        answers = self._forward_only(rows).answers()
        return answers.tolist() if np.isfinite(answers).all() else None

    def states(self, rows: Rows) -> dict[str, list[tuple[Any, Any]]]:
        machine, seen = self._forward_only(rows), []
        machine.setup["in_place"] = False
        for _ in range(len(rows)):
            machine.run(1)
            seen.append(
                [
                    floats(a)[: machine.lowering.size].copy()
                    for a in (machine.memory.s, machine.memory.y)
                ]
            )
        by_slot = np.transpose(seen, (2, 0, 1)).tolist()
        return {unit.name: by_slot[slot] for unit, slot in machine.lowering.slots.items()}

    def tally(self, rows: Rows) -> Tally | None:
        machine = self._forward_only(rows)
        machine.run(len(rows))
        tally = machine.tally(last=True)
        return tally if np.isfinite(tally.E) or self.training else None


class CompiledEngine:
    """Learns in the kernel. The trainer's counts follow at once, and its units on `settle`."""

    def __init__(self, trainer: Trainer) -> None:
        self.trainer, self.scheduler = trainer, trainer.scheduler
        self.scorer = trainer.evaluator.compiled()
        self.machine = machine = self.scorer.machine(trainer.data.train, trainer.batch_size)
        self.first_epoch, self.first_update = trainer.epoch, self.scheduler.updates
        self.earlier_epoch = trainer.last_epoch
        self.unsettled: tuple[list[Any], int] | None = None
        """The state before the last run of the kernel, and how many rows that presented."""

        parameters, at, settings = (
            self.scheduler.parameters,
            machine.lowering.addresses,
            trainer.settings,
        )
        if settings.momentum:
            machine.by_parameter("change")[at, 0] = [w.change or 0.0 for w in parameters]
        if settings.optimizer != "sgd":
            start = (settings.rate if settings.optimizer == "rprop" else 0.0), 0.0
            memories = np.array([w.memory or start for w in parameters])
            machine.by_parameter("first")[at, 0] = memories[:, 0]
            machine.by_parameter("second")[at, 0] = memories[:, 1]
        machine.order[0], machine.memory.shuffle_state[0] = trainer.order, trainer.shuffle_state
        machine.progress["position"] = trainer.position
        machine.progress["in_turn"] = trainer.tally.rows == trainer.position
        machine.sums[0, 0], machine.errors[0, 0] = trainer.tally.sums, trainer.tally.E
        machine.memory.context[:] = self.scheduler.context
        self.scorer.follow(machine)

    def learn(self, updates: int, until: float | None) -> None:
        trainer, machine = self.trainer, self.machine
        work = (len(machine.lowering.senders) + 300) * trainer.batch_size
        rows = trainer.rows_in(min(updates, max(WORK_AT_A_TIME // work, 1)))
        machine.aim_for(until)
        before, first_row = machine.snapshot(), self._count("rows")
        machine.run(rows)
        self.unsettled = before, self._count("rows") - first_row
        if not machine.finite()[0]:
            self._name_the_divergence()
        self._copy_counts()

    @property
    def settled(self) -> bool:
        return self.unsettled is None

    def weights(self) -> Any:
        return self.machine.by_parameter("W")[self.machine.lowering.addresses, 0]

    def settle(self) -> None:
        """Run the last row again on the units, so that they hold every quantity of it."""
        if self.unsettled is None:
            return
        (before, rows), self.unsettled = self.unsettled, None
        after = self.machine.snapshot()
        self.machine.rewind(before)
        self.machine.run(rows - 1)
        self._write_back()
        self.machine.rewind(after)
        trainer = self.trainer
        trainer.forward()
        trainer.backward()
        if self.scheduler.rows_gathered == trainer.batch_size or trainer.position == len(
            trainer.order
        ):
            trainer.update()

    def close(self) -> None:
        self.scorer.follow(None)
        self.settle()

    def _name_the_divergence(self) -> None:
        """Find the first row that gives a number that is not finite, and let the units meet it."""
        assert self.unsettled is not None
        (before, bad), good = self.unsettled, 0
        while bad - good > 1:
            self.machine.rewind(before)
            self.machine.run(middle := (good + bad) // 2)
            good, bad = (middle, bad) if self.machine.finite()[0] else (good, middle)
        self.unsettled = before, bad
        self.settle()
        self.trainer.learn_batch()
        raise DivergenceError("epoch.E became inf")

    def _count(self, name: str) -> int:
        return int(self.machine.progress[0][name])

    def _copy_counts(self) -> None:
        trainer, epochs = self.trainer, self._count("epochs")
        trainer.position, trainer.epoch = self._count("position"), self.first_epoch + epochs
        trainer.last_epoch = self.machine.tally(last=True) if epochs else self.earlier_epoch
        self.scheduler.updates = self.first_update + self._count("updates")

    def _write_back(self) -> None:
        trainer, scheduler, machine = self.trainer, self.scheduler, self.machine
        scheduler.clear()
        self._copy_counts()
        scheduler.optimizer_steps = int(machine.setup[0]["steps_before"]) + self._count("updates")
        scheduler.rows_gathered = self._count("gathered")
        scheduler.context = machine.memory.context.tolist()
        trainer.reorder(machine.order[0].tolist(), int(machine.memory.shuffle_state[0]))
        trainer.tally = machine.tally(last=False)

        def paired(*names: str) -> Any:
            at = machine.lowering.addresses
            values = (machine.by_parameter(name)[at, 0].tolist() for name in names)
            return zip(scheduler.parameters, *values, strict=True)

        for w, value in paired("W"):
            w.value = value
        # The batch's earlier rows, for explanations. What context units held then is not known.
        earlier = trainer.order[trainer.position - scheduler.rows_gathered : trainer.position]
        weights, rows = scheduler.weights(), trainer.data.train
        scheduler.batch = [
            Pass(*rows[n], weights, scheduler.settings, gathered=True, number=n + 1)
            for n in earlier[: 0 if scheduler.context else ROWS_KEPT]
        ]
        if scheduler.rows_gathered:
            for w, gathered in paired("gathered"):
                w.gathered = gathered
            for group in (g for unit, g in scheduler.sharing.items() if unit is g[0]):
                total = sum(unit.bias.gathered for unit in group)
                for unit in group:
                    unit.bias.gathered = total
        if scheduler.settings.momentum and self._count("updates"):
            for w, change in paired("change"):
                w.change = change
        if scheduler.settings.optimizer != "sgd":
            for w, first, second in paired("first", "second"):
                if w.source or scheduler.settings.biases in ("learn", "shared"):
                    w.memory = first, second
