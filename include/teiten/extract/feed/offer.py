"""One row of a feed: its cells by name, and the fields of an offer."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from html import unescape
from typing import TYPE_CHECKING

from teiten.errors import UnreadableError
from teiten.extract.feed.cells import Cell, cell_price, plain_figure
from teiten.extract.feed.columns import Column, Columns, meanings_of
from teiten.extract.text import shortened
from teiten.extract.types.date import read_date
from teiten.extract.types.number import plain
from teiten.page.feed.row import FeedRow, Number

if TYPE_CHECKING:
    from teiten.extract.feed.source import Feed

_RANGE = re.compile(r"\s*(?:(?<=\d)/(?=\d{4}-\d\d)|(?<=Z)/|\s[-/–]\s|~)\s*")
_HALF_OF_THE_DAY = re.compile(r":\d\d\s*([ap])\.? ?m(?![a-z]|\s*\d\d?\.)", re.I)  # not "12:00 am 3.5."
_NOTHING = frozenset({"", "-", "–", "NULL", "null", "\\N", "NaN", "nan"})


def _is_filled(text: str) -> bool:
    return text.strip() not in _NOTHING


@dataclass(slots=True)
class Row(Mapping[str, str]):
    """To a `python` rule it is a mapping of the columns' names to their texts."""

    feed: "Feed"
    raw: FeedRow
    columns: Columns

    def __getitem__(self, name: str) -> str:
        return self.raw.cells[name][0]

    def __iter__(self) -> Iterator[str]:
        return iter(self.raw.cells)

    def __len__(self) -> int:
        return len(self.raw.cells)

    def column(self, name: str) -> list[Cell]:
        """The column of that name or, for want of one, a column that usually means the same."""
        if name == "id":  # one column for the whole feed, or a row that lacks its id would pass for another item
            name = self.feed.id_column
        found = self.columns.named(name)
        return self._first_filled(found) if found or name == self.feed.id_column else self._usual(name)

    def offer(self, name: str) -> list[Cell]:
        if name in ("price", "list_price"):
            return self._prices()[name == "list_price"]
        found = self._usual(name)
        if name == "sku" and not found and self.columns.usual("price"):
            return [] if "link" in meanings_of(self.feed.id_column) else self.column("id")
        if name == "variant" and not any(found) and any(self._usual("group")):
            parts = [one[0] for one in map(self._usual, ("size", "colour")) if any(one)]
            return [Cell.of(" / ".join(parts), parts[0].column)] if parts else []
        return found

    def _usual(self, meaning: str) -> list[Cell]:
        return self._first_filled(self.columns.usual(meaning))

    def _first_filled(self, columns: list[Column]) -> list[Cell]:
        """Of two columns that are equally likely, neither is taken unless they agree."""
        filled = [one for one in columns if any(map(_is_filled, self.raw.cells[one.name]))]
        if not filled:
            return [Cell.of("", columns[0])] if columns else []
        first, texts = filled[0], self.raw.cells[filled[0].name]
        for other in filled[1:]:
            if other[2:] == first[2:] and self.raw.cells[other.name] != texts and ":" not in first.name + other.name:
                said = f'the columns "{first.name.strip()}" and "{other.name.strip()}" differ'
                raise UnreadableError(f"{said}; name one with column, or rename the other")
        return [self._cell(text, first) for text in texts if _is_filled(text)]

    def _cell(self, text: str, column: Column) -> Cell:
        stated = self.columns.named(f"{column.name}@currency") or self.columns.usual("currency")
        sign = column.sign or (self.raw.cells[stated[0].name][0].strip() if stated else "")
        if isinstance(text, Number):
            return Cell.of(text, column, ".", sign or text.sign)
        if self.raw.cells.get(f"{column.name}@type") == ["html"] and column.name == "title":  # as Atom marks it
            text = unescape(text)
        return Cell.of(text.strip(), column, self.feed.decimal_of(column.name), sign)

    def _prices(self) -> tuple[list[Cell], list[Cell]]:
        """What is paid, and the regular price."""
        price, regular, listed = map(self._usual, ("price", "regular_price", "list_price"))
        price = price if any(price) or not regular else regular
        if any(sale := self._usual("sale_price")) and self._is_lower(sale[0], price) and self._sale_is_on():
            price, above = sale, price
        else:
            above = regular if any(regular) and regular is not price else listed
        alike = price and above and price[0].column.untaxed == above[0].column.untaxed
        return price, above if alike or not price else []

    def _is_lower(self, sale: Cell, price: list[Cell]) -> bool:
        """One that cannot be read here is left for the field to read, or to report."""
        with suppress(UnreadableError):
            amount = cell_price(plain_figure(sale), sale, None, self.feed.hints)["amount"]
            if not amount or not any(price):
                return bool(amount)
            return amount < cell_price(plain_figure(price[0]), price[0], None, self.feed.hints)["amount"]
        return bool(re.search(r"\d", sale))

    def _sale_is_on(self) -> bool:
        if any(dates := self._usual("sale_dates")):
            if len(ends := _RANGE.split(plain(dates[0]))) != 2:
                raise UnreadableError(f'column "{dates[0].column.name}": "{shortened(dates[0])}" is not START/END')
            start, end = (Cell.of(text, dates[0].column) for text in ends)
        else:
            start, end = (next(iter(self._usual(name)), None) for name in ("sale_from", "sale_until"))  # type: ignore[assignment]
        noon = self.feed.noon
        return (not start or self._moment(start, time.min) <= noon) and (not end or noon < self._moment(end, time.max))

    def _moment(self, cell: Cell, if_no_time: time) -> datetime:
        if packed := re.fullmatch(r"(\d{8})(\d\d)(\d\d)?", cell):
            cell = Cell.of(f"{packed[1]}T{packed[2]}:{int(packed[3] or if_no_time.minute):02}", cell.column)
        zone, clock = self.feed.noon.tzinfo, re.search(r"(\d\d?):(\d\d)", cell)
        with suppress(ValueError):
            if clock:
                moment = datetime.fromisoformat(cell)
                return moment if moment.tzinfo else moment.replace(tzinfo=zone)
        try:
            hour = int(clock[1]) if clock else 24
            if hour <= 12 and (half := _HALF_OF_THE_DAY.search(cell)):
                hour = hour % 12 + 12 * (half[1].lower() == "p")
            at = time(hour, int(clock[2])) if clock and hour < 24 else if_no_time
            return datetime.combine(
                read_date(f"{cell} {cell.column.name[:1] * (not cell.column.name.isascii())}", self.feed.noon.date()),
                at,
                zone,
            )
        except (UnreadableError, ValueError) as error:
            raise UnreadableError(f'column "{cell.column.name}": {error}') from None
