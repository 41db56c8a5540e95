"""Tables as spreadsheets save them: any separator, a title above the header, and empty rows."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

from teiten.errors import UnreadableError
from teiten.page.feed.row import FeedRow, Score

HEADER_WITHIN = 50  # rows
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt(?:summe)?|合計|総計|小計):?", re.I)
_CRASH = re.compile(r"\s*<\w|.{0,40}\b(?:error|exception|traceback|timed? ?out)\b", re.I)
_SEPARATORS = "\t;,|"


class Line(NamedTuple):
    """A table's row before the header is known."""

    number: int
    cells: Sequence[str]
    fault: str = ""
    unended: bool = False  # no line break follows it


def text_table(lines: Iterator[str], score: Score) -> Iterator[FeedRow]:
    """The separator is the one under which a header shows."""
    first = list(islice(lines, HEADER_WITHIN))

    def best_header(separator: str) -> tuple[int, int]:
        return max((score(line.cells), len(line.cells)) for line in _split(iter(first), separator))

    return table_rows(_split(chain(first, lines), max(_SEPARATORS, key=best_header)), score)


def table_rows(lines: Iterable[Line], score: Score) -> Iterator[FeedRow]:
    filled = (line for line in lines if any(map(str.strip, line.cells)))
    if not (first := list(islice(filled, HEADER_WITHIN))):
        return
    header = max(first, key=lambda line: (score(line.cells), sum(map(bool, line.cells)) > 1))
    body, names = first[first.index(header) + 1 :], _names(header.cells)
    # Some programs end each row, but not the header, with a separator.
    widths = Counter(len(line.cells) for line in body if not any(line.cells[len(names) :]))
    width = max([len(names), *(width for width, times in widths.items() if 2 * times > len(body) > 1)])
    writes_empty_cells = any(len(one.cells) == len(names) and not one.cells[-1] for one in body)
    for number, cells, fault, unended in chain(body, filled):
        if _CRASH.match(cells[0]) and _is_remark(cells, [*names, "", ""]):
            yield FeedRow(number, {}, f'the program that wrote the file broke off with "{cells[0][:80]}"')
            continue
        if cells == header.cells or _is_remark(cells, names):
            continue
        if unended and (fault or len(cells) < len(names)) and _is_cut(cells, fault, body):
            raise UnreadableError(f"the file is cut short in row {number:,}")
        if len(cells) > width or any(map(str.strip, cells[len(names) :])):
            fault = fault or f"it has {len(cells):,} cells, and the header {len(names):,}; a value may lack its quotes"
        if len(cells) < len(names) and writes_empty_cells:
            fault = fault or "it has fewer cells than the header"
        padded = chain(cells, [""] * len(names))
        yield FeedRow(number, {name: [next(padded)] for name in names}, fault, names[len(cells) :])


def _is_cut(cells: Sequence[str], fault: str, others: list[Line]) -> bool:
    """Not where the file leaves out its rows' empty last cells."""
    return bool(fault) or not any(len(one.cells) == len(cells) and not one.unended for one in others)


def _is_remark(cells: Sequence[str], names: list[str]) -> bool:
    """Such as "All prices include VAT" under the table, or a row of totals."""
    filled = [cell for cell in map(str.strip, cells) if cell]
    if _TOTAL.fullmatch(filled[0]) and not any(re.search(r"[^\W\d]{4}", cell) for cell in filled[1:]):
        return True
    return len(names) > 2 and len(filled) == 1 and not (filled[0].isascii() and re.fullmatch(r"\S*\w\S*", filled[0]))


def _names(cells: Sequence[str]) -> list[str]:
    """A name that comes again gets a space at its end, which nothing that looks for it minds."""
    names: dict[str, None] = {}
    for cell in cells:
        name = cell.strip()
        while name in names:
            name += " "
        names[name] = None
    return list(names)


def _split(lines: Iterator[str], separator: str) -> Iterator[Line]:
    """A quote that is never closed would swallow the rows after it, so those are read again."""
    taken, again = list[str](), deque[str]()

    def source() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    for number in count(1):
        taken.clear()
        fault = ""
        try:
            cells = next(csv.reader(source(), delimiter=separator, strict=True, skipinitialspace=True), None)
            if cells and taken[1:] and all(_width(taken[end], separator) == len(cells) for end in (0, -1)):
                raise csv.Error  # an inch mark in a later row has closed it
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = [_unquoted(cell) for cell in taken[0].rstrip("\r\n").split(separator)]
            # Merchant's tab-separated feeds do not quote at all.
            stray = separator != "\t" and any(cell.startswith('"') and cell.count('"') % 2 for cell in cells)
            fault = "a quote is not closed, or a value has over 131,072 characters" * stray
        if cells is None:
            return
        yield Line(number, cells, fault, not taken[-1].endswith(("\n", "\r")))


def _width(line: str, separator: str) -> int:
    """A comma in a sentence has a space after it."""
    return line.count(separator) - line.count(f"{separator} ") + 1


def _unquoted(cell: str) -> str:
    cell = cell.strip(" ")
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
