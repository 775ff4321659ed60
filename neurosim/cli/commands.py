"""The group of commands, and those for running lessons."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import click

from neurosim import __version__
from neurosim.cli.output import (
    CUT_SHORT,
    engine_option,
    format_options,
    guard_streams,
    outlasting_output,
    output_is_lost,
    tell,
    write,
)
from neurosim.errors import InputError, NeurosimError, NeurosimWarning
from neurosim.files import holds, write_whole
from neurosim.reports.blocks import Block
from neurosim.scenario import lessons
from neurosim.scenario.document import Document
from neurosim.scenario.runner import Scenario
from neurosim.training.evaluation import EngineName

_MODULES = {
    "train": "data_commands",
    "predict": "data_commands",
    "explain": "working_commands",
    "step": "working_commands",
    "export": "working_commands",
    "check": "teaching_commands",
    "exercise": "teaching_commands",
}


class _LazyGroup(click.Group):
    """Loads a command's module only when it is asked for, so that `run` starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *_MODULES})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name all are loaded, since click suggests the nearest that it has.
        for name in (
            _MODULES.keys() & {cmd_name} if cmd_name in self.list_commands(ctx) else _MODULES
        ):
            self.add_command(getattr(import_module(f"neurosim.cli.{_MODULES[name]}"), name))
        return super().get_command(ctx, cmd_name)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="neurosim", message="%(prog)s %(version)s")
def cli() -> None:
    """Neural networks, unit by unit. Start with `neurosim run mazur`."""


@cli.command()
@click.argument("scenarios", metavar="SCENARIO...", nargs=-1, required=True)
@format_options
@engine_option
@click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to run sweeps on.")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="learning.rate=0.1")
@click.option("--out", type=click.Path(path_type=Path), default=".", help="Folder to write in.")
def run(
    scenarios: tuple[str, ...],
    format: str,
    digits: int | None,
    overrides: tuple[str, ...],
    out: Path,
    engine: EngineName,
    cluster: str | None,
) -> None:
    """Run scenario files, or bundled lessons by name."""
    pictures = ".pdf" if format == "latex" else ".svg"
    opened = [Scenario(name, overrides, out, engine, cluster, pictures) for name in scenarios]

    cut_short = False

    def blocks() -> Iterator[Block]:
        nonlocal cut_short
        failures = []
        for scenario in opened:
            rescues.enter_context(scenario.rescuing())
            writes_files = scenario.writes_files
            try:
                for block in scenario.run():
                    yield block
                    if output_is_lost() and not writes_files:
                        cut_short = True
                        break
            except NeurosimError as failure:
                failures.append(failure)
            rescues.close()
        if failures:
            *others, worst = sorted(failures, key=lambda failure: failure.exit_status)
            for other in others:
                tell(other)
            raise worst

    with outlasting_output(), ExitStack() as rescues:
        write(blocks(), format, max(s.spec.digits for s in opened) if digits is None else digits)
    sys.exit(CUT_SHORT if cut_short else 0)


@cli.command("list")
def list_lessons() -> None:
    """List the bundled lessons, in teaching order."""
    for chapter, names in lessons.course().items():
        click.echo(chapter)
        for name in names:
            title = Document(lessons.lesson(name).read_bytes(), name).content["title"]
            click.echo(f"  {name:<22}{title}")
        click.echo()
    click.echo("Run one with `neurosim run NAME`, or copy it to edit with `neurosim new NAME`.")


@cli.command()
@click.argument("name")
@click.argument("file", required=False, type=click.Path(path_type=Path))
def new(name: str, file: Path | None) -> None:
    """Copy the lesson NAME to FILE (by default NAME.yaml) for you to edit."""
    lesson = lessons.lesson(name)
    file = file or Path(lesson.name)
    if file.exists():
        raise InputError(f"{file} exists. Try `neurosim new {name} another.yaml`.")
    text = lesson.read_bytes()
    data = Document(text, name).content.get("data", {}).values()
    needed = [lessons.FOLDER / value for value in data if str(value).endswith(".csv")]
    for source in needed:
        if (copy := file.parent / source.name).exists() and not holds(copy, source.read_bytes()):
            raise InputError(f"the lesson needs a {copy} that is not yours. Use another folder.")
    for source in needed:
        if not (copy := file.parent / source.name).exists():
            write_whole(copy, source.read_bytes())
    write_whole(file, text)
    click.echo(f"Wrote {file}. Run it with `neurosim run {file}`.")


def start() -> None:
    guard_streams()
    warnings.simplefilter("default", NeurosimWarning)
    warnings.showwarning = lambda message, *_, **__: tell(f"Note: {message}")
    try:
        sys.exit(cli.main(prog_name="neurosim", standalone_mode=False))
    except click.Abort as abort:
        stop = abort.__cause__
        raise (stop if isinstance(stop, KeyboardInterrupt) else KeyboardInterrupt()) from None
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except NeurosimError as error:
        tell(error)
        sys.exit(error.exit_status)
    except OSError as error:
        tell(f"{error.filename or 'output'}: {error.strerror}.")
        sys.exit(2)
