"""Brings other tools' WARC files into a site's archive."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import chain
from pathlib import Path

from teiten.admin.recordings import Exchange, Recording, crawls, exchanges
from teiten.archive.day import ArchivedDay
from teiten.archive.foreign import foreign_records
from teiten.config.days import day_at
from teiten.config.site import Site
from teiten.crawl.capture import DayCrawl
from teiten.crawl.discovery.starts import frontier_of, scope_of
from teiten.crawl.rule_check import RuleCheck
from teiten.errors import UsageError
from teiten.extract.links import LinkFinder
from teiten.model import KnownPages, digest
from teiten.net.errors import RequestError
from teiten.page.document import Page
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.step import capture_lock, logged_progress, recorded
from teiten.text import count

log = logging.getLogger(__name__)


def import_warcs(deployment: Deployment, site: Site, files: Sequence[Path], day: date | None) -> list[date]:
    """Returns the days that now have imported pages. Without `day`, each crawl goes to the day on which it began."""
    site = site.model_copy(update={"fetch": site.fetch.model_copy(update={"second_look": 0, "stop_if_unparsed": 0})})
    with tempfile.TemporaryFile(prefix="teiten-") as spool:
        records = chain.from_iterable(map(foreign_records, files))
        days: dict[date, list[Exchange]] = defaultdict(list)
        for began, some in crawls(exchanges(records, scope_of(site, deployment.today(site)), spool)):
            days[day or day_at(site, began)] += some
        if not days:
            raise UsageError(f"The files hold no page from the hosts of {site.name}, such as {site.sources[0]}.")
        finder = LinkFinder(site)
        return [one for one, some in days.items() if _import_day(deployment, site, one, Recording(some, spool, finder))]


def _import_day(deployment: Deployment, site: Site, day: date, recording: Recording) -> bool:
    with capture_lock(deployment, site.name, day):
        archived = ArchivedDay(deployment.archive, site.name, day)
        capture = archived.so_far()
        if any(entry.origin != "imported" and entry.outcome == "ok" for entry in capture.best.values()):
            log.warning("%s %s skipped: the archive holds teiten's own crawl of that day.", site.name, day)
            return False
        with recorded(deployment, site, day, "fetch") as (_, outcome):
            rule_check, began = RuleCheck(site, day), min(one.record.at for one in recording.answers.values())
            # Where the files lack list pages, whatever reads as an item stands in for the known addresses.
            pages = _item_pages(site, recording, rule_check)
            known = KnownPages(dict.fromkeys(pages, day), marks=() if site.lists_hold_rows else pages)
            token = "import-" + digest(" ".join(sorted(one.record.id for one in recording.answers.values())))
            capturing = DayCrawl(site, archived, capture, lambda: began, known, progress=logged_progress())
            result = capturing.run(recording, frontier_of(site, day), rule_check, token)
            found = sum(entry.outcome == "ok" for entry in result.entries())
            outcome.figures = {"ok": found}
            outcome.summary = f"Imported {count(found, 'page')}."
            if missing := [entry for entry in result.entries() if not entry.good]:
                outcome.summary += f" Could not import {len(missing):,}, such as {missing[0].url} ({missing[0].error})."
    return True


def _item_pages(site: Site, recording: Recording, rule_check: RuleCheck) -> list[str]:
    finder, found = LinkFinder(site), []
    for request in finder.only_items(finder.cleaned(one.url for one in recording.answers if not one.body), []):
        try:
            response = recording.get(request, "item")
        except RequestError:
            continue  # it is logged if discovery leads to it
        if response.status == 200 and response.url == request.url and not rule_check.trouble(Page.of(response)):
            found.append(request.url)
    return found
