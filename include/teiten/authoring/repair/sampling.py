"""Gathers what a repair goes by: a sample of a day's pages, their items on a good day, and pages of earlier days."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from teiten.archive.day import captured_days
from teiten.authoring.preview.sample_pages import SamplePage, archived_pages
from teiten.config.site import Site
from teiten.errors import DamageError, UnreadableError, UsageError
from teiten.extract.links import LinkFinder
from teiten.model import Fields, Request, from_json
from teiten.monitoring.verdicts import CheckRunner
from teiten.page.document import Page
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.days import loaded_days
from teiten.warehouse.items import seen_on

PAGES, LEAST_PAGES, BYTES = 240, 16, 12 << 20
GOOD_DAY_PAGES, EARLIER_DAYS, EARLIER_PAGES = 60, 12, 6
LISTS, MOST_ITEMS = 30, 20_000
LOOK_BACK = timedelta(45)


@dataclass
class RepairSample:
    """The pages and known values that a repair goes by."""

    site: Site
    day: date
    good_day: date
    pages: list[SamplePage] = field(default_factory=list)
    past_pages: list[SamplePage] = field(default_factory=list)  # of the good day, and then of earlier ones
    known: dict[str, dict[str, Fields]] = field(default_factory=dict)  # the good day's items, by address and key
    lists: dict[str, Page] = field(default_factory=dict)
    good_lists: dict[str, Page] = field(default_factory=dict)
    own_pages: dict[str, Page] = field(default_factory=dict)  # of a few rows
    good_own_pages: dict[str, Page] = field(default_factory=dict)

    @property
    def good_pages(self) -> list[SamplePage]:
        return [one for one in self.past_pages if one.day == self.good_day]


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
    sample = RepairSample(site, day, good_day)
    with archived_pages(deployment, site, day) as today:
        sample.known = _known(deployment, site, good_day, {entry.url for entry in today.items[: PAGES * 10]})
        # New items say nothing of a field, but a page that has ended is no item of the good day either.
        entries = [e for at, e in enumerate(today.items) if e.url in sample.known or (site.gone and at < PAGES)]
        pages = map(today.sample_page, entries if any(e.url in sample.known for e in entries) else today.items)
        sample.pages = list(_within(site, pages, PAGES * scale, BYTES * scale))
        sample.own_pages = today.own_pages()
        sample.lists = {entry.url: page for entry in today.lists[:LISTS] if (page := today.sample_page(entry).page)}
    earlier = [one for one in captured_days(deployment.archive, site.name) if one < good_day]
    spread = earlier[:: -(len(earlier) // EARLIER_DAYS + 1)] if scale == 1 else []
    for one in dict.fromkeys([good_day, *spread, *earlier[:1]]):
        most = (GOOD_DAY_PAGES if one == good_day else EARLIER_PAGES) * scale
        with suppress(UsageError, DamageError), archived_pages(deployment, site, one) as archived:  # it may be deleted
            sample.past_pages += _within(
                site, map(archived.sample_page, archived.items), most, BYTES * most / PAGES, least=2
            )
            if one == good_day:
                sample.good_own_pages = archived.own_pages()
                same = (entry for entry in archived.lists if entry.url in sample.lists)
                sample.good_lists = {entry.url: page for entry in same if (page := archived.sample_page(entry).page)}
    return sample


def _known(deployment: Deployment, site: Site, day: date, urls: set[str]) -> dict[str, dict[str, Fields]]:
    """Those at these addresses, and as many others as there is room for, since addresses and rows may have moved."""
    found: dict[str, dict[str, Fields]] = defaultdict(dict)
    room = MOST_ITEMS if site.key else 0
    for key, url, fields in seen_on(deployment.warehouse, deployment.warehouse.find_site(site.name) or 0, day):
        if url in urls or (room := room - 1) > 0:
            found[url][key] = from_json(fields)
    return dict(found)


def _within(
    site: Site, sample_pages: Iterable[SamplePage], most: float, size: float, least: int = LEAST_PAGES
) -> Iterator[SamplePage]:
    finder = LinkFinder(site)
    for number, one in enumerate(sample_pages):
        if number >= least and (number >= most or size <= 0):
            return
        if one.page:
            size -= len(one.page.content)
            yield _with_replies(one, finder.follows(one.page)[:PAGES]) if site.follows_items else one


def _with_replies(one: SamplePage, requests: list[Request]) -> SamplePage:
    """The archive is closed by the time that they are needed."""
    replies: dict[Request, Page | None] = {}
    for request in requests:
        with suppress(UnreadableError):
            replies[request] = one.followed(request)

    def followed(request: Request) -> Page | None:
        if request not in replies:
            raise UnreadableError(f"follow: {request.url} was not fetched")
        return replies[request]

    return replace(one, followed=followed)
