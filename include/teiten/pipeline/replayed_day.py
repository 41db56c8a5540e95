"""A loaded day's items beside what a replay would make of them, and who speaks for which."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cached_property
from heapq import heappush, heappushpop

from teiten.archive.day import ArchivedDay, captured_days
from teiten.archive.records import RecordReader
from teiten.extract.auto import FIELDS, product
from teiten.extract.hints import Hints
from teiten.extract.plausibility.item_changes import SampledItem, ValueChange, moves
from teiten.extract.witness import agrees
from teiten.model import DayStats, Fields, Item, Problem, Reading, from_json, shuffled
from teiten.page.document import Page
from teiten.pipeline.day_parse import ParseResult
from teiten.pipeline.day_stats import SAMPLE, StatsCounter
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.reading_again import ReadingAgain
from teiten.pipeline.shared_keys import SharedKeys
from teiten.warehouse.day_marks import day_marks, good_day_before
from teiten.warehouse.identity import known_shared
from teiten.warehouse.items import fields_by_key, seen_on

WITNESSED = 20  # pages
EMPTY: tuple[object, ...] = (None, [])


class ReplayedDay:
    """Losses are counted on every item. `old` and `new` are a sample of those that stay."""

    def __init__(self, deployment: Deployment, site_id: int, day: date, result: ParseResult) -> None:
        self._deployment, self._site_id, self._day, self._site = deployment, site_id, day, result.site
        self._shared = SharedKeys(result.site, known_shared(deployment.warehouse, site_id))
        self.lost_items: dict[str, list[str]] = defaultdict(list)  # by the field that fails, each with why
        self.lost_values: dict[str, list[ValueChange]] = defaultdict(list)
        self._new_keys, self._causes = Counter[str](), dict[str, Problem]()  # by address; a feed's rows come in parts
        stored: dict[str, dict[str, str]] = defaultdict(dict)
        for key, url, text in seen_on(deployment.warehouse, site_id, day):
            stored[url][key] = text
        self._witness, self._before = result.witness, dict[str, Fields]()
        witnessed = {key for keys in result.witness.items.values() for key in keys}
        sample: list[tuple[str, str, str, Fields, Fields]] = []
        for reading in map(self._shared.labelled, result.readings):
            for item, old in self._paired(reading, stored.get(reading.url, {})):
                for name, value in item.fields.items():
                    if value in EMPTY and old.get(name) not in EMPTY:
                        self.lost_values[name].append(ValueChange(reading.url, old[name], None))
                if item.key in witnessed:
                    self._before[item.key] = old
                entry = (shuffled(reading.url), item.key, reading.url, old, item.fields)
                (heappush if len(sample) < SAMPLE else heappushpop)(sample, entry)
        for url, unpaired in stored.items():
            if (lost := len(unpaired) - self._new_keys[url]) > 0 and (problem := self._causes.get(url)):
                self.lost_items[problem.field] += [f"{url} ({problem.message})"] * lost
        sample.sort()
        self.old = {key: SampledItem(url, _comparable(old, new)) for _, key, url, old, new in sample}
        self.new = {key: SampledItem(url, new) for _, key, url, _, new in sample}
        self.was, self.now = self._stats(self.old), self._stats(self.new)

    def _paired(self, reading: Reading, stored: dict[str, str]) -> Iterator[tuple[Item, Fields]]:
        """Takes what it pairs out of `stored`."""
        if reading.problems and not reading.gone:
            known = filter(None, [self._causes.get(reading.url)])
            self._causes[reading.url] = min((*known, *reading.problems), key=lambda one: not one.field)
        alone = len(stored) == len(reading.items) == 1 and not self._site.feed
        for item in reading.items:
            if text := stored.pop(next(iter(stored)) if alone else item.key, None):
                yield item, from_json(text)
            else:
                self._new_keys[reading.url] += 1

    def _stats(self, sample: dict[str, SampledItem]) -> DayStats:
        tally = StatsCounter(self._site)
        for key, one in sample.items():
            tally.add(Reading(one.url, [Item(key, one.fields)]))
        return tally.stats()

    def changed(self, name: str) -> list[ValueChange]:
        return [move for move in moves(self.old, self.new, name) if move.old != move.new]

    def latest(self, name: str) -> int:
        """Above 0 if the latest day's pages, which the rules are written for, speak for the new values."""
        return self._vote(name, self._on_the_latest_day)

    def last_good_day(self, name: str) -> int:
        """The same of the last good day's values, where this day's are in doubt."""
        warehouse = self._deployment.warehouse
        marks = day_marks(warehouse, self._site_id)
        good = good_day_before(marks, self._day)
        if not (good and marks[self._day].doubt):
            return 0
        return self._vote(name, fields_by_key(warehouse, self._site_id, good, self.new, seen=True))

    def witness(self, name: str) -> int:
        """The same of the second witness: on its sample, and on a few more pages whose value would change."""
        items, second = dict(self._witness.items), dict(self._witness.second)
        if name in FIELDS and not (self._site.has_rows or self._site.variants):
            more = self._on_their_pages({move.url for move in self.changed(name)[:WITNESSED]})
            second |= more
            items |= {one.url: {key: one.fields} for key, one in self.new.items() if one.url in more}
        stored = self._before | {key: one.fields for key, one in self.old.items()}
        votes = 0
        for url in second:
            was = agrees(name, [stored[key] for key in items[url] if key in stored], second[url])
            now = agrees(name, list(items[url].values()), second[url])
            votes += 0 if was is None or now is None else now - was
        return votes

    @property
    def witnessed_pages(self) -> int:
        return len(self._witness.second)

    def _on_their_pages(self, pages: set[str]) -> dict[str, Fields]:
        archived, hints = ArchivedDay(self._deployment.archive, self._site.name, self._day), Hints.of(self._site)
        capture = archived.committed() if pages else None
        entries = [entry for url in pages if capture and (entry := capture.best.get(url)) and entry.outcome == "ok"]
        with RecordReader(archived, self._site.encoding, scattered=True) as records:
            found = {one.url: product(Page.of(records.response(one)), hints, self._day) for one in entries}
        return {url: {name: value for name, value in one.items() if value is not None} for url, one in found.items()}

    @cached_property
    def _on_the_latest_day(self) -> dict[str, Fields]:
        latest = max(captured_days(self._deployment.archive, self._site.name))
        if latest <= self._day:
            return {}
        pages = {one.url for one in self.new.values()}
        found = ReadingAgain(self._deployment, self._site, self._shared).day(latest, pages)
        return {key: fields for key in self.new if (fields := found.get(key))}

    def _vote(self, name: str, third: dict[str, Fields]) -> int:
        def amount(fields: Fields) -> object:
            return value["amount"] if isinstance(value := fields.get(name), dict) else value

        said = ((amount(one), amount(self.old[key].fields), amount(self.new[key].fields)) for key, one in third.items())
        return sum((value == new) - (value == old) for value, old, new in said if value is not None)


def _comparable(old: Fields, new: Fields) -> Fields:
    """Without the fields that have left the site file, or have another type now."""

    def kind(value: object) -> type:
        return int if isinstance(value, Decimal) else type(value)

    return {
        name: old[name] for name in old.keys() & new.keys() if old[name] is None or kind(old[name]) == kind(new[name])
    }
