"""A run for a trial: wholly in the kernel, with no unit objects to keep up to date."""

from neurosim.data.rows import Rows
from neurosim.engines.machine import Machine
from neurosim.engines.memory import Array
from neurosim.training.compiled_engine import WORK_AT_A_TIME
from neurosim.training.progress import Watch
from neurosim.training.trainer import Trainer


class FoldRun:
    """It starts from the trainer's weights and settings, and leaves the trainer as it was."""

    def __init__(self, trainer: Trainer, learnt: Rows, held_out: Rows) -> None:
        evaluator = trainer.evaluator
        self.machine = machine = evaluator.compiled().machine(learnt, trainer.batch_size)
        machine.weights[machine.lowering.addresses, 0] = trainer.scheduler.weights()
        machine.seed([trainer.shuffle_state], [trainer.dropout_state])
        limits = evaluator.boundaries, evaluator.scales
        self.scorer = Machine(machine.lowering, held_out, *limits, machine.memory.W)
        self.rows, self.rows_done = len(learnt), 0

    def answers_after(self, epochs: int, watch: Watch) -> Array:
        """The outputs for the held-out rows, once it has had this many epochs in all."""
        at_a_time = max(WORK_AT_A_TIME // len(self.machine.lowering.senders), 1024)
        while (left := epochs * self.rows - self.rows_done) and not watch.interrupted:
            self.machine.run(min(left, at_a_time))
            self.rows_done += min(left, at_a_time)
        return self.scorer.answers()
