"""Writes a listing as JSON Lines, CSV, Parquet or a table. Crawled text stays text in each."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from rich.cells import cell_len

from teiten.extract.shapes import shown
from teiten.model import to_json
from teiten.output.listing import Listing, Row
from teiten.output.parquet import write_parquet
from teiten.text import printable

ROWS_MEASURED = 500
TABLE_CELL = 1000
_WITH_CURRENCY = ("price", "any")
_WITHOUT_TAX = "price_without_tax"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# A spreadsheet that splits on semicolons or tabs takes no notice of our quotes, and begins a cell after each of these.
_INNER_FORMULA = re.compile(r'(?<=[;\t\r\n])(?=[ "]*[=@＝＠]|"*[+\-＋－][^;\t\r\n]{0,300}[(|!]|(?<=[;\t])"*[+\-＋－])')
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def write(listing: Listing, format: str, out: IO[bytes]) -> None:
    if format == "parquet":
        write_parquet(_flat_types(listing), _flat_rows(listing), out)
    else:
        {"table": _write_table, "jsonl": _write_jsonl, "csv": _write_csv}[format](listing, out)


def write_to(listing: Listing, format: str, address: str) -> None:
    from teiten.archive.store import new_file

    with new_file(address) as out:
        write(listing, format, out)


def _write_jsonl(listing: Listing, out: IO[bytes]) -> None:
    out.writelines(to_json(row) + b"\n" for row in listing.rows)


def _write_csv(listing: Listing, out: IO[bytes]) -> None:
    """With a byte order mark, without which Excel does not read UTF-8. A price is its amount and its currency."""
    out.write("\ufeff".encode())
    for cells in chain([list(_flat_types(listing))], _flat_rows(listing)):
        out.write(((",".join(map(_csv_cell, cells)) or '""') + "\r\n").encode())


def _write_table(listing: Listing, out: IO[bytes]) -> None:
    """Columns are as wide as the first rows need, so that the rest can stream."""
    rows = (
        [printable(re.sub(r"[\t-\r]", " ", shown(row.get(name), TABLE_CELL))) for name in listing.columns]
        for row in map(_spread, listing.rows)
    )
    first = list(islice(rows, ROWS_MEASURED))
    widths = [max(map(cell_len, column)) for column in zip(listing.columns, *first, strict=True)]
    for cells in chain([listing.columns], first, rows):
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
        out.write("  ".join(padded).rstrip().encode() + b"\n")


def _spread(row: Row) -> Row:
    return {**row, **(row.get("fields") or {})}


def _flat_types(listing: Listing) -> dict[str, str]:
    """A column that may hold a price is followed by one for its currency. The last says if `price` is without tax."""
    types = {}
    for name in listing.columns:
        types[name] = listing.types.get(name, "text")
        if types[name] in _WITH_CURRENCY:
            extra = f"{name}_currency"
            types[extra + "_" * (extra in listing.columns)] = "text"
    return types | ({_WITHOUT_TAX: "stock"} if _has_price(listing) else {})


def _has_price(listing: Listing) -> bool:
    return listing.types.get("price") == "price" and "price" in listing.columns and _WITHOUT_TAX not in listing.columns


def _flat_rows(listing: Listing) -> Iterator[list[Any]]:
    columns = [(name, listing.types.get(name) in _WITH_CURRENCY) for name in listing.columns]
    has_price = _has_price(listing)
    for row in map(_spread, listing.rows):
        cells = []
        for name, with_currency in columns:
            value = row.get(name)
            if not with_currency:
                cells.append(value)
            else:
                cells += (value["amount"], value["currency"]) if isinstance(value, dict) else (value, None)
        if has_price:
            cells.append(bool(price.get("without_tax")) if isinstance(price := row.get("price"), dict) else None)
        yield cells


def _csv_cell(value: Any) -> str:
    if isinstance(value, list):
        text = to_json(value).decode()
    else:
        text = shown(value) if not isinstance(value, str) else "'" + value if _FORMULA.match(value) else value
    if not _NEEDS_QUOTES.search(text):
        return text
    return '"' + _INNER_FORMULA.sub("'", text).replace('"', '""') + '"'
