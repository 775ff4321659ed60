"""The commands that start from a data file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import yaml

from neurosim.cli.output import engine_option, format_options, outlasting_output, write
from neurosim.cli.reading_options import reading_options
from neurosim.errors import InputError
from neurosim.files import check_writable, path_from, real, write_whole
from neurosim.model.activations import ACTIVATIONS
from neurosim.model.optimizers import OPTIMIZERS
from neurosim.own_files import MODEL
from neurosim.reports.blocks import Block, Text
from neurosim.scenario.fitting import recipe
from neurosim.scenario.runner import Scenario, load

FILE = click.Path(path_type=Path)


def _sizes(_: object, __: object, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(size) for size in text.split(",")]
    except ValueError:
        raise click.BadParameter("give sizes such as 8, or 32,16, or 0 for none.") from None


def _encodings(_: object, __: object, given: tuple[str, ...]) -> str | dict[str, object] | None:
    if len(given) == 1 and "=" not in given[0]:
        return given[0]
    pairs = (each.rpartition("=") for each in given)
    return {
        name: {"thermometer": how.split(",")} if "," in how else how for name, _, how in pairs
    } or None


@click.command()
@click.argument("data")
@click.option("--target", multiple=True, help="A column's name or number. [default: last]")
@click.option("--save", type=FILE, help="Write the model here.")
@click.option("--scenario", type=FILE, help="Write the scenario that is run here, to edit.")
@click.option("--task", type=click.Choice(["classify", "regress"]))
@click.option("--ignore", multiple=True, help="A column to leave out.")
@click.option(
    "--encode",
    multiple=True,
    callback=_encodings,
    metavar="COLUMN=HOW",
    help="one_of_k, standard, minmax, raw, or ordered labels such as small,medium,large.",
)
@click.option("--test", help="A fraction to hold out, or a file. [default: 0.2]")
@click.option("--validation", help="A fraction, or a file, to stop early on.")
@click.option("--folds", type=int, help="Cross-validate, in place of --test.")
@click.option("--hidden", callback=_sizes, help="Hidden layers' sizes, such as 32,16.")
@click.option("--activation", help=f"Of the hidden units: {', '.join(ACTIVATIONS)}.")
@click.option("--epochs", type=click.IntRange(1), help="Train this long, with no trials.")
@click.option("--patience", type=click.IntRange(1), help="Stop early, on validation rows.")
@click.option("--rate", type=float)
@click.option("--batch")
@click.option("--optimizer", help=f"{', '.join(OPTIMIZERS)}.")
@click.option("--momentum", type=float, help="For sgd and nesterov.")
@click.option("--l2", type=float)
@click.option("--dropout", type=float, help="The share of hidden units left out for each row.")
@click.option("--clip", type=float, help="The greatest norm that a gradient may have.")
@click.option("--seed", type=int, default=0)
@reading_options
@format_options
@engine_option
def train(
    data: str,
    save: Path | None,
    scenario: Path | None,
    format: str,
    digits: int | None,
    **keys: Any,
) -> None:
    """Learn from a data file, and score the result on rows that were held out.

    Trials within the training rows choose the hidden layers, l2 and the epochs.
    """
    keys |= {key: list(keys[key]) or None for key in ("target", "ignore")}
    engine = keys.pop("engine")
    if scenario and save and real(save) == real(scenario):
        raise InputError("--save and --scenario name the same file. Give each its own.")
    if scenario and scenario.exists():
        raise InputError(f"{scenario} is taken, and may hold your edits. Choose another name.")
    inputs = [Path(name) for name in (data, keys["test"], keys["validation"]) if name]
    if scenario:
        check_writable(scenario, inputs)
    if save:
        check_writable(save, inputs, MODEL)
    try:
        content = recipe(data, **keys)
    except KeyboardInterrupt as stop:
        if unwritten := " and ".join(str(path) for path in (save, scenario) if path):
            stop.add_note(f"Training had not begun, so nothing was written to {unwritten}.")
        raise
    opened = Scenario(content, engine=engine)
    if save:
        opened.save_at_end(save)

    def blocks() -> Iterator[Block]:
        if scenario:
            write_whole(scenario, _as_yaml(content, data, scenario), kind="scenario")
            yield Text(f"Wrote the scenario to {scenario}.")
        yield from opened.run()

    with outlasting_output(bool(save or scenario)), opened.rescuing():
        write(blocks(), format, digits)


def _as_yaml(content: dict[str, Any], data: str, scenario: Path) -> bytes:
    """A scenario's files are relative to the scenario."""
    keys = content["data"] | {"file": data}
    for key in ("file", "test", "validation"):
        if isinstance(keys.get(key), str) and Path(keys[key]).is_file():
            keys[key] = path_from(str(scenario.resolve().parent), str(Path(keys[key]).resolve()))
    text = yaml.safe_dump(
        content | {"data": keys}, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    return text.encode()


@click.command()
@click.argument("model")
@click.argument("data")
@reading_options
@format_options
def predict(model: str, data: str, format: str, digits: int | None, **hints: object) -> None:
    """Answer for each row of DATA with a saved MODEL, in the original labels and units."""
    write([load({"network": {"file": model}}).predict(data, **hints)], format, digits)
