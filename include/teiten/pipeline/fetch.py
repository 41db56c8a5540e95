"""fetch: completes a day's capture."""

import time
from contextlib import suppress
from dataclasses import replace
from datetime import date
from math import inf

from teiten.alerts.trackers import ErrorGroup
from teiten.archive.day import ArchivedDay
from teiten.archive.manifest import Capture
from teiten.config.days import live_until
from teiten.config.site import Site
from teiten.crawl.capture import DayCrawl
from teiten.crawl.discovery.starts import frontier_of
from teiten.crawl.download.past_pages import UNDATED, PastPages
from teiten.crawl.rule_check import RuleCheck
from teiten.errors import CrawlError, NothingArchivedError, ParseError, WarehouseError
from teiten.model import KnownPages, Progress
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.error_tracking import track_errors
from teiten.pipeline.fetch_summary import crawl_figures, crawl_summary
from teiten.pipeline.site_fetcher import fetcher_for
from teiten.pipeline.step import StepResult, capture_lock, logged_progress, recorded
from teiten.text import count
from teiten.warehouse.days import loaded_days
from teiten.warehouse.items import known_pages


def fetch(
    deployment: Deployment,
    site: Site,
    day: date,
    *,
    new_pass: str | None = None,
    refetch: bool = False,
    progress: Progress | None = None,
) -> StepResult:
    """`new_pass` is a token: one that the day has not seen starts a pass, and otherwise the latest pass goes on.

    With `refetch`, every page is asked for outright.
    """
    with capture_lock(deployment, site.name, day), recorded(deployment, site, day, "fetch") as (site_id, outcome):
        archived = ArchivedDay(deployment.archive, site.name, day)
        capture, ends = archived.so_far(), live_until(site, day)
        live = deployment.now() < ends
        if not (live or capture.best) and day in loaded_days(deployment.warehouse, site.name):
            raise NothingArchivedError(
                f"The pages of {day} are no longer in the archive, so its items stay as they are."
            )
        if not (live or site.dated):
            outcome.summary = _replay_summary(capture, day)
            return outcome
        budget, frontier, rule_check = (
            site.fetch.budget,
            frontier_of(site, day, only_dated=not live),
            RuleCheck(site, day),
        )
        began = time.monotonic()
        spent_at = began + (budget.seconds or inf)
        capturing = DayCrawl(
            site,
            archived,
            capture,
            deployment.now,
            _known(deployment, site, site_id, day),
            lambda: time.monotonic() >= spent_at or (live and deployment.now() >= ends),
            progress or logged_progress(),
            past=not live,
            refetch=refetch,
            day_has_ended=lambda: live and deployment.now() >= ends,
        )
        resumed = not capturing.begins_pass(new_pass)
        again = capturing.without_content() if resumed else set()
        spent = resumed * sum(entry.good and key not in again for key, entry in capture.this_pass.items())
        with fetcher_for(deployment, site, day, (budget.requests or inf) - spent) as fetcher:
            source = fetcher if live or site.fetch.undated_pages else PastPages(fetcher, site, day)
            result = capturing.run(source, frontier, rule_check, new_pass, again)
        result.failure = fetcher.login_refusal or result.failure
        outcome.figures = crawl_figures(result, fetcher.polite_client, rule_check, len(capture.passes))
        pace = outcome.figures["requests"] / (time.monotonic() - began) * 60
        outcome.figures["requests_a_minute"] = round(pace)
        if failure := result.failure or rule_check.hopeless:
            group = ErrorGroup(site.name, str(day), "crawl", "", outcome.figures["failed"], site.sources[0], failure)
            with suppress(WarehouseError):
                track_errors(deployment, site, site_id, day, [group] * bool(site_id))
        if result.items and all(entry.error.endswith(UNDATED) for entry in result.items.values()):
            entry = next(iter(result.items.values()))
            raise NothingArchivedError(
                f"{day} is past, and none of its item pages can be fetched now: {entry.url} ({entry.error})."
            )
        if result.failure:
            kept = "The day keeps the pages of its earlier crawl" if capture.passes[1:] else "What was fetched is kept"
            remedy = "A retry, or clearing fetch before the day ends, asks for the rest."
            raise CrawlError(f"The site cannot be crawled: {failure}. {kept}. {remedy}")
        if rule_check.hopeless:
            remedy = "Mend the site file, then clear fetch or repeat `teiten run` before the day ends."
            raise ParseError(f"Stopped by fetch.stop_if_unparsed: {failure}. {remedy}")
        said = [crawl_summary(site, result, outcome.figures, live)]
        if (slowest := fetcher.polite_client.slowest) >= 1 or outcome.figures["deferred"]:
            slowed = f"; the shop's refusals slowed it to one every {slowest:.1f} s at worst" * (slowest >= 1)
            said.append(f"The pace was {pace:,.1f} requests a minute{slowed}.")
        if capture.end and capture.end.false_304:
            said.append(f"The shop's 304 proved false on {capture.end.false_304}, so pages are asked for outright.")
        if again:
            said.append(f"Asked again for {count(len(again), 'page')} that had held no content.")
        if capture.passes[1:] and not (result.items or site.empty or any(one.items for one in result.lists.values())):
            said.insert(0, "This crawl found no item, so the day keeps its earlier pages.")
        if not live:
            said.append("The day is past, so the pages that were archived stand.")
        outcome.summary = " ".join(said)
    return outcome


def _known(deployment: Deployment, site: Site, site_id: int, day: date) -> KnownPages:
    try:
        known = known_pages(deployment.warehouse, site_id, day, site) if site_id else KnownPages()
    except WarehouseError:
        return KnownPages()
    if not site.follows_lists:
        return replace(known, last_seen={}, usually=0, marks=())
    # An address does not say what was posted to it.
    return replace(known, last_seen={}) if site.rows and any(start.body for start in site.start) else known


def _replay_summary(capture: Capture, day: date) -> str:
    if not capture.best:
        raise NothingArchivedError(
            f"{day} is past and the archive holds nothing for it. Today's pages cannot stand in."
        )
    partial = f" The lists were not read in full: {capture.plan.incomplete}." if capture.plan.incomplete else ""
    return f"The day is past, so nothing was asked for. The archive holds {count(capture.total, 'page')}.{partial}"
