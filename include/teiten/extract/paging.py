"""What a list page says about its list: which links turn the page, and how many items there are in all."""

import re
from collections.abc import Iterator
from itertools import islice

from teiten.page.document import Page
from teiten.page.markup import Element

_NAMED = re.compile(r"next|prev|pagin|pager|paging|page-?(?:num|link|item|nav)|(?:load|show)[-_]?more", re.I)
_WORDS = re.compile(
    r"[\W\d_]*(?:(?:page|next|prev\w*|older|newer|last|first|(?:load|show) more|weiter|nächste|suivante?|siguiente"
    r"|seguinte|próxim[ao]|successiv[ao]|avanti|volgende|[次前]\w{0,8}|もっと見る|[下上]一[页頁]|다음)[\W\d_]*){0,2}",
    re.I,
)
_NUMBER = re.compile(r"\d{1,3}(?:[,.'’ \xa0\u202f]\d{3})+(?!\d)|\d+")


def paging_links(page: Page) -> Iterator[str]:
    """As they are written."""
    return (href for link in page.tree.iter("a", "link") if (href := link.get("href")) and _turns_the_page(link))


def _turns_the_page(link: Element) -> bool:
    around = (link, *islice(link.iterancestors(), 2))
    if any(_NAMED.search(one.get(name, "")) for one in around for name in ("rel", "class", "aria-label")):
        return True
    text = "".join(link.itertext()).strip()
    return 0 < len(text) < 30 and _WORDS.fullmatch(text) is not None


def total_in(text: str) -> int | None:
    """The largest number, as in "1 to 24 of 1,204 results"."""
    figures = (re.sub(r"\D", "", number) for number in _NUMBER.findall(text))
    return max((int(one) for one in figures if len(one) < 10), default=None)
