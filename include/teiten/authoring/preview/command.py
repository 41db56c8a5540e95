"""What `teiten preview` does: picks the pages, and lays out what the rules make of them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from teiten.archive.day import captured_days
from teiten.authoring.preview.cases import save_case
from teiten.authoring.preview.lines import PreviewLine, brittle_rules, chosen_fields, differences, preview
from teiten.authoring.preview.sample_pages import ArchivedPages, LivePages, SamplePage, archived_pages, live_pages
from teiten.authoring.preview.saved_page import saved_page
from teiten.config.advice import advice_for
from teiten.config.site import Site
from teiten.errors import UsageError
from teiten.extract.feed.reader import PREVIEWED
from teiten.output.listing import Listing, Row
from teiten.pipeline.deployment import Deployment
from teiten.text import count
from teiten.warehouse.items import fields_by_key

SHOWN, COMPARED = 3, 2000
COLUMNS = ["page", "field", "value", "raw", "problem"]


@dataclass
class Preview:
    listing: Listing
    fails: bool
    remarks: list[str] = field(default_factory=list)


def run_preview(
    deployment: Deployment,
    site: Site,
    pages: Sequence[str],
    fields: Sequence[str],
    day: date | None,
    save: bool,
    why: bool = False,
) -> Preview:
    fields = chosen_fields(site, fields)
    if save and site.feed:
        raise UsageError("A feed is too large to be a saved case. `teiten run --dry-run` tries all its rows.")
    if day and not pages:
        if save:
            raise UsageError("--save with --day needs the addresses of the pages to keep.")
        if why:
            raise UsageError("--why with --day needs the addresses of the pages to explain.")
        return _against_the_day(deployment, site, fields, day)
    with ExitStack() as stack:
        sample_pages, note = _sample_pages(deployment, site, pages, day, stack)
        lines = list(preview(site, sample_pages, fields, why))
        remarks = [*advice_for(site), *brittle_rules(site, fields, sample_pages), *_of_a_feed(site)]
        remarks += [f"Saved {save_case(deployment.sites, site, one, fields)}." for one in sample_pages if save]
    rows = (_row(line) | ({"amounts": list(line.amounts)} if why else {}) for line in lines)
    return Preview(
        Listing([*COLUMNS, *["amounts"] * why], rows, note, {"amounts": "list"}),
        any(line.fails for line in lines),
        remarks,
    )


def _sample_pages(
    deployment: Deployment, site: Site, pages: Sequence[str], day: date | None, stack: ExitStack
) -> tuple[Sequence[SamplePage], str]:
    if not pages and (days := captured_days(deployment.archive, site.name)):
        archived = stack.enter_context(archived_pages(deployment, site, days[-1]))
        if archived.items:
            return [
                archived.sample_page(entry) for entry in archived.items[:SHOWN]
            ], f"Pages from the archive of {days[-1]}."
    if not pages:
        return stack.enter_context(live_pages(deployment, site)).some(SHOWN), "Pages from the shop, just now."
    addresses = [page for page in pages if page.startswith(("http://", "https://"))]
    source: ArchivedPages | LivePages | None = None
    if addresses and day:
        source = stack.enter_context(archived_pages(deployment, site, day))
    elif addresses:
        source = stack.enter_context(live_pages(deployment, site))

    def from_file(name: str) -> SamplePage:
        page = saved_page(Path(name))
        return SamplePage(page.url, day or deployment.today(site), page)

    return [source.at(page) if source and page in addresses else from_file(page) for page in pages], ""


def _against_the_day(deployment: Deployment, site: Site, fields: Sequence[str], day: date) -> Preview:
    with archived_pages(deployment, site, day) as archived:
        sample = archived.items[:COMPARED]
        lines = list(preview(site, map(archived.sample_page, sample), fields))
        remarks = brittle_rules(site, fields, [archived.sample_page(entry) for entry in sample[:10]])
    site_id = deployment.warehouse.find_site(site.name) or 0
    loaded = fields_by_key(deployment.warehouse, site_id, day, {line.key for line in lines}, seen=True)
    unknown = {line.key for line in lines if line.key and not line.fails} - loaded.keys()
    different = list(differences((line for line in lines if line.fails or line.key not in unknown), loaded))
    added = [(line, None) for line in lines if line.key in unknown and not line.fails]
    failing = Counter(line.field or "The whole page" for line, _ in different if line.fails)
    changing = Counter(line.field or "" for line, _ in different if not line.fails)
    of = f"{len(sample):,} of {count(len(archived.items), 'page')}"
    said = [f"{name}: {changing[name]:,} would change and {failing[name]:,} fail." for name in changing | failing]
    said += [f"{count(len(unknown), 'item')} would be added, or get another key."] * bool(unknown)
    note = "\n".join(
        [f"Read {of} of {day}, against what is loaded for that day.", *(said or ["Nothing would change."])]
    )
    rows = (_row(line) | {"loaded": before} for line, before in (*different, *added))
    return Preview(
        Listing(["page", "field", "loaded", *COLUMNS[2:]], rows, note), bool(failing), remarks + _of_a_feed(site)
    )


def _of_a_feed(site: Site) -> list[str]:
    every = f"`teiten run {site.name} --dry-run` reads all of an archived day."
    return [f"Only the feed's first {PREVIEWED} rows were read. {every}"] * bool(site.feed)


def _row(line: PreviewLine) -> Row:
    return {"page": line.page, "key": line.key} | {name: getattr(line, name) for name in COLUMNS[1:]}
