"""What every format of feed is read into."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

MAX_ROW = 2_000_000  # characters
Cells = dict[str, list[str]]
"""By the column's name as it is written. An element or a JSON key can come several times."""
Score = Callable[[Iterable[str]], int]
"""How many of these names are those of columns that the reader wants."""


class Number(str):
    """A figure that the file itself holds as a number, so its point is a decimal point."""

    sign = ""  # the currency that a spreadsheet shows it with


@dataclass(slots=True)
class FeedRow:
    """One row, numbered as a spreadsheet or an editor would; in XML, counted from the first."""

    number: int
    cells: Cells
    fault: str = ""  # why its cells cannot be trusted
    lacks: Sequence[str] = ()  # the last columns, if it has too few cells; the others may then stand in wrong ones
