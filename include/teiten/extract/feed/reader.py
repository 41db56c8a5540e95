"""A feed's readings, a thousand rows at a time."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from msgspec.structs import replace

from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.candidate import Candidate, Decider
from teiten.extract.feed.cells import Cell
from teiten.extract.feed.columns import meanings_of
from teiten.extract.feed.offer import Row
from teiten.extract.feed.source import Feed
from teiten.extract.field import Field, outcomes_of
from teiten.extract.scope import RuleScope
from teiten.keys import by_title
from teiten.model import Problem, Reading
from teiten.page.document import Page

ROWS_AT_ONCE = 1000
PREVIEWED = 10


class FeedReader:
    """A row that fails keeps the item that it may have been, and does not hold up the removal of others."""

    def __init__(self, site: Site, fields: dict[str, Field], decider: Decider) -> None:
        self._site, self._fields, self._decider = site, fields, decider

    def readings(
        self, page: Page, url: str, day: date, *, cut: bool = False, most: int | None = None
    ) -> Iterator[Reading]:
        """If the file is `cut`, its last row is not read."""
        reading, rows = Reading(url), 0
        try:
            feed = Feed(page, self._site, day)
            reading.problems += [Problem("parse", why, name) for name, why in feed.lacking().items()]
            for rows, row in enumerate(islice(_but_the_last(feed) if cut else feed, most), 1):
                self._add(row, self._candidate(row, page, url, day), reading)
                if rows % ROWS_AT_ONCE == 0:
                    yield reading
                    reading = Reading(url)
            fault = "" if rows else "the feed has no rows"
        except UnreadableError as error:
            fault = str(error)
        if reading.items or reading.problems:
            yield reading
        if fault:
            yield Reading(url, problems=[Problem("parse" if rows else "no_content", fault)], unread=True)

    def candidates(self, page: Page, url: str, day: date) -> Iterator[Candidate]:
        """Of the first rows."""
        rows = islice(Feed(page, self._site, day), PREVIEWED)
        return (self._candidate(row, page, url, day) for row in rows if not row.raw.fault)

    def _candidate(self, row: Row, page: Page, url: str, day: date) -> Candidate:
        page = page.memo(_address_alone)
        outcomes = outcomes_of(self._fields, {"page": RuleScope(page, row, day, url)})
        candidate = Candidate(outcomes, f"row {row.raw.number:,}: ", self._site.key)
        self._decider.as_an_offer(candidate, page, day)
        return candidate

    def _add(self, row: Row, candidate: Candidate, reading: Reading) -> None:
        raw, own = row.raw, Reading(reading.url)
        self._decider.decide(candidate, own)
        shifted = bool(
            raw.lacks and (own.problems or any({"price", "title"} & meanings_of(one).keys() for one in raw.lacks))
        )
        fault = raw.fault or "it has fewer cells than the header" * shifted
        if own.items and not fault and len(raw.cells) > 2 and len(_filled(row)) == 1:
            fault = "it holds nothing but its id"
        if own.items and not fault:
            if not reading.key_columns:
                cells = (candidate.outcomes[name].match for name in self._site.key)
                reading.key_columns = " and ".join(
                    f'column "{one.column.name}"' for one in cells if isinstance(one, Cell)
                )
            reading.items.append(replace(own.items[0], row=raw.number))
        else:
            title = candidate.outcomes["title"].value if "title" in candidate.outcomes else None
            keys = [*own.unread_keys, *(item.key for item in own.items)]
            if fault:  # its id may stand in another column
                keys += [text.strip() for texts in raw.cells.values() for text in texts if 0 < len(text) < 100]
            reading.unread_keys += keys + [by_title(str(title))] * bool(title)
            if _is_a_remark(row, named=bool(keys or title)):
                return
            reading.failed_rows += 1
            reading.unread |= not (keys or title)
        reading.problems += [Problem("parse", candidate.where + fault)] if fault else own.problems


def _filled(row: Row) -> list[str]:
    return [text for texts in row.raw.cells.values() if (text := "".join(texts).strip())]


def _is_a_remark(row: Row, named: bool) -> bool:
    """A section's heading, or the columns' units."""
    texts = _filled(row)
    wordy = bool(texts) and not any(character.isdecimal() for text in texts for character in text)
    return wordy and row.feed.numbered and not row.raw.fault and (len(texts) == 1 or not named)


def _address_alone(page: Page) -> Page:
    """Types look at the rest of a page for evidence, and must not parse a whole feed as one."""
    return Page(page.url, b"")


def _but_the_last(feed: Feed) -> Iterator[Row]:
    last = None
    for row in feed:
        if last is not None:
            yield last
        last = row
    where = f" in row {last.raw.number:,}" if last is not None else ""
    raise UnreadableError(f"the file seems to be cut short{where}: unlike the one before, it lacks its last line break")
