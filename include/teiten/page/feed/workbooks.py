"""Excel's files. Of the sheets that show, those with the most telling header are read."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache, partial
from io import BytesIO, StringIO
from itertools import chain, islice
from typing import IO, Any
from zipfile import ZipFile

from teiten.errors import UnreadableError
from teiten.page.feed.packing import MAX_PACKED, MAX_UNPACKED
from teiten.page.feed.row import FeedRow, Number, Score
from teiten.page.feed.tables import HEADER_WITHIN, Line, table_rows

XLS = b"\xd0\xcf\x11\xe0"
MAX_COLUMNS = 1000
_SIGN = re.compile(r'\[\$([^\]-]+)|"\s*([A-Z]{3}|円|zł|kr\.?|Kč)\s*"|([$€£¥￥₩₹])')
Sheet = Callable[[], Iterator[list[str]]]


def workbook_rows(stream: IO[bytes], score: Score) -> Iterator[FeedRow]:
    if len(content := stream.read(MAX_PACKED + 1)) > MAX_PACKED:
        raise UnreadableError(f"the workbook is over the limit of {MAX_PACKED >> 20} MB")
    with _reading():
        sheets = _old_sheets(content) if content.startswith(XLS) else _sheets(content)
        headers = [
            [name for name in max(islice(one(), HEADER_WITHIN), key=score, default=[""]) if name] for one in sheets
        ]
        best = max(headers, key=score)
        for sheet in (one for one, header in zip(sheets, headers, strict=True) if header == best):
            yield from table_rows(_lines(sheet()), score)


def _lines(rows: Iterator[list[str]]) -> Iterator[Line]:
    """Only its place says which column a cell is in, so no row is short or long."""
    first = list(islice(rows, HEADER_WITHIN))
    width = max(map(len, first), default=0)
    return (Line(number, (cells + [""] * width)[:width]) for number, cells in enumerate(chain(first, rows), 1))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except UnreadableError:
        raise
    except Exception as error:  # noqa: BLE001 - the libraries raise whatever a damaged part leads to
        raise UnreadableError(f"the workbook is damaged, has a password, or is none ({str(error)[:200]})") from None


def _sheets(content: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    for part in ZipFile(BytesIO(content)).infolist():  # all but the sheets are held in memory
        if part.file_size > (MAX_UNPACKED if "/worksheets/" in part.filename else MAX_PACKED):
            raise UnreadableError(f"the workbook's {part.filename} unpacks to more than the limit; save it as CSV")

    def rows(sheet: Any) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # some programs state too few rows
        for row in sheet.iter_rows():
            yield [_text(one.value, one.number_format or "") for one in row[:MAX_COLUMNS]]

    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not know
        book = load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
    return [partial(rows, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _old_sheets(content: bytes) -> list[Sheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, logfile=StringIO(), formatting_info=True)

    def text(cell: Any) -> str:
        kinds: dict[int, Callable[[Any], Any]] = {
            xlrd.XL_CELL_DATE: lambda value: xlrd.xldate_as_datetime(value, book.datemode),
            xlrd.XL_CELL_BOOLEAN: bool,
            xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
        }
        shown_as = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return _text(kinds.get(cell.ctype, lambda value: value)(cell.value), shown_as.format_str if shown_as else "")

    def rows(sheet: Any) -> Iterator[list[str]]:
        return (list(map(text, row)) for row in sheet.get_rows())

    return [partial(rows, sheet) for sheet in book.sheets() if not sheet.visibility]


def _text(value: Any, shown_as: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        # Excel keeps 15 digits. A longer code has lost its end, and is left in the form that says so.
        number = Number(f"{value:.14E}" if abs(value) >= 1e15 else f"{Decimal(f'{value:.15g}'):f}")
        if shown_as and not shown_as.strip("0"):
            return Number(number.zfill(len(shown_as)))
        number.sign = _sign_in(shown_as)
        return number
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date) else "" if value is None else str(value)


@lru_cache(256)
def _sign_in(shown_as: str) -> str:
    found = _SIGN.search(re.sub(r"\[\$-[^\]]*\]", "", shown_as))
    return "".join(found.groups("")).strip() if found else ""
