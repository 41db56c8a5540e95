"""A home page's menus: which links lead to categories."""

import re
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import urlsplit

from teiten.authoring.drafting.parameters import sessions_in
from teiten.authoring.suggest.link_groups import link_groups_on
from teiten.authoring.suggest.link_kinds import acting_on, addresses_on
from teiten.extract.text import text_of
from teiten.page.actions import is_personal
from teiten.page.address import without_params
from teiten.page.document import Page
from teiten.page.scope import CrawlScope

_LISTS = re.compile(r"categor|kategor|catalog|collection|shop|store|products|list|department", re.I)
_ALL = re.compile(
    "all products|alle (?:produkte|artikel|producten)|tous les produits|todos (?:los productos|os produtos)"
    "|tutti i prodotti|全商品(?:一覧)?|(?:すべて|全て)の商品",
    re.I,
)
_NO_LISTS = re.compile(
    r"currenc|search|contact|about|blog|news|privacy|terms|information|help|faq|feed|\.(?:pdf|jpe?g|png)$"
)


@dataclass(frozen=True)
class MenuLinks:
    """Links of one kind."""

    marker: str  # what each of their addresses holds; empty if there is only their place in a menu
    urls: list[str]


def menu_links(home: Page, scope: CrawlScope) -> list[MenuLinks]:
    """The likeliest to lead to categories first."""
    cards = (card for group in link_groups_on(home) if group.priced for card in group.cards)
    addresses = addresses_on(home)
    others = {addresses.get(link) for card in cards for link in card.iter("a")} | acting_on(home)
    others -= {url for link, url in addresses.items() if next(link.iterancestors("nav"), None) is not None}
    sessions = sorted(sessions_in(addresses.values()))
    kinds: dict[str, list[str]] = defaultdict(list)
    for url in dict.fromkeys(without_params(one, sessions) for one in addresses.values() if one not in others):
        rest = url.split("/", 3)[3]
        if url in scope and rest and not (is_personal(url) or _NO_LISTS.search(rest)):
            kinds[_marker(url)].append(url)
    found = [MenuLinks(marker, urls) for marker, urls in kinds.items() if marker and len(urls) > 1]
    found += [MenuLinks("", [url]) for marker, urls in kinds.items() if not marker or len(urls) == 1 for url in urls]
    return sorted(found, key=lambda one: (not _LISTS.search(one.urls[0].split("/", 3)[3]), -len(one.urls)))


def links_to_all(home: Page, scope: CrawlScope) -> list[str]:
    named = (link for link in home.tree.iter("a") if _ALL.fullmatch(text_of(link)))
    urls = [url for url in dict.fromkeys(home.resolve(one.get("href") or "#") for one in named) if url and url in scope]
    urls = [without_params(url, sorted(sessions_in(urls))) for url in urls]
    return urls if len(urls) == 1 else []  # each of several is all of one category


def _marker(url: str) -> str:
    parts = urlsplit(url)
    if route := re.search(r"(?:^|&)((?:route|controller|main_page|mode)=[\w/.]+)", parts.query):
        return route[1]
    if named := re.search(r"(?:^|&)(\w*cat\w*=)", parts.query):
        return named[1]
    folders = parts.path.strip("/").split("/")[:-1]
    last = max((number for number, folder in enumerate(folders[:3], 1) if _LISTS.search(folder)), default=1)
    marker = "/".join(folders[:last])
    return f"/{marker}/" if re.fullmatch(r"[\w/.-]+", marker, re.A) else ""
