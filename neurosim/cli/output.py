"""Results to standard output, and everything else to standard error."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, get_args

import click

from neurosim.errors import NeurosimError
from neurosim.reports.blocks import Block, Picture, Text
from neurosim.reports.formats.writers import WRITERS, writer
from neurosim.training.evaluation import EngineName

Command = TypeVar("Command", bound=Callable[..., object])


def format_options(command: Command) -> Command:
    formats = click.Choice(list(WRITERS), case_sensitive=False)
    command = click.option("--digits", type=click.IntRange(0, 17), help="Decimals shown.")(command)
    return click.option("--format", type=formats, default="text", show_default=True)(command)


engine_option = click.option("--engine", type=click.Choice(get_args(EngineName)), default="auto")


CUT_SHORT = 141
"""The status that a shell gives a program which a closed pipe has ended."""


class Outlet:
    """A standard stream whose reader may go away, as `head` does, or whose disk may fill up."""

    def __init__(self, stream: io.TextIOWrapper, essential: bool) -> None:
        """Losing an `essential` one ends the command."""
        stream.reconfigure(encoding="utf-8", errors="replace")
        self._stream, self.essential = stream, essential
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            self.failure = error
            # What is still in the buffer must have somewhere to go.
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
        if self.failure and self.essential and text:
            self.report()
            sys.exit(CUT_SHORT)
        return len(text)

    @contextmanager
    def dispensable(self) -> Iterator[None]:
        """Inside this, losing the stream ends nothing. A full disk is reported afterwards."""
        before, self.essential = self.essential, False
        try:
            yield
        finally:
            self.essential = before
        self.report()

    def report(self) -> None:
        """Raise a failure other than a closed pipe, which Windows calls an invalid argument."""
        if self.failure and self.failure.errno not in (errno.EPIPE, errno.EINVAL):
            raise self.failure


def guard_streams() -> None:
    for name in ("stdout", "stderr"):
        # A stream that was closed before the start, as by `>&-`, is None.
        stream = getattr(sys, name) or Path(os.devnull).open("w")  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            setattr(sys, name, Outlet(stream, essential=name == "stdout"))


@contextmanager
def outlasting_output(writes_files: bool = True) -> Iterator[None]:
    """Work that writes files goes on to its end, even if nobody reads what it shows."""
    outlet: object = sys.stdout
    if not (writes_files and isinstance(outlet, Outlet)):
        yield
        return
    with outlet.dispensable():
        yield


def output_is_lost() -> bool:
    outlet: object = sys.stdout
    return isinstance(outlet, Outlet) and outlet.failure is not None


def tell(message: object) -> None:
    click.echo(message, err=True)


def write(blocks: Iterable[Block], format: str, digits: int | None) -> None:
    """Write the blocks as they come. The document is closed even if a step fails."""
    stopped: list[BaseException] = []

    def until_stopped() -> Iterator[Block]:
        try:
            for block in blocks:
                if format == "csv" and isinstance(block, Text) and block.kind != "say":
                    tell(block.text)
                elif format == "csv" and isinstance(block, Picture):
                    tell(block)
                yield block
        except (NeurosimError, KeyboardInterrupt) as error:
            stopped.append(error)

    for piece in writer(format, 4 if digits is None else digits).document(until_stopped()):
        sys.stdout.write(piece)
    if stopped:
        raise stopped[0]
