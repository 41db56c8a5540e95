"""The way from an address to a shop's items: a list and its further pages, a sitemap, or the page itself."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal
from urllib.parse import urlsplit

from teiten.authoring.drafting.result import AN_EXAMPLE, RUN_SCRIPTS
from teiten.authoring.drafting.shop_client import ShopClient
from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.link_groups import cards_on, link_groups_on
from teiten.authoring.suggest.links import item_rules, links_by, pagination_rule, rules_for_links
from teiten.errors import CrawlError
from teiten.extract.auto import product, visible_price
from teiten.extract.sitemaps import read_sitemap
from teiten.extract.structured import schema_values
from teiten.extract.text import text_of
from teiten.page.actions import is_personal
from teiten.page.address import resolve
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.page.scope import origin

SAMPLES = 5
_GOLDEN_RATIO = 0.618
_TELLING = re.compile(r"^(?:del|s|ins|strike)$|sale|sold|stock|price|badge|through|discount|range", re.I)
_MOST_SITEMAPS = 8
_MOST_PATTERNS = 3
_MOST_PAGES_TRIED = 30
_NOT_OF_PRODUCTS = re.compile(r"cat|tag|brand|collection|taxonom|user|author|blog|image", re.I)
_PRODUCT_WORDS = re.compile(r"product|item|goods|shohin|produ[ik]t|artikel|detail|/d?p/", re.I)


class NoItemsError(CrawlError):
    """The page came whole, and leads to no product."""


@dataclass(frozen=True)
class Discovery:
    """How a drafted site reaches its items."""

    key: str  # the site file's: start, sitemaps or pages
    addresses: list[str]
    urls: list[str]  # of the items that were seen listed
    samples: list[Page]
    links: dict[str, Any] = field(default_factory=dict)
    lists: Sequence[Page] = ()
    menus: Literal["", "whole", "in part"] = ""  # how far a home page's menus are followed
    read_whole: bool = False  # `urls` are all that the lists or sitemaps lead to
    sitemaps: Sequence[str] = ()  # that are read beside the lists
    doubts: Sequence[str] = ()  # that it reaches every product, and only those


def find_discovery(visit: ShopClient, url: str, *, taught: bool) -> Discovery:
    """`taught` accepts items whose price cannot be found, since examples say what to read."""
    page = visit.page(url, "list")
    is_sitemap = not read_sitemap(page).fault
    if not is_sitemap and _is_item(page):
        return Discovery("pages", [url], [url], [page])
    fallback = None
    for route in () if is_sitemap else _through_lists(visit, url, page):
        if _are_products(route.samples):
            return route
        group = next((group for group in link_groups_on(page) if route.urls[0] in group.urls), None)
        if route.samples and group and not group.aside and (taught or group.priced):
            fallback = fallback or route
    if fallback:
        return fallback
    if not is_sitemap and (product(page)["price"] or (taught and not _looks_scripted(page))):
        return Discovery("pages", [url], [url], [page])
    for sitemap in [url] if is_sitemap else _usual_sitemaps(url):
        for route in _through_sitemap(visit, sitemap):
            if _are_products(route.samples) or (taught and route.samples):
                return route
    raise _no_items(visit, url, page)


def by_sitemaps(visit: ShopClient, url: str) -> Discovery | None:
    """Leaves enough of a draft's requests for the menus."""
    routes = (route for one in _usual_sitemaps(url) if visit.asked < 20 for route in _through_sitemap(visit, one))
    return next((route for route in routes if _are_products(route.samples)), None)


def by_list(visit: ShopClient, page: Page) -> Discovery | None:
    priced = any(group.priced for group in link_groups_on(page))
    if _is_item(page) or not (priced or any("json" in rule for rule in item_rules(page))):
        return None
    return next((route for route in _through_lists(visit, page.url, page) if _are_products(route.samples)), None)


def of_pages(visit: ShopClient, urls: list[str]) -> Discovery:
    """The first few are read, and the rest are taken on trust."""
    pages = {url: visit.page_if_any(url, "item") for url in urls[:_MOST_PAGES_TRIED]}
    others = [url for url, page in pages.items() if not (page and product(page)["title"] and _is_no_list(page))]
    if not (samples := [page for url, page in pages.items() if page and url not in others]):
        raise visit.refusal or CrawlError(f"{urls[0]} is neither a home page nor a product's. Give it to `teiten new`.")
    kept = [url for url in urls if url not in others]
    doubts = [f"{url} is left out: it {'is no product page' if pages[url] else 'did not arrive'}." for url in others]
    return Discovery("pages", kept, kept, samples[: 2 * SAMPLES], doubts=doubts)


def _usual_sitemaps(url: str) -> list[str]:
    return [f"{origin(url)}/robots.txt", f"{origin(url)}/sitemap.xml"]


def _is_item(page: Page) -> bool:
    """Whether it has a price of its own, as against those on its cards."""
    groups = [group for group in link_groups_on(page) if group.priced]
    found, visible = product(page), visible_price(page)
    if not (found["title"] and found["price"]):
        return False
    if visible and any(not set(group.cards).isdisjoint([visible[0], *visible[0].iterancestors()]) for group in groups):
        return False
    if all(group.aside for group in groups):
        return bool(groups or schema_values(page, "price") or found["in_stock"] is not None)
    if not (visible or found["sku"]) and any(len(group.cards) >= 8 and not group.aside for group in groups):
        return False  # a category that describes itself as a product, with the lowest of its prices
    return not pagination_rule(page) and bool(schema_values(page, "price") or (visible and found["sku"]))


def _are_products(samples: list[Page]) -> bool:
    return 2 * sum(product(page)["price"] is not None and _is_no_list(page) for page in samples) > len(samples)


def _is_no_list(page: Page) -> bool:
    return _is_item(page) or not any(group.priced and not group.aside for group in link_groups_on(page))


def _through_lists(visit: ShopClient, url: str, page: Page) -> Iterator[Discovery]:
    onward = pagination_rule(page)
    further = [link for link in links_by(onward, page) if link != page.url] if onward else []
    second = visit.page_if_any(further[-1], "list") if further else None
    lists = [page, second] if second else [page]
    if onward and second and set(links_by(onward, second)) <= {page.url, *further}:  # it may only ever find page 2
        later = pagination_rule(second)
        onward = later if later and set(links_by(later, page)) & set(further) else onward
    for rule in item_rules(page):
        if second and not links_by(rule, second):  # the rule holds on to something that only the first page has
            others = rules_for_links(page, set(links_by(rule, page)))
            rule = next((other for other in others[:20] if links_by(other, second)), rule)
        urls = list(dict.fromkeys(link for one in lists for link in links_by(rule, one) if link in visit.scope))
        if urls:
            links: dict[str, Written | str] = {"items": rule, **({"lists": onward} if onward else {})}
            yield Discovery("start", [url], urls, _sample(visit, urls, lists), links, lists)


def _through_sitemap(visit: ShopClient, address: str) -> Iterator[Discovery]:
    groups: dict[str, list[str]] = defaultdict(list)
    listed, unread = _listed_in(visit, address)
    for url in listed:
        groups[_pattern_for(url)].append(url)
    likely = sorted(groups, key=lambda pattern: (not _PRODUCT_WORDS.search(pattern), -len(groups[pattern])))
    for pattern in likely[:_MOST_PATTERNS]:
        urls = groups[pattern]
        yield Discovery(
            "sitemaps", [address], urls, _sample(visit, urls), {"item_pattern": pattern}, read_whole=not unread
        )


def _listed_in(visit: ShopClient, address: str) -> tuple[list[str], bool]:
    """Also says whether sitemaps that may list products are left unread."""

    def rank(url: str) -> int:
        name = urlsplit(url).path.rpartition("/")[2]
        return 2 if _NOT_OF_PRODUCTS.search(name) else 0 if _PRODUCT_WORDS.search(name) else 1

    waiting, listed, best = [address], list[str](), 2
    for _ in range(_MOST_SITEMAPS):
        if waiting and rank(waiting[0]) <= best and (page := visit.page_if_any(waiting.pop(0), "sitemap")):
            sitemap = read_sitemap(page)
            pages, parts = (
                [url for one in written if (url := resolve(page.url, one)) and url in visit.scope]
                for written in (sitemap.pages, sitemap.sitemaps)
            )
            listed += (url for url in pages if urlsplit(url).path != "/" and not is_personal(url))
            waiting = sorted([*parts, *waiting], key=rank)
            # Sitemaps that are named for products make the others needless, and with nothing found any will do.
            best = 0 if pages and not rank(page.url) else min(best, 1) if listed else 2
    return list(dict.fromkeys(listed)), any(rank(url) <= best for url in waiting)


def _pattern_for(url: str) -> str:
    folders = urlsplit(url).path.strip("/").split("/")[:-1]
    named = [folder for folder in folders if _PRODUCT_WORDS.search(f"/{folder}/") and not re.search(r"\d", folder)]
    if named:
        return f"/{re.escape(named[0])}/."
    top = [re.escape(folder) for folder in folders[:1] if not re.search(r"\d", folder)]
    return f"//[^/]+/{'/'.join([*top, *['[^/]+'] * (len(folders) + 1 - len(top))])}/?$"


def _sample(visit: ShopClient, urls: list[str], lists: Sequence[Page] = ()) -> list[Page]:
    """One of each look of card first, since items on sale or sold out are what rules get wrong.

    The rest are spread unevenly over the list, so as not to fall in step with it. A few stand by for those that fail.
    """
    cards = {url: card for page in lists for url, card in cards_on(page).items()}
    looks = {_look(cards[url]): url for url in reversed(urls) if url in cards}
    spread = (urls[int(step * _GOLDEN_RATIO % 1 * len(urls))] for step in range(2 * SAMPLES))
    chosen = dict.fromkeys([*sorted(looks.values(), key=urls.index)[: SAMPLES - 1], *spread, *urls])
    return list(islice(visit.items(list(chosen)[: SAMPLES + 3]), SAMPLES))


def _look(card: Element) -> frozenset[str]:
    names = (name for part in card.iter("*") for name in (str(part.tag), *part.get("class", "").split()))
    return frozenset(name for name in names if _TELLING.search(name))


def _looks_scripted(page: Page) -> bool:
    return page.tree.find(".//script") is not None and len(text_of(page.tree)) < max(300, len(page.content) // 200)


def _no_items(visit: ShopClient, url: str, page: Page) -> CrawlError:
    if visit.refusal:
        return CrawlError(f"{url} lists pages, but none that could be read is an item. {visit.refusal}")
    said = f"Found no links to items on {url}, and no sitemap that lists any."
    if _looks_scripted(page):
        return CrawlError(f"{said} The page seems to be built by scripts: try again, and have {RUN_SCRIPTS}.")
    return NoItemsError(f"{said} Give the address of a page that lists items, or {AN_EXAMPLE} such as price=1,980.")
