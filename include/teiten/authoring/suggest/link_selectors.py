"""The selectors that may pick a set of links, each with the links that it picks."""

import re
from collections.abc import Iterator
from itertools import islice, product

from teiten.authoring.suggest.link_kinds import addresses_on, is_leading
from teiten.authoring.suggest.names import is_stable
from teiten.authoring.suggest.outline import Outline, SelectorPath, anchors_above, named_steps, steps_of
from teiten.page.document import Page
from teiten.page.markup import Element

Picks = dict[str, list[Element]]

_MOST_LINKS = 24
_MOST_NARROWED = 16
_MOST_PARTS = 12
_SAYS_NOTHING = re.compile(r"rel=\"?(?:nofollow|noopener|noreferrer)")
_PARTS = tuple(
    re.compile(pattern, re.A)
    for pattern in (
        r"(?=(/[A-Za-z][A-Za-z_-]{0,24}/))",
        r"(?<=[?&])[\w-]{3,}=(?=\d{1,4}(?:&|$))",  # a page number, before the rest of a long query
        r"(?<=[?&])[\w-]{3,}=|[?&]\w\w?=",  # p= alone is also the end of group=
        r"[/_-][A-Za-z]{1,12}[_-]?(?=\d)",
        r"(?<![\w-])[A-Za-z][\w-]{0,24}\.(?:php|aspx?|cgi|jsp|html?)\b",
        r"\.html?\b|\?",
        r"(?<=[?&])[\w-]+=[A-Za-z_/-]{3,40}(?=&|$)",
    )
)


def selectors_of(page: Page, urls: set[str]) -> Picks:
    """CSS for links to these addresses, and all the links that each picks."""
    addresses, outline = addresses_on(page), Outline.of(page)
    links = [link for link, url in addresses.items() if url in urls]
    if not links:
        return {}
    paths = dict.fromkeys(path for link in _some(links) for path in _paths(link))
    picks = {str(path): [link for link in outline.select(path) if link in addresses] for path in paths}
    picks |= _narrowed({"a": [link for link in addresses if link.tag == "a"]}, links, page)
    picks |= _by_tags(links, page)
    leading = [link for link in links if is_leading(link)]
    for _ in range(2):
        best = {css: found for css, found in picks.items() if not set(found).isdisjoint(leading)}
        picks |= _narrowed(_too_wide(best, urls, page) | _too_wide(picks, urls, page), links, page)
    return picks


def _some(links: list[Element]) -> list[Element]:
    """The first cards whole, since an even spread could fall in step with the links of a card."""
    return links[:_MOST_LINKS] + links[_MOST_LINKS :: len(links) // _MOST_LINKS + 1]


def _paths(link: Element) -> Iterator[SelectorPath]:
    steps = [step for step in steps_of(link) if step.startswith((str(link.tag), "#"))]
    steps = [step for step in steps if not _SAYS_NOTHING.search(step)]
    yield from (SelectorPath(step) for step in steps if step != link.tag)
    for outer, anchor in anchors_above(link):
        yield from (SelectorPath(step, anchor) for step in steps)
        if outer is link.getparent():
            yield SelectorPath(str(link.tag), anchor, " > ")


def _by_tags(links: list[Element], page: Page) -> Picks:
    """Such as li > div > a, for markup that names nothing."""
    tags = {link: [str(one.tag) for one in (link, *islice(link.iterancestors(), 4))] for link in addresses_on(page)}
    tails = dict.fromkeys(tuple(tags[link][:length]) for length in range(2, 6) for link in _some(links))
    return {
        " > ".join(reversed(tail)): [link for link, above in tags.items() if tuple(above[: len(tail)]) == tail]
        for tail in tails
        if all(re.fullmatch(r"(?!body|html)[a-z][a-z0-9-]*", tag) for tag in tail)
    }


def _too_wide(picks: Picks, urls: set[str], page: Page) -> Picks:
    """Those that miss the fewest addresses and add the fewest. None if a selector adds and misses nothing."""
    addresses = addresses_on(page)
    found = {css: {addresses[link] for link in links} for css, links in picks.items()}
    faults = {css: (-len(led & urls), len(led - urls)) for css, led in found.items()}
    if not faults or min(faults.values()) == (-len(urls & set(addresses.values())), 0):
        return {}
    wide = sorted((css for css in picks if faults[css][1]), key=faults.__getitem__)
    distinct = {tuple(picks[css]): css for css in reversed(wide)}
    return {css: picks[css] for css in sorted(distinct.values(), key=faults.__getitem__)[:_MOST_NARROWED]}


def _narrowed(picks: Picks, wanted: list[Element], page: Page) -> Picks:
    narrowed: Picks = {}
    blocks, own = _blocks_around(wanted, page), set(wanted)
    for css, links in picks.items():
        good, strays = [link for link in links if link in own], [link for link in links if link not in own]
        for test, kept in _tests(links, good, strays) if good else ():
            narrowed[css + test] = kept
        for anchor, inside in blocks.items() if css != "a" else ():
            if anchor not in css.split() and len(kept := _inside(css, links, anchor, inside, page)) < len(links):
                narrowed[f"{anchor} {css}"] = kept
        if good and strays and " " not in css:
            narrowed |= {f"{cards} {css}": kept for cards, kept in _unmarked(links, good, strays[0])}
    return narrowed


def _unmarked(links: list[Element], good: list[Element], stray: Element) -> Iterator[tuple[str, list[Element]]]:
    """Cards without the class that sets a stray's card apart, as in .card:not(.sponsored)."""
    usual = {name for link in good for outer in link.iterancestors() for name in _classes(outer)}
    for outer in stray.iterancestors():
        names = list(filter(is_stable, _classes(outer)))
        shared, marks = [name for name in names if name in usual], [name for name in names if name not in usual]
        for name, mark in product(shared[:1], marks[:2]):
            kept = [link for link in links if any(_is_without(one, name, mark) for one in link.iterancestors())]
            yield f".{name}:not(.{mark})", kept


def _is_without(element: Element, name: str, mark: str) -> bool:
    return name in _classes(element) and mark not in _classes(element)


def _classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def _inside(css: str, links: list[Element], anchor: str, inside: set[Element], page: Page) -> list[Element]:
    """The links that the selector still picks with the anchor before it, which has to be above its first step."""
    first, _, rest = css.partition(" ")
    if not rest:
        return [link for link in links if link in inside]
    starts = set(Outline.of(page).select(SelectorPath(first, anchor)))
    return [link for link in links if not starts.isdisjoint(link.iterancestors())]


def _blocks_around(links: list[Element], page: Page) -> dict[str, set[Element]]:
    """The named blocks around the middle one of the links, however far up, and the links that each holds."""
    outline = Outline.of(page)
    around = (one for one in links[len(links) // 2].iterancestors() if one.tag not in ("body", "html"))
    anchors = (step for one in around for step in (*named_steps(one)[:2], *["main"] * (one.tag == "main")))
    return {step: set(outline.select(SelectorPath("a", step))) for step in islice(anchors, 20) if " " not in step}


def _tests(links: list[Element], good: list[Element], strays: list[Element]) -> Iterator[tuple[str, list[Element]]]:
    """What the wanted links have and the strays lack, or the other way round."""
    for part in _shared_parts(good):
        yield f'[href*="{part}"]', [link for link in links if part in link.get("href", "")]
    if not strays:
        return
    if all(link.find(".//img") is not None for link in good):
        yield ":has(img)", [link for link in links if link.find(".//img") is not None]
    for part in _parts_to_shun(strays):
        if not any(part in link.get("href", "") for link in good):
            yield f':not([href*="{part}"])', [link for link in links if part not in link.get("href", "")]
    for step in named_steps(strays[0])[:3]:
        if step[0] == "." and not any(step[1:] in _classes(link) for link in good):
            yield f":not({step})", [link for link in links if step[1:] not in _classes(link)]


def _parts_to_shun(strays: list[Element]) -> list[str]:
    """Of a few strays only the top folder and the parameters count, since the rest may be one item's name."""
    href = _without_host(strays[0])
    parts = [part for part in _shared_parts(strays[:1]) if part[-1] in "=?" or href.startswith(part)]
    many = len({link.get("href") for link in strays}) > 3
    return list(dict.fromkeys([*(_shared_parts(strays) if many else ()), *parts]))


def _shared_parts(links: list[Element]) -> list[str]:
    """Folders, parameters and file names that nearly all their addresses hold."""
    hrefs = list(map(_without_host, links))
    some = (hrefs[0], hrefs[len(hrefs) // 2])
    parts = dict.fromkeys(part for pattern in _PARTS for href in some for part in pattern.findall(href))
    return [part for part in parts if sum(part in href for href in hrefs) >= 0.75 * len(hrefs)][:_MOST_PARTS]


def _without_host(link: Element) -> str:
    return re.sub(r"\A(?:https?:)?//[^/]*", "", link.get("href", ""))
