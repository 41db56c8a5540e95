"""Tries the bundled site file of a shop's platform on the shop itself, before a draft names it."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import islice

from teiten.authoring.drafting.coverage import Coverage, listed_coverage, sitemap_coverage
from teiten.authoring.drafting.shop_client import ShopClient
from teiten.config.platforms import platform, platform_names, under
from teiten.config.site import Site
from teiten.config.yaml_file import YamlValues
from teiten.crawl.discovery.starts import frontier_of
from teiten.errors import CrawlError, UnreadableError
from teiten.extract.auto import product
from teiten.extract.links import LinkFinder, PageLinks
from teiten.extract.paging import total_in
from teiten.extract.reader import ItemReader
from teiten.model import Item, Request, address_of, shuffled
from teiten.output.listing import Row
from teiten.page.document import Page
from teiten.page.scope import origin

log = logging.getLogger(__name__)
_MOST_LISTS = 16
_MOST_FOLLOWED = 8
_SAMPLES = 4


@dataclass(frozen=True)
class PlatformDraft:
    """A platform whose file reads this shop."""

    name: str
    currency: str | None  # where its prices name none
    rows: list[Row]
    coverage: Coverage
    warnings: list[str]


class _MisfitError(Exception):
    """Why a platform's file does not read this shop."""


def by_platform(visit: ShopClient, url: str) -> tuple[PlatformDraft | None, list[str]]:
    """Also gives why those that were recognised are not used."""
    home, misfits = visit.page(url, "list"), list[str]()
    for name in platform_names() if url == f"{origin(url)}/" else ():
        if re.search(platform(name).recognise, home.text) and visit.asked < 2 * _MOST_LISTS:
            try:
                return _Trial(visit, url, name).draft(), misfits
            except (_MisfitError, CrawlError) as error:
                misfits.append(f"platform: {name} does not fit this shop. {error}")
                log.info("%s", misfits[-1])
    return None, misfits


class _Trial:
    def __init__(self, visit: ShopClient, url: str, name: str) -> None:
        own = YamlValues({"name": name, "platform": name, "start": url}, platform(name).source.places)
        below, above = under(own)
        self._visit, self._name, self._followed = visit, name, 0
        self._doubts: list[str] = []
        self._site = Site.model_validate(above.over(own.over(below)).values)
        self._frontier, self._reader = frontier_of(self._site, date.max), ItemReader(self._site)

    def draft(self) -> PlatformDraft:
        lists, whole = self._lists()
        reached = len({mark for _, found in lists for mark in found.marks})
        if not reached:
            said = "with no products" if lists[0][0].is_json or not self._site.rows else "with a page in place of data"
            raise _MisfitError(f"{lists[0][0].url} answers {said}.")
        last = not whole and platform(self._name).too_large
        beyond = last and self._visit.page_if_any(origin(lists[0][0].url) + last, "list")
        if beyond and LinkFinder(self._site).find(beyond).marks:
            raise _MisfitError("The shop has more products than its API gives.")
        if self._site.rows:
            samples = self._rows(next(page for page, found in lists if found.rows))
        else:
            samples = list(self._pages())
        currency = self._checked(samples)
        rows: list[Row] = [{"url": url, "fields": _with_currency(item, currency)} for url, item in samples]
        stated = max(self._total(page, found) for page, found in lists)
        requests = len(lists) + (0 if self._site.rows else max(reached, stated))
        coverage = (
            listed_coverage(reached, len(lists), whole, stated, requests, self._visit.delay)
            if self._site.start
            else sitemap_coverage(reached, whole, self._visit.delay)
        )
        warnings = filter(None, [*self._doubts, platform(self._name).lacks, coverage.warning])
        return PlatformDraft(self._name, currency, rows, coverage, list(warnings))

    def _lists(self) -> tuple[list[tuple[Page, PageLinks]], bool]:
        finder, leads, lists = LinkFinder(self._site), list(self._frontier.starts), list[tuple[Page, PageLinks]]()
        while leads and len(lists) < _MOST_LISTS:
            lead = leads.pop(0)
            try:
                page = self._visit.reply(lead.request, lead.role)
            except CrawlError:
                if lists and lead.series:  # past its last page
                    continue
                raise
            lists.append((page, found := finder.on(page, lead.role)))
            leads += self._frontier.add(lead, found)
        return lists, not leads

    def _total(self, page: Page, found: PageLinks) -> int:
        header = self._site.links.total and self._site.links.total.header
        return (total_in(self._visit.header(page, header)) if header else found.total) or 0

    def _rows(self, page: Page) -> list[tuple[str, Item]]:
        """The first few, and a variant if there is one."""
        items = self._read(page)
        chosen = [*items[: _SAMPLES - 1], *islice((one for one in items[_SAMPLES:] if one.fields.get("variant")), 1)]
        return [(address_of(page.url, one.fields), one) for one in chosen]

    def _pages(self) -> Iterator[tuple[str, Item]]:
        urls = sorted((request.url for request in self._frontier.items), key=shuffled)
        for page in islice(self._visit.items(urls[: _SAMPLES + 2]), _SAMPLES):
            yield from ((page.url, item) for item in self._read(page)[:2])

    def _read(self, page: Page) -> list[Item]:
        """Items whose replies are beyond the first few are left out, as in an outage."""
        reading = self._reader.read(page, page.url, date.max, partial(self._reply, page))
        for problem in (one for one in reading.problems if one.kind != "server"):
            raise _MisfitError(f"On {page.url}, {problem.field + ': ' if problem.field else ''}{problem.message}.")
        return reading.items

    def _reply(self, page: Page, request: Request) -> Page | None:
        if self._followed >= _MOST_FOLLOWED:
            raise UnreadableError("a draft follows only the first few")
        self._followed += 1
        try:
            return self._visit.reply(request, "follow")
        except CrawlError as error:
            raise _MisfitError(f"On {page.url}: {error}") from None

    def _checked(self, samples: list[tuple[str, Item]]) -> str | None:
        """Compares the prices with those that the items' pages show, and gives the currency if only the pages do."""
        priced = [(url, one.fields) for url, one in samples if one.fields.get("price")]
        if not priced:
            raise _MisfitError(f"Its rules find no price. {self._visit.refusal or ''}".strip())
        currency, compared = None, 0
        for url, fields in priced:
            page = self._visit.page_if_any(url, "item") if url in self._visit.scope else None
            if not (page and (shown := product(page)["price"])):
                continue
            compared += not fields.get("variant")
            if shown["amount"] != (amount := fields["price"]["amount"]) and not fields.get("variant"):
                self._doubts.append(f"It reads {amount} where {url} seems to show {shown['amount']}.")
            currency = currency or (None if fields["price"]["currency"] else shown["currency"])
        if 2 * len(self._doubts) > compared:
            raise _MisfitError(self._doubts[0])
        return currency


def _with_currency(item: Item, currency: str | None) -> Row:
    return {
        name: value | {"currency": value["currency"] or currency} if isinstance(value, dict) else value
        for name, value in item.fields.items()
        if name != "url"
    }
