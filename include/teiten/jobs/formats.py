"""Writes a listing as JSON Lines, CSV or a table. Crawled text stays text in each."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from rich.cells import cell_len

from teiten.extract.shapes import shown
from teiten.jobs.exports import Listing, Row
from teiten.model import to_json

ROWS_MEASURED = 500
TABLE_CELL = 1000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def write_jsonl(listing: Listing, out: IO[bytes]) -> None:
    out.writelines(to_json(row) + b"\n" for row in listing.rows)


def write_csv(listing: Listing, out: IO[bytes]) -> None:
    """With a byte order mark, without which Excel does not read UTF-8. A price is its amount and its currency."""
    text = io.StringIO("\ufeff")
    text.seek(1)
    writer = csv.writer(text)
    writer.writerow(chain.from_iterable([n, f"{n}_currency"] if n in listing.priced else [n] for n in listing.columns))
    for row in map(_spread, listing.rows):
        writer.writerow(_csv_cells(row, listing))
        if text.tell() > 1 << 16:
            out.write(text.getvalue().encode())
            text.seek(0)
            text.truncate()
    out.write(text.getvalue().encode())


def write_table(listing: Listing, out: IO[bytes]) -> None:
    """Columns are as wide as the first rows need, so that the rest can stream."""
    rows = ([shown(row.get(name), TABLE_CELL) for name in listing.columns] for row in map(_spread, listing.rows))
    first = list(islice(rows, ROWS_MEASURED))
    widths = [max(map(cell_len, column)) for column in zip(listing.columns, *first, strict=True)]
    for cells in chain([listing.columns], first, rows):
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
        out.write("  ".join(padded).rstrip().encode() + b"\n")


def _spread(row: Row) -> Row:
    return {**row, **row.get("fields", {})}


def _csv_cells(row: Row, listing: Listing) -> Iterator[str]:
    for name in listing.columns:
        value = row.get(name)
        if name in listing.priced:
            price = value if isinstance(value, dict) else {"amount": value, "currency": None}
            yield from (_csv_cell(price["amount"]), _csv_cell(price["currency"]))
        else:
            yield _csv_cell(value)


def _csv_cell(value: Any) -> str:
    if isinstance(value, list):
        return to_json(value).decode()
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    return shown(value)
