"""A page: its bytes, and the text, tree and links that a browser makes of them."""

import codecs
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Self, TypeVar

from teiten.errors import UnreadableError
from teiten.model import Response
from teiten.page.address import resolve
from teiten.page.charset import encoding_of
from teiten.page.data import attribute_json, embedded_json, json_lines, whole_json
from teiten.page.encodings import decode
from teiten.page.limits import check_size
from teiten.page.markup import Element, parse
from teiten.page.xml import Prologue, parse_xml

T = TypeVar("T")
_PROLOGUE_WITHIN = 32 * 1024


class Page:
    """A response as text, as a tree and as JSON.

    Each part is worked out when first asked for. Threads that race to one get equal answers, so there is no lock.

    functools.cached_property is avoided because on Python 3.11 it holds one lock for all pages.
    """

    __slots__ = (
        "_base",
        "_data",
        "_encoding",
        "_memo",
        "_text",
        "_tree",
        "content",
        "content_type",
        "data_limit",
        "given_encoding",
        "url",
    )

    def __init__(self, url: str, content: bytes, content_type: str = "", encoding: str | None = None) -> None:
        """`encoding` is the site file's, which counts unless the bytes are UTF-8."""
        self.url = url
        self.content = content
        self.content_type = content_type
        self.given_encoding = encoding
        self._encoding: str | None = None
        self._text: str | None = None
        self._tree: Element | None = None
        self._data: list[Any] | None = None
        self._memo: dict[Hashable, Any] = {}
        self._base: str | None = None
        self.data_limit = ""
        """Why `data` is not all that the scripts hold, if it is not."""

    @classmethod
    def of(cls, response: Response) -> "Page":
        return cls(response.url, response.content, response.content_type, response.encoding)

    @property
    def encoding(self) -> str:
        """Its WHATWG name, such as "utf-8" or "shift_jis"."""
        if self._encoding is None:
            self._encoding = encoding_of(self.content, self.content_type, self.given_encoding)
        return self._encoding

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = decode(self.content, self.encoding).removeprefix("\ufeff")
        return self._text

    @property
    def tree(self) -> Element:
        if self._tree is None:
            self.memo(_within_limits)
            if self.is_xml:
                self._tree = self.memo(_as_xml)[0]
            else:
                as_it_is = self.encoding == "utf-8"
                self._tree = parse(self.content.removeprefix(codecs.BOM_UTF8) if as_it_is else self.text.encode())
        return self._tree

    @property
    def data(self) -> list[Any]:
        """The JSON documents that the page is or holds."""
        if self._data is None:
            self.memo(_within_limits)
            whole = [self.json_lines] if self.json_lines else whole_json(self.text)
            self._data, self.data_limit = (whole, "") if whole else embedded_json(self.tree)
        return self._data

    def all_data(self) -> Iterator[Any]:
        """And then, only if that is not enough, the JSON in its attributes."""
        yield from self.data
        if not self.is_json:
            yield from self.memo(_in_attributes)

    @property
    def is_json(self) -> bool:
        return self.content[:100].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[")

    @property
    def is_xml(self) -> bool:
        return self.memo(_is_xml)

    @property
    def json_lines(self) -> list[Any]:
        """The documents of a reply that has one on each line."""
        return self.memo(_as_lines)[0] if self.is_json else []

    def must_be_readable(self) -> None:
        """Raises UnreadableError if parsing the page would take too much memory, or would give only a part of it."""
        self.memo(_within_limits)
        if fault := self.memo(_as_xml)[1] if self.is_xml else self.is_json and self.memo(_as_lines)[1]:
            raise UnreadableError(fault)

    def memo(self, work_out: Callable[..., T], *given: Hashable) -> T:
        """For what several rules need of one page. It is worked out from the page and what is `given`."""
        if (key := (work_out, *given)) not in self._memo:
            self._memo[key] = work_out(self, *given)
        found: T = self._memo[key]
        return found

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """What `memo` holds points back here, so the tree would wait for the collector, with many others."""
        self._memo.clear()

    def resolve(self, href: str) -> str | None:
        if self._base is None:
            declared = next((base for element in self.tree.iter("base") if (base := element.get("href"))), "")
            self._base = resolve(self.url, declared, self.encoding) or self.url
        return resolve(self._base, href, self.encoding)


def _within_limits(page: Page) -> None:
    check_size(page.content)


def _is_xml(page: Page) -> bool:
    if page.content[:15].lower().startswith((b"<!doctype html", b"<html", b"{", b"[")):
        return False
    beginning = decode(page.content[:_PROLOGUE_WITHIN], page.encoding).removeprefix("\ufeff")
    return Prologue(beginning).is_xml(page.content_type)


def _as_xml(page: Page) -> tuple[Element, str]:
    try:
        return parse_xml(page.text), ""
    except UnreadableError as error:
        return parse(b""), str(error)


def _as_lines(page: Page) -> tuple[list[Any], str]:
    return json_lines(page.text, page.content_type)


def _in_attributes(page: Page) -> list[Any]:
    return attribute_json(page.tree)
