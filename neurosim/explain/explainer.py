"""The working behind any quantity or phase, from the values that it was really computed from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from neurosim.engines import scores
from neurosim.errors import InputError, OrderError, counted
from neurosim.explain.chain_rule import chain_rule
from neurosim.explain.derivation import MOST_STEPS, Derivation, Deriver, has_own_line, in_passing
from neurosim.explain.expression import Named, negated
from neurosim.explain.quantity import PARAMETERS, SWEEP_RESULTS, TOTALS, Quantity
from neurosim.explain.tracing import Traced, Tracer, left_out, summed
from neurosim.explain.values import State, is_waiting, parameter_of, read
from neurosim.maths.primitives import Equation
from neurosim.maths.syntax import symbols
from neurosim.model.unit import Parameter, Unit

PHASES = "forward", "backward", "update"
MOST_UNITS = 12
MOST_IN_FULL = 30
"""With more parameters than this, a phase's working has only two weights of each unit."""
_SCORES: dict[str, tuple[int, str, Equation | None]] = {
    "E": (1, "E", scores.mean_loss),
    "mistakes": (2, "wrong", None),
    "accuracy": (2, "wrong", scores.share_right),
    "sse": (3, "Σe²", None),
    "mae": (4, "Σ|e|", scores.mean_absolute_error),
    "rmse": (5, "Σe²", scores.root_mean_square_error),
}
"""Each one's place among a Tally's sums, the name of one row's part, and its last equation."""

WorkingLine = Derivation | str


@dataclass
class Section:
    title: str
    lines: list[WorkingLine]


class Explainer:
    """For one moment of a simulation."""

    def __init__(self, state: State) -> None:
        self.state, self.live = state, state.scheduler
        self.deriver = Deriver(state.notation)

    @cached_property
    def last_pass(self) -> Tracer:
        last = self.live.last
        assert last is not None
        tracer = Tracer(self.state.network, last.settings)
        tracer.replay_pass(last, backward=last.gathered or self.live.phase == "backward")
        return tracer

    @cached_property
    def last_update(self) -> Tracer:
        update = self.live.last_update
        assert update is not None
        tracer = Tracer(self.state.network, update.settings)
        tracer.replay_update(update)
        return tracer

    def quantity(
        self, quantity: Quantity, depth: int = 0, chain: bool = False
    ) -> list[WorkingLine]:
        value, name = self.state.value(quantity), self.state.notation.name(quantity)
        if isinstance(value, list):
            pre = self.state.network[quantity.units[0]].pre
            passed = [
                Quantity("X", (sender, *quantity.units)) for sender in islice(pre, MOST_UNITS)
            ]
            opening = f"{name} is what the {counted(len(pre), 'unit')} of its Pre passed on."
            return [opening, *(line for X in passed for line in self.quantity(X, depth))]
        subject = Named(quantity, value)
        if chain:
            is_delta = quantity.symbol == "delta"
            last = self.live.last
            if last and not last.settings.follows_gradient and quantity.of == "E":
                raise InputError("this rule follows no gradient, so there is no chain rule for it.")
            sign = -self.state.notation.delta_sign if is_delta else 1
            tracer = self.last_pass if quantity.phase in ("forward", "backward") else self.live
            rough = ["The result is rounded on the way, so it only comes near this sum."]
            notes = self.notes([quantity]) + rough * bool(self.live.places)
            return [chain_rule(tracer, subject, sign), *notes]
        node = self._node(quantity)
        if not isinstance(node, Traced) or node.equation is None:
            return [Derivation(subject, subject), self._why_given(quantity)]
        if node.name == "dE/ds" and node.top:
            node = node.operands[0]
        if quantity.symbol == "X":
            first = Derivation(
                subject, self.deriver.named(node)[0], dict(zip(quantity.units, "vu", strict=True))
            )
        else:
            first = self.deriver.step(node)
        shown, notes = first.subject.quantity, self.notes([quantity])
        if quantity.symbol == "theta":
            turned = quantity._replace(form=shown.form)
            first = replace(
                first, subject=Named(turned, value), expression=negated(first.expression)
            )
        elif quantity.form == "batch" or (quantity.form and quantity.symbol == "x"):
            first = replace(first, subject=replace(first.subject, quantity=quantity))
        elif quantity.is_parameter and shown.units != quantity.units:
            plain = (self.state.notation.name(each.plain) for each in (quantity, shown))
            notes.insert(0, "{} is tied to {}.".format(*plain))
        steps: list[WorkingLine] = [*islice(self.deriver.followed(first, depth), MOST_STEPS + 1)]
        if len(steps) > MOST_STEPS:
            steps[-1] = f"Cut short after {MOST_STEPS} steps. Ask for one of these quantities next."
        return [*steps, *notes]

    def _node(self, quantity: Quantity) -> object:
        if quantity.symbol in SWEEP_RESULTS:
            raise InputError("that is taken over a sweep's runs. List them with `show: runs`.")
        if quantity.symbol in TOTALS:
            return self._score(quantity) if "." in quantity.symbol else None
        if quantity.is_intermediate and quantity.phase == "update":
            return read(self.last_update, quantity)
        if quantity.symbol in PARAMETERS and quantity.form != "gradient":
            if quantity.form == "old" or self.live.last_update is None:
                return None
            now, replayed = (parameter_of(s, quantity) for s in (self.live, self.last_update))
            if quantity.form == "change":
                return replayed.change
            if quantity.form == "batch":
                return self.last_update.updater.reduced(self.last_update, [replayed])[0]
            kept = abs(replayed.value - now.value) <= 1e-12 * max(abs(now.value), 1)
            return replayed.value if kept and not is_waiting(self.live, now) else None
        return read(self.last_pass, quantity)

    def _score(self, quantity: Quantity) -> Traced:
        trainer, (group, score) = self.state.trainer, quantity.symbol.split(".")
        tally = trainer.last_epoch if group == "epoch" else trainer.score(group)
        assert tally is not None
        place, part, equation = _SCORES[score]
        terms = [Traced.of(row[place], part, row=n) for n, row in enumerate(tally.firsts, start=1)]
        if tally.rows > len(terms):
            terms.append(
                left_out(
                    tally.sums[place], terms, tally.rows - len(terms), Traced.of(0, part, row=1)
                )
            )
        total = Traced.of(tally.sums[place], "gathered", None, summed, (terms,))
        counts = [Traced.of(tally.rows, "rows"), Traced.of(tally.outputs, "|O|")]
        if equation is None or quantity.symbol == "epoch.E":
            equation, counts = _itself, []
        operands = (total, *counts)[: len(symbols(equation))]
        return Traced.of(self.state.number(quantity), quantity.symbol, None, equation, operands)

    def _why_given(self, quantity: Quantity) -> str:
        if quantity.symbol in TOTALS:
            return "This is a count, kept as the run goes."
        if quantity.symbol == "mask":
            return "This is 0 if dropout left the unit out of the pass, and 1 if it kept it."
        if quantity.is_intermediate:
            return "This is what the last update started from."
        if quantity.symbol not in PARAMETERS:
            name = quantity.units[0]
            if source := self.state.network.context.get(name):
                return (
                    f"{name} is a context unit: this was the output of {source} on the row before."
                )
            return "This is given by the row."
        if quantity.form == "change":
            settings = self.live.settings
            if settings.biases in ("fixed", "none") and parameter_of(self.live, quantity).is_bias:
                return f"With `biases: {settings.biases}`, no bias moves."
            return "It is frozen, so it does not move."
        if quantity.form == "old":
            return "This is the value that the last pass used."
        return "The last update did not make this: it is a starting value, or was set or restored."

    def notes(self, quantities: list[Quantity]) -> list[WorkingLine]:
        notes: list[WorkingLine] = []
        of_update = any(q.symbol in PARAMETERS and q.form != "gradient" for q in quantities)
        of_pass = any(q.phase in ("forward", "backward") for q in quantities)
        if of_pass and self.live.stale:
            notes.append("These are the last pass's numbers, from before the weights moved.")
        if self.live.settings.sparsity and any(
            q.phase == "backward" and not q.share for q in quantities
        ):
            notes.append(
                "In a gradient or δ, E stands for the loss with the sparsity penalty added."
            )
        if of_update and (rows := self.live.rows_applied) > 1:
            notes.append(f"A raised number in brackets is a row's place in the batch of {rows:,}.")
        if any("." in q.symbol for q in quantities):
            notes.append("A raised number in brackets is a row's place among those added up.")
        return notes

    def at_unit(self, phase: str, name: str, whole: bool = False) -> list[WorkingLine]:
        """What one phase works out at one unit. Unless `whole`, a large network's is cut short."""
        tracer = self.last_update if phase == "update" else self.last_pass
        unit, learners = tracer.network[name], tracer.learners
        shown = len(unit.incoming) if whole or len(self.live.connections) <= MOST_IN_FULL else 2
        uses = [*unit.incoming[:shown], *filter(None, [unit.bias])]
        uses = [use for use in uses if use.parameter.uses and use.parameter not in learners.resting]
        own = set(learners.at[unit])
        parameters = [p for p in dict.fromkeys(use.parameter for use in uses) if p in own]
        nodes: list[float | None]
        if phase == "forward":
            nodes = [unit.z, unit.s, unit.f, unit.y, unit.e, unit.E if self._has_loss else None]
        elif phase == "backward":
            operands = getattr(unit.delta, "operands", ())
            mean = (n for n in operands if getattr(n, "name", "") == "mean pull")
            is_first = unit is tracer.softmax.groups.get(unit, [unit])[-1]
            gradients = [*(use.gradient for use in uses), *(p.gradient for p in parameters)]
            nodes = [*(mean if is_first else ()), unit.slope, unit.delta, *gradients]
        else:
            nodes = [tracer.updater.norm] if unit is tracer.computing[0] else []
            nodes += [node for parameter in parameters for node in _of_update(parameter)]
        traced = {id(node): node for node in nodes if isinstance(node, Traced) and node.equation}
        lines: list[WorkingLine] = [
            self.deriver.step(node)
            for node in traced.values()
            if phase == "update" or node is unit.delta or not in_passing(node)
        ]
        alike = len({(each.activation, each.mask is None) for each in tracer.computing}) == 1
        for step in (line for line in lines if isinstance(line, Derivation)):
            if step.subject.quantity.symbol in ("z", "s") or (
                alike and step.subject.quantity.symbol == "y"
            ):
                step.letters = {name: "u"}
        if (
            whole
            and phase == "forward"
            and self._has_loss
            and not self.live.waiting
            and self.live.last
            and self.live.last.has_loss
        ):
            lines += self.quantity(Quantity("E"))
        if phase == "backward" and unit is tracer.computing[0] and self._shows_inputs:
            for source in tracer.inputs[:MOST_UNITS]:
                lines.append(self.quantity(Quantity("x", (source.name,), "gradient"))[0])
        if phase != "forward" and not unit.gate and (more := len(unit.incoming) - shown) > 0:
            lines.append(f"… and likewise for {counted(more, 'more weight')} into {name}.")
        return lines

    def phase(self, phase: str) -> Section:
        """As far as it has got."""
        live = self.live
        if not self.has_begun(phase):
            raise OrderError(f"there is no {phase} phase to explain yet. Put `{phase}` first.")
        waiting = set(live.waiting if live.phase == phase else ())
        order = live.computing[::-1] if phase == "backward" else live.computing
        done: list[Unit] = [unit for unit in order if unit not in waiting]
        lines: list[WorkingLine] = []
        half = 2 if phase == "update" and len(live.connections) > MOST_IN_FULL else MOST_UNITS // 2
        more = len(done) - 2 * half
        for number, unit in enumerate(done):
            if number < half or number >= len(done) - half:
                lines += self.at_unit(phase, unit.name)
            elif number == half:
                lines.append(f"… and likewise for {counted(more, 'more unit')}, from {unit.name}.")
        E = self.last_pass.last.E if phase == "forward" and self.last_pass.last else None
        if isinstance(E, Traced) and not waiting and self._has_loss:
            lines.append(self.deriver.step(E))
        if phase == "update":
            notes = self.notes([Quantity("W")])
            return Section(f"Update {live.updates + bool(waiting):,}", lines + notes)
        row = f", row {live.last.number}" if live.last and live.last.number else ""
        return Section(f"{phase.capitalize()} phase{row}", lines)

    @property
    def _has_loss(self) -> bool:
        """A perceptron's working has no use for E or δ."""
        return self.live.settings.follows_gradient

    @property
    def _shows_inputs(self) -> bool:
        """In a function's circuit, the gradients at the inputs are what is wanted."""
        return not self.live.settings.needs_targets

    def has_begun(self, phase: str) -> bool:
        last = self.live.last
        if phase == "update":
            return self.live.last_update is not None
        return last is not None and (
            phase == "forward" or last.gathered or self.live.phase == phase
        )

    def everything(self) -> Iterator[Section]:
        """The last pass, and its update if it has had one."""
        yield self.phase("forward")
        if self.has_begun("backward") and self._has_loss:
            yield self.phase("backward")
        if self.live.phase == "update":
            yield self.phase("update")


def _of_update(parameter: Parameter) -> list[Traced]:
    """The lines of its update, in the order of working."""
    lines: list[Traced] = []

    def visit(node: Traced) -> None:
        for each in node.operands:
            is_step = isinstance(each, Traced) and each.equation and each.owner is parameter
            if is_step and each.name not in ("gradient", "correction"):
                visit(each)
                lines.extend([each] * (not in_passing(each) or has_own_line(each, node)))

    if isinstance(parameter.value, Traced):
        visit(parameter.value)
        lines.append(parameter.value)
    return lines


def _itself(total: float) -> float:
    return total
