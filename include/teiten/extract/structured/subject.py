"""Picks, among the things that a page describes, those that are the page's own subject."""

import re
from dataclasses import dataclass

from teiten.extract.shown.cards import addresses_of, place_of
from teiten.extract.shown.names import holds_others, is_aside
from teiten.extract.structured.nodes import Node, children, first_text, held, types_of
from teiten.extract.structured.syntaxes import Thing, json_ld, microdata, open_graph, rdfa
from teiten.extract.text import text_of
from teiten.extract.types.number import plain
from teiten.page.document import Page

PRODUCTS = frozenset(
    {"product", "productgroup", "productmodel", "individualproduct", "someproducts", "vehicle", "car", "motorcycle"}
)
_FURNITURE = re.compile(
    r"list$|listitem|breadcrumb|^wp|navigation|action$|organization|corporation|store$|business$|^person|^brand|rating"
    r"|review|address|point$|object$|^question|^answer|specification$|catalog$|^thing$|policy$|details$|^table$"
)
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


@dataclass(frozen=True, slots=True)
class Subject:
    """The structured data that is about the page's own product."""

    nodes: list[Node]  # descriptions of the one subject, the most trusted first
    open_graph: Node
    is_product: bool
    is_list: bool


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(plain(text[:300]).casefold()))


def headings_of(page: Page) -> list[set[str]]:
    """The words of each thing that the page calls itself."""
    elements = [*list(page.tree.iter("h1"))[:5], *page.tree.findall("head/title")]
    elements += page.tree.findall("head/meta[@property='og:title']")
    return [words for element in elements if (words := words_of(text_of(element)))]


def likeness(name: str, headings: list[set[str]]) -> float:
    """From 0 to 1. A title adds the shop's name, so words that the name lacks count for less."""
    words = words_of(name)
    shares = (len(words & other) / (len(words) + len(other - words) / 4) for other in headings if words)
    return max(shares, default=0.0)


def described(page: Page) -> list[Thing]:
    return [thing for things in page.memo(_by_syntax) for thing in things]


def _by_syntax(page: Page) -> list[list[Thing]]:
    return [json_ld(page.tree), microdata(page.tree), rdfa(page.tree)]


def subject_of(page: Page) -> Subject:
    syntaxes = page.memo(_by_syntax)
    headings, places = page.memo(headings_of), set(map(place_of, page.memo(addresses_of)))
    nodes: list[Node] = []
    products = [[thing for thing in things if types_of(thing.node) & PRODUCTS] for things in syntaxes]
    for things in products:
        nodes += _own(things, page, headings, places)
    is_product = bool(nodes)
    for things in () if nodes else syntaxes:
        nodes += _own([thing for thing in things if _may_be_subject(thing)], page, headings, places)
    is_list = not nodes and any(len(things) > 2 for things in products)
    # Nesting that a browser repairs can leave a product's offer outside it.
    loose = [thing.node for thing in syntaxes[1] if not types_of(thing.node)]
    nodes += [node for node in loose if not is_list and len(held(node, "price") + held(node, "offers")) == 1]
    return Subject(nodes, open_graph(page.tree), is_product, is_list)


def _may_be_subject(thing: Thing) -> bool:
    kinds = types_of(thing.node)
    if kinds & PRODUCTS or (thing.element is not None and kinds & {"offer", "aggregateoffer"}):
        return False
    return bool(kinds) and (thing.declared_main or not any(map(_FURNITURE.search, kinds)))


def _own(things: list[Thing], page: Page, headings: list[set[str]], places: set[str]) -> list[Node]:
    scored = [(_score(thing, page, headings, places), thing.node) for thing in things]
    scored = sorted((pair for pair in scored if pair[0] >= 0), key=lambda pair: -pair[0])
    if not scored:
        return []
    best, name = scored[0][0], first_text(scored[0][1], "name")
    alike = [node for _, node in scored if first_text(node, "name").casefold() in (name.casefold(), "")]
    rivals = [node for score, node in scored if score > best - 0.05 and all(node is not own for own in alike)]
    if (best < 0.5 and len(alike) < len(scored)) or (len(rivals) > 1 and best < 0.7):
        return []
    if groups := [node for _, node in scored if held(node, "hasVariant") and likeness(name, [_name_words(node)]) > 0.3]:
        return [groups[0], *alike]
    # Some shops describe each size as a product of its own.
    sizes = [node for node in alike if name and first_text(node, "name") and first_text(node, "sku")]
    if len({first_text(node, "sku") for node in sizes}) > 1:
        return [{"name": name, "hasVariant": sizes}, *alike]
    return alike + [group for node in alike for group in children(node, "isVariantOf")]


def _name_words(node: Node) -> set[str]:
    return words_of(first_text(node, "name"))


def _score(thing: Thing, page: Page, headings: list[set[str]], places: set[str]) -> float:
    """Negative for what is surely something else."""
    node, element = thing.node, thing.element
    named = likeness(first_text(node, "name"), headings)
    links = [first_text(one, "url") for one in (node, *children(node, "offers")[:20])]
    own_places = {place_of(url) for link in links if link and (url := page.resolve(link))}
    here = bool(own_places & places)
    headed = element is not None and next(element.iter("h1"), None) is not None
    if element is not None and not headed and (holds_others(element) or is_aside(element)) and not here:
        return -1
    if thing.pointed_to and not (here or thing.declared_main or named >= 0.7):
        return -1
    if own_places and not (here or headed or thing.declared_main) and headings and named < 0.3:
        return -1
    return named + here + headed + 2 * thing.declared_main + 0.1 * bool(held(node, "offers"))
