"""From a Traced number to the steps that a person would write down for it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from neurosim.explain.expression import (
    GATHERED,
    Builder,
    Either,
    Expression,
    Named,
    Operation,
    leaves,
    negated,
    quantity_of,
)
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import Quantity
from neurosim.explain.tracing import Traced
from neurosim.model.unit import Parameter, Unit

MOST_TERMS = 6
MOST_STEPS = 200
"""Derivations in one answer, however deep it was asked to go."""
_IN_PASSING = frozenset(
    [
        "z",
        "slope",
        "L",
        "aside",
        "own",
        "back",
        "layer",
        "signal",
        "correction",
        "gathered",
        "mean",
        "decayed",
        "c1",
        "c2",
    ]
)
"""Quantities that are written out where they are used, unless they were rounded on the way."""


@dataclass
class Derivation:
    """subject = expression = its value."""

    subject: Named
    expression: Expression
    letters: dict[str, str] = field(default_factory=dict)
    """What stands for the subject's own units in the general equation."""
    places: int | None = None
    general: bool = True
    """Whether it has a general form."""


class Deriver:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self._builder = Builder(self._operand, MOST_TERMS)
        self._names_g = False

    def named(self, node: Traced) -> tuple[Named, bool]:
        """Its name, and whether that name stands for minus the number."""
        quantity = quantity_of(node)
        is_signal = node.name == "share" and isinstance(node.owner, Unit)
        flipped = is_signal or self.notation.sign(quantity) < 0
        return Named(quantity, -node if flipped else float(node), node, node.row), flipped

    def _operand(self, node: Traced) -> Expression:
        named = node.places is not None or (self._names_g and node.name in GATHERED)
        if node.name in _IN_PASSING and not named:
            inside = self._builder.of(node)
            if node.name != "slope":
                return inside
            state = Named(Quantity("s", quantity_of(node).units), node.operands[0], row=node.row)
            return Either(Operation("f′", (state,)), inside)
        name, flipped = self.named(node)
        return negated(name) if flipped else name

    def step(self, node: Traced) -> Derivation:
        # Adam and Rprop use the gathered gradient several times, so for them it gets a name.
        self._names_g = node.name in ("m", "v", "size", "kept")
        (subject, flipped), expression = self.named(node), self._builder.of(node)
        owner, letters = node.owner, {}
        if isinstance(owner, Parameter):
            letters = {owner.unit.name: "u"} | ({owner.source.name: "v"} if owner.source else {})
        elif owner:
            letters = {owner.name: owner.set.lower()}
        return Derivation(
            subject, negated(expression) if flipped else expression, letters, node.places
        )

    def followed(self, first: Derivation, depth: int) -> Iterator[Derivation]:
        """`first`, and then what it was computed from, `depth` levels back. Each comes once."""
        level, seen = [first], {id(first.subject.node)}
        for back in range(1, depth + 2):
            yield from level
            nodes = [leaf.node for step in level for leaf in leaves(step.expression)]
            level = []
            for node in nodes if back <= depth else ():
                if node is not None and node.equation and id(node) not in seen:
                    seen.add(id(node))
                    level.append(self.step(node))
            if not level:
                return
