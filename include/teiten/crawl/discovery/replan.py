"""A day's crawl plan by today's rules, from the archived list pages."""

from collections import deque
from datetime import date

from msgspec.structs import replace

from teiten.archive.manifest import Capture, entry_key
from teiten.archive.plan import Plan
from teiten.archive.records import RecordReader
from teiten.config.site import Site
from teiten.crawl.discovery.completeness import has_failed
from teiten.crawl.discovery.frontier import QueuedList
from teiten.crawl.discovery.lists import ListPage, sent_back
from teiten.crawl.discovery.plan import Expected, Planner
from teiten.crawl.discovery.starts import frontier_of
from teiten.extract.links import LinkFinder, PageLinks
from teiten.model import Request, Role
from teiten.page.document import Page


def replan(site: Site, day: date, capture: Capture, records: RecordReader) -> Plan:
    """The archived plan stands if the rules are the same, or were written for other pages than the day's."""
    old, finder = capture.plan, LinkFinder(site, day)
    if old.rules in ("", finder.links_digest, finder.fingerprint):
        return old
    frontier, pages = frontier_of(site, day), dict[Request, ListPage]()

    def read(queued: QueuedList, role: Role) -> ListPage:
        entry = capture.best.get(entry_key(role, queued.request.id))
        if not entry or entry.outcome != "ok" or sent_back(queued, entry, pages):
            return ListPage(queued, entry, PageLinks())
        return ListPage(queued, entry, finder.on(Page.of(records.response(entry)), queued.role))

    queue = deque(frontier.starts)
    while queue:
        page = read(queued := queue.popleft(), queued.role)
        second = read(queued, "second")
        page.second, pages[queued.request] = second if second.entry else None, page
        queue += frontier.add(queued, page.links, failed=has_failed(page))
    planner = Planner(frontier, pages, Expected.by(old))
    reached_then = sum(len(group.marks) for group in old.reached)
    says_empty = any(page.links.empty for page in pages.values())
    if not (planner.count or says_empty) or (planner.count * 2 < reached_then and planner.incomplete):
        return old
    new = planner.plan(finder.fingerprint, shrunk=old.shrunk, with_variants=old.with_variants)
    new.partly_reached = old.partly_reached
    # Release 0.1 made no second reads, and its complete days count as confirmed.
    return new if old.lists else replace(new, confirmed=old.confirmed and not new.incomplete)
