"""Which items came or went only because `links`, `start`, `sitemaps` or `pages` was edited."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from teiten.archive.day import ArchivedDay
from teiten.archive.plan import Plan, marks_in
from teiten.archive.records import RecordReader
from teiten.archive.store import Archive
from teiten.config.site import Site
from teiten.crawl.discovery.replan import replan
from teiten.errors import DamageError
from teiten.extract.read_by import crawled_by
from teiten.keys import product_key
from teiten.model import LINK_RULES, ReadBy, digest


class LinkEdits:
    def __init__(self, archive: Archive, site: Site, first: date, last: date, how: Mapping[date, ReadBy]) -> None:
        self._site = site
        self._days = [_PlannedDay(*_plans(archive, site, day)) for day in (first, last)]
        self._edited = [how[day].get(LINK_RULES) != crawled_by(site) for day in (first, last)]

    def explain(self, key: str, url: str, at: int) -> bool:
        """Of an item that only the earlier day has (`at` is 0), or only the later one."""
        here, there = self._days[at], self._days[1 - at]
        mark = digest(product_key(key, self._site.key_parts)) if self._site.lists_hold_rows else url
        if not (here.reached and there.reached):
            return False
        if mark in there.reached:
            return self._edited[1 - at] and mark not in there.reached_then
        if mark not in here.reached:
            return self._edited[at] and mark not in here.missing and not self._site.lists_hold_rows
        return not any(one.path[-1] in there.lists_read for one in here.reached[mark])


class _PlannedDay:
    """A day's crawl plan by today's rules."""

    def __init__(self, archived: Plan, plan: Plan) -> None:
        self.reached_then = set(marks_in(archived.reached))
        self.reached = {mark: group.lists for group in plan.reached for mark in group.marks}
        self.missing = set(marks_in(plan.missing))
        self.lists_read = {one.id for one in plan.lists if not one.failed}
        # A rule that broke cut these short. The items further on were known, so one that was not is new.
        pages = {one.id: one.pages for one in plan.lists}
        seen = (one for group in archived.missing for one in group.lists)
        self.lists_read |= {one.path[-1] for one in seen if one.pages > pages.get(one.path[-1], one.pages)}


def _plans(archive: Archive, site: Site, day: date) -> tuple[Plan, Plan]:
    """As it was archived, and by today's rules."""
    archived = ArchivedDay(archive, site.name, day)
    with suppress(DamageError), RecordReader(archived, site.encoding) as records:
        if capture := archived.committed():
            return capture.plan, replan(site, day, capture, records)
    return Plan(), Plan()
