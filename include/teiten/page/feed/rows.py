"""Tells a feed's format from its content, since servers and file names label it anyhow."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from teiten.errors import UnreadableError
from teiten.page.charset import encoding_of
from teiten.page.document import Page
from teiten.page.encodings import text_stream
from teiten.page.feed.packing import BLOCK, ZIP, blocks_of, unpacked, unpacking
from teiten.page.feed.records import json_rows, xml_rows
from teiten.page.feed.row import MAX_ROW, FeedRow, Score
from teiten.page.feed.tables import text_table
from teiten.page.feed.workbooks import XLS, workbook_rows
from teiten.page.xml import Prologue

MAX_ROWS = 2_000_000
_SAMPLE = 64 << 10


def feed_rows(page: Page, score: Score) -> Iterator[FeedRow]:
    """Raises UnreadableError where the file cannot be read, or no further."""
    with unpacking():
        for count, row in enumerate(_rows(page, score), 1):
            if count > MAX_ROWS:
                raise UnreadableError(f"the feed has more than the limit of {MAX_ROWS:,} rows")
            yield row


def beginning_of(page: Page, characters: int) -> str:
    """For a person to read."""
    with unpacking():
        return (
            "It is a workbook. `teiten page` writes it to a file."
            if _is_workbook(page)
            else _text(page).read(characters)
        )


def ends_within_a_line(content: bytes) -> bool:
    """Of a plain table, which has no closing mark to show that it is whole."""
    last = b""
    with suppress(UnreadableError), unpacking():
        for block in blocks_of(unpacked(content)):
            if not last and block.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n").startswith((ZIP, XLS, b"<", b"{")):
                return False
            last = block
    return not last.rstrip(b"\0\x1a").endswith((b"\n", b"\r"))


def _rows(page: Page, score: Score) -> Iterator[FeedRow]:
    if _is_workbook(page):
        return workbook_rows(unpacked(page.content), score)
    text = _text(page)
    head = text.readline(_SAMPLE)
    with suppress(EOFError):  # it is raised again after the rows that came
        while len(head) < 4 * _SAMPLE and (line := text.readline(_SAMPLE)):
            head += line
    if not head.strip():
        raise UnreadableError("the feed is empty")
    if (prologue := Prologue(head)).root:
        if not prologue.is_xml("text/xml"):
            raise UnreadableError("it is a web page, and no feed; it may be a notice or a login")
        return xml_rows(head, iter(lambda: text.read(BLOCK), ""), score)
    if "\0" in head.partition("\n")[0] or head.count("\0") > 20:
        raise UnreadableError("it is none of XML, CSV, Excel and JSON Lines")
    lines = _lines(head, text)
    return json_rows(lines) if head.lstrip().startswith(("{", "[{", "[\n", "[\r")) else text_table(lines, score)


def _is_workbook(page: Page) -> bool:
    return unpacked(page.content).read(8).startswith((ZIP, XLS))


def _lines(head: str, text: IO[str]) -> Iterator[str]:
    *lines, line = io.StringIO(head, newline="")
    yield from lines
    line += "" if line.endswith(("\n", "\r")) else text.readline(MAX_ROW)
    while line:
        if len(line) >= MAX_ROW:
            raise UnreadableError(f"a line has more than the limit of {MAX_ROW:,} characters")
        yield line
        line = text.readline(MAX_ROW)


def _text(page: Page) -> IO[str]:
    """A long file may have its first accent near the end, so the encoding is decided on the lines that have one."""
    sample = b""
    with suppress(EOFError):
        for block in blocks_of(unpacked(page.content)):
            if not sample or not block.isascii():
                lines = block.splitlines(keepends=True)
                whole = lines[bool(sample) : -1 if len(block) == BLOCK else None] or [block]
                sample += b"".join(whole if not sample else (line for line in whole if not line.isascii()))
            if not sample.isascii() and len(sample) > _SAMPLE:
                break
    return text_stream(unpacked(page.content), encoding_of(sample, page.content_type, page.given_encoding))
