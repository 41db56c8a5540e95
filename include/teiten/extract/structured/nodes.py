"""Schema.org things as dicts, however a page spells their types and properties."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from teiten.extract.text import tidy, unescaped

Node = dict[str, Any]

_ADDRESSED = frozenset({"imageobject", "videoobject", "mediaobject"})


class VisibleText(str):
    """A value that is the text of its element, and so is written for people."""


@lru_cache(maxsize=4096)
def term(name: str) -> str:
    """`https://schema.org/Product`, `schema:Product` and `product` are one term."""
    return re.split("[/:#]", name.strip().rstrip("/"))[-1].lower()


def listed(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [one for item in value for one in (item if isinstance(item, list) else [item]) if one is not None]
    return [] if value is None else [value]


def held(node: Node, name: str) -> list[Any]:
    wanted = term(name)
    return [one for key, value in node.items() if term(key) == wanted for one in listed(value) if one != ""]


def children(node: Node, name: str) -> list[Node]:
    return [value for value in held(node, name) if isinstance(value, dict)]


def types_of(node: Node) -> set[str]:
    names = listed(node.get("@type") or node.get("type"))
    return {term(word) for name in names if isinstance(name, str) for word in name.split()}


def plain_value(value: Any) -> Any:
    """Text, a number or a truth value. A thing gives its name or address, and is kept whole if it has neither."""
    if isinstance(value, dict):
        names = ("contentUrl", "url", "name") if types_of(value) & _ADDRESSED else ("value", "name", "url")
        inner = (one for name in ("@value", *names, "@id") for one in held(value, name))
        literals = (one.get("@value") if isinstance(one, dict) else one for one in inner)
        value = next((one for one in literals if not isinstance(one, dict | list | None)), value)
    if isinstance(value, str):
        return tidy(unescaped(value))
    return value


def texts(node: Node, name: str) -> list[str]:
    values = map(plain_value, held(node, name))
    return [str(value) for value in values if type(value) in (str, int, float, Decimal) and value != ""]


def first_text(node: Node, *names: str) -> str:
    return next((text for name in names for text in texts(node, name)), "")
