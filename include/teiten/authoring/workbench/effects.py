"""What an edit would make of a site's archived days, if they were read again. It is judged on a sample."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from itertools import islice, product
from typing import Any, NamedTuple

from teiten.archive.day import captured_days
from teiten.authoring.preview.lines import pages_read
from teiten.authoring.preview.sample_pages import SamplePage
from teiten.authoring.workbench.day_pages import SAMPLE, day_pages_if_kept
from teiten.authoring.workbench.revision import Revision
from teiten.config.site import Site
from teiten.extract.from_lists import ListFields
from teiten.extract.links import LinkFinder
from teiten.extract.reader import ItemReader
from teiten.model import Fields
from teiten.pipeline.deployment import Deployment
from teiten.text import count
from teiten.warehouse.incidents import latest_incident
from teiten.warehouse.items import fields_by_key

AWAY = (1, 4, 16, 64)  # in archived days from the chosen one; the first and the last of all are tried too
PAGES = 6


class Effect(NamedTuple):
    """A value that would change. `new` is None where it would be lost."""

    url: str
    name: str
    old: Any
    new: Any


@dataclass
class DayEffects:
    day: date
    pages: int = 0
    gained: int = 0  # values where there are none now
    effects: list[Effect] = field(default_factory=list)

    @property
    def changed(self) -> list[Effect]:
        return [one for one in self.effects if one.new is not None]

    @property
    def lost(self) -> list[Effect]:
        return [one for one in self.effects if one.new is None]


class EditEffects:
    def __init__(self, deployment: Deployment, revision: Revision, day: date | None) -> None:
        """`day` is the one that the edit is meant for; by default the latest."""
        self._deployment, self._old, self._new = deployment, revision.saved_site, revision.runnable()
        self._days = captured_days(deployment.archive, revision.name)
        self._site_id = deployment.warehouse.find_site(revision.name) or 0
        self.day = day if day in self._days else max(self._days, default=date.max)
        self.on = cache(self._on)

    @property
    def reads_otherwise(self) -> bool:
        return not self._old or _reading(self._old) != _reading(self._new)

    @cached_property
    def sampled(self) -> list[DayEffects]:
        """Oldest first."""
        if not (self._days and self.reads_otherwise):
            return []
        at, last = self._days.index(self.day), len(self._days) - 1
        places = {0, at, last, *(at + sign * step for step in AWAY for sign in (-1, 1))}
        return [self.on(self._days[place]) for place in sorted(places) if 0 <= place <= last]

    @property
    def other_days(self) -> list[date]:
        """Those whose values would change or be lost."""
        return [one.day for one in self.sampled if one.effects and one.day != self.day]

    @cached_property
    def failing(self) -> list[str]:
        """A sentence for each edited rule that reads nothing on most of the day's pages, and for a key that repeats."""
        said, old, new = [], self._old.item_fields if self._old else {}, self._new
        archived = day_pages_if_kept(self._deployment, self._new.name, self.day) if self.sampled else None
        pages = list(archived.sample(bool(new.rows))) if archived else []
        for name, rule in new.item_fields.items():
            if pages and rule != old.get(name) and rule.from_ != "list" and (rule.since or self.day) <= self.day:
                unread = len(pages) - len(pages_read(new, pages, name))
                if unread == len(pages) or (rule.required and not new.rows and 2 * unread > len(pages)):
                    said.append(f"The rule for {name} reads nothing on {unread} of {count(len(pages), 'page')}.")
        rekeyed = pages if self._old and self._old.key != new.key else []
        keys = Counter(key for page in rekeyed for key in _items(new, page)[0])
        if shared := sum(number for number in keys.values() if number > 1):
            said.append(f"The new key does not tell items apart: {shared} of {keys.total()} share theirs with another.")
        return said

    @property
    def needs_a_yes(self) -> bool:
        return bool(self.failing) or any(one.effects for one in self.sampled)

    def limits(self) -> tuple[date | None, date | None]:
        """The likely `since` and `until` of the new rules, which spare the other days."""
        earlier = [day for day in self.other_days if day < self.day]
        later = [day for day in self.other_days if day > self.day]
        if self.on(self.day).effects:  # a correction, which the values alone cannot tell from harm
            with self._deployment.warehouse.reading() as connection:
                incident = latest_incident(connection, self._site_id)
            during = incident and incident.first_day <= self.day <= incident.last_day
            return (incident.first_day if incident and during else self.day) if earlier else None, None
        since = self._first_unharmed([day for day in self._days if earlier[-1] < day <= self.day]) if earlier else None
        until = self._first_unharmed([day for day in self._days[::-1] if self.day <= day < later[0]]) if later else None
        return since, until

    def _first_unharmed(self, days: list[date]) -> date:
        return days[bisect_left(days, True, key=lambda day: not self.on(day).effects)]

    def _on(self, day: date) -> DayEffects:
        result, most = DayEffects(day), SAMPLE if day == self.day else PAGES
        if not (archived := day_pages_if_kept(self._deployment, self._new.name, day)):
            return result
        pages = list(islice(archived.sample(bool(self._new.rows)), most))
        pairs = [pair for page in pages for pair in self._values(page)]
        if self._old and (self._old.links != self._new.links or _edited_list_fields(self._old, self._new)):
            pages += (lists := [archived.sample_page(entry) for entry in archived.lists[:most]])
            for compared in (_links, _listed):
                pairs += [pair for page in lists for pair in compared(self._old, self._new, page)]
        result.pages, result.gained = len(pages), sum(pair.old is None for pair in pairs)
        result.effects = [pair for pair in pairs if pair.old is not None]
        return result

    def _values(self, page: SamplePage) -> Iterator[Effect]:
        """What the edit reads otherwise than the saved rules do, against what the warehouse holds."""
        (old, _), (new, failed) = _items(self._old, page), _items(self._new, page)
        if old.keys().isdisjoint(new) and len(old) == len(new):  # the key was edited
            new = dict(zip(old, new.values(), strict=True))
        stored = fields_by_key(self._deployment.warehouse, self._site_id, page.day, {*old, *new}, seen=True)
        for key in old | new:
            before = stored.get(key) or old.get(key, {})
            if key not in new:
                name = failed if before.get(failed) is not None else ""
                yield Effect(page.url, name or "the item", before.get(name) or before.get("title") or key, None)
            dropped = {name: None for name in old.get(key, ()) if key in new and name not in self._new.item_fields}
            for name, value in (new.get(key, {}) | dropped).items():
                if value != old.get(key, {}).get(name) and value != before.get(name):
                    yield Effect(page.url, name, before.get(name), value)


def _items(site: Site | None, page: SamplePage) -> tuple[dict[str, Fields], str]:
    """By key, and the first field that fails."""
    if not (site and page.page):
        return {}, ""
    reading = ItemReader(site).read(page.page, page.url, page.day, page.followed)
    return {item.key: item.fields for item in reading.items}, next((one.field for one in reading.problems), "")


def _links(old: Site, new: Site, page: SamplePage) -> Iterator[Effect]:
    before, after = (LinkFinder(site, page.day).find(page.page) if page.page else None for site in (old, new))
    for name in ("items", "lists") if page.page else ():
        had, has = set(getattr(before, name)), set(getattr(after, name))
        if had - has:
            now = f"{len(had & has):,} of those" + f" and {len(has - had):,} new" * bool(has - had) if has else None
            yield Effect(page.url, f"links.{name}", count(len(had), "link"), now)
        elif has - had:
            yield Effect(page.url, f"links.{name}", None, len(has))


def _edited_list_fields(old: Site, new: Site) -> list[str]:
    """Those with `from: list`, which an item's own page does not give. A row does."""
    rules = {name: (old.fields.get(name), new.fields.get(name)) for name in old.fields | new.fields if not new.rows}
    return [name for name, two in rules.items() if two[0] != two[1] and all(r.from_ == "list" for r in two if r)]


def _listed(old: Site, new: Site, page: SamplePage) -> Iterator[Effect]:
    if page.page and (names := _edited_list_fields(old, new)):
        before, after = (ListFields(site).of_links([page.page], page.day) for site in (old, new))
        for url, name in product(filter(after.__contains__, before), names):
            had, has = (one[url][name].value if name in one[url] else None for one in (before, after))
            if had != has:
                yield Effect(page.url, name, had, has)


def _reading(site: Site) -> tuple[object, ...]:
    return ItemReader(site).fingerprint(date.max), site.links
