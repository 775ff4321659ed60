"""Reading a scenario's steps. All are checked before the first one runs."""

import builtins
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from neurosim.data.rows import Row
from neurosim.errors import ExpectationError, InputError, Key, OrderError, unknown, within
from neurosim.explain.changes import read_changes
from neurosim.explain.expectation import Expectation
from neurosim.explain.history import require_followed
from neurosim.explain.quantity import SETS, Quantity
from neurosim.files import FolderError, check_writable, inside
from neurosim.own_files import MODEL
from neurosim.reports import show_step
from neurosim.reports.blocks import PICTURE_ENDINGS, Block, Text
from neurosim.scenario.steps import Action, Loop, Step
from neurosim.simulation import Simulation
from neurosim.training import moves
from neurosim.training.evaluation import require_targets
from neurosim.training.gradcheck import require_gradients
from neurosim.training.train_loop import Plan, check_can_train
from neurosim.validation import Count, Schema, validated

MOST_STEPS = 1_000_000


@dataclass(frozen=True)
class Workplace:
    """Where a scenario's steps do their work."""

    out: Path | None
    """Files are written only inside this, and never over those in `keep`. None if the steps
    will not be run, so that what is in their way does not matter."""
    keep: list[Path]
    picture: str
    """The name of a picture that is given none, with {} for its kind."""
    digits: int
    cluster: str | None


class _Forward(Schema):
    x: object = None
    d: object = None
    row: int | None = None
    dropped: object = None


class _Repeat(Schema):
    times: Count
    steps: list[object]


class _Check(Schema):
    answers: dict[str, str]
    cause: str | None = None
    decimals: int | None = None


def _length(steps: list[Step | Loop]) -> int:
    return sum(1 if isinstance(s, Step) else s.times * max(_length(s.steps), 1) for s in steps)


class Rehearsal:
    """Checks the steps without running them. Each method takes one, and returns its move
    or, if it changes nothing, its action."""

    NAMES = (
        *("forward", "backward", "update", "advance", "train", "set", "reset", "repeat"),
        *("show", "explain", "check", "expect", "gradcheck", "sweep", "plot", "save", "say"),
    )
    BARE = ("backward", "update", "reset", "gradcheck")

    def __init__(self, sim: Simulation, place: Workplace) -> None:
        self.sim, self.place = sim, place
        self.pictures: Counter[str] = Counter()
        self.file: Path | None = None
        """What the step being checked writes."""
        self.done: builtins.set[str] = set()
        """The phases that may have run by then, and "gathered" if an update would have work."""
        self.settings = sim.settings
        """As they will be when the step being checked runs."""

    def steps(self, raw: list[object], at: tuple[Key, ...] = ("steps",)) -> list[Step | Loop]:
        steps: list[Step | Loop] = []
        for number, item in enumerate(raw):
            with within("steps", number):
                name, argument = self._name_and_argument(item)
                here = (*at, number, name)
                with within(name):
                    if name == "repeat":
                        steps.append(self._loop(argument, here))
                    else:
                        self.file = None
                        steps.append(self._step(name, here, getattr(self, name)(argument)))
        return steps

    def _step(
        self, name: str, at: tuple[Key, ...], what: Action | moves.Move | moves.Reset
    ) -> Step:
        if callable(what):
            return Step(name, at, what, self.file)
        return Step(name, at, partial(self.sim.play, what), move=what)

    def _loop(self, argument: object, at: tuple[Key, ...]) -> Loop:
        spec = validated(_Repeat, argument)
        loop = Loop(spec.times, self.steps(spec.steps, (*at, "steps")))
        if _length([loop]) > MOST_STEPS:
            raise InputError(f"this repeats to over {MOST_STEPS:,} steps. Use `train` for that.")
        return loop

    def _name_and_argument(self, item: object) -> tuple[str, object]:
        if isinstance(item, str):
            # `- show:units`, with no space, is one piece of text to YAML.
            name, _, argument = item.partition(":")
            item = {name: argument or None}
            first, _, rest = name.partition(" ")
            if rest and first in self.NAMES:
                raise InputError(f"a colon is missing. Write `- {first}: {rest}`.")
        if not isinstance(item, dict) or not item:
            raise InputError("a step is a name, such as `- forward` or `- show: units`.")
        (name, argument), *others = item.items()
        if name not in self.NAMES:
            raise unknown("step", name, self.NAMES)
        if others:
            stray = others[0][0]
            raise InputError(
                f"'{stray}' is in line with `{name}`. Indent it further to make it part of that "
                "step, or put '- ' before it to make it a step of its own.",
                stray,
            )
        if name in self.BARE and argument is not None:
            raise InputError(f"{name} takes nothing after it. Write `- {name}`.")
        return name, argument

    def _require(self, phase: str | None, what: str) -> None:
        if phase and phase not in self.done:
            step = "backward" if phase == "gathered" else phase
            raise OrderError(f"{what} comes too early. Put `{step}` before it.")

    def _require_value(self, quantity: Quantity) -> None:
        self._require(quantity.phase, self.sim.notation.name(quantity))
        self._require_set(quantity)

    def _require_set(self, quantity: Quantity) -> None:
        name, data = quantity.symbol.partition(".")[0], self.sim.data
        if name in SETS and not (name == "folds" and data.folds):
            settings = self.settings if quantity.symbol.endswith(".E") else None
            require_targets(data.rows(name), quantity.symbol, settings)

    def forward(self, argument: object) -> moves.Forward:
        self.done = self.done - {"backward"} | {"forward"}
        if isinstance(argument, list):
            raise InputError("give the inputs their name: `forward: {x: […]}`.")
        if isinstance(argument, dict):
            keys = validated(_Forward, argument)
            move = self.sim.checked_forward(keys.row, keys.x, keys.d, keys.dropped, self.settings)
            if not isinstance(move.row, Row):
                self.sim.trainer.require_rows("forward", 1 if move.row is None else move.row)
            return move
        number = None if argument is None else validated(int, argument)
        self.sim.trainer.require_rows("forward", 1 if number is None else number)
        return moves.Forward(number)

    def backward(self, _: None) -> moves.Backward:
        self.settings.check_can_learn(self.sim.network)
        self._require("forward", "backward")
        self.done |= {"backward", "gathered"}
        return moves.Backward()

    def update(self, _: None) -> moves.Update:
        self._require("gathered", "update")
        self.done = self.done - {"gathered"} | {"update"}
        return moves.Update()

    def advance(self, argument: object) -> moves.Advance:
        units: int = validated(Count, argument or 1)
        self.done |= {"forward", "backward", "gathered", "update"}
        return moves.Advance(units)

    def train(self, argument: object) -> moves.Train:
        argument = argument if isinstance(argument, dict) else {}
        plan = validated(Plan, argument)
        check_can_train(self.sim.trainer, plan, self.settings)
        with within("record"):
            for quantity in self.sim.notation.read_all(plan.record or []):
                self._require_set(quantity)
        self.done = self.done - {"gathered"} | {"forward", "backward", "update"}
        return moves.Train(plan)

    def sweep(self, argument: object) -> Action:
        self.sim.planned_sweep(argument, self.settings)
        self.done.add("sweep")
        keys = validated(dict[str, object], argument)
        return lambda: self.sim.sweep(self.place.cluster, **keys)

    def set(self, argument: object) -> moves.Set:
        move = read_changes(
            validated(dict[str, object], argument), self.sim.notation, self.settings
        )
        self.settings = move.check(self.sim.trainer, self.settings)
        return move

    def reset(self, _: None) -> moves.Reset:
        self.settings, self.done = self.sim.settings, set()
        return moves.Reset()

    def show(self, argument: object) -> Action:
        view, quantities = show_step.prepare(argument, self.sim.notation)
        for quantity in quantities:
            self._require_value(quantity)
        return lambda: view(self.sim.history)

    def explain(self, argument: object) -> Action:
        from neurosim.reports import explain_step

        answer, wanted = explain_step.prepare(argument, self.sim.notation)
        for each in wanted:
            if isinstance(each, Quantity):
                self._require_value(each)
            else:
                self._require("forward" if each == "all" else each, f"explaining {each}")
        return lambda: answer(self.sim.state)

    def check(self, argument: object) -> Action:
        from neurosim.marking.answers import read_key

        spec = validated(_Check, argument)
        for name in spec.answers:
            with within("answers", name):
                read_key(name, self.sim.notation)

        def check() -> Block:
            report = self.sim.check(spec.answers, spec.decimals, from_now=True)
            if not (spec.cause in report.causes if spec.cause else report.passed):
                wanted = f"traced to {spec.cause}" if spec.cause else "right"
                message = f"the answers were expected to be {wanted}."
                raise ExpectationError(message, evidence=report)
            return report

        return check

    def expect(self, argument: object) -> Action:
        if not argument or not isinstance(argument, dict):
            raise InputError("expect needs quantities with values below it, such as `E: 0.25`.")
        for name, raw in argument.items():
            expectation = Expectation.read(name, raw, self.sim.notation)
            with within(name):
                self._require_value(expectation.quantity)
        return lambda: self.sim.expect(argument)

    def gradcheck(self, _: None) -> Action:
        require_gradients(self.sim.network, self.settings)
        return self.sim.gradcheck

    def _file(self, name: object, endings: Sequence[str], kind: str | None = None) -> Path:
        if not isinstance(name, str) or not name.lower().endswith(tuple(endings)):
            raise InputError(f"give the name of a file that ends in {' or '.join(endings)}.")
        path = inside(self.place.out or Path(), name)
        if self.place.out:
            check_writable(path, self.place.keep, kind)
        self.file = path
        return path

    def plot(self, argument: object) -> Action:
        from neurosim.reports.pictures import plot_step

        request = plot_step.read_request(argument, self.sim.notation)
        if request.kind == "deltas":
            self._require("backward", "this plot")
        elif request.kind == "sweep":
            self._require("sweep", "this plot")
        elif request.kind in ("weights", "surface") or (
            request.kind == "error" and "sweep" not in self.done
        ):
            self._require("update", "this plot")
        if request.kind in ("weights", "surface"):
            require_followed(self.sim.network)
        self.pictures[request.kind] += 1
        again = f"-{self.pictures[request.kind]}" * (self.pictures[request.kind] > 1)
        usual = (request.kind + again).join(self.place.picture.rsplit("{}", 1))
        try:
            path = self._file(request.file or usual, PICTURE_ENDINGS)
        except InputError as error:
            # A lesson is worth running without its pictures, unless a name was badly chosen.
            if request.file and not isinstance(error, FolderError):
                raise
            note = Text(f"Picture ({request.kind}) not written to `--out`: {error.message}")
            return lambda: note

        def draw() -> Block:
            picture = plot_step.plot(self.sim.history, request, self.place.digits)
            picture.save(path, self.place.keep)
            return picture

        return draw

    def save(self, argument: object) -> Action:
        path = self._file(argument, [".json"], MODEL)
        return lambda: self.sim.save(path)

    def say(self, argument: object) -> Action:
        if not isinstance(argument, str):
            raise InputError("say needs some text. Put it in quotes if it has a colon or brackets.")
        return lambda: self.sim.say(argument)


def usual_steps(sim: Simulation) -> list[object]:
    """What a scenario without steps does: as much of one update as its rows and units allow."""
    if not len(sim.data.train):
        return [{"show": "schedule, weights"}]
    forward_only: list[object] = ["forward", {"show": "units, predictions"}]
    no_rule_applies = not sim.settings.follows_gradient and sim.network.H
    if (sim.data.train[0].d is None and sim.settings.needs_targets) or no_rule_applies:
        return forward_only
    batch = [{"repeat": {"times": sim.trainer.batch_size, "steps": ["forward", "backward"]}}]
    update = ["update", {"show": "weights"}] if sim.trainer.scheduler.learners.all else []
    return [*batch, {"show": "units"}, *update]
