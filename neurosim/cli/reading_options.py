"""The options that settle what a data file leaves unclear."""

import click

from neurosim.cli.output import Command
from neurosim.data.spec import ORDERS


def reading_options(command: Command) -> Command:
    for option in [
        click.option("--sheet", help="Of a workbook."),
        click.option("--dates", type=click.Choice(ORDERS), help="Where 01/02/2024 is unclear."),
        click.option(
            "--decimal", type=click.Choice(["point", "comma"]), help="Where 1,234 is unclear."
        ),
        click.option("--header/--no-header", default=None, help="Whether the first row has names."),
    ]:
        command = option(command)
    return command
