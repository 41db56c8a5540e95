"""Rules for links: to addresses that are known, and with no hints to a list page's items and further pages."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teiten.authoring.suggest.candidates import sturdiness
from teiten.authoring.suggest.evaluate import Written, matches_of
from teiten.authoring.suggest.link_groups import LinkGroup, link_groups_on
from teiten.authoring.suggest.link_kinds import acting_on, addresses_on, is_leading
from teiten.authoring.suggest.link_selectors import selectors_of
from teiten.authoring.suggest.listed_in_data import rules_in_lists
from teiten.authoring.suggest.names import is_stable
from teiten.authoring.suggest.pager import Pager, leads_on, words_of
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.page.scope import host_of

_LEADING = 10  # points of sturdiness


class _Candidate(NamedTuple):
    rule: Written
    urls: set[str]
    leading: bool = False  # it picks pictures or headings


def rules_for_links(page: Page, urls: set[str]) -> list[Written]:
    """Sturdy rules that select links to these addresses: the closest fit first, and then the sturdiest."""
    return [one.rule for one in _ranked(page, urls)]


def links_by(rule: Written, page: Page) -> list[str]:
    """Where a rule that selects links, or their href, leads."""
    addresses = addresses_on(page)
    found: list[str | None] = []
    for match in matches_of(rule, page):
        if isinstance(match, Element):
            found += [addresses.get(link) for link in match.iter("a", "link")]
        elif isinstance(match, str):
            found.append(page.resolve(match))
    return [url for url in dict.fromkeys(found) if url]


def item_rules(page: Page) -> list[Written]:
    """One rule for each set of links that may be a list page's items, the likeliest first."""
    groups = [group for group in link_groups_on(page) if group.priced or not group.aside]
    rules = [rule for group in groups for rule in rules_for_links(page, group.urls)[:1]]
    for rule in rules_in_lists(page):
        urls = {url for url in links_by(rule, page) if host_of(url) == host_of(page.url)}
        if len({url.partition("?variant=")[0] for url in urls}) > 1 and urls.isdisjoint(acting_on(page)):
            return [*rules, rule] if groups and _shows_the_list(groups[0], urls) else [rule, *rules]
    return rules


def pagination_rule(page: Page) -> Written | None:
    return page.memo(_pagination_rule)


def _shows_the_list(group: LinkGroup, in_data: set[str]) -> bool:
    """Whether these links are the list, and not just the first of the items in the page's data, or a menu."""
    if group.urls.isdisjoint(in_data):
        return group.priced and not group.aside
    return 3 * len(group.urls) > 2 * len(in_data)


def _pagination_rule(page: Page) -> Written | None:
    pager, loose = Pager(page), None
    for urls in pager.ways():
        for rule, found, _ in _ranked(page, urls):
            strays = {url for url in found - urls if not pager.is_page(url)}
            if not strays and 2 * len(found & urls) >= len(urls):
                return rule
            if not loose and len(strays) <= len(urls) + 2 and strays.isdisjoint(pager.items):
                loose = rule
    scripted = (rule for control, name in pager.scripted() for rule in _by_attribute(control, name))
    return next((rule for rule in scripted if 0 < len(links_by(rule, page)) <= 2), loose)


def _ranked(page: Page, urls: set[str]) -> list[_Candidate]:
    present, acting = urls & set(addresses_on(page).values()), acting_on(page) - urls
    safe = [one for one in _candidates(page, urls) if one.urls & urls and one.urls.isdisjoint(acting)]
    safe.sort(key=lambda one: -sturdiness(one.rule) - _LEADING * one.leading)
    return sorted(safe, key=lambda one: -len(one.urls & urls) / (len(one.urls) + len(present)))


def _candidates(page: Page, urls: set[str]) -> Iterator[_Candidate]:
    addresses = addresses_on(page)
    links = [link for link, url in addresses.items() if url in urls]
    leading = set(filter(is_leading, links))
    for css, found in selectors_of(page, urls).items():
        leads = len(urls) > 1 and 2 * len(leading.intersection(found)) > len(urls)
        yield _Candidate({"css": css}, {addresses[link] for link in found}, leads)
    tests = dict.fromkeys([*(test for link in links[:4] + links[-2:] for test in _by_words(link)), ".//img"])
    for rule in ({"xpath": f"//a[{test}]"} for test in tests):
        yield _Candidate(rule, set(links_by(rule, page)))


def _by_words(link: Element) -> Iterator[str]:
    """XPath conditions. A count, as in "Next 20", is left out, since it is smaller before the last page."""
    for words in (one for one in words_of(link) if leads_on(one) and "'" not in one):
        if name := next((name for name in ("aria-label", "title") if link.get(name) == words), None):
            yield f"@{name}='{words}'"
        elif any(image.get("alt") == words for image in link.iter("img")):
            yield f".//img/@alt='{words}'"
        elif re.search(r"\d", words):
            yield " and ".join(f"contains(., '{part}')" for part in re.findall(r"[^\W\d]+", words)) or "false()"
        else:
            yield f"normalize-space()='{words}'"
            yield f"contains(., '{max(words.split(), key=len)}')"


def _by_attribute(control: Element, name: str) -> Iterator[Written]:
    classes = sorted(filter(is_stable, control.get("class", "").split()), key=lambda one: "next" not in one.lower())
    tests = ["@rel='next'"] * (control.get("rel") == "next") + list(_by_words(control))
    tests += [f"contains(@class, '{one}')" for one in classes]
    return ({"xpath": f"//{control.tag!s}[{test}]/@{name}"} for test in (*tests, f"@{name}"))
