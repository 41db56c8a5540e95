"""A list page's links to its other pages, told from those that sort it, filter it or change its size."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from teiten.authoring.suggest.link_groups import link_groups_on
from teiten.authoring.suggest.link_kinds import acting_on, addresses_on, place_of
from teiten.authoring.suggest.names import names_of
from teiten.extract.paging import MORE_WORDS, NEXT_WORDS, PREVIOUS_WORDS
from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.page.scope import host_of

_NEXT = re.compile(rf"\W*(?:{NEXT_WORDS})\W*", re.I)
_MORE = re.compile(rf"\W*(?:{MORE_WORDS})\W*|[›»>→⟩❯▶►≫＞ ]+", re.I)
_PREVIOUS = re.compile(rf"\W*(?:{PREVIOUS_WORDS})\W*|[‹«<←⟨❮◀◄≪＜ ]+", re.I)
_NEXT_NAME = re.compile(r"(?<![a-z])(?<!prev[-_])next(?![a-z]|[-_]?(?:day|link-|image))|[a-z]Next|Next\b|nextpage")
_MORE_NAME = re.compile(r"(?:load|show|view)[-_]?more|infinite|(?:arrow|chevron|angle)[-_]?right", re.I)
_PREVIOUS_NAME = re.compile(r"(?<![a-z])prev(?:ious)?(?![a-z]|[-_]?next)", re.I)
_DISABLED = re.compile(r"(?:^|[ _-])disabled(?: |$)")
_PAGER_NAME = re.compile(r"pagin|pager|paging|pagena|page[-_]?(?:num|link|item|nav)|pages(?![a-z])", re.I)
_PAGE_WORDS = r"page|pagina|seite|strona|strana|stranka|sida|side|sivu|sayfa|oldal|pg|pag|p"
_PAGE_PARAMETER = re.compile(
    rf"(?:.*[_.\[-])?(?:(?:cur|current|product|list)?(?:{_PAGE_WORDS})[_-]?(?:d|n|no|nr|num|number|index|id)?|pno|pn|cp"
    r"|offset|start|(?:start|begin)[_-]?(?:index|at|row)?|skip|from|cursor|after)(?:_\d+)?\]?",
    re.I,
)
_PAGE_IN_PATH = re.compile(rf"[/_,;-](?:{_PAGE_WORDS})[/_=,:-]?(\d{{1,4}})(?=[/.]|$)", re.I)
_OTHER_VIEW = re.compile(
    r"limit|size|per[_-]?page|count|rows|show|disp|view|sort|order|dir$|mode$|col(?:umn)?s$|rating|stars|filter", re.I
)
_NUMBER = re.compile(
    r"\W*(?:(?:go to )?(?:page|seite|p[áa]gina|strona)\s*)?(\d{1,4})\s*(?:ページ目?|페이지|页)?\W*", re.I
)
_HOLDERS = ("a", "button", "div", "span", "li", "nav", "ul")
_ADDRESS_ATTRIBUTE = re.compile(r"data-(?:[a-z]+-)*(?:href|url|link|next|next-?page)")


class Pager:
    """The ways from a page to the rest of its list."""

    def __init__(self, page: Page) -> None:
        self._page = page
        groups = link_groups_on(page)[:1]
        self.items = {url for one in groups if one.priced or not one.aside for url in one.urls}
        self._cards = {card for one in groups if one.priced for card in one.cards}
        self._links = {link: url for link, url in addresses_on(page).items() if self._may_turn(link, url)}
        self.numbered = {url for link, url in self._links.items() if self._is_numbered(link, url)}
        self._series = set(map(_masked, self.numbered))
        self._dead = {url for link, url in addresses_on(page).items() if _is_disabled(link)} - set(self._links.values())

    def ways(self) -> Iterator[set[str]]:
        """Sets of addresses, the best to follow first. A bare "Next" may lead to another category, so it is last."""
        ahead = {link: url for link, url in self._links.items() if not self._leads_back(link, url)}
        said = {url for link, url in ahead.items() if link.tag == "a" and _says_next(link)}
        declared = {url for link, url in ahead.items() if "next" in link.get("rel", "").split()}
        more = {url for link, url in ahead.items() if _says_more(link) and self._turns(url)}
        turning = {url for url in said if self._turns(url) and not self._jumps(url)}
        beyond = {url for url in said | more if self._turns(url)}
        pages = set(filter(self.is_page, self._links.values()))
        yield from filter(None, (turning & declared, turning, declared, pages | beyond, said))

    def is_page(self, url: str) -> bool:
        """Whether it is this page or another of its list, as the pager writes them."""
        numbered = _masked(url) in self._series and _page_number(url) is not None and not self._is_other_view(url)
        return url == self._page.url or url in self.numbered or (numbered and url not in self._dead)

    def scripted(self) -> Iterator[tuple[Element, str]]:
        """Controls for the next page whose address is in a data attribute, and that attribute."""
        for one in self._page.tree.iter(*_HOLDERS):
            for name in filter(_ADDRESS_ATTRIBUTE.fullmatch, one.keys()):
                written = one.get(name, "")
                url = self._page.resolve(written) if re.search(r"[/?]", written) else None
                if not url or not self._may_turn(one, url) or self._leads_back(one, url):
                    continue
                if self._turns(url) and ("next" in name or _says_next(one) or _says_more(one)):
                    yield one, name

    def _may_turn(self, link: Element, url: str) -> bool:
        page = self._page
        if url == page.url or host_of(url) != host_of(page.url) or url in acting_on(page) or _is_disabled(link):
            return False
        if url in self.items and (self._cards or _page_number(url) is None):
            return False
        return self._cards.isdisjoint(link.iterancestors()) and not self._is_other_view(url)

    def _is_other_view(self, url: str) -> bool:
        own = parse_qsl(urlsplit(self._page.url).query)
        changed = [name for name, value in parse_qsl(urlsplit(url).query) if (name, value) not in own]
        views = [name for name in changed if _OTHER_VIEW.search(name)]
        if not views or _page_number(url) not in (None, _page_number(self._page.url)):
            return False
        return views == changed and urlsplit(url).path == urlsplit(self._page.url).path

    def _turns(self, url: str) -> bool:
        names = (name for name, _ in parse_qsl(urlsplit(url).query))
        by_cursor = any(re.search(r"cursor|after|token", name, re.I) for name in names)
        return url in self.numbered or by_cursor or _page_number(url) not in (None, _page_number(self._page.url))

    def _jumps(self, url: str) -> bool:
        """In some pagers "Next" leads to the next ten pages."""
        numbers = set(map(_page_number, self.numbered)) - {None}
        return len(numbers) > 2 and _page_number(url) not in numbers

    def _leads_back(self, link: Element, url: str) -> bool:
        number, own = _page_number(url), _page_number(self._page.url)
        if number is not None and own is not None and number <= own:
            return True
        if number is None and place_of(link, self._page) == "promoted":
            return True
        return any(map(_PREVIOUS.fullmatch, words_of(link))) or bool(_PREVIOUS_NAME.search(link.get("class", "")))

    def _is_numbered(self, link: Element, url: str) -> bool:
        """Pages are numbered in a row, which page sizes are not, and filters by number do not say "page"."""
        if not (found := _NUMBER.fullmatch(text_of(link))):
            return False
        number, paged = int(found[1]), _page_number(url)
        if paged == number:
            return True
        query = parse_qsl(urlsplit(url).query)
        if any(value == str(number) and _OTHER_VIEW.search(name) for name, value in query):
            return False
        around = list(islice(link.iterancestors(), 3))
        beside = next((numbers for numbers in map(_numbers_in, around) if len(numbers) > 1), {number})
        if number != 2 and beside.isdisjoint({number - 1, number + 1}):
            return False
        if paged is not None or any(_PAGER_NAME.search(names_of(one)) for one in (link, *around)):
            return True
        in_address = re.search(rf"(?<!\d){number}(?!\d)", url.split("/", 3)[3])
        return bool(in_address) and min(beside) <= 2 and len(beside) < 20 and place_of(link, self._page) != "promoted"


def words_of(link: Element) -> list[str]:
    """What it says to a reader, or to a screen reader."""
    labels = (link.get("aria-label"), link.get("title"), *(image.get("alt") for image in link.iter("img")))
    return [words for words in (text_of(link), *labels) if words and len(words) < 60]


def leads_on(words: str) -> bool:
    return bool(_NEXT.fullmatch(words) or _MORE.fullmatch(words))


def _is_disabled(link: Element) -> bool:
    near = (link, *islice(link.iterancestors(), 1))
    return link.get("aria-disabled") == "true" or any(_DISABLED.search(one.get("class", "")) for one in near)


def _says_next(link: Element) -> bool:
    return bool(_NEXT_NAME.search(_names_around(link))) or any(map(_NEXT.fullmatch, words_of(link)))


def _says_more(link: Element) -> bool:
    return bool(_MORE_NAME.search(_names_around(link))) or any(map(_MORE.fullmatch, words_of(link)))


def _names_around(link: Element) -> str:
    """Its own, its icon's and those of a parent that holds nothing else."""
    parent = link.getparent()
    near = [link, *islice(link.iterdescendants("*"), 2), *([parent] if parent is not None and len(parent) == 1 else [])]
    return " ".join([link.get("rel", ""), link.get("data-testid", ""), *map(names_of, near)])


def _numbers_in(element: Element) -> set[int]:
    return {int(number) for text in islice(element.itertext(), 200) for number in re.findall(r"\b\d{1,4}\b", str(text))}


def _page_number(url: str) -> int | None:
    """Or the offset, where the list is paged by that."""
    parts = urlsplit(url)
    values = [value for name, value in parse_qsl(parts.query) if _PAGE_PARAMETER.fullmatch(name)]
    numbers = (value for value in (*values, *_PAGE_IN_PATH.findall(parts.path)) if re.fullmatch(r"\d{1,6}", value))
    return next(map(int, numbers), None)


def _masked(url: str) -> str:
    return re.sub(r"\d+", "0", url)
