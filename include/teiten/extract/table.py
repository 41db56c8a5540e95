"""Which cell of a table a heading stands for."""

from collections.abc import Callable

from teiten.extract.text import text_of
from teiten.page.markup import Element

CELLS = ("th", "td")


def cell_beside(heading: Element) -> Element | None:
    """The cell below a column's heading, or else the next one in the row."""
    row = heading.getparent()
    if row is not None and _is_headings(row):
        below = _row_below(row)
        if below is not None and below.find("td") is not None and _is_below_headings(below, row):
            return _cell_at(below, _column(heading))
    return next((cell for cell in heading.itersiblings(*CELLS) if text_of(cell) not in (":", "：")), None)


def cell_under_heading(row: Element, is_wanted: Callable[[Element], bool]) -> Element | None:
    """This row's cell in the column that has the wanted heading."""
    table = next(row.iterancestors("table"), None)
    if table is None or row.find("td") is None:
        return None
    for above in table.iter("tr"):
        if above is row or (not _is_headings(above) and len(above.findall("td")) > 1):
            break
        if _is_headings(above):
            for heading in above.iterchildren(*CELLS):
                if is_wanted(heading):
                    return _cell_at(row, _column(heading))
    return None


def _is_headings(row: Element) -> bool:
    group = row.getparent()
    return (group is not None and group.tag == "thead") or row.find("td") is None


def _is_below_headings(below: Element, headings: Element) -> bool:
    """A lone <th> across a table of label and value rows is a section's title, and heads no column."""
    return len(headings) > 1 or below.find("th") is None


def _row_below(row: Element) -> Element | None:
    below = next(row.itersiblings("tr"), None)
    group = row.getparent()
    if below is not None or group is None or group.tag != "thead":
        return below
    return next((first for body in group.itersiblings("tbody", "tr") for first in body.iter("tr")), None)


def _span(cell: Element) -> int:
    span = cell.get("colspan", "").strip()
    return max(int(span), 1) if span.isdecimal() and len(span) < 5 else 1


def _column(cell: Element) -> int:
    return sum(map(_span, cell.itersiblings(*CELLS, preceding=True)))


def _cell_at(row: Element, column: int) -> Element | None:
    for cell in row.iterchildren(*CELLS):
        column -= _span(cell)
        if column < 0:
            return cell
    return None
