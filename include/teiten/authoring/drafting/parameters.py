"""Which parameters of a shop's links tell its items apart, and which say nothing of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import parse_qsl, urlsplit

from teiten.authoring.drafting.shop_client import ShopClient
from teiten.extract.auto import product
from teiten.page.address import with_only_params
from teiten.page.document import Page

_SESSION = re.compile(r"\w*sess(?:ion)?_?id|session|oscsid|zenid|xtcsid|force_sid|utm_\w+", re.I)
_SETTING = re.compile("lang|locale|curr|store|route|controller|variant", re.I)
_LEAST_SESSION = 16  # characters in the value of a parameter `sid`, which may also be a shop's number


def params_in(urls: Iterable[str]) -> set[str]:
    return set(_values_in(urls))


def sessions_in(urls: Iterable[str]) -> set[str]:
    """And parameters that track."""
    return {
        name
        for name, values in _values_in(urls).items()
        if _SESSION.fullmatch(name) or (name.lower() == "sid" and min(map(len, values)) >= _LEAST_SESSION)
    }


def canonical_of(page: Page) -> str | None:
    links = (link for link in page.tree.iter("link") if link.get("rel") == "canonical")
    return next((page.resolve(link.get("href", "")) for link in links), None)


def item_params(visit: ShopClient, urls: Sequence[str], samples: Sequence[Page]) -> set[str]:
    """Those of the items' canonical addresses, or else those without which a sample is no longer the same page."""
    stated = {url: page for page in samples if (url := canonical_of(page))}
    same_paths = all(urlsplit(url).path == urlsplit(page.url).path for url, page in stated.items())
    if same_paths and len(stated) == len(samples) > 1:
        return params_in(stated) - sessions_in(stated)
    values = _values_in(urls)
    kept = set(values) - sessions_in(urls)
    # The one with most values is taken to name the item. A session may stand in for one that chooses a language.
    doubted = sorted(kept, key=lambda name: (len(values[name]), name))[:-1]
    for name in [name for name in doubted if not _SETTING.match(name)][:3]:
        tried = [page for page in samples if name in params_in([page.url])][:2]
        others = (visit.page_if_any(with_only_params(page.url, sorted(kept - {name})), "list") for page in tried)
        if tried and all(other and product(other) == product(page) for page, other in zip(tried, others, strict=True)):
            kept.remove(name)
    return kept


def _values_in(urls: Iterable[str]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for url in urls:
        for name, value in parse_qsl(urlsplit(url).query, keep_blank_values=True):
            found[name].add(value)
    return found
