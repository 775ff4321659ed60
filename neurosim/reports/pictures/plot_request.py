"""What a `plot` step asks for."""

from typing import Literal

from neurosim.engines.scores import SET_SCORES
from neurosim.errors import InputError, unknown, within
from neurosim.explain.notation import Notation
from neurosim.validation import Count, Schema, validated

HELD_OUT = "folds", "test", "validation"
OUTCOMES = {
    "epochs": "{} taken",
    "converged": "share of runs that converged",
    "diverged": "share of runs that diverged",
}
SCORES = (*SET_SCORES, *(f"{rows}.{s}" for rows in ("train", *HELD_OUT) for s in SET_SCORES))
_OPTIONS = {
    "inputs": ("decision", "fit"),
    "weights": ("weights", "surface"),
    "shape": ("features",),
    "score": ("sweep",),
    "over": ("sweep",),
}


class Request(Schema):
    kind: Literal[
        "network",
        "error",
        "decision",
        "fit",
        "weights",
        "surface",
        "deltas",
        "features",
        "roc",
        "sweep",
    ]
    file: str | None = None
    inputs: list[str] | None = None
    weights: str | list[str] | None = None
    shape: tuple[Count, Count] | None = None
    score: str | None = None
    over: str | None = None


def read_request(raw: object, notation: Notation) -> Request:
    request = validated(Request, raw if isinstance(raw, dict) else {"kind": raw})
    for option, kinds in _OPTIONS.items():
        if getattr(request, option) and request.kind not in kinds:
            plots = "plots" if len(kinds) > 1 else "plot"
            raise InputError(f"{option} goes with the {plots} {' and '.join(kinds)}.", option)
    if request.score and request.score not in (scores := (*SCORES, *OUTCOMES)):
        raise unknown("score", request.score, scores, "score")
    with within("weights"):
        if any(
            q.symbol not in ("W", "b") or q.form for q in notation.read_all(request.weights or [])
        ):
            raise InputError("name weights or biases here, such as W[i1,o1], b[o1].")
    with within("inputs"):
        for name in request.inputs or ():
            notation.network[name]
    return request
