"""Reads a sitemap, an index of them, an RSS or Atom feed, a list of addresses, or a robots.txt's Sitemap lines."""

import re
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from teiten.errors import BodyError
from teiten.page.compression import decompress
from teiten.page.document import Page
from teiten.page.feed.packing import GZIP
from teiten.page.markup import Element

_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)(?![\w-])[^>]*?(/?)>")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?\]\]>)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S)
_LINE = re.compile(r"(sitemap\s*:\s*)?(https?://\S+)(?:\s+#.*)?", re.I)
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")


class Sitemap(NamedTuple):
    """The pages and the further sitemaps that one sitemap names."""

    pages: list[str]
    sitemaps: list[str]
    fault: str = ""  # why it may not list all that it should


def read_sitemap(page: Page) -> Sitemap:
    """Goes by the content, since servers label sitemaps anyhow."""
    try:
        packed = page.content.startswith(GZIP)
        text = Page(page.url, decompress(page.content, "gzip") if packed else page.content).text
    except BodyError as error:
        return Sitemap([], [], str(error))
    content = text.encode()
    if not (root := _ROOT.search(content)):
        written = [] if text.lstrip().startswith("<") else text.splitlines()
        lines = [match.groups() for line in written if (match := _LINE.fullmatch(line.strip()))]
        pages, sitemaps = [url for named, url in lines if not named], [url for named, url in lines if named]
        return Sitemap(pages, sitemaps, "" if lines else "it is not a sitemap")
    # From the root on, so that no DOCTYPE is read; and an unescaped & is a common slip that would cut an address.
    content = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", content[root.start() :])
    whole = root[2] or re.search(rb"</(?:\w+:)?%s\s*>" % root[1], content[-100_000:])
    found = Sitemap([], [], "" if whole else "it is cut short")
    try:
        for _, entry in etree.iterparse(BytesIO(content), tag=_ENTRIES, recover=True, huge_tree=True):
            if address := _address_of(entry):
                (found.sitemaps if str(entry.tag).endswith("sitemap") else found.pages).append(address)
            entry.clear()
    except etree.XMLSyntaxError as error:
        return found._replace(fault=f"it is not XML ({error.msg})")
    return found


def _address_of(entry: Element) -> str:
    links = (link for link in entry.iterchildren("{*}link") if link.get("rel", "alternate") == "alternate")
    written = (link.get("href") or link.text or "" for link in links if not link.get("hreflang"))
    return (entry.findtext("{*}loc") or next(written, "")).strip()
