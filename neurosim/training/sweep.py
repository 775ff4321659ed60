"""The `sweep` step: a run for each combination of settings and each seed."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from neurosim.errors import DivergenceError, InputError, unknown, within
from neurosim.model.records import Record
from neurosim.model.registries import register, registered
from neurosim.model.settings import Settings
from neurosim.training import train_loop
from neurosim.training.engine_choice import Engine
from neurosim.training.evaluation import WORTH_COMPILING, EngineName, chosen_engine
from neurosim.training.origin import SHAPE_KEYS, Origin
from neurosim.training.progress import Watch, watching
from neurosim.training.sweep_results import Setting, SweepRun
from neurosim.training.train_loop import Plan
from neurosim.training.trainer import Trainer
from neurosim.training.workers import spread
from neurosim.validation import Count, Schema, validated

MOST_RUNS = 100_000
CURVE_POINTS = 100
SIDE_BY_SIDE = 32
"""Seeds in one job, where small networks share the lanes of a vector."""
_PLAN_KEYS = "epochs", "updates", "until", "patience"
_VARIABLE = (*vars(Settings()), *SHAPE_KEYS, "init", *_PLAN_KEYS)

Observer = Callable[[Trainer, Engine], list[Any]]
"""Reads the quantities that a curve records."""
_Choices = Annotated[
    list[object],
    Field(min_length=1),
    BeforeValidator(lambda raw: raw.tolist() if hasattr(raw, "tolist") else raw),
]


class _Keys(Schema):
    vary: dict[str, _Choices] = Field(default_factory=dict)
    seeds: Count | Annotated[list[int], Field(min_length=1)] = 1
    epochs: object = None
    updates: object = None
    until: object = None
    patience: object = None
    record: str | list[str] | None = None
    every: Count | None = None


class Sweep:
    """Checked when it is made, and carried out by `run`."""

    def __init__(self, raw: object, origin: Origin, seed: int, engine: EngineName) -> None:
        self.keys = keys = validated(_Keys, raw)
        asks_for_draws = "seeds" in keys.model_fields_set or "init" in keys.vary
        self.origin, self.engine = origin.redrawing() if asks_for_draws else origin, engine
        self.seeds = range(seed, seed + keys.seeds) if isinstance(keys.seeds, int) else keys.seeds
        count = keys.seeds if isinstance(keys.seeds, int) else len(keys.seeds)
        if math.prod(map(len, keys.vary.values())) * count > MOST_RUNS:
            raise InputError(f"this makes over {MOST_RUNS:,} runs. Vary less, or use fewer seeds.")
        for key in sorted(keys.vary.keys() - _VARIABLE):
            if key.startswith("seed"):
                raise InputError("give seeds beside `vary`, as in `seeds: 10`.", "vary", key)
            raise unknown("key to vary", key, _VARIABLE, "vary", key)
        self.settings = [
            self._setting(dict(zip(keys.vary, values, strict=True)))
            for values in product(*keys.vary.values())
        ]

    def _setting(self, varied: dict[str, object]) -> Setting:
        changes = {key: value for key, value in varied.items() if key not in _PLAN_KEYS}
        with within("vary"):
            counts = {key: varied.get(key, getattr(self.keys, key)) for key in _PLAN_KEYS}
            plan = validated(Plan, counts)
            every = self.keys.every or max(plan.count // CURVE_POINTS, 1)
            plan = plan.model_copy(update={"every": every})
            trainer = self.origin.varied(changes).trainer(self.seeds[0], changes, "objects")
            train_loop.check_can_train(trainer, plan, trainer.settings)
        small = trainer.network.connections <= 500 and not trainer.scheduler.places
        alike = trainer.data.sets.keys() == {"train"} and not trainer.folds
        simple = bool(plan.epochs) and not self.keys.record and len(self.seeds) >= 8
        # Networks side by side count no mistakes, which Rosenblatt's rule needs for its goal.
        simple = simple and not trainer.settings.rule_record.has_margin
        work = trainer.evaluator.work(plan.rows(trainer), True) * (1 + len(trainer.folds))
        return Setting(varied, changes, plan, small and alike and simple, work * len(self.seeds))

    def run(self, observe: Observer, cluster: str | None) -> None:
        work = sum(setting.work for setting in self.settings)
        engine = chosen_engine(self.engine, work)
        jobs = []
        for setting in self.settings:
            size = SIDE_BY_SIDE if setting.side_by_side and engine == "compiled" else 1
            origin = self.origin.varied(setting.changes)
            for n in range(0, len(self.seeds), size):
                seeds = self.seeds[n : n + size]
                job = _Job(origin, setting.changes, setting.plan, seeds, engine, observe)
                jobs.append((setting, job))
        # Compiled code is far quicker than the objects, so it takes more to be worth sharing.
        if engine == "compiled":
            work = sum(s.work / (500 if s.side_by_side else 30) for s in self.settings)
        worth_sharing = len(jobs) > 1 and work > 3 * WORTH_COMPILING
        with watching(len(jobs), "job", patient=False) as watch:
            results = spread([job for _, job in jobs], worth_sharing, engine, cluster)
            for done, ((setting, _), runs) in enumerate(zip(jobs, results, strict=True), start=1):
                setting.runs += runs
                watch.reached(done)


@dataclass
class _Job:
    """The runs that one worker makes in one go."""

    origin: Origin
    changes: dict[str, object]
    plan: Plan
    seeds: Sequence[int]
    engine: EngineName
    observe: Observer
    records: list[Record] = field(default_factory=registered)
    """For a worker in another process, which has only those that are built in."""

    def __call__(self, abandoned: threading.Event | None = None) -> list[SweepRun]:
        for added in self.records:
            register(added)
        trainer = self.origin.trainer(self.seeds[0], self.changes, self.engine)
        watch = Watch(abandoned)
        if len(self.seeds) > 1:
            from neurosim.training.side_by_side import run_side_by_side

            return run_side_by_side(trainer, self.plan, self.seeds, self.origin, watch)
        run = SweepRun(self.seeds[0], "diverged")

        def record(engine: Engine) -> None:
            count = trainer.epoch if self.plan.epochs else trainer.scheduler.updates
            run.curve[count] = self.observe(trainer, engine)

        try:
            ended = train_loop.train(trainer, self.plan, record, watch)
            for name in [*trainer.data.sets, *["folds"] * bool(trainer.folds)]:
                run.score(name, trainer.score(name))
        except DivergenceError:
            return [SweepRun(run.seed, "diverged", curve=run.curve)]
        run.end(ended.stop, ended.done)
        return [run]
