"""Results on standard output."""

import os
import sys
from collections.abc import Callable
from enum import StrEnum
from typing import IO, TYPE_CHECKING, Annotated

import typer

from teiten.cli.terminal import say
from teiten.errors import TeitenError, UsageError

if TYPE_CHECKING:
    from teiten.output.listing import Listing


class Format(StrEnum):
    """The choices of --format."""

    table = "table"
    jsonl = "jsonl"
    csv = "csv"
    parquet = "parquet"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the rows.")]
FileFormatOption = Annotated[
    Format | None, typer.Option("--format", help="By default what the name of --output ends in, or else table.")
]
OutputOption = Annotated[str | None, typer.Option(help="A file or an fsspec address, in place of standard output.")]


def show(listing: "Listing", format: Format | None, output: str | None = None) -> None:
    from teiten.config.publishing import format_of
    from teiten.output.formats import write, write_to

    if listing.note:
        say(listing.note)
    if output and output != "-":
        if not (chosen := format or format_of(output)):
            raise UsageError(f"Give --format, or end {output} in .csv, .jsonl or .parquet.")
        write_to(listing, chosen, output)
        return
    if format == Format.parquet and sys.stdout.isatty():
        raise UsageError("Parquet is not text. Add --output FILE.")
    to_standard_output(lambda out: write(listing, format or Format.table, out))


def to_standard_output(write: Callable[[IO[bytes]], object]) -> None:
    try:
        write(sys.stdout.buffer)
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try the write again at exit
        if not isinstance(error, BrokenPipeError):  # `head` has what it wanted
            raise TeitenError(f"Cannot write the output: {error.strerror}.") from None
