"""An alert's page on the last good day and on the red one, with what the rules find on each."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Any

from teiten.archive.day import captured_days
from teiten.archive.lookup import archived_reply
from teiten.authoring.preview.sample_pages import SamplePage
from teiten.authoring.suggest.known_value import KnownValue
from teiten.authoring.suggest.link_kinds import addresses_on
from teiten.authoring.suggest.markup import in_text
from teiten.authoring.workbench.day_pages import DayPages, day_pages_if_kept
from teiten.config.site import Site
from teiten.errors import DamageError, UnreadableError, UsageError
from teiten.extract.hints import Hints
from teiten.extract.links import LinkFinder
from teiten.extract.plausibility.fields import DIFFERS
from teiten.extract.reader import ItemReader
from teiten.extract.shapes import shown
from teiten.extract.witness import same_value, second_reading, witnessed
from teiten.model import Verdict
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.pipeline.deployment import Deployment
from teiten.text import count
from teiten.warehouse.check_inputs import CheckQueries
from teiten.warehouse.days import loaded_days

MOST_MARKS, MOST_FIELDS = 200, 4


@dataclass
class Exhibit:
    """One day's page. Marks are places in `page.tree.iter("*")`."""

    day: date
    url: str = ""  # empty if there is no page to show
    said: list[str] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)  # what the rules read
    others: list[int] = field(default_factory=list)  # where the value that they should read seems to be
    found: dict[str, Any] = field(default_factory=dict)  # by field, or the addresses of the links


def evidence_for(deployment: Deployment, name: str, day: date, alert: Verdict) -> tuple[Exhibit | None, Exhibit]:
    """Both are read with the site file as it is now. There is no first one before the site has had a good day."""
    with deployment.warehouse.reading() as connection:
        red = CheckQueries(connection, deployment.warehouse.find_site(name) or 0).alerted()
    good = set(loaded_days(deployment.warehouse, name)).intersection(captured_days(deployment.archive, name)) - red
    good_day = max((one for one in good if one < day), default=None)
    before, after = (day_pages_if_kept(deployment, name, one) for one in (good_day, day))
    url = alert.url or _any_page(alert, after, before)
    earlier = None
    if before:
        address = url if before.find(url) or alert.check == "pages" else _any_page(alert, before, None)
        earlier = _exhibit(deployment, name, before.day, before, address, alert, {})
    known = earlier.found if earlier and earlier.url == url else {}
    return earlier, _exhibit(deployment, name, day, after, url, alert, known)


def _any_page(alert: Verdict, pages: DayPages | None, other: DayPages | None) -> str:
    """One that both days have, if there is one."""
    if not (pages := pages or other):
        return ""
    entries = [*pages.items, *pages.lists] if alert.check in ("parse", "values") else [*pages.lists, *pages.items]
    return min((one.url for one in entries), key=lambda url: not (other and other.find(url)), default="")


def _exhibit(
    deployment: Deployment,
    name: str,
    day: date,
    pages: DayPages | None,
    url: str,
    alert: Verdict,
    known: dict[str, Any],
) -> Exhibit:
    exhibit, site = Exhibit(day, url), deployment.sites.usable(name)
    if not (pages and (entry := pages.find(url))):
        try:
            reply = archived_reply(deployment.archive, name, day, url)
        except (UsageError, DamageError):
            return Exhibit(day, said=[f"No page of that day is archived{f' at {url}' if pages else ''}."])
        return Exhibit(day, url * bool(reply.page), [f"{url}: {reply.entry.error}."] * bool(reply.entry.error))
    one = pages.sample_page(entry)
    if site and not site.feed and (page := one.page):
        of_links = entry.role == "list" and not (site.rows and alert.check in ("parse", "values"))
        with suppress(UnreadableError):
            marks, others = (_links if of_links else _values)(exhibit, site, one, page, alert, known)
            numbers = {element: number for number, element in enumerate(page.tree.iter("*"))} if marks + others else {}
            exhibit.marks, exhibit.others = (
                [numbers[element] for element in some if element in numbers][:MOST_MARKS] for some in (marks, others)
            )
    return exhibit


def _links(
    exhibit: Exhibit, site: Site, one: SamplePage, page: Page, _: Verdict, known: dict[str, Any]
) -> tuple[list[Element], list[Element]]:
    finder = LinkFinder(site, one.day)
    found = finder.find(page)
    items = count(len(found.rows), "row") if site.rows else f"{count(len(found.items), 'link')} to items"
    exhibit.said.append(f"The rules find {items}, and {count(len(found.lists), 'link')} to more list pages.")
    exhibit.found = dict.fromkeys(link.url for link in (*found.items, *found.lists))
    links = {} if page.is_json or page.is_xml else addresses_on(page)
    cleaned = {link: next((one.url for one in finder.cleaned([url])), url) for link, url in links.items()}
    missed = [link for link, url in cleaned.items() if url in known and url not in exhibit.found]
    if missed:
        exhibit.said.append(
            f"They miss {count(len({cleaned[link] for link in missed}), 'link')} that they found before."
        )
    return [link for link, url in cleaned.items() if url in exhibit.found], missed


def _values(
    exhibit: Exhibit, site: Site, one: SamplePage, page: Page, alert: Verdict, known: dict[str, Any]
) -> tuple[list[Element], list[Element]]:
    name = alert.field
    names = [name] if name in site.item_fields else list(site.item_fields)[:MOST_FIELDS]
    candidates = list(islice(ItemReader(site).candidates(page, one.url, one.day, one.followed), MOST_MARKS))
    marks, others = list[Element](), list[Element]()
    for field_name in names:
        outcomes = [found for row in candidates if (found := row.outcomes.get(field_name))]
        if not outcomes:
            exhibit.said.append(f"{field_name}: the rules find nothing to read it from.")
            continue
        first = outcomes[0]
        exhibit.found[field_name] = value = first.value
        exhibit.said.append(f"{field_name}: {shown(value, 120) if value is not None else first.why or 'empty'}")
        matches = [found.match for found in outcomes if isinstance(found.match, Element)]
        marks += matches or _showing(site, page, field_name, value)
        asked = name in witnessed(site) and not site.rows and (value is None or DIFFERS in alert.cause)
        second = second_reading(page, Hints.of(site), one.day) if asked else {}
        for words, other in (("The page seems to show", second.get(name)), ("Before, it was", known.get(field_name))):
            if (
                other is not None
                and not same_value("", other, value)
                and (places := _showing(site, page, field_name, other))
            ):
                exhibit.said.append(f"{words} {shown(other, 120)}, which is marked with dashes.")
                others += places
                break
    return marks, others


def _showing(site: Site, page: Page, name: str, value: Any) -> list[Element]:
    if value is None or isinstance(value, list) or page.is_json or page.is_xml:
        return []
    rule = site.item_fields[name]
    found = [element for element, _ in islice(in_text(KnownValue(page, value, rule.type, rule.decimal)), 10)]
    around = {outer for element in found for outer in element.iterancestors()}
    return [element for element in found if element not in around][:3]
