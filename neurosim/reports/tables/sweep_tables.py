"""What a sweep found."""

from statistics import median
from typing import Any

from neurosim.errors import counted
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.reports.blocks import Block, Group, Table
from neurosim.reports.contents import Cell
from neurosim.training.sweep import Sweep
from neurosim.training.sweep_results import Setting, SweepRun

CURVE_ROWS = 10


def cell(value: Any) -> Cell:
    """Values from a scenario are still text."""
    if isinstance(value, list | tuple):
        return "-".join(str(cell(part)) for part in value) or "none"
    if isinstance(value, dict):
        return " ".join(f"{key} {cell(part)}" for key, part in value.items())
    for kind in (int, float):
        try:
            return kind(str(value))
        except ValueError:
            continue
    return str(value)


def label(setting: Setting) -> str:
    return ", ".join(f"{key} {cell(value)}" for key, value in setting.varied.items())


def headline(state: State) -> str:
    """The score that says most about the task."""
    if encoding := state.trainer.data.encoding:
        return "rmse" if encoding.regresses else "accuracy"
    return "rmse" if state.scheduler.outputs[0].activation.high > 1 else "accuracy"


def _scores(state: State, sweep: Sweep) -> list[str]:
    known = {name for setting in sweep.settings for run in setting.runs for name in run.scores}
    score = headline(state)
    wanted = ["train.E", f"train.{score}", "validation.E", f"test.{score}", f"folds.{score}"]
    return [name for name in wanted if name in known]


def results(state: State, sweep: Sweep) -> Block:
    settings, keys, name = sweep.settings, list(sweep.keys.vary), state.notation.name
    unit = "epochs" if settings[0].plan.epochs else "updates"
    scores, several = _scores(state, sweep), len(sweep.seeds) > 1
    goal = any(setting.plan.until is not None for setting in settings)
    shares = ["converged"] * goal + ["diverged"] * any(s.result("diverged") for s in settings)
    rows: list[list[Cell]] = []
    for setting in settings:
        errors = [run.scores["train.E"] for run in setting.runs if run.scores]
        row = [*map(cell, setting.varied.values()), len(setting.runs)]
        row += map(setting.result, [*shares, "epochs", *scores])
        rows.append(row + [max(errors, default=None)] * several)
    columns = [*keys, "runs", *shares, f"{unit} taken", *(name(Quantity(s)) for s in scores)]
    columns += [f"worst {name(Quantity('train.E'))}"] * several
    note = "Counts and scores are medians over the seeds, leaving out any run that diverged."
    if goal:
        note += f" converged is the share that reached the goal, and {unit} taken is for those."
    title = f"Sweep of {counted(len(settings) * len(sweep.seeds), 'run')}"
    summary = Table(title, columns, rows, note * several, keys=max(len(keys), 1))
    return Group([summary, curves(state, sweep)])


def _along(run: SweepRun, counts: list[int], column: int) -> list[Any]:
    """A run that has stopped keeps its last value, and one that diverged has none."""
    points, last = run.curve, max(run.curve, default=0)
    after = points[last][column] if run.stop in ("until", "patience") else None
    return [points[n][column] if n in points else after if n > last else None for n in counts]


def recorded_in(state: State, sweep: Sweep) -> list[Quantity]:
    return state.notation.read_all(sweep.keys.record or []) or [Quantity("epoch.E")]


def curves(state: State, sweep: Sweep) -> Table:
    recorded = recorded_in(state, sweep)
    kept: set[int] = set()
    for setting in sweep.settings:
        furthest, count = max(max(run.curve, default=0) for run in setting.runs), 0
        while count < furthest:
            kept.add(count := setting.plan.next_record(count))
    counts = sorted(kept)
    table: dict[str, list[Cell]] = {}
    for setting in sweep.settings:
        for column, quantity in enumerate(recorded):
            sign = state.notation.delta_sign if quantity.symbol == "delta" else 1
            points = zip(*(_along(run, counts, column) for run in setting.runs), strict=True)
            known = ([value for value in point if value is not None] for point in points)
            alone = len(recorded) == 1 and setting.varied
            parts = [label(setting), "" if alone else state.notation.name(quantity)]
            medians: list[Cell] = [sign * median(values) if values else None for values in known]
            table[": ".join(filter(None, parts))] = medians
    unit = "epoch" if sweep.settings[0].plan.epochs else "updates"
    rows: list[list[Cell]] = [list(row) for row in zip(counts, *table.values(), strict=True)]
    every = -(-len(rows) // CURVE_ROWS)
    brief = sorted({0, *range(every - 1, len(rows), every), len(rows) - 1}) if every > 1 else None
    what = ", ".join(map(state.notation.name, recorded))
    title = f"Curves of {what}{', the median over the seeds' * (len(sweep.seeds) > 1)}"
    stopped = any(run.stop in ("until", "patience") for s in sweep.settings for run in s.runs)
    note = "A run that has stopped keeps its last value." * stopped
    return Table(title, [unit, *table], rows, note, brief=brief)


def runs(state: State) -> Table:
    sweep = state.last_sweep()
    scores = _scores(state, sweep)
    rows: list[list[Cell]] = [
        [
            *map(cell, setting.varied.values()),
            run.seed,
            run.stop,
            run.done,
            *map(run.scores.get, scores),
        ]
        for setting in sweep.settings
        for run in setting.runs
    ]
    unit = "epochs" if sweep.settings[0].plan.epochs else "updates"
    names = [state.notation.name(Quantity(score)) for score in scores]
    columns = [*sweep.keys.vary, "seed", "stopped by", f"{unit} taken", *names]
    return Table(
        "Each run of the sweep", columns, rows, brief=range(20) if len(rows) > 40 else None
    )
