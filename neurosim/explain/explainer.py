"""The working behind any quantity or phase, from the values that it was really computed from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from neurosim.engines import scores
from neurosim.errors import InputError, OrderError, counted
from neurosim.explain.chain_rule import chain_rule
from neurosim.explain.derivation import MOST_STEPS, Derivation, Deriver
from neurosim.explain.expression import GATHERED, Named, negated
from neurosim.explain.quantity import PARAMETERS, SWEEP_RESULTS, TOTALS, Quantity
from neurosim.explain.tracing import Traced, Tracer, left_out, summed
from neurosim.explain.values import State, parameter_of, read
from neurosim.model.unit import Parameter, Unit

PHASES = "forward", "backward", "update"
MOST_UNITS = 12
MOST_IN_FULL = 30
"""With more parameters than this, a phase's working has only two weights of each unit."""
_SCORES: dict[str, tuple[int, str, Any]] = {
    "E": (1, "E", scores.mean_loss),
    "mistakes": (2, "wrong", None),
    "accuracy": (2, "wrong", scores.share_right),
    "sse": (3, "Σe²", None),
    "mae": (4, "Σ|e|", scores.mean_absolute_error),
    "rmse": (5, "Σe²", scores.root_mean_square_error),
}
"""Each one's place among a Tally's sums, the name of one row's part, and its last equation."""

Line = Derivation | str


@dataclass
class Section:
    title: str
    lines: list[Line]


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

    def quantity(self, quantity: Quantity, depth: int = 0, chain: bool = False) -> list[Line]:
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
            if self.live.last and self.live.last.settings.rule != "backprop":
                raise InputError("this rule follows no gradient, so there is no chain rule for it.")
            sign = -self.state.notation.delta_sign if is_delta else 1
            tracer = self.last_pass if quantity.phase == "backward" else self.live
            rough = ["The result is rounded on the way, so it only comes near this sum."]
            notes = self.notes([quantity]) + rough * bool(self.live.places)
            return [chain_rule(tracer, subject, sign), *notes]
        node = self._node(quantity)
        if not isinstance(node, Traced) or node.equation is None:
            return [Derivation(subject, subject), self._why_given(quantity, node)]
        if node.name == "dE/ds" and node.share:
            node = node.operands[0]
        if quantity.symbol == "X":
            first = Derivation(
                subject, self.deriver.named(node)[0], dict(zip(quantity.units, "vu", strict=True))
            )
        else:
            first = self.deriver.step(node)
        if quantity.symbol == "theta":
            turned = quantity._replace(form=first.subject.quantity.form)
            first = replace(
                first, subject=Named(turned, value), expression=negated(first.expression)
            )
        steps: list[Line] = [*islice(self.deriver.followed(first, depth), MOST_STEPS + 1)]
        if len(steps) > MOST_STEPS:
            steps[-1] = f"Cut short after {MOST_STEPS} steps. Ask for one of these quantities next."
        return [*steps, *self.notes([quantity])]

    def _node(self, quantity: Quantity) -> Any:
        if quantity.symbol in SWEEP_RESULTS:
            raise InputError("that is taken over a sweep's runs. List them with `show: runs`.")
        if quantity.symbol in TOTALS:
            return self._score(quantity) if "." in quantity.symbol else None
        if quantity.symbol in PARAMETERS and quantity.form != "gradient":
            if quantity.form == "old" or self.live.last_update is None:
                return None
            now, replayed = (parameter_of(s, quantity) for s in (self.live, self.last_update))
            if quantity.form == "change":
                return replayed.change
            waiting = self.live.phase == "update" and now.unit in self.live.waiting
            kept = abs(replayed.value - now.value) <= 1e-12 * max(abs(now.value), 1)
            return replayed.value if kept and not waiting else None
        self.last_pass.share = quantity.share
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
        operands = (total, *counts)[: equation.__code__.co_argcount]
        return Traced.of(self.state.number(quantity), quantity.symbol, None, equation, operands)

    def _why_given(self, quantity: Quantity, node: Any) -> str:
        if quantity.symbol in TOTALS:
            return "This is a count, kept as the run goes."
        if quantity.symbol not in PARAMETERS:
            name = quantity.units[0]
            if source := self.state.network.context.get(name):
                return (
                    f"{name} is a context unit: this was the output of {source} on the row before."
                )
            return "This is given by the row."
        if quantity.form == "change":
            return f"With `biases: {self.live.settings.biases}`, no bias moves."
        if quantity.form == "old":
            return "This is the value that the last pass used."
        return "The last update did not make this: it is a starting value, or was set or restored."

    def notes(self, quantities: list[Quantity]) -> list[Line]:
        notes: list[Line] = []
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

    def at_unit(self, phase: str, name: str, whole: bool = False) -> list[Line]:
        """What one phase works out at one unit. Unless `whole`, a large network's is cut short."""
        unit: Any = (self.last_update if phase == "update" else self.last_pass).network[name]
        shown = len(unit.incoming) if whole or len(self.live.parameters) <= MOST_IN_FULL else 2
        weights = [*unit.incoming[:shown], unit.bias]
        if phase == "forward":
            z = unit.z if unit.z is not None and unit.z.places is not None else None
            nodes: list[Any] = [z, unit.s, unit.y, unit.e, unit.E if self._has_loss else None]
        elif phase == "backward":
            learnt = self.last_pass.settings.biases in ("learn", "shared")
            slope = unit.slope if unit.slope is not None and unit.slope.places is not None else None
            gradients = [w.gradient for w in weights if w.source or learnt]
            nodes = [slope, unit.delta, *(g for g in gradients if g.name == "gradient")]
        else:
            nodes = [node for w in weights for node in _of_update(w)]
        lines: list[Line] = [self.deriver.step(n) for n in nodes if getattr(n, "equation", None)]
        alike = len({each.activation for each in self.live.learners}) == 1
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
            and self.live.last.d
        ):
            lines += self.quantity(Quantity("E"))
        if phase != "forward" and (more := len(unit.incoming) - shown) > 0:
            lines.append(f"… and likewise for {counted(more, 'more weight')} into {name}.")
        return lines

    def phase(self, phase: str) -> Section:
        """As far as it has got."""
        live = self.live
        if not self.has_begun(phase):
            raise OrderError(f"there is no {phase} phase to explain yet. Put `{phase}` first.")
        waiting = set(live.waiting if live.phase == phase else ())
        order = live.learners[::-1] if phase == "backward" else live.learners
        done: list[Unit] = [unit for unit in order if unit not in waiting]
        lines: list[Line] = []
        half = 2 if phase == "update" and len(live.parameters) > MOST_IN_FULL else MOST_UNITS // 2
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
        return self.live.settings.rule == "backprop"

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


def _of_update(parameter: Parameter) -> list[Any]:
    moves = getattr(parameter.change, "equation", None)
    memory: Any = (moves and parameter.memory) or ()
    g = (
        [node for node in memory[0].operands if getattr(node, "name", "") in GATHERED]
        if memory
        else []
    )
    return [*g, *memory, parameter.change, parameter.value] if moves else []


def _itself(total: float) -> float:
    return total
