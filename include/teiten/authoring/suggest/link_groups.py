"""The sets of like links on a page, ranked by how much they look like a shop's items."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from urllib.parse import urlsplit

from teiten.authoring.suggest.names import is_aside
from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element

_MONEY = re.compile(r"[$£€¥￥₹₩]\s?\d|\d\s?(?:円|€|kr\b|zł|Kč|EUR|USD|CHF)|(?:EUR|USD|GBP|CHF) ?\d")
_NO_ITEM = re.compile(
    r"(?<![a-z])(?:cart|basket|wishlist|compare|login|logout|account|checkout|favou?rites?)(?:[/?=.]|$)"
    r"|add[-_]?to[-_]?(?:cart|wish)|\.(?:jpe?g|png|gif|webp|pdf)$",
    re.I,
)
_MOST_GROUPS = 3


@dataclass(frozen=True)
class LinkGroup:
    """Links of one shape on a page, which may be its items."""

    urls: set[str]
    cards: list[Element]  # for each link, the largest element around it that holds no other of them
    priced: bool
    aside: bool
    score: float


def addresses_on(page: Page) -> dict[Element, str]:
    """Each link, and where it leads."""
    return page.memo(_addresses)


def link_groups_on(page: Page) -> list[LinkGroup]:
    """The likeliest first."""
    return page.memo(_link_groups)


def cards_on(page: Page) -> dict[str, Element]:
    """By the address that each leads to."""
    addresses = addresses_on(page)
    return {
        addresses[link]: card
        for group in reversed(link_groups_on(page))
        for card in reversed(group.cards)
        for link in card.iter("a")
        if addresses.get(link) in group.urls
    }


def shape_of(url: str) -> str:
    """What the addresses of one kind of page have in common."""
    parts = urlsplit(url)
    folders = parts.path.strip("/").split("/")
    top = re.sub(r".*\d.*", "*", folders[0]) if len(folders) > 1 else ""
    return f"{top} {len(folders)} {sorted(re.findall(r'([^&=]+)=', parts.query))}"


def _addresses(page: Page) -> dict[Element, str]:
    links = (link for link in page.tree.iter("a", "link") if link.tag == "a" or link.get("rel") == "next")
    written = ((link, link.get("href", "").strip()) for link in links)
    return {link: url for link, href in written if href[:1] not in ("", "#") and (url := page.resolve(href))}


def _link_groups(page: Page) -> list[LinkGroup]:
    host = _host(page.url)
    groups: dict[tuple[object, ...], dict[Element, str]] = defaultdict(dict)
    for link, url in addresses_on(page).items():
        if _host(url) == host and url != page.url and not _NO_ITEM.search(url) and not text_of(link).isdecimal():
            groups[is_aside(link), shape_of(url), *(outer.tag for outer in link.iterancestors())][link] = url
    ranked = sorted((_link_group(links) for links in groups.values()), key=lambda group: -group.score)
    joined: list[LinkGroup] = []
    for group in ranked:
        at = next((n for n, other in enumerate(joined) if _belongs(group, other)), None)
        if at is not None:
            best = joined[at]
            joined[at] = LinkGroup(
                best.urls | group.urls, best.cards + group.cards, best.priced, best.aside, best.score
            )
        elif len(group.urls) > 1:
            joined.append(group)
    return joined[:_MOST_GROUPS]


def _belongs(group: LinkGroup, other: LinkGroup) -> bool:
    """The same items linked again, or more of them in a block of their own."""
    shapes = {shape_of(url) for url in (min(group.urls), min(other.urls))}
    more = group.priced and other.priced and group.aside == other.aside and len(shapes) == 1
    return group.urls <= other.urls or (more and set(group.cards).isdisjoint(other.cards))


def _link_group(links: dict[Element, str]) -> LinkGroup:
    first = {url: link for link, url in reversed(links.items())}
    below = Counter(outer for link in first.values() for outer in link.iterancestors())
    cards = [_card(link, below) for link in first.values()]
    priced = sum(bool(_MONEY.search(text_of(card))) for card in cards) / len(cards)
    pictured = sum(next(card.iter("img"), None) is not None for card in cards) / len(cards)
    # A card's links to its brand or its reviews are as many as those to the item, but hold no picture or heading.
    leading = sum(map(_leads, first.values())) / len(cards)
    aside = is_aside(cards[0]) or next(cards[0].iterancestors("header"), None) is not None
    score = len(cards) ** 0.5 * (1 + 6 * priced + pictured + leading) * (0.1 if aside else 1)
    return LinkGroup(set(first), cards, priced >= 0.5, aside, score)


def _card(link: Element, below: Counter[Element]) -> Element:
    card = link
    for outer, _ in zip(link.iterancestors(), range(4), strict=False):
        if below[outer] > 1 or outer.tag in ("body", "main") or outer.find(".//h1") is not None:
            break
        card = outer
    return card


def _leads(link: Element) -> bool:
    headings = ("h2", "h3", "h4")
    return next(link.iter("img", *headings), None) is not None or next(link.iterancestors(*headings), None) is not None


def _host(url: str) -> str:
    return urlsplit(url).netloc.removeprefix("www.")
