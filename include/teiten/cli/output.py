"""Results on standard output."""

import os
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from teiten.cli.terminal import say
from teiten.errors import TeitenError

if TYPE_CHECKING:
    from teiten.jobs.exports import Listing


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the rows.")]


def show(listing: "Listing", format: Format) -> None:
    from teiten.jobs.formats import write_csv, write_jsonl, write_table

    if listing.note:
        say(listing.note)
    write = {Format.table: write_table, Format.jsonl: write_jsonl, Format.csv: write_csv}[format]
    try:
        write(listing, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try the write again at exit
        if not isinstance(error, BrokenPipeError):  # `head` has what it wanted
            raise TeitenError(f"Cannot write the output: {error.strerror}.") from None
