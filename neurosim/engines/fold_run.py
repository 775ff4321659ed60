"""A run for a trial: wholly in the kernel, with no unit objects to keep up to date."""

from typing import Any

from neurosim.data.rows import Rows
from neurosim.engines.machine import Machine
from neurosim.training.compiled_engine import WORK_AT_A_TIME
from neurosim.training.progress import Watch
from neurosim.training.trainer import Trainer


class FoldRun:
    """It starts from the trainer's weights and settings, and leaves the trainer as it was."""

    def __init__(self, trainer: Trainer, learnt: Rows, held_out: Rows) -> None:
        self.machine = machine = trainer.evaluator.compiled().machine(learnt, trainer.batch_size)
        machine.memory.shuffle_state[0] = trainer.shuffle_state
        if trainer.settings.optimizer == "rprop":
            machine.by_parameter("first")[:] = trainer.settings.rate
        self.scorer = Machine(machine.layout, trainer.evaluator, held_out, machine.memory.W)
        self.rows, self.rows_done = len(learnt), 0

    def answers_after(self, epochs: int, watch: Watch) -> Any:
        """The outputs for the held-out rows, once it has had this many epochs in all."""
        at_a_time = max(WORK_AT_A_TIME // len(self.machine.layout.senders), 1024)
        while (left := epochs * self.rows - self.rows_done) and not watch.interrupted:
            self.machine.run(min(left, at_a_time))
            self.rows_done += min(left, at_a_time)
        return self.scorer.answers()
