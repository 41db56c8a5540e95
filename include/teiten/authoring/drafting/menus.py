"""A home page's menus: which links lead to categories, and which parameters of the shop's links say nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from teiten.authoring.suggest.link_groups import link_groups_on
from teiten.extract.text import text_of
from teiten.page.actions import is_personal
from teiten.page.document import Page
from teiten.page.scope import CrawlScope

_LISTS = re.compile(r"categor|kategor|catalog|collection|shop|store|products|list|department", re.I)
_ALL = re.compile(
    "all products|alle (?:produkte|artikel|producten)|tous les produits|todos (?:los productos|os produtos)"
    "|tutti i prodotti|全商品(?:一覧)?|(?:すべて|全て)の商品",
    re.I,
)
_NO_LISTS = re.compile(r"search|contact|about|blog|news|privacy|terms|information|help|faq|feed|\.(?:pdf|jpe?g|png)$")


@dataclass(frozen=True)
class MenuLinks:
    """Links of one kind."""

    marker: str  # what each of their addresses holds; empty if there is only their place in a menu
    urls: list[str]


def menu_links(home: Page, scope: CrawlScope) -> list[MenuLinks]:
    """The likeliest to lead to categories first."""
    featured = {url for group in link_groups_on(home) if group.priced for url in group.urls}
    kinds: dict[str, list[str]] = defaultdict(list)
    for url in dict.fromkeys(links_on(home)):
        rest = url.split("/", 3)[3]
        if url in scope and rest and url not in featured and not (is_personal(url) or _NO_LISTS.search(rest)):
            kinds[_marker(url)].append(url)
    found = [MenuLinks(marker, urls) for marker, urls in kinds.items() if marker and len(urls) > 1]
    found += [MenuLinks("", [url]) for marker, urls in kinds.items() if not marker or len(urls) == 1 for url in urls]
    return sorted(found, key=lambda one: (not _LISTS.search(one.urls[0].split("/", 3)[3]), -len(one.urls)))


def links_to_all(home: Page, scope: CrawlScope) -> list[str]:
    named = (link for link in home.tree.iter("a") if _ALL.fullmatch(text_of(link)))
    urls = [url for url in dict.fromkeys(home.resolve(one.get("href") or "#") for one in named) if url and url in scope]
    return urls if len(urls) == 1 else []  # each of several is all of one category


def links_on(page: Page) -> list[str]:
    return [url for link in page.tree.iter("a") if (url := page.resolve(link.get("href") or "#"))]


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


def params_in(urls: Iterable[str]) -> set[str]:
    return {name for url in urls for name, _ in parse_qsl(urlsplit(url).query, keep_blank_values=True)}


def canonical_params(samples: Sequence[Page]) -> set[str] | None:
    """Those of the items' canonical addresses. None if the shop does not give each item one, on its own path."""
    links = ((page, link) for page in samples for link in page.tree.iter("link") if link.get("rel") == "canonical")
    stated = {url: page for page, link in links if (url := page.resolve(link.get("href", "")))}
    same_paths = all(urlsplit(url).path == urlsplit(page.url).path for url, page in stated.items())
    return params_in(stated) if same_paths and len(stated) == len(samples) > 1 else None
