"""Addresses as a browser sends them (the WHATWG URL standard)."""

import re
from collections.abc import Sequence
from urllib.parse import quote_from_bytes, unquote

from ada_url import join_url, normalize_url

from teiten.config.encodings import named
from teiten.page.encodings import encode
from teiten.page.masks import is_masked, without_masked_params

MAX_ADDRESS = 8000
_SURROGATE = re.compile("[\ud800-\udfff]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@")
_AS_WRITTEN = bytes(range(0x21, 0x7F)).replace(b"#", b"")


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """The absolute address of a link on a page in this encoding, or None if a crawler cannot ask for it."""
    if not href.isascii():
        href = _with_encoded_query(_SURROGATE.sub("\ufffd", href), named(encoding) or "utf-8")
    try:
        return _sendable(join_url(base, href))
    except ValueError:
        return normalise(href)


def normalise(url: str) -> str | None:
    try:
        return _sendable(normalize_url(url if url.isascii() else _SURROGATE.sub("\ufffd", url)))
    except ValueError:
        return None


def resolve_location(base: str, header: str) -> str | None:
    """For a Location header decoded as Latin-1. Its bytes go back as they came, since their encoding is unknown."""
    return resolve(base, re.sub("[\x80-\xff]", lambda match: f"%{ord(match[0]):02X}", header))


def _sendable(url: str) -> str | None:
    if not url.startswith(("https://", "http://")):
        return None
    url = url.partition("#")[0]
    if is_masked(url):
        url = without_masked_params(url)
    if "@" in url and (credentials := _CREDENTIALS.match(url, url.index("/") + 2)):
        url = url[: credentials.start()] + url[credentials.end() :]
    return url if len(url) <= MAX_ADDRESS else None


def _with_encoded_query(href: str, encoding: str) -> str:
    path, mark, query = href.partition("#")[0].partition("?")
    if encoding.startswith("utf-") or query.isascii():
        return href

    def escaped(match: re.Match[str]) -> str:
        try:
            return quote_from_bytes(encode(match[0], encoding), _AS_WRITTEN)
        except UnicodeEncodeError:
            return f"%26%23{ord(match[0])}%3B"

    return path + mark + _NON_ASCII.sub(escaped, query)


def with_only_params(url: str, names: Sequence[str]) -> str:
    """With no names, all stay."""
    given = [unquote(pair.partition("=")[0]) for pair in url.partition("?")[2].split("&")] if names else []
    wanted = {name.lower() for name in names}
    return without_params(url, [name for name in given if name.lower() not in wanted])


def without_params(url: str, names: Sequence[str]) -> str:
    """A name may end in *. Whatever else the query holds stays as it is written."""
    path, mark, query = url.partition("?")
    if not (mark and names):
        return url
    exact, prefixes = {name.lower() for name in names}, tuple(n[:-1].lower() for n in names if n.endswith("*"))
    pairs = ((pair, unquote(pair.partition("=")[0]).lower()) for pair in query.split("&"))
    kept = [pair for pair, name in pairs if name not in exact and not name.startswith(prefixes)]
    return f"{path}?{'&'.join(kept)}" if kept else path
