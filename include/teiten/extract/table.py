"""Tables as a browser lays them out, and which cell a heading stands for."""

from collections.abc import Callable
from copy import deepcopy
from itertools import pairwise

from lxml import etree

from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element

CELLS = ("th", "td")
_WIDEST = 1000


class Tables:
    """Those of one page, each laid out when it is first needed."""

    def __init__(self, _: Page) -> None:
        self._slots: dict[Element, list[Element | None]] = {}  # of each row, with the cells that reach down into it
        self._below: dict[Element, Element] = {}
        self._headings: dict[Element, list[Element]] = {}  # the rows of them over each row
        self._columns: dict[tuple[Element, object], int | None] = {}

    def cell_beside(self, heading: Element) -> Element | None:
        """The cell below a column's heading, or else the next one in the row."""
        if (row := heading.getparent()) is None or heading not in (slots := self._slots_of(row)):
            return next(heading.itersiblings(*CELLS), None)
        column, below = slots.index(heading), self._below.get(row)
        while below is not None and self._at(below, column) is heading:
            below = self._below.get(below)
        # A lone <th> across a table of label and value rows is a section's title, and heads no column.
        heads = _is_headings(row) and below is not None and (len(row) > 1 or below.find("th") is None)
        if heads and below is not None and below.find("td") is not None:
            return self._at(below, column)
        beside = (cell for cell in slots[column:] if cell is not None and cell is not heading)
        return next((cell for cell in beside if text_of(cell) not in (":", "：")), None)

    def cell_under_heading(self, row: Element, is_wanted: Callable[[Element], bool]) -> Element | None:
        """This row's cell in the column that has the wanted heading."""
        if row.find("td") is None or not self._slots_of(row):
            return None
        for above in self._headings[row]:
            if (above, is_wanted) not in self._columns:
                wanted = (at for at, cell in enumerate(self._slots[above]) if cell is not None and is_wanted(cell))
                self._columns[above, is_wanted] = next(wanted, None)
            if (column := self._columns[above, is_wanted]) is not None:
                return self._at(row, column)
        return None

    def heading_over(self, cell: Element) -> Element | None:
        """In the row of headings, or else in the row above where that has a cell for each of several columns."""
        if (row := cell.getparent()) is None or cell not in (slots := self._slots_of(row)) or len(slots) < 2:
            return None
        above = self._headings[row][-1] if self._headings[row] else row.getprevious() if len(slots) > 2 else None
        return (
            self._at(above, slots.index(cell))
            if above is not None and len(above) > 1 and above in self._slots
            else None
        )

    def _at(self, row: Element, column: int) -> Element | None:
        return slots[column] if column < len(slots := self._slots[row]) else None

    def _slots_of(self, row: Element) -> list[Element | None]:
        if row not in self._slots and (table := next(row.iterancestors("table"), None)) is not None:
            self._lay_out(table)
        return self._slots.setdefault(row, [])

    def _lay_out(self, table: Element) -> None:
        rows = [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]
        self._below |= pairwise(rows)
        headings, in_head = list[Element](), True
        reaching: dict[int, tuple[Element, int]] = {}  # by column: a cell, and how many more rows it covers
        for at, row in enumerate(rows):
            if at and row.getparent() is not rows[at - 1].getparent():
                reaching = {}
            slots = {column: cell for column, (cell, _) in reaching.items()}
            reaching = {column: (cell, left - 1) for column, (cell, left) in reaching.items() if left > 1}
            column = 0
            for cell in row.iterchildren(*CELLS):
                while column in slots:
                    column += 1
                across, down = _span(cell, "colspan") or 1, _span(cell, "rowspan") or len(rows)
                for covered in range(column, min(column + across, _WIDEST)):
                    slots[covered] = cell
                    reaching |= {covered: (cell, down - 1)} if down > 1 else {}
            self._slots[row] = [slots.get(column) for column in range(max(slots, default=-1) + 1)]
            self._headings[row] = headings
            in_head = in_head and (_is_headings(row) or len(row.findall("td")) < 2)
            if in_head and _is_headings(row) and len(headings) < 10:
                headings = [*headings, row]


def with_tbodies(element: Element) -> Element:
    """A copy with the <tbody> that a browser puts around a table's rows; the element itself if none is missing."""
    if not any(table.find("tr") is not None for table in element.iter("table")):
        return element
    copy = deepcopy(element)
    for table in list(copy.iter("table")):
        body = None
        for child in list(table):
            if child.tag in ("thead", "tbody", "tfoot", "caption", "colgroup"):
                body = None
            elif child.tag == "tr":
                if body is None:
                    child.addprevious(body := etree.Element("tbody"))
                body.append(child)
    return copy


def _is_headings(row: Element) -> bool:
    group = row.getparent()
    return (group is not None and group.tag == "thead") or row.find("td") is None


def _span(cell: Element, name: str) -> int:
    span = cell.get(name, "").strip()
    return int(span) if span.isascii() and span.isdecimal() and len(span) < 6 else 1
