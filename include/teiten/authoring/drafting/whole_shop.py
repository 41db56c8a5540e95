"""The way from a home page to every product: by a sitemap, a list of them all, or the categories in the menus."""

import re
from dataclasses import replace
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from teiten.authoring.drafting.coverage import stated_by, total_rule
from teiten.authoring.drafting.discovery import Discovery, by_list, by_sitemaps
from teiten.authoring.drafting.menus import MenuLinks, links_to_all, menu_links
from teiten.authoring.drafting.parameters import canonical_of, item_params, params_in, sessions_in
from teiten.authoring.drafting.shop_client import ShopClient
from teiten.authoring.suggest.evaluate import read
from teiten.authoring.suggest.link_groups import link_groups_on
from teiten.authoring.suggest.link_kinds import addresses_on
from teiten.authoring.suggest.links import links_by, pagination_rule
from teiten.config.rule import Rule, css_to_xpath
from teiten.extract.auto import product
from teiten.page.actions import acts
from teiten.page.address import with_only_params, without_params
from teiten.page.document import Page

_MOST_MENU_PAGES = 14
_MOST_LIST_PAGES = 20
_PAGES_OF_A_KIND = 5
_HOME = re.compile(r"/(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:(?:index|default|home)\.\w+)?", re.I)
_PAGE_NUMBER = re.compile(r"p|pg|.*page[dn]?o?|.*offset|start|seite|pagina", re.I)


def is_home(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_HOME.fullmatch(parts.path)) and (not parts.query or "route=common/home" in parts.query)


def whole_shop(visit: ShopClient, url: str) -> Discovery | None:
    """None where the home page leads to no more than it lists itself."""
    home = visit.page(url, "list")
    if pagination_rule(home) and (route := by_list(visit, home)) and total_rule(route.lists, [1] * len(route.lists)):
        return _walked(visit, route, [], list(route.lists))  # it is the catalogue's first page
    if not (mapped := by_sitemaps(visit, url)):
        return _by_list_of_all(visit, home) or _by_menus(visit, url, home)
    mixed = [
        f"The sitemap also lists pages that are no products, such as {page.url}. Narrow links.item_pattern."
        for page in mapped.samples
        if not product(page)["title"]
    ][:1]
    if not (lacking := _lacking(mapped, visit, home)):
        return replace(mapped, doubts=mixed)
    listed, pattern = _by_list_of_all(visit, home) or _by_menus(visit, url, home), mapped.links["item_pattern"]
    if not (listed and all(re.search(pattern, one) for one in listed.urls)):
        return replace(
            mapped, doubts=[f"The sitemap lacks {lacking}, which the shop lists, and may lack more.", *mixed]
        )
    urls, links = list(dict.fromkeys([*listed.urls, *mapped.urls])), listed.links | mapped.links
    return replace(listed, urls=urls, links=links, sitemaps=mapped.addresses, doubts=[*listed.doubts, *mixed])


def _lacking(mapped: Discovery, visit: ShopClient, home: Page) -> str:
    """A product on the home page or in one category that the sitemap does not list."""
    known, pattern = set(map(_last_step, mapped.urls)), re.compile(mapped.links["item_pattern"])
    categories = (visit.page_if_any(kind.urls[-1], "list") for kind in menu_links(home, visit.scope)[:1])
    grids = (link_groups_on(page)[:1] for page in (home, *categories) if page and mapped.read_whole)
    shown = (url for groups in grids for group in groups if group.priced for url in sorted(group.urls))
    lacking = (url for url in shown if pattern.search(url) and _last_step(url) not in known and url in visit.scope)
    # A list may link to a product by another address, which its page then corrects.
    for page in visit.items(list(islice(lacking, 2))):
        if product(page)["price"] and _last_step(canonical_of(page) or page.url) not in known:
            return page.url
    return ""


def _last_step(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]


def _by_list_of_all(visit: ShopClient, home: Page) -> Discovery | None:
    pages = filter(None, (visit.page_if_any(url, "list") for url in links_to_all(home, visit.scope)))
    route = next(filter(None, (by_list(visit, page) for page in pages)), None)
    return route and _walked(visit, route, [], list(route.lists))


def _by_menus(visit: ShopClient, url: str, home: Page) -> Discovery | None:
    route, kinds, lists, left = None, list[MenuLinks](), list[Page](), _MOST_MENU_PAGES
    unread, further = False, set(links_by(rule, home) if (rule := pagination_rule(home)) else ())
    for kind in (one for one in menu_links(home, visit.scope) if not is_home(one.urls[0])):
        if further.intersection(kind.urls):
            continue  # the home page's own next pages
        step = max(len(kind.urls) // _PAGES_OF_A_KIND, 1)
        chosen = kind.urls[::step][: min(_PAGES_OF_A_KIND, left)]
        left, unread = left - len(chosen), unread or not chosen
        pages = list(filter(None, (visit.page_if_any(one, "list") for one in chosen)))
        route = route or next(filter(None, (by_list(visit, page) for page in pages[:3])), None)
        # A product's page may show related ones in the same markup.
        if route and (listing := [page for page in pages if _items_on(route, page) and page.url not in route.urls]):
            kinds.append(kind)
            lists += listing
    if not route:
        return None
    marked = any(kind.marker for kind in kinds)
    starts = [url] * (marked or bool(further and _items_on(route, home))) + [
        kind.urls[0] for kind in kinds if not kind.marker
    ]
    route = replace(route, addresses=starts, menus="in part" if unread and not marked else "whole")
    return _walked(visit, route, kinds, lists)


def _walked(visit: ShopClient, route: Discovery, kinds: list[MenuLinks], seen: list[Page]) -> Discovery:
    """Follows the drafted links as a run would. Each page may show more of the shop's pagination and parameters."""
    pages = {url: visit.page_if_any(url, "list") for url in route.addresses} | {page.url: page for page in seen}
    kept = item_params(visit, [url for page in seen for url in _items_on(route, page)], route.samples)
    while True:
        lists = [page for page in pages.values() if page]
        links = {
            "items": route.links["items"],
            **_more_lists(kinds, lists, kept),
            **_cleaning(route, kinds, lists, kept),
        }
        found = (url for page in lists for url in links_by(links["lists"], page)) if "lists" in links else ()
        cleaned = dict.fromkeys(without_params(url, links.get("drop_params", ())) for url in found)
        waiting = [url for url in cleaned if url not in pages and url in visit.scope and not acts(url)]
        if not waiting or len(pages) >= _MOST_LIST_PAGES:
            break
        pages |= {url: visit.page_if_any(url, "list") for url in waiting[: _MOST_LIST_PAGES - len(pages)]}
    listed = (url for page in lists for url in _items_on(route, page))
    urls = list(dict.fromkeys(with_only_params(url, links.get("item_params", ())) for url in listed))
    stating = [page for page in lists if _items_on(route, page) and not is_home(page.url)]
    total = total_rule(stating, [len(_items_on(route, page)) for page in stating])
    # A count on a home page with menus is the whole shop's, and not that of the few products which it lists.
    if total and not (route.menus and any(read(total, page, "text") for page in lists if is_home(page.url))):
        links["total"] = total
    paged = any(page.memo(pagination_rule) for page in stating)
    doubts = [
        f"{page.url} states {stated:,} products and shows {shown:,}, and no link to the rest was found. If a button"
        " loads them, set fetch.render with load_more."
        for page in (stating if total and not paged else ())
        if (stated := stated_by(total or {}, page) or 0) > (shown := len(_items_on(route, page)))
    ]
    if not (total or paged):
        doubts.append("No list links to a second page. If they have more, add links.lists or {page} in start.")
    whole = not waiting and all(pages.values())
    return replace(route, urls=urls, links=links, lists=lists, read_whole=whole, doubts=doubts[:1])


def _items_on(route: Discovery, page: Page) -> list[str]:
    return links_by(route.links["items"], page)


def _more_lists(kinds: list[MenuLinks], lists: list[Page], of_items: set[str]) -> dict[str, Any]:
    """One rule for the categories and for those links to further pages that are not among them."""
    own = sorted(name for name in of_items - _of_all(kinds) if re.fullmatch(r"\w+", name))
    no_item = "".join(f"[not(contains(@href, '?{name}=') or contains(@href, '&{name}='))]" for name in own)
    paths, paging = [f"//a[contains(@href, '{kind.marker}')]{no_item}" for kind in kinds if kind.marker], []
    for page in lists:
        known = {url for rule in ({"xpath": path} for path in paths) for url in links_by(rule, page)}
        if (written := page.memo(pagination_rule)) and not known.issuperset(links_by(written, page)):
            rule = Rule.model_validate(written)
            paths.append(css_to_xpath(rule.css) if rule.css else rule.xpath or "")
            paging.append(written)
    if len(paths) == len(paging) == 1:
        return {"lists": paging[0]}
    return {"lists": {"xpath": " | ".join(paths)}} if paths else {}


def _of_all(kinds: list[MenuLinks]) -> set[str]:
    """The parameters that a category's address needs: those which most in the menus have."""
    return {
        name
        for kind in kinds
        for name in params_in(kind.urls)
        if 2 * sum(name in params_in([url]) for url in kind.urls) > len(kind.urls) or name.endswith("id")
    }


def _cleaning(route: Discovery, kinds: list[MenuLinks], lists: list[Page], of_items: set[str]) -> dict[str, Any]:
    """A list needs the parameters of the menus' links, and its page number."""
    onward = [link for page in lists if (rule := page.memo(pagination_rule)) for link in links_by(rule, page)]
    links = [url for page in lists for url in addresses_on(page).values()]
    seen = params_in(url for url in links if any(kind.marker and kind.marker in url for kind in kinds))
    seen |= params_in(url for page in lists for url in _items_on(route, page))
    needless = seen - _of_all(kinds) - params_in([*onward, *route.addresses]) - of_items
    dropped = {name for name in needless if not _PAGE_NUMBER.fullmatch(name)} | sessions_in(links)
    found = {"drop_params": sorted(dropped), "item_params": sorted(of_items)}
    return {key: value for key, value in found.items() if value}
