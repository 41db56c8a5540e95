"""The days and pages that the workbench offers, and the one that it opens on."""

from dataclasses import dataclass, field
from datetime import date

from teiten.archive.day import captured_days
from teiten.authoring.workbench.day_pages import SAMPLE, DayPages, day_pages
from teiten.errors import DamageError, UsageError
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.page_log import log_lines


@dataclass
class PageChoice:
    days: list[date]
    day: date | None = None
    url: str = ""
    pages: dict[str, list[str]] = field(default_factory=dict)  # by heading
    note: str = ""


def choose_page(deployment: Deployment, site: str, day: date | None, url: str) -> PageChoice:
    """By default a page that fails on the latest day."""
    days = captured_days(deployment.archive, site)
    if not (day := day or max(days, default=None)):
        return PageChoice(days, note=f"Nothing is archived for {site} yet. Once it has run, its pages show here.")
    try:
        archived = day_pages(deployment, site, day)
    except (UsageError, DamageError) as error:
        return PageChoice(days, note=str(error))
    failing, asked = _failing(deployment, site, archived), archived.find(url)
    items, lists = ([one.url for one in some if one.url not in failing] for some in (archived.items, archived.lists))
    offered = [*failing, *items, *lists]
    pages = {"Asked for": [asked.url] if asked and asked.url not in offered else []}
    pages |= {"Failed that day": failing, "Item pages": items, "List pages": lists}
    choice = PageChoice(days, day, asked.url if asked else next(iter(offered), ""), pages)
    if not asked and (url or not offered):
        choice.note = f"The archive of {day} holds no page{f' at {url}' if url else ' to try rules on'}."
    return choice


def _failing(deployment: Deployment, site: str, archived: DayPages) -> list[str]:
    site_id = deployment.warehouse.find_site(site) or 0
    logged = dict.fromkeys(line.url for line in log_lines(deployment.warehouse, site_id, archived.day, archived.day))
    return [url for url in logged if archived.find(url)][:SAMPLE]
