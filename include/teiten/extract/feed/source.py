"""One day's file of a feed, and what its first rows say of all of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time

from teiten.config.section import nearest
from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.feed.columns import PRICES, Columns, columns_of, folded, meanings_of
from teiten.extract.feed.offer import Row
from teiten.extract.feed.shop_exports import as_items
from teiten.extract.hints import Hints
from teiten.extract.text import shortened
from teiten.extract.types.locale import TELLING
from teiten.page.document import Page
from teiten.page.feed.row import FeedRow, Number
from teiten.page.feed.rows import feed_rows

SAMPLE = 1000  # rows
_WORTH_READING = (*PRICES, "title", "in_stock")
_SOUGHT = ("id", "link", "group", "description", "published")  # `column` finds these under any usual name
_TELLING = re.compile(rf"\D{{0,4}}{TELLING}\D{{0,6}}")


class Feed:
    """Raises UnreadableError if the file cannot be read at all, or has no usable column."""

    def __init__(self, page: Page, site: Site, day: date) -> None:
        self._site, self.hints, self.noon = site, Hints.of(site), datetime.combine(day, time(12), site.zone)
        self._named = {name: one.column for name, rule in site.fields.items() for one in rule.options() if one.column}
        self._wanted = {folded(one.column) for rule in site.fields.values() for one in rule.options() if one.column}
        self._rest, self._first, self._fault = as_items(feed_rows(page, self._score)), list[FeedRow](), ""
        try:
            while len(self._first) < SAMPLE and (row := next(self._rest, None)):
                self._first.append(row)
        except UnreadableError as error:
            if not self._first:
                raise
            self._fault = str(error)
        self.names = list(dict.fromkeys(name for row in self._first for name in row.cells))
        self.columns = columns = Columns(self.names)
        keys = (*columns.usual("id"), *columns.usual("gtin"), *columns.usual("link"))
        filled = (one for one in keys if any("".join(row.cells.get(one.name, ())).strip() for row in self._first))
        self.id_column = next((one.name for one in filled), "id")
        ids = ["".join(row.cells.get(self.id_column, ())) for row in self._first]
        self.numbered = 2 * sum(any(map(str.isdecimal, one)) for one in ids) > len(ids)  # most ids have a digit
        self._marks = self._decimal_marks()
        if self._first:
            self._must_be_usable()

    def __iter__(self) -> Iterator[Row]:
        """Can be gone through once. Raises UnreadableError where the file breaks off."""
        for part in (self._first, self._rest):
            for row in part:
                yield Row(self, row, columns_of(tuple(row.cells)))
        if self._fault:
            raise UnreadableError(self._fault)

    def decimal_of(self, column: str) -> str | None:
        return self._marks.get(column) or self._marks.get("")

    def lacking(self) -> dict[str, str]:
        """For each field whose rule names a column that the first rows do not have, a message."""
        alone = {name: column for name, column in self._named.items() if not self._site.fields[name].first_of}
        return {
            name: f'the feed has no column "{column}".{nearest(column, self.names) or self._listed()}'
            for name, column in alone.items()
            if self._first and column not in _SOUGHT and not (self.columns.named(column) or self.columns.usual(column))
        }

    def _must_be_usable(self) -> None:
        site, columns = self._site, self.columns
        if any(self._named.get(name) == "id" for name in site.key) and not columns.named(self.id_column):
            advice = "name it, as in fields: {id: {column: NAME}}"
            raise UnreadableError(f"no column is known to hold the items' ids; {advice}.{self._listed()}")
        for name, why in self.lacking().items():
            if (site.fields[name].required or name in site.key) and site.fields[name].default is None:
                raise UnreadableError(f"{name}: {why}")
        own = any(column not in _SOUGHT for name, column in self._named.items() if name not in site.key)
        if not (own or any(map(columns.usual, _WORTH_READING))):
            advice = "name one, as in fields: {title: {column: NAME}}"
            raise UnreadableError(f"no column is known to hold a title, a price or stock; {advice}.{self._listed()}")

    def _listed(self) -> str:
        more = f" and {len(self.names) - 20:,} more" * (len(self.names) > 20)
        return f" Its columns are {', '.join(shortened(name) for name in self.names[:20] if name.strip())}{more}."

    def _score(self, names: Iterable[str]) -> int:
        return sum(
            len(name) <= 100 and (folded(name) in self._wanted or bool(meanings_of(name))) for name in set(names)
        )

    def _decimal_marks(self) -> dict[str, str]:
        """By column, and under "" of all prices. They are those of the figures that have only one reading."""
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        prices = {one.name for meaning in PRICES for one in self.columns.usual(meaning)}
        for row in self._first:
            for name, texts in row.cells.items():
                if not isinstance(texts[0], Number) and (found := _TELLING.fullmatch(texts[0][:40])):
                    for key in (name, "") if name in prices else (name,):
                        seen[key]["".join(found.groups(""))] += 1
        return {name: mark for name, marks in seen.items() for mark, n in marks.items() if 5 * n > 4 * marks.total()}
