"""Reads a sitemap, an index of them, a plain list of addresses, or the Sitemap lines of a robots.txt."""

import re
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from teiten.errors import BodyError
from teiten.page.compression import decompress
from teiten.page.document import Page

_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex)\b[^>]*?(/?)>")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?\]\]>)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S)
_LINE = re.compile(r"^[ \t]*(sitemap[ \t]*:[ \t]*)?(https?://\S+)[ \t]*\r?$", re.I | re.M)


class Sitemap(NamedTuple):
    """The pages and the further sitemaps that one sitemap names."""

    pages: list[str]
    sitemaps: list[str]
    fault: str = ""  # why it may not list all that it should


def read_sitemap(page: Page) -> Sitemap:
    """Goes by the content, since servers label sitemaps anyhow."""
    try:
        packed = page.content.startswith(b"\x1f\x8b")
        text = Page(page.url, decompress(page.content, "gzip") if packed else page.content).text
    except BodyError as error:
        return Sitemap([], [], str(error))
    content = text.encode()
    if not (root := _ROOT.search(content)):
        lines = [] if text.lstrip().startswith("<") else _LINE.findall(text)
        pages, sitemaps = [url for named, url in lines if not named], [url for named, url in lines if named]
        return Sitemap(pages, sitemaps, "" if lines else "it is not a sitemap")
    # From the root on, so that no DOCTYPE is read; and an unescaped & is a common slip that would cut an address.
    content = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", content[root.start() :])
    whole = root[2] or re.search(rb"</(?:\w+:)?%s\s*>" % root[1], content[-100_000:])
    found = Sitemap([], [], "" if whole else "it is cut short")
    try:
        for _, entry in etree.iterparse(BytesIO(content), tag=("{*}url", "{*}sitemap"), recover=True, huge_tree=True):
            if address := (entry.findtext("{*}loc") or "").strip():
                (found.sitemaps if str(entry.tag).endswith("sitemap") else found.pages).append(address)
            entry.clear()
    except etree.XMLSyntaxError as error:
        return found._replace(fault=f"it is not XML ({error.msg})")
    return found
