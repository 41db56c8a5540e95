"""Rules that read a known value from a page's structured data and embedded JSON."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from teiten.authoring.suggest.evaluate import Written, amount_of, distinct
from teiten.authoring.suggest.known_value import KnownValue
from teiten.authoring.suggest.names import ASIDE_WORDS, is_generated

_PROPERTIES = {
    "text": "name sku brand mpn gtin13 gtin gtin12 gtin14 gtin8 isbn productID model color material size category"
    " manufacturer description",
    "price": "price lowPrice",
    "number": "price ratingValue",
    "integer": "price reviewCount ratingCount inventoryLevel",
    "stock": "availability",
    "url": "image url",
    "date": "releaseDate datePublished priceValidUntil",
}
_NAMING_KEYS = ("name", "label", "key", "code")
_MOST_PATHS = 40
_DEEPEST = 25


def rules_in_data(wanted: KnownValue) -> Iterator[Written]:
    properties = [{"schema": name} for name in _PROPERTIES[wanted.type].split()]
    paths = distinct(rule for document in wanted.page.data for rule in _paths(document, "", wanted, _DEEPEST))
    paths.sort(key=lambda rule: len(rule["json"]))
    return filter(wanted.is_read_by, (*properties, *islice(paths, _MOST_PATHS)))


def _paths(node: Any, path: str, wanted: KnownValue, depth: int) -> Iterator[Written]:
    """An index or an item's id would not last, so lists are flattened or filtered, and such keys become *."""
    if isinstance(node, dict) and depth:
        for key, value in node.items():
            if not ASIDE_WORDS.search(key):
                yield from _paths(value, f"{path}.{_step(key)}" if path else _step(key), wanted, depth - 1)
    elif isinstance(node, list) and depth:
        for value in node:
            yield from _paths(value, path + _pick(value), wanted, depth - 1)
    elif path and isinstance(node, str | int | float):
        if wanted.type == "stock" and not re.search(
            "stock|avail|buyable|purchas|orderable|sellable|salable", path.rpartition(".")[2], re.I
        ):
            return
        if wanted.type == "stock" or (len(str(node)) < 2000 and wanted.may_be_in(str(node))):
            yield {"json": path}
        elif wanted.type == "price" and wanted.amount and amount_of(node) == wanted.amount * 100:
            yield {"json": path, "divide_by": 100}


def _step(key: str) -> str:
    if key.isdecimal() or is_generated(key):
        return "*"
    return key if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else json.dumps(key)


def _pick(entry: Any) -> str:
    if isinstance(entry, dict) and "value" in entry:
        for key in _NAMING_KEYS:
            if isinstance(name := entry.get(key), str) and re.fullmatch(r"[\w -]{1,30}", name):
                return f"[?{key}=='{name}']"
    return "[]"
