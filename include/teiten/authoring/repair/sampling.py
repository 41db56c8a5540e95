"""Gathers what a repair goes by: a sample of a day's pages with their known values, and pages of earlier days."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import islice

from lxml import etree

from teiten.archive.day import captured_days
from teiten.authoring.preview.sample_pages import SamplePage, archived_pages
from teiten.authoring.suggest.repair.expected import ExpectedValue
from teiten.authoring.suggest.repair.fields import EarlierPages
from teiten.config.site import Site
from teiten.errors import DamageError, UnreadableError, UsageError
from teiten.extract.links import follow_links
from teiten.extract.reader import ItemReader
from teiten.extract.rows import Rows
from teiten.extract.scope import RuleScope
from teiten.model import Fields, to_json
from teiten.monitoring.verdicts import CheckRunner
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.days import loaded_days
from teiten.warehouse.items import fields_by_address, fields_by_key

PAGES, LEAST_PAGES, BYTES = 240, 16, 12 << 20
GOOD_DAY_PAGES, EARLIER_DAYS, EARLIER_PAGES = 60, 12, 6
LISTS = 30
LOOK_BACK = timedelta(45)


@dataclass(frozen=True)
class ItemPlace:
    """A page or one of its rows, and the reply to its `follow`."""

    url: str
    scopes: dict[str, RuleScope]
    key: str
    sold_out: bool


@dataclass
class RepairSample:
    """The pages and known values that a repair goes by."""

    site: Site
    day: date
    good_day: date
    pairs: list[tuple[ItemPlace, Fields]] = field(default_factory=list)
    past: list[ItemPlace] = field(default_factory=list)
    lists: dict[str, Page] = field(default_factory=dict)
    good_lists: dict[str, Page] = field(default_factory=dict)

    def knowns(self, name: str) -> list[ExpectedValue]:
        source = self.site.fields[name].from_
        return [
            ExpectedValue(
                place.url, scope, _alone(scope), fields[name], place.sold_out or _was_sold_out(self.site, fields)
            )
            for place, fields in self.pairs
            if name in fields and (scope := place.scopes.get(source))
        ]

    def past_of(self, name: str) -> EarlierPages:
        source = self.site.fields[name].from_
        return EarlierPages([place.scopes[source] for place in self.past if source in place.scopes], self.good_day)


def last_good_day(deployment: Deployment, site: Site, day: date) -> date:
    """The checks are run afresh, since a rule may have been misreading for days with nobody running them."""
    loaded = [one for one in loaded_days(deployment.warehouse, site.name) if one < day]
    if not loaded:
        raise UsageError(f"{site.name} has no loaded day before {day} to learn the right values from.")
    recent = [one for one in loaded if one >= loaded[-1] - LOOK_BACK]
    judged = CheckRunner(deployment, days=lambda _: recent, store=False).run([site.name])
    bad = {one.day for one in judged if any(verdict.check != "new_items" for verdict in one.red)}
    return next((one for one in reversed(loaded) if one not in bad), loaded[-1])


def take_sample(deployment: Deployment, site: Site, day: date, good_day: date, scale: float = 1) -> RepairSample:
    """`scale` makes it smaller, for a site that only shares a rule."""
    sample, site_id = RepairSample(site, day, good_day), deployment.warehouse.find_site(site.name) or 0
    with archived_pages(deployment, site, day) as today:
        by_address = not (site.rows or site.dated)
        known = (
            fields_by_address(deployment.warehouse, site_id, good_day, [e.url for e in today.items[: PAGES * 10]])
            if by_address
            else {}
        )
        entries = [entry for entry in today.items if entry.url in known] or today.items
        places = list(
            islice(_places(site, _within(map(today.sample_page, entries), PAGES * scale, BYTES * scale)), PAGES)
        )
        sample.lists = {entry.url: page for entry in today.lists[:LISTS] if (page := today.sample_page(entry).page)}
    if known:
        sample.pairs = [(place, known[place.url]) for place in places]
    else:  # the addresses have moved, or a page holds many items
        known = fields_by_key(deployment.warehouse, site_id, good_day, [place.key for place in places], seen=True)
        sample.pairs = [(place, known[place.key]) for place in places if place.key in known]
    earlier = [one for one in captured_days(deployment.archive, site.name) if one < good_day]
    spread = earlier[:: -(len(earlier) // EARLIER_DAYS + 1)] if scale == 1 else []
    for one in dict.fromkeys([good_day, *spread, *earlier[:1]]):
        most = (GOOD_DAY_PAGES if one == good_day else EARLIER_PAGES) * scale
        with suppress(UsageError, DamageError), archived_pages(deployment, site, one) as archived:  # it may be deleted
            sample_pages = _within(map(archived.sample_page, archived.items), most, BYTES * most / PAGES, least=2)
            sample.past += islice(_places(site, sample_pages), GOOD_DAY_PAGES)
            if one == good_day:
                same = (entry for entry in archived.lists if entry.url in sample.lists)
                sample.good_lists = {entry.url: page for entry in same if (page := archived.sample_page(entry).page)}
    return sample


def _within(
    sample_pages: Iterable[SamplePage], most: float, size: float, least: int = LEAST_PAGES
) -> Iterator[SamplePage]:
    for number, one in enumerate(sample_pages):
        if number >= least and (number >= most or size <= 0):
            return
        size -= len(one.page.content) if one.page else 0
        yield one


def _places(site: Site, sample_pages: Iterable[SamplePage]) -> Iterator[ItemPlace]:
    reader, follow = ItemReader(site.model_copy(update={"variants": None})), follow_links(site)
    rows = Rows(site.rows) if site.rows else None
    for one in sample_pages:
        if one.page is None or reader.is_gone(one.page, one.url, one.day):
            continue
        whole = RuleScope(one.page, None, one.day, one.url)
        with suppress(UnreadableError):
            candidates = reader.candidates(one.page, one.url, one.day, one.followed)
            for scope, candidate in zip(rows.of(whole) if rows else [whole], candidates, strict=True):
                scopes = {"page": scope}
                if (
                    (request := follow and follow.first(scope))
                    and not candidate.outage
                    and (reply := one.followed(request))
                ):
                    scopes["follow"] = RuleScope(reply, None, one.day)
                values = {name: outcome.value for name, outcome in candidate.outcomes.items()}
                yield ItemPlace(one.url, scopes, reader.key_of(candidate, one.url), _was_sold_out(site, values))


def _was_sold_out(site: Site, fields: Fields) -> bool:
    return any(rule.type == "stock" and fields.get(name) is False for name, rule in site.fields.items())


def _alone(scope: RuleScope) -> Page:
    if scope.row is None:
        return scope.page
    content = etree.tostring(scope.row, with_tail=False) if isinstance(scope.row, Element) else to_json(scope.row)
    return Page(scope.page.url, content)
