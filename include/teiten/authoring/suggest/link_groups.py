"""The sets of like links on a page, ranked by how much they look like a shop's items."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice
from unicodedata import normalize
from urllib.parse import urlsplit

from teiten.authoring.suggest.link_kinds import acting_on, addresses_on, is_leading, is_pictured, place_of
from teiten.authoring.suggest.names import names_of
from teiten.extract.text import text_of
from teiten.extract.types.figures import figures_in
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.page.scope import host_of

_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|pdf)(?:\?|$)", re.I)
_PRICE_NAME = re.compile(r"price|preis|prix|precio|prezzo|prijs|preco|(?<![a-z])(?:cena|pris)", re.I)
_ABOUT_AN_ITEM = re.compile(r"quick[-_]?(?:view|shop|look)|[/=_-](?:reviews?|ratings?)(?:[/?&=._]|$)", re.I)
_MOST_GROUPS = 3
_MOST_IN_A_CARD = 40  # links
_LONGEST_MENU = 30  # more links than this, with no prices, are no likelier to be items


@dataclass(frozen=True)
class LinkGroup:
    """Like links on a page, which may be its items: one address for each."""

    links: dict[str, Element]
    cards: list[Element]  # for each link, the largest element around it that holds no other of them
    priced: bool
    aside: bool
    score: float

    @property
    def urls(self) -> set[str]:
        return set(self.links)


def link_groups_on(page: Page) -> list[LinkGroup]:
    """The likeliest first."""
    return page.memo(_link_groups)


def cards_on(page: Page) -> dict[str, Element]:
    """By the address that each leads to."""
    groups = reversed(link_groups_on(page))
    return {url: card for group in groups for url, card in zip(group.links, group.cards, strict=True)}


def shape_of(url: str) -> str:
    """What the addresses of one kind of page have in common."""
    parts = urlsplit(url)
    folders = parts.path.strip("/").split("/")
    top = re.sub(r".*\d.*", "*", folders[0]) if len(folders) > 1 else ""
    return f"{top} {len(folders)} {sorted(re.findall(r'(?:^|&)([^&=]+)=', parts.query))}"


def _link_groups(page: Page) -> list[LinkGroup]:
    found = (_link_group(links, page) for alike in _alike(page) if (links := _one_for_each(alike, page)))
    joined: list[LinkGroup] = []
    for group in sorted(found, key=lambda group: -group.score):
        for at, other in enumerate(joined):
            if both := _joined(other, group):
                joined[at] = both
                break
        else:
            wanted = len(joined) < _MOST_GROUPS or (group.priced and not any(one.priced for one in joined))
            joined += [group] * (wanted and len(group.links) > 1)
    return joined


def _alike(page: Page) -> Iterator[tuple[Element, ...]]:
    """By address, by markup and by both: items may lie in several folders, and a card's links may look the same."""
    host, acting = host_of(page.url), acting_on(page)
    sets: dict[tuple[object, ...], list[Element]] = defaultdict(list)
    for link, url in addresses_on(page).items():
        if host_of(url) != host or url == page.url or url in acting or _FILE.search(url) or text_of(link).isdecimal():
            continue
        where = (place_of(link, page), *(outer.tag for outer in link.iterancestors()))
        shape, look = shape_of(url), _look(link)
        for likeness in ((shape, look), shape, look):
            sets[where, likeness].append(link)
    return iter(dict.fromkeys(map(tuple, sets.values())))


def _look(link: Element) -> tuple[object, ...]:
    names = (one.get("class", "").split()[:1] for one in (link, *islice(link.iterancestors(), 1)))
    return is_pictured(link), *(re.sub(r"\d+", "", "".join(name)) for name in names)


def _one_for_each(links: tuple[Element, ...], page: Page) -> dict[str, Element]:
    """Without an address that card after card repeats, and without further addresses of one item."""
    addresses = addresses_on(page)
    runs = Counter(url for url, _ in groupby(addresses[link] for link in links))
    urls = [url for url, times in runs.items() if times <= 3]
    first = {addresses[link]: link for link in reversed(links)}
    if _path_tells(urls):
        urls = list({_path(url): url for url in reversed(urls)}.values())[::-1]
    return {url: first[url] for url in urls}


def _path(url: str) -> str:
    return url.partition("?")[0]


def _path_tells(urls: list[str]) -> bool:
    """Whether the path says which item it is, so that the query only tracks, or picks a colour."""
    paths = Counter(map(_path, urls))
    return len(paths) > 1 and max(paths.values()) <= len(urls) / 2 and len(paths) ** 2 >= len(urls)


def _joined(best: LinkGroup, group: LinkGroup) -> LinkGroup | None:
    """If the group is the same items linked again, or more of them in a block of their own."""
    item = _path if _path_tells(list(best.links)) else str
    known = set(map(item, best.links))
    new = {url: card for url, card in zip(group.links, group.cards, strict=True) if item(url) not in known}
    again = 2 * len(new) <= len(group.links)
    more = _more_items(best, new, priced=best.priced and group.priced) if group.aside == best.aside else {}
    if not again and 2 * len(more) <= len(new):
        return None
    links = best.links | {url: group.links[url] for url in more}
    return replace(best, links=links, cards=[*best.cards, *more.values()])


def _more_items(best: LinkGroup, new: dict[str, Element], *, priced: bool) -> dict[str, Element]:
    """Cards of their own, with two signs out of three: prices, like addresses, and a place in the same grid."""
    shapes, cards = set(map(shape_of, best.links)), set(best.cards)
    around = {outer for card in cards for outer in card.iterancestors()}
    grids = {(card.getparent(), card.tag) for card in cards}
    return {
        url: card
        for url, card in new.items()
        if card not in around and _is_outside(card, cards)
        if priced + (shape_of(url) in shapes) + ((card.getparent(), card.tag) in grids and is_pictured(card)) > 1
    }


def _is_outside(element: Element, cards: set[Element]) -> bool:
    return cards.isdisjoint((element, *element.iterancestors()))


def _link_group(links: dict[str, Element], page: Page) -> LinkGroup:
    below = Counter(outer for link in links.values() for outer in link.iterancestors())
    size = len(links)
    cards = [_card(link, below, page, few=size < 4) for link in links.values()]
    prices = sum(page.memo(_is_priced, card) for card in cards)
    priced, pictured = prices / size, sum(map(is_pictured, cards)) / size
    # A card's links to its brand or its reviews are as many as those to the item, but hold no picture or heading.
    leading = sum(map(is_leading, links.values())) / size
    beside = sum(bool(_ABOUT_AN_ITEM.search(url)) for url in links) / size
    first = next(iter(links.values()))
    aside = place_of(first, page) != "main" or next(cards[0].iterancestors("header"), None) is not None
    weight = (size if priced >= 0.5 else min(size, _LONGEST_MENU)) ** 0.5 * (0.15 if aside else 1)
    score = weight * (1 + 6 * priced + pictured + leading) * (1 - beside / 2)
    return LinkGroup(links, cards, priced >= 0.5 and prices > 1, aside, score)


def _card(link: Element, below: Counter[Element], page: Page, *, few: bool) -> Element:
    """A few links do not hem each other in, so their cards end sooner."""
    card, too_large = link, page.memo(_larger_than_cards)
    for outer in islice(link.iterancestors(), 4 if few else 12):
        if below[outer] > 1 or outer in too_large or (few and _stands_in_a_grid(card)):
            break
        card = outer
    return card


def _stands_in_a_grid(element: Element) -> bool:
    others = (*islice(element.itersiblings(), 3), *islice(element.itersiblings(preceding=True), 3))
    return sum(one.tag == element.tag and one.find(".//a") is not None and is_pictured(one) for one in others) > 1


def _larger_than_cards(page: Page) -> set[Element]:
    links = Counter(outer for link in addresses_on(page) for outer in link.iterancestors())
    headings = list(page.tree.iter("h1"))
    titled = (outer for one in headings for outer in one.iterancestors()) if len(headings) < 4 else ()
    crowded = (outer for outer, count in links.items() if count > _MOST_IN_A_CARD)
    return {*page.tree.iter("body", "main"), *titled, *crowded}


def _is_priced(_: Page, card: Element) -> bool:
    text = normalize("NFKC", text_of(card))
    if not re.search(r"\d", text) or _is_price_filter(card, text):
        return False
    named = (one for one in card.iter("*") if _PRICE_NAME.search(f"{names_of(one)} {one.get('itemprop', '')}"))
    return any(re.search(r"\d", text_of(one)) for one in named) or _has_money(text)


def _is_price_filter(card: Element, text: str) -> bool:
    """Such as "Under $20": a link that is little more than an amount."""
    if is_pictured(card) or sum(map(str.isalpha, text)) > 10:
        return False
    return all(_has_money(normalize("NFKC", text_of(link))) for link in card.iter("a"))


def _has_money(text: str) -> bool:
    return any(figure.signs for figure in figures_in(text[:2000])) or bool(re.search(r"\d[,:][-–](?!\d)", text))
