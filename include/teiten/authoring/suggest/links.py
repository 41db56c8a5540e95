"""Rules for links: to addresses that are known, and with no hints to a list page's items and further pages."""

import re
from collections.abc import Iterator
from posixpath import commonpath

from teiten.authoring.suggest.candidates import sturdiness
from teiten.authoring.suggest.evaluate import Written, matches_of
from teiten.authoring.suggest.link_groups import addresses_on, link_groups_on
from teiten.authoring.suggest.outline import Outline, SelectorPath, anchors_above, named_steps, steps_of
from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element

_MOST_LINKS = 60
_FOLDER = re.compile(r"\A(?:(?:https?:)?//[^/]*)?(?:([^?#]*)/(?=[^/?#]))?.*", re.S)
_NEXT_NAME = re.compile(r"(?<![a-z])next(?![a-z])|[a-z]Next|nextpage")
_NEXT_TEXT = re.compile(
    r"\W*(?:next(?: page)?|(?:load|show) more|older|weiter|nächste(?: seite)?|(?:page )?suivante?|siguiente|successiva"
    r"|avanti|volgende|próxima|następna|nästa|次へ?|次のページへ?|次の\d+件|もっと見る)\W*|[›»>＞→]",
    re.I,
)


def rules_for_links(page: Page, urls: set[str]) -> list[Written]:
    """Sturdy rules that select links to these addresses: the closest fit first, and then the sturdiest."""
    present = urls & set(addresses_on(page).values())
    fits = [(rule, 2 * len(found & urls) / (len(found) + len(present))) for rule, found in _candidates(page, urls)]
    fits.sort(key=lambda fit: (-fit[1], -sturdiness(fit[0])))
    return [rule for rule, fit in fits if fit]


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
    groups = (group for group in link_groups_on(page) if group.priced or not group.aside)
    return [rule for group in groups for rule in rules_for_links(page, group.urls)[:1]]


def pagination_rule(page: Page) -> Written | None:
    links = {link: url for link, url in addresses_on(page).items() if url != page.url}
    items = next((group.urls for group in link_groups_on(page)), set())
    numbered = {url for link, url in links.items() if _is_numbered(link, url)} - items
    onward = {url for link, url in links.items() if _is_next(link)} - items
    for urls in (onward & numbered or onward, numbered):
        for rule in rules_for_links(page, urls)[:1]:
            if len(found := set(links_by(rule, page))) <= 2 * len(urls | numbered) + 2 and not found & items:
                return rule
    return None


def _is_next(link: Element) -> bool:
    parent = link.getparent()
    names = f"{link.get('rel', '')} {link.get('class', '')} {link.get('id', '')}"
    names += f" {parent.get('class', '')}" if parent is not None and len(parent) == 1 else ""
    words = (text_of(link), link.get("aria-label", ""), link.get("title", ""))
    return bool(_NEXT_NAME.search(names)) or any(map(_NEXT_TEXT.fullmatch, words))


def _is_numbered(link: Element, url: str) -> bool:
    number, rest = text_of(link), url.split("/", 3)[3]
    if not (number.isascii() and number.isdecimal() and len(number) < 5):
        return False
    return bool(re.search(rf"(?<!\d){number}(?!\d)|(?:offset|start|from|skip)=\d", rest))


def _candidates(page: Page, urls: set[str]) -> Iterator[tuple[Written, set[str]]]:
    addresses, outline = addresses_on(page), Outline.of(page)
    links = [link for link, url in addresses.items() if url in urls]
    some = links[:: len(links) // _MOST_LINKS + 1]
    for path in dict.fromkeys(path for link in some for path in _paths(link)):
        yield {"css": str(path)}, {addresses[link] for link in outline.select(path) if link in addresses}
    for rule in _by_address_or_words(links) if links else ():
        yield rule, set(links_by(rule, page))


def _paths(link: Element) -> Iterator[SelectorPath]:
    steps = [step for step in steps_of(link) if step.startswith((str(link.tag), "#"))]
    yield from (SelectorPath(step) for step in steps if step != link.tag)
    for outer, anchor in anchors_above(link):
        yield from (SelectorPath(step, anchor) for step in steps)
        if outer is link.getparent():
            yield SelectorPath(str(link.tag), anchor, " > ")


def _by_address_or_words(links: list[Element]) -> Iterator[Written]:
    hrefs = [link.get("href", "") for link in links]
    folder = commonpath([_FOLDER.sub(r"\1", href).strip("./") for href in hrefs])
    parameters = set.intersection(*(set(re.findall(r"[?&]([\w-]+=)", href)) for href in hrefs))
    parts = [f"/{folder}/"] * bool(re.fullmatch(r"[\w/-]+", folder))
    scopes = ["", *(f"{anchor} " for _, anchor in anchors_above(links[0]))]
    for part in (*parts, *sorted(parameters)):
        yield from ({"css": f'{scope}a[href*="{part}"]'} for scope in scopes)
    for outer, anchor in anchors_above(links[0]):
        inner = next(links[0].iterancestors("h2", "h3", "h4"), None)
        if inner is not None and outer in inner.iterancestors() and named_steps(outer):
            yield {"css": f"{anchor} {inner.tag!s} a"}
    for link in links[:4]:
        for test, words in (("normalize-space()", text_of(link)), ("@aria-label", link.get("aria-label", ""))):
            if _NEXT_TEXT.fullmatch(words) and "'" not in words:
                yield {"xpath": f"//a[{test}='{words}']"}
    yield {"xpath": "//a[.//img]"}
