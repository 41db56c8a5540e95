"""fetch: completes a day's capture."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date
from math import inf

from teiten.alerts.trackers import ErrorGroup
from teiten.archive.day import ArchivedDay
from teiten.archive.manifest import Capture, Entry
from teiten.config.days import live_until
from teiten.config.site import Site
from teiten.crawl.capture import DayCrawl
from teiten.crawl.discovery.pagination import PAST_THE_END
from teiten.crawl.discovery.starts import frontier_of
from teiten.crawl.download.past_pages import UNDATED, PastPages
from teiten.crawl.download.polite_client import PoliteClient
from teiten.crawl.result import CrawlResult
from teiten.crawl.rule_check import RuleCheck
from teiten.errors import CrawlError, NothingArchivedError, ParseError, WarehouseError
from teiten.model import KnownPages, Progress, count
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.error_tracking import track_errors
from teiten.pipeline.site_fetcher import fetcher_for
from teiten.pipeline.step import StepResult, capture_lock, logged_progress, recorded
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
        outcome.figures = _figures(result, fetcher.polite_client, rule_check, len(capture.passes))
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
        outcome.summary = _summary(site, result, outcome.figures, live)
        if (slowest := fetcher.polite_client.slowest) >= 1 or outcome.figures["deferred"]:
            slowed = f"; the shop's refusals slowed it to one every {slowest:.1f} s at worst" * (slowest >= 1)
            outcome.summary += f" The pace was {pace:,.1f} requests a minute{slowed}."
        if capture.end and capture.end.false_304:
            outcome.summary += (
                f" The shop's 304 proved false on {capture.end.false_304}, so pages are asked for outright."
            )
        if again:
            outcome.summary += f" Asked again for {count(len(again), 'page')} that had held no content."
        if capture.passes[1:] and not (
            result.items or site.empty or any(entry.items for entry in result.lists.values())
        ):
            outcome.summary = f"This crawl found no item, so the day keeps its earlier pages. {outcome.summary}"
        if not live:
            outcome.summary += " The day is past, so the pages that were archived stand."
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


def _figures(result: CrawlResult, polite_client: PoliteClient, rule_check: RuleCheck, passes: int) -> dict[str, int]:
    outcomes = Counter(entry.outcome for entry in result.entries())
    return {
        "pass": passes,
        "lists": len(result.lists),
        "items": len(result.items),
        "unlisted": sum(not entry.listed for entry in result.entries()),
        "not_modified": sum(entry.status == 304 for entry in result.entries()),
        **{name: outcomes[name] for name in ("ok", "gone", "failed", "refused", "deferred")},
        "second_looks": rule_check.looked,
        "second_looks_helped": rule_check.helped,
        "requests": polite_client.requests,
        "bytes": polite_client.bytes,
        **{f"retries_{reason}": number for reason, number in sorted(polite_client.retries.items())},
    }


def _summary(site: Site, result: CrawlResult, figures: dict[str, int], live: bool) -> str:
    def past_the_end(entry: Entry) -> bool:
        return site.numbered and entry.role == "list" and entry.status in PAST_THE_END and not result.plan.incomplete

    retries = [f"{name.removeprefix('retries_')} ×{n:,}" for name, n in figures.items() if name.startswith("retries_")]
    items = sum(entry.outcome != "deferred" for entry in result.items.values())
    pages = count(items, "file" if site.feed else "item page")
    pages = f"{count(figures['lists'], 'list page')} and {pages}" if figures["lists"] else pages
    anew = "; refetch asks for them again" * live
    said = [f"The archive already holds the day's {pages}, so nothing was asked for{anew}."]
    if figures["requests"]:
        retried = f" (retried: {', '.join(retries)})" if retries else ""
        again = f" This is crawl {figures['pass']} of the day." * (figures["pass"] > 1)
        said = [f"The day has {pages}, after {count(figures['requests'], 'request')}{retried}.{again}"]
    for outcome, advice in (
        ("failed", " Run fetch again before the day ends to ask for them."),
        ("gone", ""),
        ("refused", ""),
    ):
        those = result.entries() if figures[outcome] else ()
        entries = [e for e in those if e.outcome == outcome and e.role != "second" and not past_the_end(e)]
        if example := min(entries, key=lambda entry: entry.url, default=None):
            verb = {"gone": "not found", "refused": "left alone"}.get(outcome, outcome)
            said.append(f"{count(len(entries), 'page')} {verb}, such as {example.url} ({example.error}).{advice}")
    if figures["deferred"]:
        said.append(
            f"The budget or the day ran out with {count(figures['deferred'], 'page')} left; they go first next time."
        )
    if result.plan.incomplete:
        said.append(f"The lists were not read in full: {result.plan.incomplete}.")
    if staying := sum(len(group.marks) for group in result.plan.missing if not group.left):
        said.append(f"The lists lack {count(staying, 'item')}, but it is not sure that those have left.")
    if result.plan.cut_off:
        said.append(f"{result.plan.cut_off} ends on a full page and has lost its last item; check links.lists.")
    if site.links.total and result.plan.lists and all(one.total is None for one in result.plan.lists):
        said.append("links.total finds no number on any list.")
    if result.seconds:
        said.append(f"Read {count(len(result.seconds), 'list page')} a second time, to be sure of what has left.")
    if result.plan.own_pages:
        said.append(f"Also read the pages of {count(len(result.plan.own_pages), 'item')}, to check their values.")
    if result.styles:
        said.append(f"Also kept {count(result.styles, 'style sheet')}.")
    if result.plan.shrunk:
        said.append("The lists lead to far fewer pages than the site held; check the rules under links.")
    if figures["unlisted"]:
        said.append(f"The item pages include {count(figures['unlisted'], 'known one')} that no list leads to.")
    if result.elsewhere:
        links = count(len(result.elsewhere), "link")
        said.append(f"Did not follow {links} to other hosts, such as {result.elsewhere[0]}; `hosts` adds one.")
    if result.barren:
        said.append(f"Went no further than {result.barren[0]}, after several list pages in a row with nothing new.")
    if looks := figures["second_looks"]:
        said.append(f"Second looks helped on {figures['second_looks_helped']:,} of {count(looks, 'page')}.")
    return " ".join(said)
