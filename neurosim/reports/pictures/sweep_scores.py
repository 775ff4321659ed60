"""A sweep's scores, arranged against one of the keys that it varied."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import nan

from neurosim.engines.scores import SET_SCORES
from neurosim.errors import InputError, counted, unknown
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.reports.pictures.plot_request import HELD_OUT, OUTCOMES, SCORES
from neurosim.reports.tables.sweep_tables import cell, headline
from neurosim.training.sweep import Sweep
from neurosim.training.sweep_results import Setting

_LENGTHS = "epochs", "updates", "folds"

Swept = float | str


@dataclass
class Series:
    """One score at each value of the key, with the other keys held still."""

    score: str
    others: str
    points: dict[Swept, tuple[float, float, float]] = field(default_factory=dict)
    """The median over the seeds, the least and the greatest. All are NaN if every run diverged."""


def _varying(sweep: Sweep) -> list[str]:
    return [key for key, values in sweep.keys.vary.items() if len(values) > 1]


def has_one_course(sweep: Sweep) -> bool:
    """Whether curves over time would lie on top of each other, with nothing else asked for."""
    return not sweep.keys.record and any(key in _LENGTHS for key in _varying(sweep))


def key_along(sweep: Sweep, asked: str | None) -> str:
    if not sweep.keys.vary:
        raise InputError("the last sweep varied nothing. Give it `vary`, or use `plot: error`.")
    if asked and asked not in sweep.keys.vary:
        raise unknown("varied key", asked, sweep.keys.vary, "over")
    keys = _varying(sweep) or list(sweep.keys.vary)
    return asked or next((key for key in keys if key in _LENGTHS), keys[0])


def chosen_scores(state: State, sweep: Sweep, asked: str | None) -> list[str]:
    """A score without a set of rows stands for the held-out rows' and the training rows'."""
    trainer = state.trainer
    has_targets = not trainer.data.train.first_without_target
    score = asked or (headline(state) if has_targets else "E")
    if not has_targets and score in SCORES and score.rpartition(".")[2] != "E":
        raise InputError(f"{score} needs targets. Without them there is only E.", "score")
    sets = [*trainer.data.sets, *["folds"] * bool(trainer.folds or "folds" in sweep.keys.vary)]
    if score in SET_SCORES:
        held_out = [rows for rows in HELD_OUT if rows in sets]
        return [f"{rows}.{score}" for rows in [*held_out[:1], "train"]]
    if score in SCORES and (rows := score.partition(".")[0]) not in sets:
        raise InputError(f"{score} needs `{rows}` in the data. Add it.", "score")
    if score == "converged" and all(setting.plan.until is None for setting in sweep.settings):
        raise InputError("converged needs a goal. Give the sweep `until`.", "score")
    return [score]


def _value(raw: object) -> Swept:
    """One hidden layer, as in [4], is a number too."""
    value = cell(raw[0] if isinstance(raw, list | tuple) and len(raw) == 1 else raw)
    return value if isinstance(value, int | float) else str(value)


def _point(setting: Setting, score: str) -> tuple[float, float, float]:
    if (middle := setting.result(score)) is None:
        return nan, nan, nan
    each = [middle] if score in ("converged", "diverged") else setting.each(score)
    return middle, min(each), max(each)


def remarks(sweep: Sweep, kind: str) -> list[str]:
    """What a reader must know of the runs behind each point."""
    if kind in ("converged", "diverged"):
        return []
    said = [f"the median of {len(sweep.seeds):,} seeds, and their range"] * (len(sweep.seeds) > 1)
    kept = "epochs" if kind == "epochs" else "train.E"
    if lost := sum(len(setting.runs) - len(setting.each(kept)) for setting in sweep.settings):
        why = "did not converge" if kind == "epochs" else "diverged"
        said.append(f"leaving out the {counted(lost, 'run')} that {why}")
    return said


def series(sweep: Sweep, key: str, scores: Sequence[str]) -> list[Series]:
    found: dict[tuple[str, str], Series] = {}
    rest = [other for other in _varying(sweep) if other != key]
    for setting in sweep.settings:
        others = ", ".join(f"{other} {cell(setting.varied[other])}" for other in rest)
        for score in scores:
            line = found.setdefault((others, score), Series(score, others))
            line.points[_value(setting.varied[key])] = _point(setting, score)
    return list(found.values())


def score_name(state: State, sweep: Sweep, score: str) -> str:
    if score in OUTCOMES:
        return OUTCOMES[score].format("epochs" if sweep.settings[0].plan.epochs else "updates")
    return state.notation.name(Quantity(score))
