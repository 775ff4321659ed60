"""The scenario that `neurosim train` runs: defaults that suit the data in hand."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neurosim.data.spec import DataSpec
from neurosim.errors import counted
from neurosim.model.optimizers import OPTIMIZERS
from neurosim.model.settings import Settings
from neurosim.scenario.runner import load, run
from neurosim.simulation import Simulation
from neurosim.training.evaluation import EngineName, chosen_engine
from neurosim.validation import validated

if TYPE_CHECKING:
    from neurosim.scenario.trials import Winner

BATCH = 32
FEWEST_TO_TEST = 10
FEWEST_FOR_TRIALS = 20
FEWEST_TO_VALIDATE = 15_000
"""From here on trials would take too long, and stopping early does nearly as well."""


def recipe(
    source: object,
    hidden: int | Sequence[int] | None = None,
    epochs: int | None = None,
    patience: int | None = None,
    activation: str | None = None,
    seed: int = 0,
    **keys: object,
) -> dict[str, Any]:
    """A scenario, whose data.file is the table already read. `keys`: of `data` or `learning`."""
    import numpy as np

    from neurosim.data.choosing import Chooser
    from neurosim.data.preparing import open_sheet

    keys = {key: value for key, value in keys.items() if value is not None}
    learning = {key: keys.pop(key) for key in vars(Settings()) if key in keys}
    spec = validated(DataSpec, {"file": source, **keys})
    sheet = open_sheet(source, spec, Path(), [])
    chooser = Chooser(sheet, spec)
    encoding = chooser.target_encoding(None, None)
    rows = len(sheet.lines)

    data: dict[str, object] = {"file": sheet}
    if not spec.autoencoder:
        data["target"] = [column.name for column in chooser.targets]
    if rows >= FEWEST_TO_TEST and not spec.folds:
        data["test"] = 0.2
    if rows >= FEWEST_TO_VALIDATE or patience:
        data["validation"] = 0.1
    data |= keys

    # What stands where there are no trials. Classes are learnt until they are parted, which takes
    # depth. Numbers are mostly noisy, so a smaller network that stops sooner does better on them.
    classes = not (encoding.regresses or spec.autoencoder)
    usual: dict[str, object] = {"optimizer": "adam", "rate": 0.004, "batch": BATCH}
    usual |= {"l2": 0.0002, "loss": "cross_entropy"} if classes else {"l2": 0.0005}
    if "momentum" in OPTIMIZERS.choose(learning.get("optimizer", "adam")).reads:
        learning = {"momentum": 0.9} | learning
    if "momentum" in learning or learning.get("optimizer") in ("sgd", "adagrad"):
        usual |= {"optimizer": "sgd", "rate": 0.05}
    if learning.get("optimizer") == "rprop":
        usual["batch"] = "all"
    updates = 8000 if classes else 1000
    plan: dict[str, float] = {"epochs": epochs or max(60, updates // math.ceil(0.8 * rows / BATCH))}
    if classes and not epochs:
        plan["until"] = round(0.002 * rows, 3)
    if data.get("validation") and str(data["validation"]) != "0":
        plan["patience"] = patience or 10

    if hidden is not None:
        hidden = tuple(int(size) for size in np.atleast_1d(hidden) if size)
    elif spec.autoencoder:
        # With no hidden layer, copying the inputs would win every trial.
        hidden = (64,)
    steps = [{"train": plan}, {"show": "evaluation"}]
    if "test" not in data and not spec.folds:
        few = f"With under {FEWEST_TO_TEST} rows none were held out, so this score may flatter."
        steps.append({"say": few})
    usual_hidden = (64, 64) if classes else (64,)
    scenario = {
        "seed": seed,
        "network": _network(usual_hidden if hidden is None else hidden, activation),
        "data": data,
        "learning": usual | learning,
        "steps": steps,
    }
    names_weights = learning.keys() & {"frozen", "only"}
    if epochs or "patience" in plan or names_weights or rows < FEWEST_FOR_TRIALS:
        return scenario
    return scenario | _by_trial(scenario, hidden, activation, learning)


def _network(hidden: Sequence[int], activation: str | None) -> dict[str, object]:
    layers: dict[str, object] = {"layers": ["auto", *hidden, "auto"]}
    return layers | {"activation": activation or "relu"} if hidden else layers


def _by_trial(
    scenario: dict[str, Any],
    hidden: tuple[int, ...] | None,
    activation: str | None,
    given: dict[str, object],
) -> dict[str, object]:
    """The keys of `scenario` that trials change. They leave alone whatever the user has given."""
    from neurosim.scenario.trials import FOLDS, Trials, candidates

    # A small network is enough to check the options and to get the training rows.
    small = [1] if hidden is None else [min(size, 1) for size in hidden]
    lender = load(scenario | {"network": _network(small, activation)}).trainer
    if len(lender.data.train) < FOLDS or chosen_engine("compiled", 0) != "compiled":
        return {}
    fixed = {key: getattr(lender.settings, key) for key in ("rate", "l2") if key in given}
    if lender.settings.optimizer != "adam":
        fixed["rate"] = lender.settings.rate
    tried = [replace(each, **fixed) for each in candidates(lender, hidden)]
    if (activation or lender.settings.dropout) and hidden is None:
        tried = [each for each in tried if each.hidden]
    choice = Trials(lender, activation or "relu").choose(list(dict.fromkeys(tried)))
    if choice is None:
        return {}

    chosen = choice.best.candidate
    words = _reasons(choice, hidden is None, "l2" not in fixed)
    steps: list[dict[str, object]] = [{"train": {"epochs": choice.epochs}}]
    if "rate" not in fixed:
        settling = math.ceil(choice.epochs / 4)
        words += f" Then {settling:,} more at a fifth of the rate let the weights settle."
        steps += [{"set": {"rate": round(chosen.rate / 5, 9)}}, {"train": {"epochs": settling}}]
    if lender.folds:
        words += " The folds' rows helped to choose, so their score may flatter a little."
    return {
        "network": _network(chosen.hidden, activation),
        "learning": scenario["learning"] | {"rate": chosen.rate, "l2": chosen.l2},
        "steps": [{"say": words}, *steps, *scenario["steps"][1:]],
    }


def _reasons(choice: "Winner", chose_layers: bool, chose_l2: bool) -> str:
    best = choice.best
    sizes = ",".join(map(str, best.candidate.hidden))
    what = [f"hidden units {sizes}" if sizes else "no hidden units"] * chose_layers
    what += [f"l2 {best.candidate.l2:g}"] * chose_l2
    with_these = f" with {' and '.join(what)}" if what else ""
    length = "By then its error on them had stopped falling."
    if best.late:
        length = f"Its best came as the trial ended, at epoch {best.epochs:,}, so it gets double."
    return (
        f"Chose {counted(choice.epochs, 'epoch')}{with_these}. Of "
        f"{counted(choice.tried, 'setting')} that learnt from part of the training rows, this did "
        f"best on the rest of them. {length}"
    )


def fit(
    data: object, target: object = None, engine: EngineName = "auto", **options: Any
) -> Simulation:
    """Learn from a file, a data frame or a pair (inputs, targets), as `neurosim train` does.

    Takes `hidden`, `epochs`, `patience`, `activation`, `seed`, and `data` and `learning` keys.
    """
    if getattr(target, "shape", None):
        data, target = (data, target), None
    return run(recipe(data, target=target, **options), engine=engine)
