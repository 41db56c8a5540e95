"""fetch: completes a day's capture."""

from collections import Counter
from datetime import date

from teiten.alerts.trackers import ErrorGroup
from teiten.archive.day import ArchivedDay
from teiten.archive.manifest import Capture
from teiten.archive.records import Records
from teiten.archive.writer import CaptureWriter
from teiten.config.days import live_until
from teiten.config.site import Site, holds_day, on_day
from teiten.crawl.fetcher import Fetcher
from teiten.crawl.frontier import Frontier
from teiten.crawl.scope import Scope
from teiten.errors import CrawlError, NothingArchivedError, UsageError
from teiten.model import Request, count
from teiten.page.address import normalise
from teiten.pipeline.crawl import Crawl, Result
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.earlier import Earlier
from teiten.pipeline.step import Outcome, Progress, capture_lock, logged_progress, recorded
from teiten.pipeline.tracking import track
from teiten.pipeline.visitor import Visitor
from teiten.warehouse.items import KnownPages, known_pages


def fetch(
    deployment: Deployment, site: Site, day: date, *, new_pass: str | None = None, progress: Progress | None = None
) -> Outcome:
    """`new_pass` is a token: one that the day has not seen starts a pass, and otherwise the latest pass goes on."""
    with capture_lock(deployment, site, day), recorded(deployment, site, day, "fetch") as (site_id, outcome):
        archived = ArchivedDay(deployment.archive, site.name, day)
        capture, ends = archived.so_far(), live_until(site, day)
        live = deployment.now() < ends
        if not (live or site.dated):
            outcome.summary = _replay_summary(capture, day)
            return outcome
        frontier = _frontier(site, day, live)
        # A dated site's known addresses belong to other days, and fixed pages are all in the site file.
        discovers = site.start and not site.dated
        known = known_pages(deployment.warehouse, site_id, day) if discovers else KnownPages({}, 0)
        with (
            CaptureWriter(archived, capture, deployment.now) as writer,
            Records(archived) as records,
            Fetcher(site.fetch, frontier.scope) as fetcher,
        ):
            if not capture.passes or (new_pass and new_pass not in {one.token for one in capture.passes}):
                writer.begin_pass(new_pass or "")
            earlier = Earlier(archived, capture)
            visitor = Visitor(fetcher, writer, records, earlier, deployment.now)
            result = Crawl(
                site,
                frontier,
                fetcher,
                visitor,
                earlier,
                known,
                out_of_time=lambda: live and deployment.now() >= ends,
                progress=progress or logged_progress(),
            ).run()
            reached = {entry.key for entry in (*result.lists.values(), *result.items.values())}
            trusted = not (result.incomplete or result.shrunk)
            writer.end(result.incomplete, sorted(capture.best.keys() - reached - capture.dropped) if trusted else [])
        outcome.figures = _figures(result, fetcher, len(capture.passes))
        if result.failure:
            start = min(request.url for request in (*frontier.starts, *frontier.items))
            group = ErrorGroup(
                site.name, day.isoformat(), "crawl", "", outcome.figures["failed"], start, result.failure
            )
            track(deployment, site, site_id, day, [group])
            raise CrawlError(
                f"The site cannot be crawled: {result.failure}. What was fetched is kept for the next try."
            )
        outcome.summary = _summary(result, outcome.figures)
    return outcome


def _frontier(site: Site, day: date, live: bool) -> Frontier:
    def requests(addresses: tuple[str, ...]) -> list[Request]:
        return [_request(on_day(address, day)) for address in addresses if live or holds_day(address)]

    starts, pages = requests(site.start), requests(site.pages)
    frontier = Frontier(Scope(request.url for request in (*starts, *pages)), starts, pages)
    if len(starts) + len(pages) < len(site.start) + len(site.pages):
        frontier.gap("addresses without {day} are not asked for on a past day")
    return frontier


def _request(address: str) -> Request:
    if not (url := normalise(address)):
        raise UsageError(f"{address} is not an address that can be asked for.")
    return Request(url)


def _replay_summary(capture: Capture, day: date) -> str:
    if not capture.best:
        raise NothingArchivedError(
            f"{day} is past and the archive holds nothing for it. Today's pages cannot stand in."
        )
    partial = f" Discovery was incomplete: {capture.incomplete}." if capture.incomplete else ""
    return f"The day is past, so nothing was asked for. The archive holds {count(capture.total, 'page')}.{partial}"


def _figures(result: Result, fetcher: Fetcher, passes: int) -> dict[str, int]:
    entries = [*result.lists.values(), *result.items.values()]
    outcomes = Counter(entry.outcome for entry in entries)
    return {
        "pass": passes,
        "lists": len(result.lists),
        "items": len(result.items),
        "unlisted": sum(not entry.listed for entry in entries),
        "not_modified": sum(entry.status == 304 for entry in entries),
        **{name: outcomes[name] for name in ("ok", "gone", "failed", "refused", "deferred")},
        "requests": fetcher.requests,
        "bytes": fetcher.bytes,
        **{f"retries_{reason}": number for reason, number in sorted(fetcher.retries.items())},
    }


def _summary(result: Result, figures: dict[str, int]) -> str:
    retries = [f"{name.removeprefix('retries_')} ×{n:,}" for name, n in figures.items() if name.startswith("retries_")]
    said = [
        f"{count(figures['lists'], 'list page')} and {count(figures['items'], 'item page')}"
        f" in {count(figures['requests'], 'request')}"
        + (f" (retried: {', '.join(retries)})" if retries else "")
        + (f", pass {figures['pass']}." if figures["pass"] > 1 else ".")
    ]
    for outcome, advice in (
        ("failed", " Run fetch again while the day is live to ask for them."),
        ("gone", ""),
        ("refused", ""),
    ):
        entries = [e for e in (*result.lists.values(), *result.items.values()) if e.outcome == outcome]
        if example := min(entries, key=lambda entry: entry.url, default=None):
            verb = {"gone": "not found", "refused": "left alone"}.get(outcome, outcome)
            said.append(f"{count(len(entries), 'page')} {verb}, such as {example.url} ({example.error}).{advice}")
    if figures["deferred"]:
        said.append(f"Time ran out with {count(figures['deferred'], 'page')} left; they go first next time.")
    if result.incomplete:
        said.append(f"Discovery is incomplete: {result.incomplete}.")
    if result.shrunk:
        said.append("Discovery reached far fewer pages than the site held; check the rules under links.")
    if figures["unlisted"]:
        said.append(f"Asked for {count(figures['unlisted'], 'known page')} that discovery did not reach.")
    if result.elsewhere:
        said.append(f"Did not follow {count(result.elsewhere, 'link')} to other hosts.")
    return " ".join(said)
