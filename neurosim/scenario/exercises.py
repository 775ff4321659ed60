"""Fresh exercises in the shape of a scenario, on which no known mistake goes unnoticed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from decimal import Decimal
from functools import cached_property
from itertools import islice
from math import isclose
from pathlib import Path
from random import Random
from statistics import median_low
from typing import Any

import yaml

from neurosim.building.plans import keys_of
from neurosim.errors import DivergenceError, InputError, counted, listed
from neurosim.explain.quantity import Quantity
from neurosim.files import check_writable, write_whole
from neurosim.marking import moodle
from neurosim.marking.calculations import Calculation, QuantityInUpdate
from neurosim.marking.feedback import working_of
from neurosim.marking.marker import Marker
from neurosim.marking.rounding import Habits, follow
from neurosim.model.learners import part_biases, share_biases
from neurosim.model.settings import Settings, droppable
from neurosim.model.structure import parameters_of
from neurosim.model.unit import Unit
from neurosim.own_files import EXERCISE
from neurosim.reports import handout
from neurosim.reports.blocks import Block, Group, Table, Text, parts
from neurosim.reports.contents import Cell, Precise
from neurosim.reports.formats.writers import writer
from neurosim.reports.tables import state_tables
from neurosim.scenario.runner import Scenario, Source
from neurosim.simulation import Simulation

MOST_PARAMETERS = 60
MOST_VARIANTS = 1000
MOST_TRIES = 150
REPEAT = "a repeat of an earlier variant"
TENTHS = [n / 10 for n in range(-9, 10) if n]


@dataclass
class Variant:
    keys: dict[str, Any]
    marker: Marker
    asked: list[QuantityInUpdate]
    decimals: int

    @property
    def learns(self) -> bool:
        return any(key.new for key in self.asked)

    @property
    def numbers(self) -> object:
        return [self.keys[key] for key in ("network", "data", "steps")]

    def sheet(self, calculation: Calculation) -> dict[QuantityInUpdate, Decimal]:
        return {key: Decimal(f"{calculation.value(key):.{self.decimals}f}") for key in self.asked}

    @cached_property
    def mistakes(self) -> list[tuple[str, Calculation]]:
        """Those that change an answer. The rest are no mistakes with these numbers."""
        right = self.marker.right
        return [
            (each.cause.id, each)
            for each in self.marker.calculations
            if each.cause and not each.cause.is_convention
            if not all(isclose(each.value(k), right.value(k), abs_tol=1e-14) for k in self.asked)
        ]

    @property
    def ways(self) -> Counter[str]:
        return Counter(name for name, _ in self.mistakes)

    def unnoticed(self) -> str | None:
        """A mistake that would be marked right, if there is one."""
        for name, calculation in self.mistakes:
            habits = Habits(self.sheet(calculation), self.decimals, self.marker.settings.places)
            marks = follow(self.marker.right, habits, habits.written, False)
            if all(fits for _, fits, *_ in marks):
                return name
        return None


class _Maker:
    def __init__(self, scenario: Scenario, decimals: int) -> None:
        self.spec, self.sim, self.decimals = scenario.spec, scenario.sim, decimals
        sim, settings = scenario.sim, scenario.sim.settings
        if len(sim.trainer.scheduler.connections) > MOST_PARAMETERS or sim.network.context:
            raise InputError(
                f"an exercise by hand needs at most {MOST_PARAMETERS} weights and biases, and no "
                "context units. Start from a smaller scenario, such as mazur."
            )
        settings.check_can_learn(sim.network)
        self.perceptron = not settings.follows_gradient
        self.learns = bool(sim.trainer.scheduler.learners.moving)
        self.batch = 2 if self.learns and settings.batch != 1 else 1
        updates = 3 if self.perceptron else 2 if settings.momentum else 1
        self.updates = updates if self.learns else 1
        self.asked = list(self._asked())

    def _asked(self) -> Iterator[QuantityInUpdate]:
        scheduler = self.sim.trainer.scheduler
        moving = set(scheduler.learners.moving)
        uses = [use for use in scheduler.connections if use.parameter in moving]
        learnt = dict.fromkeys(Quantity.at(u.parameter if u.parameter.name else u) for u in uses)
        for n in range(1, self.updates + 1):
            for unit in scheduler.computing:
                yield from (
                    QuantityInUpdate(Quantity(s, (unit.name,)), n)
                    for s in ("sy" if self.perceptron else "y")
                )
            if not self.perceptron:
                yield QuantityInUpdate(Quantity("E"), n)
                yield from (
                    QuantityInUpdate(Quantity("delta", (u.name,)), n)
                    for u in scheduler.computing[::-1]
                )
            if not scheduler.settings.needs_targets:
                yield from (
                    QuantityInUpdate(Quantity("x", (name,), "gradient"), n)
                    for name in self.sim.network.I
                )
            yield from (QuantityInUpdate(quantity, n, True) for quantity in learnt)

    def _targets(self, random: Random) -> list[float]:
        outputs = self.sim.network.units("O")
        if self.sim.settings.loss_record.direct and (
            groups := self.sim.trainer.scheduler.softmax.groups
        ):
            winners = [random.choice(groups[u]) for u in outputs if u is groups.get(u, [None])[0]]
            return [float(unit in winners) for unit in outputs]
        ends = [(max(unit.activation.low, -1), min(unit.activation.high, 1)) for unit in outputs]
        return [float(random.choice(pair)) for pair in ends]

    def _dropped(self, random: Random) -> list[str]:
        """About dropout's share of the units, but never all, and none only if there is just one."""
        names = [unit.name for unit in droppable(self.sim.network)]
        count = min(max(int(self.sim.settings.dropout * len(names)), 1), len(names) - 1)
        return sorted(random.sample(names, count), key=names.index)

    def _steps(self, random: Random) -> list[object]:
        if self.learns and not self.sim.settings.dropout:
            return [{"train": {"updates": self.updates}}, {"show": "weights"}]
        steps: list[object] = []
        for _ in range(self.updates):
            for _ in range(self.batch):
                mask = self.sim.settings.dropout and {"forward": {"dropped": self._dropped(random)}}
                steps += [mask or "forward", "backward"]
            steps += ["update"] * self.learns
        return [*steps, {"show": "weights" if self.learns else "units"}]

    def _drawn(self, random: Random, title: str) -> dict[str, Any]:
        network, settings = self.sim.network, self.sim.settings
        drawn = network.copy()
        (share_biases if settings.biases == "shared" else part_biases)(drawn)
        for parameter in parameters_of(drawn):
            parameter.value = random.choice(TENTHS)

        def unit_keys(unit: Unit) -> dict[str, object]:
            if unit.formula:
                return {"formula": unit.formula}
            keys, has_bias = (
                keys_of(unit),
                settings.has_biases or not unit.bias or unit.bias.parameter.name,
            )
            return {key: value for key, value in keys.items() if key != "bias" or has_bias}

        inputs = [-1, 1, 2] if self.perceptron else [-2, -1, -0.5, 0.5, 1, 2]
        rows = [
            {"x": [random.choice(inputs) for _ in network.I]}
            | ({"d": self._targets(random)} if settings.needs_targets else {})
            for _ in range(self.batch * self.updates)
        ]
        learning = {f.name: getattr(settings, f.name) for f in fields(Settings)}
        learning = {key: v for key, v in learning.items() if v != getattr(Settings, key)}
        # A rate of 1 would hide its own omission, and a tiny one everything else.
        rate = settings.rate if 0.05 <= settings.rate < 1 else 0.5
        learning |= {"rate": rate, "batch": self.batch, "shuffle": False}
        learning |= {key: [*names] for key, names in learning.items() if isinstance(names, tuple)}
        formulas = {unit.name for unit in drawn if unit.formula}
        shape: dict[str, Any] = {
            name: {unit.name: unit_keys(unit) for unit in units}
            for name, group in [("hidden", "H"), ("outputs", "O")]
            if (units := [unit for unit in drawn.units(group) if unit.part_of not in formulas])
        }
        named = {name: parameter.value for name, parameter in drawn.named.items()}
        shape = ({"parameters": named} if named else {}) | shape
        return {
            "title": title,
            "digits": self.decimals,
            "network": {"inputs": list(network.I), **shape},
            "data": {"rows": rows},
            "learning": learning,
            **{key: value for key in ("labels", "notation") if (value := getattr(self.spec, key))},
            "steps": self._steps(random),
        }

    def _variant(self, keys: dict[str, Any]) -> Variant:
        sim = Scenario(keys, engine="objects").sim
        entries = sim.story(self.updates).to_mark(self.updates)
        marker = Marker(entries, self.asked, sim.notation, sim.data.train)
        return Variant(keys, marker, self.asked, self.decimals)

    def _draws(self, randoms: Iterable[Random], title: str) -> Iterator[Variant]:
        for random in randoms:
            with suppress(DivergenceError):
                yield self._variant(self._drawn(random, title))

    def _is_dead(self, variant: Variant) -> bool:
        """Whether some update has no gradient that gets back as far as the inputs."""
        first = {name for unit in self.sim.network.units("I") for name in unit.suc}
        deltas = [k for k in self.asked if k.quantity.symbol == "delta"]
        deltas = [k for k in deltas if k.quantity.units[0] in first]
        alive = {key.update for key in deltas if variant.marker.right.value(key)}
        return any(key.update not in alive for key in deltas)

    def _is_at_a_kink(self, variant: Variant) -> bool:
        """Where a function has no derivative, the answer would rest on a convention."""
        for node in () if self.perceptron else variant.marker.right.nodes:
            if not isinstance(unit := node.owner, Unit):
                continue
            if node.name == "s" and unit.activation.threshold and not node:
                return True
            # A tie at 0 is between relus that are off, and they pass no gradient on.
            if node.name == "z" and unit.gate and unit.gate.kinked and node:
                operands = (x for each in node.operands if isinstance(each, list) for x in each)
                if sum(isclose(x, node) for x in operands) > 1:
                    return True
        return False

    def variants(self, count: int, seed: int) -> Iterator[Variant]:
        # The ways to go wrong that this shape has, as against one unlucky draw of its numbers.
        probes = [v.ways for v in islice(self._draws(map(Random, range(MOST_TRIES)), ""), 9)]
        applicable = Counter(
            {name: max(median_low(p[name] for p in probes), 1) for name in set().union(*probes)}
        )
        # Behind a relu, a max or a mask, one mistake may show only with numbers that hide another.
        # If no draw shows them all, the best one is taken, and it sets the bar for those after it.
        bar: tuple[bool, int] | None = None
        drawn: list[object] = []
        for number in range(1, count + 1):
            randoms = [Random(f"exercise {seed} {number}")] * MOST_TRIES
            best: tuple[tuple[bool, int], Variant] | None = None
            hidden = set()
            for variant in self._draws(randoms, f"Exercise {number}"):
                poor = self._is_dead(variant) or self._is_at_a_kink(variant)
                if poor and best:
                    continue
                faults = poor, len(applicable.keys() - variant.ways)
                enough = faults <= bar if bar else not (poor or applicable - variant.ways)
                if best and not enough and faults >= best[0]:
                    continue
                if variant.numbers in drawn:
                    hidden.add(REPEAT)
                elif unseen := variant.unnoticed():
                    hidden.add(unseen)
                else:
                    best = faults, variant
                    if enough:
                        break
            else:
                if best is None or (hidden - {REPEAT} and best[0][0]):
                    raise self._refusal(hidden)
                bar = best[0]
            drawn.append(best[1].numbers)
            yield best[1]

    def _refusal(self, hidden: set[str]) -> InputError:
        if not hidden:
            return InputError(
                "every variant tried takes a unit out of its range, as ln(x) does at a negative "
                "x, or overflows. Start from a network that takes inputs from −2 to 2."
            )
        return InputError(
            f"at {counted(self.decimals, 'decimal')}, every variant tried would hide a "
            f"mistake ({listed(sorted(hidden), 4)}). Ask for more with --decimals."
        )


def _given(variant: Variant) -> list[Block]:
    entries, sim = variant.marker.entries, Scenario(variant.keys).sim
    passes = [each for entry in entries for each in entry.update.passes]
    task = "Work out the values on the way forward, and the gradients on the way back."
    if variant.learns:
        task = f"Make {counted(len(entries), 'update')}, taking the rows in order."
    if p := sim.settings.dropout:
        task += (
            " Dropout makes y = 0 at the units listed as dropped beside each row, and divides y by "
            f"1 − {p:g} at the others of {listed(u.name for u in droppable(sim.network))}."
        )
    if len(entries) > 1:
        task += " A name with @2 means its value in the second update."
    if len(passes) > len(entries):
        task += " Each update gathers two rows, and y, E and δ are asked for the second of them."
    task += f" Give {counted(variant.decimals, 'decimal')}."
    task += " “New” means after the update." * variant.learns
    return [*handout.given(sim.state, passes), Text(task)]


def _answers(variant: Variant, filled: bool) -> Table:
    marker = variant.marker
    rows: list[list[Cell]] = [
        [
            key.name(marker.notation),
            Precise(marker.expected(key), variant.decimals) if filled else "." * 30,
        ]
        for key in variant.asked
    ]
    return Table("Answers", ["quantity", "value"], rows)


def _worked(variant: Variant) -> Iterator[Block]:
    sim: Simulation = Scenario(variant.keys, engine="objects").sim
    for entry in variant.marker.entries:
        for row in entry.update.passes:
            sim.forward(dropped=row.dropped)
            sim.backward()
            yield sim.explain(
                "forward" if not sim.settings.follows_gradient else "forward, backward"
            )
        if variant.learns:
            sim.update()
            yield sim.explain("update")
    yield (state_tables.weights if variant.learns else state_tables.units)(sim.state)


def _questions(variant: Variant) -> Iterator[moodle.Question]:
    marker, half = variant.marker, 0.5 * 10.0**-variant.decimals
    habits = Habits(variant.sheet(marker.right), variant.decimals, marker.settings.places)

    def answer(calculation: Calculation, key: QuantityInUpdate, feedback: str) -> moodle.Answer:
        """With the tolerance that rounding on the way needs."""
        [alone] = (written for written in habits.written if written.key == key)
        [(_, _, low, high)] = follow(calculation, habits, [alone], False)
        value = calculation.value(key)
        return moodle.Answer(value, max(value - low, high - value) + 1.001 * half, feedback)

    for key in variant.asked:
        right, name = answer(marker.right, key, "Right."), key.name(marker.notation)
        wrong: dict[float, moodle.Answer] = {}
        for calculation in marker.calculations:
            value = round(calculation.value(key), variant.decimals)
            if abs(value - right.value) > right.tolerance:
                message = marker.finding(calculation).message
                known = wrong.get(value) or wrong.setdefault(
                    value, answer(calculation, key, message)
                )
                if message not in known.feedback:
                    known.feedback += f" Or: {message}"
        # The tolerances must not reach another wrong answer, which would then get this feedback.
        for value, each in wrong.items():
            gap = min((abs(value - other) for other in wrong if other != value), default=1.0)
            each.value, each.tolerance = value, min(each.tolerance, max(gap / 2, half))
        working = Group(list(working_of(marker.right, key, marker.notation))).format(
            "text", variant.decimals
        )
        yield moodle.Question(name, f"What is {name}?", right, list(wrong.values()), working)


def exercise(
    scenario: Source,
    count: int = 1,
    out: str | Path = ".",
    decimals: int = 4,
    seed: int | None = None,
) -> list[Path]:
    """Write `count` variants: questions, keys and scenarios, and one Moodle file for them all."""
    if not (1 <= count <= MOST_VARIANTS and 1 <= decimals <= 9):
        raise InputError(f"count is from 1 to {MOST_VARIANTS:,}, and decimals from 1 to 9.")
    opened = Scenario(scenario, engine="objects")
    stem = opened.path.stem if opened.path else "exercise"
    files: dict[Path, bytes] = {}
    for_moodle, quiz = [], Path(out, f"{stem}-moodle.xml")
    check_writable(quiz, opened.inputs)

    def add(name: str, text: str) -> None:
        path = Path(out, name)
        files[path] = text.encode()
        check_writable(path, opened.inputs, _kind(path), files[path])

    with opened.document.placing():
        maker = _Maker(opened, decimals)
    for number, variant in enumerate(
        maker.variants(count, opened.spec.seed if seed is None else seed), 1
    ):
        name, given, title = f"{stem}-{number:02}", _given(variant), variant.keys["title"]
        text = yaml.safe_dump(
            variant.keys, sort_keys=False, allow_unicode=True, default_flow_style=None
        )
        add(f"{name}.yaml", text)
        worked = [part for block in _worked(variant) for part in parts(block)]
        documents = {
            "question": [Text(title, "title"), *given, _answers(variant, False)],
            "key": [Text(f"{title}: key", "title"), *given, _answers(variant, True), *worked],
        }
        for kind, blocks in documents.items():
            for ending, format in [("md", "markdown"), ("tex", "latex")]:
                add(f"{name}-{kind}.{ending}", "".join(writer(format, decimals).document(blocks)))
        for_moodle.append((title, given, list(_questions(variant))))
    files[quiz] = moodle.quiz(opened.spec.title or stem, for_moodle)
    check_writable(quiz, opened.inputs, content=files[quiz])

    for path, content in files.items():
        write_whole(path, content, kind=_kind(path))
    return list(files)


def _kind(path: Path) -> str:
    """An earlier set may have been handed out, so only its Moodle file gives way to another."""
    return ".xml" if path.suffix == ".xml" else EXERCISE
