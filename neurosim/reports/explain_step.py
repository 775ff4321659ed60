"""The `explain` step: from what was asked for to the working that answers it."""

from collections.abc import Callable, Iterator
from typing import Annotated

from pydantic import Field

from neurosim.errors import InputError
from neurosim.explain.explainer import PHASES, Explainer
from neurosim.explain.notation import Notation, split
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.reports.blocks import Block, Text, Working, grouped
from neurosim.validation import Schema, validated


class _ExplainKeys(Schema):
    quantity: str | list[str] = "all"
    depth: Annotated[int, Field(ge=0)] = 0
    chain: bool = False


def prepare(
    raw: object, notation: Notation
) -> tuple[Callable[[State], Block], list[Quantity | str]]:
    """Check the request now. Return what will answer it, and the quantities and phases it needs."""
    request = validated(_ExplainKeys, raw if isinstance(raw, dict) else {"quantity": raw or "all"})
    texts = [request.quantity] if isinstance(request.quantity, str) else request.quantity
    wanted: list[Quantity | str] = [
        name if name in (*PHASES, "all") and name not in notation.labels else notation.read(name)
        for text in texts
        for name in split(text)
    ]
    if (request.chain or request.depth) and any(isinstance(each, str) for each in wanted):
        raise InputError("depth and chain go with a quantity. Name one, such as dE/dW[i1,h1].")

    def blocks(state: State) -> Iterator[Block]:
        explainer = Explainer(state)
        for each in wanted:
            if isinstance(each, Quantity):
                yield Working(explainer.quantity(each, request.depth, request.chain), notation)
                continue
            for section in explainer.everything() if each == "all" else [explainer.phase(each)]:
                notes = explainer.notes([Quantity("E")]) if each in ("forward", "backward") else []
                yield Text(section.title, "heading")
                yield Working([*section.lines, *notes], notation, compact=True)

    return lambda state: grouped(list(blocks(state))), wanted
