"""How much of a shop a draft reaches, against what the shop itself states."""

from collections.abc import Sequence
from typing import NamedTuple

from teiten.authoring.drafting.discovery import Discovery
from teiten.authoring.suggest.evaluate import Written, read
from teiten.extract.paging import total_in
from teiten.model import count
from teiten.page.document import Page

_FIGURE = r"(\d{1,3}(?:[,.]\d{3})+|\d+)"
_TOTALS = (
    rf"\d\s*(?:to|-|–)\s*\d+ (?:of|von|sur|de|di|van) {_FIGURE}",
    rf"{_FIGURE} (?:[Rr]esults?|[Pp]roducts|Artikel|Produkte|[Rr]ésultats|produits|productos|prodotti)\b",
    rf"全\s*{_FIGURE}\s*[件点]",
    rf"{_FIGURE}\s*件(?:の商品|中)",
)


class Coverage(NamedTuple):
    """A line for the user, and what is doubtful in it."""

    line: str
    warning: str = ""


def total_rule(lists: Sequence[Page], shown: Sequence[int]) -> Written | None:
    """`shown` is the number of items on each list page. No list states fewer."""
    for rule in ({"css": "body", "regex": regex} for regex in _TOTALS):
        if lists and all((_stated(rule, page) or 0) >= least for page, least in zip(lists, shown, strict=True)):
            return rule
    return None


def _stated(rule: Written, page: Page) -> int | None:
    return total_in(read(rule, page, "text") or "")


def coverage_of(route: Discovery, delay: float) -> Coverage | None:
    """None for fixed pages, which are all in the file."""
    if route.key == "pages":
        return None
    found, or_more = len(route.urls), "" if route.read_whole else " or more"
    if route.key == "sitemaps":
        return Coverage(f"the sitemap lists {found:,}{or_more} products; {_night(found, delay)}")
    reached = f"reached {count(found, 'product')} on {count(len(route.lists), 'list page')}"
    reached += "" if route.read_whole else ", and a run reads the rest"
    rule = route.links.get("total") or total_rule(route.lists[:1], [1])
    stated = max((_stated(rule, page) or 0 for page in route.lists), default=0) if rule else 0
    night = _night(max(found, stated) + len(route.lists), delay)
    if not stated:
        return Coverage(f"{reached}; {night}", "The shop states no number of products to check the draft against.")
    line = f"the {'largest category' if route.menus else 'list'} states {stated:,}; {reached}; {night}"
    if route.read_whole and found < stated:
        return Coverage(line, f"The shop states {stated:,} products, and the draft reaches only {found:,}.")
    return Coverage(line)


def _night(requests: int, delay: float) -> str:
    minutes = round(requests * delay / 60)
    return f"at least {count(minutes, 'minute') if minutes > 1 else count(requests, 'request')} a night"
