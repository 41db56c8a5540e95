"""A page: its bytes, and the text, tree and links that a browser makes of them."""

import codecs
from collections.abc import Callable
from typing import Any, TypeVar

from teiten.model import Response
from teiten.page.address import resolve
from teiten.page.charset import encoding_of
from teiten.page.data import embedded_json, whole_json
from teiten.page.encodings import decode
from teiten.page.limits import check_size
from teiten.page.markup import Element, parse

T = TypeVar("T")


class Page:
    """A response as text, as a tree and as JSON.

    Each part is worked out when first asked for. Threads that race to one get equal answers, so there is no lock.

    functools.cached_property is avoided because on Python 3.11 it holds one lock for all pages.
    """

    __slots__ = ("_base", "_data", "_encoding", "_given", "_memo", "_text", "_tree", "content", "content_type", "url")

    def __init__(self, url: str, content: bytes, content_type: str = "", encoding: str | None = None) -> None:
        """`encoding` is the site file's, which counts unless the bytes are UTF-8."""
        self.url = url
        self.content = content
        self.content_type = content_type
        self._given = encoding
        self._encoding: str | None = None
        self._text: str | None = None
        self._tree: Element | None = None
        self._data: list[Any] | None = None
        self._memo: dict[Callable[..., Any], Any] = {}
        self._base: str | None = None

    @classmethod
    def of(cls, response: Response) -> "Page":
        return cls(response.url, response.content, response.content_type, response.encoding)

    @property
    def encoding(self) -> str:
        """Its WHATWG name, such as "utf-8" or "shift_jis"."""
        if self._encoding is None:
            self._encoding = encoding_of(self.content, self.content_type, self._given)
        return self._encoding

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = decode(self.content, self.encoding).removeprefix("\ufeff")
        return self._text

    @property
    def tree(self) -> Element:
        if self._tree is None:
            self.check_size()
            as_it_is = self.encoding == "utf-8"
            self._tree = parse(self.content.removeprefix(codecs.BOM_UTF8) if as_it_is else self.text.encode())
        return self._tree

    @property
    def data(self) -> list[Any]:
        """The JSON documents that the page is or holds."""
        if self._data is None:
            self.check_size()
            self._data = whole_json(self.text) or embedded_json(self.tree)
        return self._data

    def check_size(self) -> None:
        """Raises UnreadableError if parsing the page would take too much memory."""
        self.memo(_within_limits)

    def memo(self, work_out: Callable[["Page"], T]) -> T:
        """For what several rules need of one page."""
        if work_out not in self._memo:
            self._memo[work_out] = work_out(self)
        found: T = self._memo[work_out]
        return found

    def resolve(self, href: str) -> str | None:
        if self._base is None:
            declared = next((base for element in self.tree.iter("base") if (base := element.get("href"))), "")
            self._base = resolve(self.url, declared, self.encoding) or self.url
        return resolve(self._base, href, self.encoding)


def _within_limits(page: Page) -> None:
    check_size(page.content)
