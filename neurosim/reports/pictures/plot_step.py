"""The `plot` step. matplotlib is loaded only for a picture that needs it."""

from functools import partial
from typing import Any, Literal

from neurosim.errors import InputError, unknown, within
from neurosim.explain.history import History
from neurosim.explain.notation import Notation
from neurosim.reports.blocks import Picture
from neurosim.reports.pictures.network_picture import Painter, Scene, as_svg
from neurosim.reports.pictures.sweep_scores import OUTCOMES, SCORES, has_one_course
from neurosim.validation import Count, Schema, validated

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


def read_request(raw: Any, notation: Notation) -> Request:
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


def of_scene(scene: Scene) -> Picture:
    def render(format: str) -> bytes:
        if format == "svg":
            return f"{as_svg(scene)}\n".encode()
        from neurosim.reports.pictures import matplotlib_setup

        return matplotlib_setup.rendered(partial(matplotlib_setup.draw_scene, scene), format)

    return Picture("network", render)


def plot(history: History, request: Request, digits: int = 4) -> Picture:
    state = history.state
    if request.kind == "network":
        painter = Painter(state.notation, digits, state.trainer.settings.has_biases)
        return of_scene(painter.scene(state.scheduler.last))
    from neurosim.reports import sweep_chart
    from neurosim.reports.pictures import answer_plots, matplotlib_setup, training_plots

    swept = request.kind == "error" and not history.trained_since_sweep and state.sweep
    if request.kind == "sweep" or (swept and has_one_course(swept)):
        maker = sweep_chart.sweep
    else:
        maker = getattr(training_plots, request.kind, None) or getattr(answer_plots, request.kind)
    return Picture(request.kind, partial(matplotlib_setup.rendered, maker(history, request)))
