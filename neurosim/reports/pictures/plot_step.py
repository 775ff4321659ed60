"""The `plot` step. matplotlib is loaded only for a picture that needs it."""

from functools import partial

from neurosim.explain.history import History
from neurosim.reports.blocks import Picture
from neurosim.reports.pictures.painters import painter_for
from neurosim.reports.pictures.plot_request import Request, read_request
from neurosim.reports.pictures.shapes import Scene, as_svg

__all__ = ["Request", "plot", "read_request"]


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
        painter = painter_for(state.notation, digits, state.trainer.settings.has_biases)
        return of_scene(painter.scene(state))
    from neurosim.reports.pictures import answer_plots, matplotlib_setup, sweep_plot, training_plots
    from neurosim.reports.pictures.sweep_scores import has_one_course

    swept = request.kind == "error" and not history.trained_since_sweep and state.sweep
    if request.kind == "sweep" or (swept and has_one_course(swept)):
        maker = sweep_plot.sweep
    else:
        maker = getattr(training_plots, request.kind, None) or getattr(answer_plots, request.kind)
    return Picture(request.kind, partial(matplotlib_setup.rendered, maker(history, request)))
