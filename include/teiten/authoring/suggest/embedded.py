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
    "gtin": "gtin isbn",
    "url": "image url",
    "date": "releaseDate datePublished priceValidUntil",
}
_NAMING_KEYS = ("name", "label", "key", "code")
_SOLD_OUT = re.compile("sold_?out|out_?of_?stock|unavailable", re.I)
_CHOSEN = re.compile("selected|current|main|primary|default", re.I)
_MOST_PATHS = 40
_DEEPEST = 25


def rules_in_data(wanted: KnownValue) -> Iterator[Written]:
    properties = [{"schema": name} for name in _PROPERTIES.get(wanted.type, "description").split()]
    paths = distinct(rule for document in wanted.page.all_data() for rule in _paths(document, "", wanted, _DEEPEST))
    paths.sort(key=lambda rule: len(rule["json"]))
    return filter(wanted.is_read_by, (*properties, *islice(paths, _MOST_PATHS)))


def _paths(node: Any, path: str, wanted: KnownValue, depth: int) -> Iterator[Written]:
    """An index or an item's id would not last, so lists are flattened or filtered, and such keys become *."""
    if isinstance(node, dict) and depth:
        for key, value in node.items():
            if not ASIDE_WORDS.search(key):
                yield from _paths(value, f"{path}.{json_step(key)}" if path else json_step(key), wanted, depth - 1)
    elif isinstance(node, list) and depth:
        for value in node:
            for pick in _picks(value):
                yield from _paths(value, path + pick, wanted, depth - 1)
    elif path and isinstance(node, str | int | float):
        if wanted.type == "stock" and isinstance(node, bool) and _SOLD_OUT.search(path.rpartition(".")[2]):
            yield {"json": f"[{path}][] | [?@ != `null`] | map(&!@, @)"}
            return
        if wanted.type == "stock" and not re.search(
            "stock|avail|buyable|purchas|orderable|sellable|salable", path.rpartition(".")[2], re.I
        ):
            return
        if wanted.type == "stock" or (len(str(node)) < 2000 and wanted.may_be_in(str(node))):
            yield {"json": path}
        elif wanted.type == "price" and wanted.amount and amount_of(node) == wanted.amount * 100:
            yield {"json": path, "divide_by": 100}


def paths_to_lists(node: Any, path: str = "", depth: int = 8) -> Iterator[str]:
    """Of objects, also where they are the values of one."""
    if isinstance(node, list) and (first := next((one for one in node if isinstance(one, dict)), None)) and depth:
        yield path.removesuffix("[]") or "[*]"
        yield from (
            f"{path}[].{key}"
            for key in first
            if len(first) < 4 and isinstance(first[key], dict) and json_step(key) == key
        )
        yield from paths_to_lists(first, f"{path}[]", depth - 1)
    elif isinstance(node, dict) and depth:
        if path and len(node) > 1 and all(json_step(key) == "*" and isinstance(one, dict) for key, one in node.items()):
            yield f"{path}.*"
        for key, value in node.items():
            if not ASIDE_WORDS.search(key) and json_step(key) != "*":
                for inner in paths_to_lists(value, f"{path}.{json_step(key)}".removeprefix("."), depth - 1):
                    yield inner + "[]" * ("[]" in inner and isinstance(value, list) and not inner.endswith("]"))


def scalars_in(node: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """With their paths, outside lists."""
    for key, value in node.items() if isinstance(node, dict) and path.count(".") < _DEEPEST else ():
        inner = f"{path}.{json_step(key)}".removeprefix(".")
        yield from [(inner, value)] if isinstance(value, str | int) else scalars_in(value, inner)


def json_step(key: str) -> str:
    if key.isdecimal() or is_generated(key):
        return "*"
    return key if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else json.dumps(key)


def _picks(entry: Any) -> list[str]:
    if not isinstance(entry, dict):
        return ["[]"]
    for key in _NAMING_KEYS if "value" in entry else ():
        if isinstance(name := entry.get(key), str) and re.fullmatch(r"[\w -]{1,30}", name):
            return [f"[?{key}=='{name}']"]
    flags = [key for key, value in entry.items() if value is True and _CHOSEN.search(key) and json_step(key) == key]
    return ["[]", *(f"[?{key}]" for key in flags[:1])]
