"""Where a day's crawl begins, and which hosts it may ask."""

from datetime import date

from teiten.config.address import file_address, holds_day, is_path, on_day
from teiten.config.site import Site
from teiten.crawl.discovery.frontier import Frontier, QueuedList
from teiten.crawl.discovery.pagination import Pagination
from teiten.model import Request
from teiten.page.scope import CrawlScope


def scope_of(site: Site, day: date) -> CrawlScope:
    addresses = [*site.addresses, *([site.fetch.login.url] if site.fetch.login else [])]
    own = (Pagination(on_day(address, day)).request.url for address in addresses)
    return CrawlScope(own, site.hosts, site.fetch.secret_hosts or ())


def frontier_of(site: Site, day: date, *, only_dated: bool = False) -> Frontier:
    def series(url: str, body: str = "") -> list[Pagination]:
        return [Pagination(on_day(url, day), on_day(body, day))] if holds_day(url + body) or not only_dated else []

    starts = [
        QueuedList(one.request, series=one) for start in site.start for one in series(start.url, start.body or "")
    ]
    starts += [QueuedList(one.request, "sitemap") for address in site.sitemaps for one in series(address)]
    pages = [one.request for address in site.pages for one in series(address)]
    for feed in (one for one in site.feed if holds_day(one) or not only_dated):
        pages.append(Request(file_address(feed, day)) if is_path(feed) else series(feed)[0].request)
    frontier = Frontier(scope_of(site, day), starts, pages)
    if len(starts) + len(pages) < len(site.sources):
        frontier.unasked = "addresses without {day} are not asked for on a past day"
    return frontier
