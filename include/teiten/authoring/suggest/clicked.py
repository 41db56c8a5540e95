"""Rules for an element that a person has pointed at: for its text, its attributes, its breadcrumb or its link."""

import re
from collections.abc import Iterator

from teiten.authoring.suggest.candidates import rules_for
from teiten.authoring.suggest.evaluate import Written, distinct
from teiten.authoring.suggest.link_groups import link_groups_on, shape_of
from teiten.authoring.suggest.link_kinds import addresses_on
from teiten.authoring.suggest.links import links_by, pagination_rule, rules_for_links
from teiten.authoring.suggest.selectors import selectors_for, xpath_of
from teiten.extract.types.url import ADDRESS_ATTRIBUTES
from teiten.page.document import Page
from teiten.page.markup import Element

MOST = 4
_TRAIL = re.compile("crumb|pankuzu|topic-?_?path|ariane|パンくず", re.I)
_NO_VALUE = re.compile(
    "class|style|id|role|rel|target|type|width|height|loading|decoding|sizes|itemprop|on.*|aria-(?!label).*"
)


def rules_for_a_field(element: Element, page: Page) -> list[Written]:
    """With `type` or `many` where a new field would need them."""
    if element.tag == "picture":
        element = next(element.iter("img"), element)
    own = [rule | ({"type": "url"} if element.tag == "img" else {}) for rule in rules_for(element, page)[:MOST]]
    holders = dict.fromkeys([element, *list(element.iterancestors("a"))[:1]])
    attributes = [rule for one in holders for rule in _attributes(one, page)]
    return distinct([*_breadcrumb(element, page), *own, *attributes[:MOST]])


def rules_for_a_link(element: Element, page: Page, *, to_items: bool) -> list[Written]:
    """For all the links that are like the one in it or around it."""
    addresses = addresses_on(page)
    link = next((one for one in (*element.iter("a"), *element.iterancestors("a")) if one in addresses), None)
    if link is None:
        return []
    url = addresses[link]
    alike = (
        {other for one in outer.iter("a") if (other := addresses.get(one)) and shape_of(other) == shape_of(url)}
        for outer in link.iterancestors()
    )
    sets = [next((found for found in alike if len(found) > 1), {url})]
    if to_items:
        sets = [group.urls for group in link_groups_on(page) if url in group.urls] + sets
    rules = [rule for urls in (sets if to_items else [{url}, *sets]) for rule in rules_for_links(page, urls)[:2]]
    rules = rules if to_items else [*filter(None, [pagination_rule(page)]), *rules]
    return [rule for rule in distinct(rules) if url in links_by(rule, page)]


def _attributes(element: Element, page: Page) -> Iterator[Written]:
    names = [str(name) for name, value in element.items() if value.strip() and not _NO_VALUE.fullmatch(str(name))]
    if names and (xpath := _xpath_to(element, page)):
        for name in (name for name in names if re.fullmatch(r"[a-z][\w-]*", name) and "srcset" not in name):
            yield {"xpath": f"{xpath}/@{name}"} | ({"type": "url"} if name in ADDRESS_ATTRIBUTES else {})


def _breadcrumb(element: Element, page: Page) -> Iterator[Written]:
    """The step that was clicked, counted from either end, and the whole trail."""
    around = (element, *element.iterancestors())
    named = [one for one in around if one.tag != "body" and _TRAIL.search(" ".join(map(str, one.values())))]
    trail = next((one for one in named if len(one.findall(".//a")) > 1), None)
    if trail is None or not (xpath := _xpath_to(trail, page)):
        return
    for tag in ("a", "li"):
        steps = list(trail.iterdescendants(tag))
        if (at := next((n for n, step in enumerate(steps, 1) if step in around), 0)) != 0:
            from_the_end = "last()" + f" - {len(steps) - at}" * (at < len(steps))
            places = [from_the_end, str(at)] if 2 * at > len(steps) + 1 else [str(at), from_the_end]
            yield from ({"xpath": f"({xpath}//{tag})[{place}]"} for place in places)
            yield {"xpath": f"({xpath})[1]//{tag}", "many": True}
            return


def _xpath_to(element: Element, page: Page) -> str:
    return next((xpath_of(rule) for rule in selectors_for(element, page)), "")
