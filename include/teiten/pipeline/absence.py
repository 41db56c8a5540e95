"""What a day's crawl plan makes of its readings: which unseen items are gone, and which have to stay."""

from collections.abc import Callable, Iterable, Iterator

from teiten.archive.manifest import Entry
from teiten.archive.plan import Plan, marks_in
from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.links import LinkFinder
from teiten.extract.not_found import canonical_address, says_not_found
from teiten.keys import product_key
from teiten.large import LargeSet
from teiten.model import DayStats, Problem, Reading, Removal, digest, far_fewer
from teiten.page.document import Page
from teiten.page.scope import origin

MOST_LISTS = 50


class Absences:
    """Pass each of a day's readings through `of`, from any thread, and then each through `note`."""

    def __init__(
        self,
        site: Site,
        plan: Plan,
        listed_earlier: set[str],
        entries: Iterable[Entry],
        page_of: Callable[[Entry], Page],
    ) -> None:
        self._site, self._plan, self._page_of, self._finder = site, plan, page_of, LinkFinder(site)
        self._left = plan.left()
        self._listed_earlier = listed_earlier - self._left
        self._missing = set() if plan.shrunk else set(marks_in(plan.missing))
        self._reached = LargeSet(str, marks_in(plan.reached))
        self._unread = LargeSet(str, self._reached)
        lists = [entry for entry in entries if entry.role == "list" and entry.outcome == "ok"]
        self._list_urls, self._list_digests = {one.url for one in lists}, {one.digest for one in lists}
        self._hidden = ""

    def of(self, entry: Entry, reading: Reading | None) -> Reading | None:
        if entry.role != "item":
            why = self._plan.unreadable.get(entry.url) if entry.role != "second" else None
            if why and not (reading and reading.problems):
                reading = reading or Reading(entry.url, log_only=True)
                reading.problems, reading.source = [Problem("parse", why)], ""
            return reading
        if reading is None or self._site.has_rows:
            return reading
        if entry.url in self._reached or (entry.url in self._listed_earlier and not reading.removal):
            reading.listed = True
            return reading
        if entry.listed:  # by the link rules of the time
            return reading if reading.items or not self._reached else None
        if not (reading.items or reading.removal) and entry.outcome == "ok" and self._is_replaced(entry):
            reading.gone, reading.removal, reading.unread, reading.source = True, "page replaced", False, ""
        if entry.url in self._missing and (reading.removal or entry.url in self._left):
            # The everyday way to go, which is neither counted nor logged.
            unlisted: Removal = "page moved" if entry.final_url in self._reached else "no longer listed"
            return Reading(entry.url, removal=reading.removal or unlisted, log_only=True)
        return reading

    def _is_replaced(self, entry: Entry) -> bool:
        """By a not-found page, a list or the home page."""
        others = {f"{origin(entry.url)}/", *self._list_urls}
        if entry.final_url in others or entry.digest in self._list_digests:
            return True
        try:
            page = self._page_of(entry)
            above = entry.final_url and entry.url.startswith(entry.final_url.rstrip("/") + "/")
            is_list = canonical_address(page) in others or (above and self._finder.find(page).items)
            return bool(is_list) or says_not_found(page)
        except UnreadableError:
            return False

    def note(self, reading: Reading) -> None:
        site = self._site
        if site.lists_hold_rows:
            keys = (*(item.key for item in reading.items), *reading.unread_keys)
            self._unread -= {digest(product_key(key, site.key_parts)) for key in keys}
        self._unread.discard(reading.url)
        # What was last seen at such a page's address says nothing about what it holds today.
        moving = (site.dated and site.key) or (site.has_rows and not site.start)
        if (
            moving
            and reading.unread
            and (site.feed or not reading.unread_keys)
            and (reading.problems or not reading.digest)
        ):
            self._hidden = (
                self._hidden
                or f"{reading.url} was not read{' in full' * bool(site.feed)}, and does not tell which items it hides"
            )

    def not_archived(self) -> Iterator[Reading]:
        """Pages that today's link rules lead to and the day's crawl did not."""
        if self._plan.incomplete or self._site.lists_hold_rows:
            return
        for url in sorted(self._unread):
            yield Reading(
                url, problems=[Problem("server", "the link rules of the time did not lead to it")], unread=True
            )

    def by_hash(self) -> dict[str, Removal | None]:
        """The items that have left their lists, and with None those that were listed and not read."""

        def hashed(mark: str) -> str:
            return digest(mark) if "://" in mark else mark

        left: dict[str, Removal | None] = dict.fromkeys(map(hashed, self._left), "no longer listed")
        return left | dict.fromkeys(map(hashed, self._unread))

    def describe(self, stats: DayStats) -> None:
        plan, site = self._plan, self._site
        stats.incomplete, stats.confirmed = plan.incomplete or self._hidden, plan.confirmed and not self._hidden
        stats.by_page = not (site.lists_hold_rows or site.feed or self._hidden)
        stats.empty, stats.any_size = (
            stats.empty + sum(one.total == 0 for one in plan.lists) * bool(site.empty),
            bool(site.empty),
        )
        stats.key_parts = site.key_parts if site.rows else 0
        largest = sorted((one for one in plan.lists if one.count), key=lambda one: (-one.count, one.url))[:MOST_LISTS]
        stats.lists = {one.url: one.count for one in largest} if site.follows_lists else {}
        if short := [one for one in plan.lists if one.total and far_fewer(one.count, one.total)]:
            worst = max(short, key=lambda one: one.gap)
            stats.short = sum(one.gap for one in short)
            stats.shortest = f"{worst.url} gave {worst.count:,} of the {worst.total:,} that it states"
