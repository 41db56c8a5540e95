"""Rules for the items that a page lists in JSON-LD, or in the JSON that its scripts build it from."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from teiten.authoring.suggest.embedded import json_step
from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.names import ASIDE_WORDS
from teiten.page.document import Page

_ADDRESS_KEY = re.compile(
    r"(?:(?:product|item|pdp|detail|canonical|seo)[_-]?)?(?:page)?(?:ur[li]|href|link|path)", re.I
)
_PRICE_KEY = re.compile(r"price|pricing|offers", re.I)
_ADDRESS = re.compile(r"(?:https?://|/)\S+")
_ONLY_LISTS = "[?\"@type\"=='ItemList']"
_FEWEST = 3
_MOST_PATHS = 3
_DEEPEST = 25


def rules_in_lists(page: Page) -> Iterator[Written]:
    """The longest list first."""
    paths = Counter[str]()
    for document in page.all_data():
        paths |= Counter(_paths(document, "", _DEEPEST))
    return ({"json": path} for path, count in paths.most_common(_MOST_PATHS) if count >= _FEWEST)


def _paths(node: Any, path: str, depth: int, *, listed: bool = False) -> Iterator[str]:
    """Once for each address of something that has a price or stands in an ItemList."""
    if isinstance(node, list) and depth:
        for entry in node:
            yield from _paths(entry, path + (_ONLY_LISTS if _is_item_list(entry) else "[]"), depth - 1, listed=listed)
    elif isinstance(node, dict) and depth and node.get("@type") != "BreadcrumbList":
        if not path and _is_item_list(node):  # the breadcrumbs may come first, and have the same keys
            path = f"[@]{_ONLY_LISTS}"
        if path and (listed or any(map(_PRICE_KEY.search, node))) and (key := _address_key(node, listed)):
            yield f"{path}.{json_step(key)}"
            return
        for key, value in node.items():
            if not ASIDE_WORDS.search(key):
                inner = f"{path}.{json_step(key)}" if path else json_step(key)
                yield from _paths(
                    value, inner, depth - 1, listed=key == "itemListElement" or (listed and key == "item")
                )


def _is_item_list(node: Any) -> bool:
    return isinstance(node, dict) and node.get("@type") == "ItemList"


def _address_key(node: dict[str, Any], listed: bool) -> str | None:
    keys = [*filter(_ADDRESS_KEY.fullmatch, node), *(("item", "@id") if listed else ())]
    return next((key for key in keys if isinstance(value := node.get(key), str) and _ADDRESS.fullmatch(value)), None)
