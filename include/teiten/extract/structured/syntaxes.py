"""Reads JSON-LD, microdata, RDFa and OpenGraph into one shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lxml import etree

from teiten.extract.shown.names import is_aside
from teiten.extract.shown.text import without_struck
from teiten.extract.structured.nodes import Node, VisibleText, listed, term, types_of
from teiten.extract.text import text_of
from teiten.page.data import linked_data
from teiten.page.markup import Element

_DEEPEST = 10
_MOST_COPIES = 50_000
# The properties through which a page still speaks of its own subject.
_LEADS_ON = frozenset({"@graph", "mainentity", "mainentityofpage", "about", "object", "itemreviewed", "itemoffered"})
_FRAMES = ("page", "website", "webpageelement")
_ADDRESS_IN = {"a": "href", "link": "href", "area": "href", "img": "src", "source": "src", "video": "src"}
_VALUE_IN = {"time": "datetime", "data": "value", "meter": "value", "object": "data"}
_NAMED_BY_TEXT = frozenset({"name", "brand", "manufacturer", "author", "category", "sku", "model", "price", "color"})
_MICRODATA = etree.XPath("//@itemprop/.. | //@itemtype/..")
_RDFA = etree.XPath("//@property/.. | //@typeof/..")
_OPEN_GRAPH = {
    "name": "og:title",
    "description": "og:description",
    "image": "og:image og:image:secure_url og:image:url",
    "url": "og:url",
    "price": "product:sale_price:amount product:price:amount og:price:amount og:product:price:amount product:price",
    "regularPrice": "product:original_price:amount og:price:standard_amount product:price:amount",
    "priceCurrency": "product:price:currency og:price:currency og:product:price:currency product:sale_price:currency",
    "availability": "product:availability og:availability og:product:availability",
    "sku": "product:retailer_item_id product:sku og:sku product:retailer_part_no",
    "mpn": "product:mfr_part_no",
    "gtin": "product:gtin product:ean product:upc og:ean og:upc",
    "isbn": "book:isbn product:isbn og:isbn",
    "brand": "product:brand og:brand og:product:brand",
    "color": "product:color",
    "size": "product:size",
    "material": "product:material",
    "category": "product:category",
    "itemCondition": "product:condition",
}


@dataclass(frozen=True, slots=True)
class Thing:
    """What a page may be about."""

    node: Node
    element: Element | None = None
    declared_main: bool = False
    pointed_to: bool = False  # by another product, so it is the page's only if it bears its name or address


def json_ld(tree: Element) -> list[Thing]:
    documents = linked_data(tree)
    graph = _Graph(documents)
    tops = (node for document in documents for node in listed(document) if isinstance(node, dict))
    found = [thing for node in tops for thing in _subjects(node, False, 0)]
    main = {str(thing.node.get("@id")) for thing in found if thing.declared_main and "@id" in thing.node}
    return [
        Thing(
            graph.expanded(thing.node, ()),
            None,
            thing.declared_main or str(thing.node.get("@id")) in main,
            graph.is_pointed_to(thing.node),
        )
        for thing in found
        if types_of(thing.node)
        and not _is_frame(thing.node)
        and (thing.declared_main or graph.stands_alone(thing.node))
    ]


def _is_frame(node: Node) -> bool:
    return all(kind.endswith(_FRAMES) for kind in types_of(node))


def _subjects(node: Node, main: bool, depth: int) -> Iterator[Thing]:
    yield Thing(node, None, main)
    for key, value in node.items():
        if term(key) in _LEADS_ON and depth < _DEEPEST:
            for inner in listed(value):
                if isinstance(inner, dict):
                    sold = {"offers": {k: v for k, v in node.items() if k != key}} if term(key) == "itemoffered" else {}
                    yield from _subjects(sold | inner, term(key) == "mainentity", depth + 1)


class _Graph:
    """Puts what an @id refers to in its place. The copies hold no cycles, so they can be printed."""

    def __init__(self, documents: list[Any]) -> None:
        self._named: dict[str, Node] = {}
        self._variants: dict[str, list[Node]] = {}
        self._mentioned: dict[str, bool] = {}  # by another product, and whether as one that is not its variant
        self._copies = 0
        pending = [("", document) for document in reversed(documents)]
        while pending:
            key, value = pending.pop()
            if isinstance(value, list):
                pending += [(key, one) for one in reversed(value)]
            elif isinstance(value, dict):
                self._note(term(key), value)
                pending += [pair for pair in value.items() if isinstance(pair[1], dict | list)]

    def _note(self, key: str, node: Node) -> None:
        if isinstance(name := node.get("@id"), str):
            known = self._named.get(name, {})
            # Shops give one @id, the page's address, to things of different types.
            if not (types_of(known) and types_of(node)) or types_of(known) & types_of(node):
                self._named[name] = node | known
            if key in ("isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "isconsumablefor", "hasvariant"):
                self._mentioned[name] = key != "hasvariant"
        if isinstance(group := node.get("isVariantOf"), dict) and isinstance(group.get("@id"), str):
            self._variants.setdefault(group["@id"], []).append(node)

    def stands_alone(self, node: Node) -> bool:
        return self._mentioned.get(str(node.get("@id")), True)

    def is_pointed_to(self, node: Node) -> bool:
        return str(node.get("@id")) in self._mentioned

    def expanded(self, value: Any, path: tuple[str, ...]) -> Any:
        if not isinstance(value, dict | list):
            return value
        self._copies += 1
        if len(path) > _DEEPEST or self._copies > _MOST_COPIES:
            return None
        if isinstance(value, list):
            return [self.expanded(one, (*path, "")) for one in value]
        name = value["@id"] if isinstance(value.get("@id"), str) else ""
        if name and name not in path:
            known = self._named.get(name, {})
            if not types_of(value) or types_of(value) & types_of(known):
                value = known | value
            if name in self._variants and not path:
                value = {"hasVariant": self._variants[name]} | value
        return {key: self.expanded(inner, (*path, name)) for key, inner in value.items()}


def microdata(tree: Element) -> list[Thing]:
    return _marked_up(_MICRODATA(tree), "itemprop", "itemtype")


def rdfa(tree: Element) -> list[Thing]:
    return _marked_up(_RDFA(tree), "property", "typeof") if tree.find(".//*[@typeof]") is not None else []


def _marked_up(elements: list[Element], property_: str, type_: str) -> list[Thing]:
    """Properties outside any thing, which broken nesting leaves behind, make up a last thing with no type."""
    scopes: dict[Element, Node] = {}
    things: list[Thing] = []
    loose: Node = {}
    for element in elements:
        names = element.get(property_, "").split() or (element.get("rel", "").split() if type_ == "typeof" else [])
        around = next((outer for outer in element.iterancestors() if outer in scopes), None)
        owner = loose if around is None or (_is_frame(scopes[around]) and "@type" in scopes[around]) else scopes[around]
        value: Any
        if element.get(type_) or (names and element.get("itemscope") is not None):
            value = scopes[element] = {"@type": element.get(type_)} if element.get(type_) else {}
            kinds = types_of(value)
            if not names and kinds & {"offer", "aggregateoffer"}:
                names = ["offers"]
            leads_on = not names or owner is loose or term(names[0]) in _LEADS_ON
            in_list = around is not None and types_of(scopes[around]) & {"itemlist", "listitem", "offercatalog"}
            if kinds and leads_on and not in_list and not _is_frame(value):
                things.append(Thing(value, element, "mainEntity" in names))
            if kinds & {"brand", "organization", "person"} and element.find(f".//*[@{property_}]") is None:
                value["name"] = element.get("content") or text_of(element)
        elif names:
            value = _value(element, term(names[0]))
        if names and not is_aside(element, around):
            for name in names:
                owner.setdefault(name, []).append(value)
    for element, node in scopes.items():
        _add_referred(node, element, property_)
    return [*things, Thing(loose)] if loose and property_ == "itemprop" else things


def _add_referred(node: Node, scope: Element, property_: str) -> None:
    for name in scope.get("itemref", "").split()[:10]:
        for element in scope.xpath("//*[@id=$id]/descendant-or-self::*[@itemprop][not(@itemscope)]", id=name):
            key = element.get(property_, "")
            node.setdefault(key, []).append(_value(element, term(key)))


def _value(element: Element, name: str) -> str:
    if given := element.get("content") or element.get("resource"):
        return given
    tag = str(element.tag)
    if tag in _ADDRESS_IN and not (tag == "a" and name in _NAMED_BY_TEXT):
        if tag == "img" and name in _NAMED_BY_TEXT:
            return element.get("alt", "")
        return element.get("data-src") or element.get(_ADDRESS_IN[tag], "")
    if given := element.get(_VALUE_IN.get(tag, "href" if name == "availability" else "content")):
        return given
    return VisibleText(without_struck(element)) if name.endswith("price") else text_of(element)


def open_graph(tree: Element) -> Node:
    given: dict[str, list[str]] = {}
    for meta in tree.iter("meta"):
        if content := meta.get("content", "").strip():
            given.setdefault((meta.get("property") or meta.get("name", "")).strip().lower(), []).append(content)
    node: Node = {"@type": given.get("og:type", [])}
    for name, keys in _OPEN_GRAPH.items():
        if values := next((given[key] for key in keys.split() if key in given), None):
            node[name] = values
    return node
