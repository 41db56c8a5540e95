"""Rows to print or to write to a file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
PRODUCT = "product_key"  # a row has it only on its way to being nested
CHANGE_COLUMNS = ["key", "url", "kind", "field", "old", "new"]
DATES = dict.fromkeys(("day", "since", "first_seen", "last_seen", "first_day", "last_day", "removed_on"), "date")
CHANGE_TYPES = DATES | {"old": "any", "new": "any"}


@dataclass(frozen=True)
class Listing:
    """Rows with their columns. `columns` are those of a table or CSV, where a row's `fields` are spread out."""

    columns: list[str]
    rows: Iterator[Row]
    note: str = ""  # for a person
    types: Mapping[str, str] = field(default_factory=dict)  # of the columns that are not text: a field type, or "any"
