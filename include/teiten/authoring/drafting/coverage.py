"""How much of a shop a draft reaches, against what the shop itself states."""

from collections.abc import Sequence
from typing import NamedTuple

from teiten.authoring.drafting.discovery import Discovery
from teiten.authoring.suggest.evaluate import Written, read
from teiten.extract.paging import total_in
from teiten.page.document import Page
from teiten.text import count

_FIGURE = r"(\d{1,3}(?:[,.]\d{3})+|\d+)"
_TOTALS = (
    rf"\d\s*(?:to|-|–)\s*\d+ (?:of|von|sur|de|di|van) {_FIGURE}",
    rf"{_FIGURE} (?:[Rr]esults?|[Pp]roducts|Artikel|Produkte|[Rr]ésultats|produits|productos|prodotti)\b",
    rf"{_FIGURE} [Ii]tems\b(?! in| per)",
    rf"全\s*\[?{_FIGURE}\]?\s*(?:[件点]|商品)",
    rf"{_FIGURE}\s*件(?:の商品|中)",
)


class Coverage(NamedTuple):
    """A line for the user, and what is doubtful in it."""

    line: str
    warning: str = ""


def total_rule(lists: Sequence[Page], shown: Sequence[int]) -> Written | None:
    """`shown` is the number of items on each list page. No list states fewer."""
    for rule in ({"css": "body", "regex": regex} for regex in _TOTALS):
        if lists and all((stated_by(rule, page) or 0) >= least for page, least in zip(lists, shown, strict=True)):
            return rule
    return None


def stated_by(rule: Written, page: Page) -> int | None:
    return total_in(read(rule, page, "text") or "")


def coverage_of(route: Discovery, delay: float) -> Coverage | None:
    """None for fixed pages, which are all in the file."""
    if route.key == "pages":
        return None
    found, lists = len(route.urls), len(route.lists)
    if route.key == "sitemaps":
        return sitemap_coverage(found, route.read_whole, delay)
    rule = route.links.get("total") or total_rule(route.lists[:1], [1])
    stated = max((stated_by(rule, page) or 0 for page in route.lists), default=0) if rule else 0
    return listed_coverage(
        found, lists, route.read_whole or "lists" not in route.links, stated, max(found, stated) + lists, delay
    )


def sitemap_coverage(listed: int, whole: bool, delay: float) -> Coverage:
    return Coverage(f"the sitemap lists {listed:,}{' or more' * (not whole)} products; {_night(listed, delay)}")


def listed_coverage(found: int, lists: int, whole: bool, stated: int, requests: int, delay: float) -> Coverage:
    """`stated` is the count of the longest list, and `whole` says that no list page was left for the run."""
    line = f"reached {count(found, 'product')} on {count(lists, 'list page')}{' so far' * (not whole)}"
    line += f"; {_night(requests, delay)}"
    if not stated:
        return Coverage(line, "The shop states no number of products to check the draft against.")
    short = f"The shop states {stated:,} products, and the draft reaches only {found:,}."
    return Coverage(f"the longest list states {stated:,}; {line}", short if whole and found < stated else "")


def _night(requests: int, delay: float) -> str:
    minutes = round(requests * delay / 60)
    return f"at least {count(minutes, 'minute') if minutes > 1 else count(requests, 'request')} a night"
