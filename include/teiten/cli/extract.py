"""The command that reads product pages with no rules."""

from typing import Annotated

import typer

from teiten.cli.output import Format, FormatOption, show
from teiten.cli.terminal import exit_status, say
from teiten.errors import UsageError


def extract(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Saved pages: HTML or MHTML, gzipped or not.")],
    format: FormatOption = Format.table,
) -> None:
    """Print the product on each saved page, with no rules.

    \b
    Example:
      teiten extract kettle.html --format jsonl
    """
    from teiten.authoring.preview.extract import extract_products

    errors: list[UsageError] = []
    show(extract_products(files, errors.append), format)
    for error in errors:
        say(str(error))
    if errors:
        raise typer.Exit(exit_status(errors[0]))
