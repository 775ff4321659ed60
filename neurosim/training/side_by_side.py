"""One small network from many seeds at once, each in its own lane of the kernel's vectors."""

from collections.abc import Sequence

import numpy as np

from neurosim.data.shuffling import first_state
from neurosim.engines.lowering import Lowering
from neurosim.engines.machine import Machine
from neurosim.training.compiled_engine import WORK_AT_A_TIME
from neurosim.training.origin import Origin
from neurosim.training.progress import Watch
from neurosim.training.sweep_results import SweepRun
from neurosim.training.train_loop import Plan
from neurosim.training.trainer import Trainer


def run_side_by_side(
    trainer: Trainer, plan: Plan, seeds: Sequence[int], origin: Origin, watch: Watch
) -> list[SweepRun]:
    """`trainer` is a fresh one, and only lends its network and rows."""
    rows, lowering = trainer.data.train, Lowering(trainer.scheduler, "networks")
    limits = trainer.evaluator.boundaries, trainer.evaluator.scales
    machine, count = Machine(lowering, rows, *limits), len(seeds)
    W, (_, errors, goals) = machine.weights, machine.errors
    W[lowering.addresses, :count] = np.transpose([origin.redraw(trainer, seed) for seed in seeds])
    if trainer.settings.shuffle or trainer.settings.dropout:
        streams = "rows", "dropout"
        machine.seed(*([first_state(stream, seed) for seed in seeds] for stream in streams))
    machine.aim_for(plan.until, count)

    runs = [SweepRun(seed, "count", plan.count) for seed in seeds]
    stopped: dict[int, tuple[int, float, np.ndarray]] = {}
    curves, epoch, due = {}, 0, plan.next_record(0)
    most = max(WORK_AT_A_TIME // (len(W) * machine.networks * len(rows)), 1)
    while epoch < plan.count and len(stopped) < count and not watch.interrupted:
        machine.run(min(due - epoch, most) * len(rows))
        epoch = machine.count("epochs")
        # A network that has reached its goal runs on with the rest, but is taken as it was here.
        for lane in np.flatnonzero(errors <= goals).tolist() if plan.until is not None else ():
            stopped[lane], goals[lane] = (epoch, float(errors[lane]), W[:, lane].copy()), -np.inf
        if epoch == due:
            curves[epoch], due = errors.copy(), plan.next_record(epoch)

    finite = machine.finite()
    for lane, (_, _, weights) in stopped.items():
        W[:, lane], finite[lane] = weights, True
    scorer = Machine(lowering, rows, *limits, machine.memory.W)
    scorer.run(len(rows))
    columns = np.array(list(curves.values())).reshape(-1, machine.networks).T.tolist()
    finite &= scorer.in_domain()
    for lane, run in enumerate(runs):
        run.curve = dict(zip(curves, zip(columns[lane]), strict=True))
        tally = scorer.tally(last=True, network=lane)
        if lane in stopped:
            done, error, _ = stopped[lane]
            run.curve = {at: point for at, point in run.curve.items() if at < done} | {
                done: [error]
            }
            run.end("until", done)
        if finite[lane] and np.isfinite(tally.E):
            run.score("train", tally)
        else:
            run.curve = {at: point for at, point in run.curve.items() if np.isfinite(point[0])}
            run.end("diverged", None)
    return runs
