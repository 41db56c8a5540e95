"""Which of a day's pages the second witness reads, and how often it agrees with the rules."""

from collections import defaultdict
from collections.abc import Iterator

from teiten.archive.manifest import Entry
from teiten.errors import UnreadableError
from teiten.extract.hints import Hints
from teiten.extract.shapes import shown
from teiten.extract.witness import agrees, second_reading, steady_sample, witnessed
from teiten.large import large_list
from teiten.model import DayStats, Fields, Reading, Request
from teiten.pipeline.pages import CapturedPages

LEAST, MOST = 16, 60
BYTES = 1_000_000  # as they are archived. Reading a page with no rules costs several times what parsing it does
ONE_IN = 500
EXAMPLES = 3


def pages_to_witness(pages: CapturedPages) -> set[str]:
    if pages.site.rows or not witnessed(pages.site):
        return set()
    served = large_list(Entry, (one for one in pages.entries if one.role == "item" and one.outcome == "ok"))
    size = sum(one.record.length for one in served if one.record) / max(len(served), 1)
    number = min(max(int(BYTES / max(size, 1)), len(served) // ONE_IN, LEAST), MOST)
    return set(steady_sample((one.url for one in served), number))


class Witness:
    """Give it each of the day's readings."""

    def __init__(self, pages: CapturedPages, own_pages: list[str]) -> None:
        """`own_pages` are those of a few rows, which `fetch` asked for."""
        self._pages, self._names = pages, witnessed(pages.site)
        self._own_pages = set(own_pages) if self._names else set()
        self.items: dict[str, dict[str, Fields]] = defaultdict(dict)
        """By page and key."""
        self.second: dict[str, Fields] = {}

    def add(self, reading: Reading) -> None:
        if reading.url in self._pages.witnessed and reading.second and reading.items:
            self.second[reading.url] = reading.second
            self.items[reading.url] = {item.key: item.fields for item in reading.items}
        for item in reading.items if self._own_pages else ():
            if url := next(
                (one for one in _products_addresses(item.fields.get("url") or "") if one in self._own_pages), None
            ):
                self.items[url][item.key] = item.fields

    def describe(self, stats: DayStats) -> None:
        pages = self._pages
        for url in self.items.keys() - self.second.keys():
            try:
                page = pages.followed(Request(url))
            except UnreadableError:
                continue
            self.second[url] = second_reading(page, Hints.of(pages.site), pages.day) if page else {}
        for name in self._names:
            field = stats.fields[name]
            if self._says_one_thing(name):
                continue
            for url, second in sorted(self.second.items()):
                items = list(self.items[url].values())
                if (agreed := agrees(name, items, second)) is None:
                    continue
                field.compared, field.disagreed = field.compared + 1, field.disagreed + (not agreed)
                if not agreed and len(field.disagreements) < EXAMPLES:
                    field.disagreements.append((url, shown(items[0].get(name)), shown(second[name])))

    def _says_one_thing(self, name: str) -> bool:
        """Where the rule tells the pages apart, the witness has then read the shop's name or its shipping fee."""
        said = {url: shown(second[name]) for url, second in self.second.items() if name in second}
        ours = {shown(one.get(name)) for url in said for one in self.items[url].values()}
        return name in ("title", "price") and len(set(said.values())) == 1 and len(ours) >= max(3, len(said) / 2)


def _products_addresses(url: str) -> Iterator[str]:
    """A variant's address is its product's, with more parameters."""
    yield url
    yield from (url[:at] for at in range(len(url) - 1, 0, -1) if url[at] in "?&")
