"""The second witness: what `auto` makes of a few of the day's pages, beside what the rules do."""

from collections.abc import Iterable, Sequence
from datetime import date
from heapq import nsmallest
from typing import Any

from teiten.config.maps import folded
from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.auto import product
from teiten.extract.auto.view import VisiblePage
from teiten.extract.hints import Hints
from teiten.extract.types.stock import is_closed_button
from teiten.model import Fields, shuffled
from teiten.page.document import Page

_TYPES = {"price": "price", "list_price": "price", "in_stock": "stock", "title": "text"}
OWN_PAGES = 20
"""Of a site whose lists hold its items, each of which costs a request."""


def witnessed(site: Site) -> list[str]:
    """Not a field that is left to `auto`, which would only agree with itself."""
    rules = {name: site.item_fields[name] for name in _TYPES if name in site.item_fields}
    if site.feed or not site.health.values.witness or (site.rows and "url" not in site.fields):
        return []
    own = (name for name, rule in rules.items() if not (rule.auto or rule.many) and rule.type == _TYPES[name])
    return [name for name in own if name not in site.health.values.ignore]


def steady_sample(urls: Iterable[str], size: int) -> list[str]:
    return nsmallest(size, urls, key=shuffled)


def second_reading(page: Page, hints: Hints, day: date) -> Fields:
    """Without the fields on which it has nothing to say."""
    try:
        found = {} if page.is_json or page.is_xml else product(page, hints, day)
    except UnreadableError:
        return {}
    said = {name: found[name] for name in _TYPES if found.get(name) is not None}
    if said.get("in_stock") and (buttons := page.memo(VisiblePage).buttons) and all(map(is_closed_button, buttons)):
        del said["in_stock"]  # its words and its button disagree
    return {"list_price": None} | said if "price" in said else said


def agrees(name: str, items: Sequence[Fields], second: Fields) -> bool | None:
    """A page shows the offer of one of its variants, so any of them will do. None where there is nothing to compare."""
    values = [one[name] for one in items if name in one]
    if name not in second or not values:
        return None
    if name == "list_price" and second[name] is None:
        return True  # `auto` is sure only of one that it finds
    if name in ("price", "list_price") and all(
        one.get("price") is None and one.get("in_stock") is False for one in items
    ):
        return None
    if any(isinstance(one, dict) and one["amount"] * 100 == second[name]["amount"] for one in values):
        return None  # data in cents, which no visible price corrects
    return any(same_value(name, value, second[name]) for value in values)


def same_value(name: str, ours: Any, theirs: Any) -> bool:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return bool(ours["amount"] == theirs["amount"])
    if name == "title" and isinstance(ours, str) and isinstance(theirs, str):
        short, long = sorted(map(folded, (ours, theirs)), key=len)
        return short in long and 3 * len(short) >= len(long)
    return bool(ours == theirs)
