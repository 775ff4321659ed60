"""Training in compiled code, on behalf of the unit objects."""

from neurosim.engines.memory import Array
from neurosim.errors import DivergenceError
from neurosim.training.trainer import Trainer

WORK_AT_A_TIME = 40_000_000
"""Weights times rows: some milliseconds, after which progress and Ctrl-C get their turn."""


class CompiledEngine:
    """Learns in the kernel. The trainer's counts follow at once, and its units on `settle`."""

    def __init__(self, trainer: Trainer) -> None:
        self.trainer, self.scorer = trainer, trainer.evaluator.compiled()
        self.machine = self.scorer.machine(trainer.data.train, trainer.batch_size)
        self.machine.resume(trainer.checkpoint())
        self.unsettled: tuple[list[Array], int] | None = None
        """The state before the last run of the kernel, and how many rows that presented."""
        self.scorer.follow(self.machine)

    def learn(self, updates: int, until: float | None) -> None:
        trainer, machine = self.trainer, self.machine
        work = (len(machine.lowering.senders) + 300) * trainer.batch_size
        rows = trainer.rows_in(min(updates, max(WORK_AT_A_TIME // work, 1)))
        machine.aim_for(until)
        before, first_row = machine.snapshot(), machine.count("rows")
        machine.run(rows)
        self.unsettled = before, machine.count("rows") - first_row
        if not machine.finite()[0]:
            self._name_the_divergence()
        trainer.skip_to(machine.counts())

    @property
    def settled(self) -> bool:
        return self.unsettled is None

    def weights(self) -> Array:
        return self.machine.weights[:, 0].take(self.machine.lowering.addresses)

    def settle(self) -> None:
        """Run the last row again on the units, so that they hold every quantity of it."""
        if self.unsettled is not None:
            self._hand_over()
            self.trainer.learn_row()

    def _hand_over(self) -> None:
        assert self.unsettled is not None
        (before, rows), self.unsettled = self.unsettled, None
        after = self.machine.snapshot()
        self.machine.rewind(before)
        self.machine.run(rows - 1)
        self.trainer.resume(self.machine.checkpoint())
        self.machine.rewind(after)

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
