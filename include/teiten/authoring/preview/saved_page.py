"""Pages in files, as browsers and editors leave them, and what `teiten extract` reads from them."""

import codecs
import email
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from teiten.config.rule import AUTO_TYPES
from teiten.errors import BodyError, UsageError
from teiten.extract.auto import FIELDS, product, why_this_price
from teiten.extract.shown.cards import declared_addresses
from teiten.output.listing import Listing, Row
from teiten.page.address import normalise
from teiten.page.compression import MAX_CONTENT, decompress
from teiten.page.document import Page
from teiten.text import storable

_MHTML = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?content-type:\s*multipart/related", re.I)
# Chromium and Internet Explorer write the first, and the SingleFile extension the second.
_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+?)(?:\s|-->)")
_NOT_PAGES = {
    b"%PDF-": "a PDF file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
    b"PK\x03\x04": "a zip file",
    b"bplist": "a Safari web archive",
}


def saved_page(path: Path) -> Page:
    """Its address is the one that the file records, or else the file's own."""
    content, content_type, location = _unpacked(path), "", ""
    if _MHTML.match(content.removeprefix(codecs.BOM_UTF8)[:4096]):
        content, content_type, location = _page_in_mhtml(content.removeprefix(codecs.BOM_UTF8), path)
    page = Page(path.absolute().as_uri(), content, content_type)
    if not page.text.strip():
        raise UsageError(f"{path} is empty. Save the page again.")
    page.url = next(filter(None, map(normalise, _recorded_addresses(page, location))), page.url)
    return page


def _unpacked(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_CONTENT + 1)
        content = decompress(content, "gzip" if content.startswith(b"\x1f\x8b") else "")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except BodyError as error:
        raise UsageError(f"Cannot read {path}: {error}.") from None
    for start, kind in _NOT_PAGES.items():
        if content.startswith(start):
            raise UsageError(f"{path} is {kind}. Save the page as HTML or MHTML.")
    return content


def _page_in_mhtml(content: bytes, path: Path) -> tuple[bytes, str, str]:
    for part in email.message_from_bytes(content).walk():
        if "html" in part.get_content_subtype() and isinstance(body := part.get_payload(decode=True), bytes):
            return body, str(part["Content-Type"]), "".join(str(part.get("Content-Location", "")).split())
    raise UsageError(f"{path} is an MHTML file with no page in it. Save the page again.")


def _recorded_addresses(page: Page, location: str) -> Iterator[str]:
    yield location
    yield from _SAVED_FROM.findall(page.text[:4096])
    yield from (f"https:{href}" if href.startswith("//") else href for href in declared_addresses(page))


def extract_products(files: Sequence[str], on_unreadable: Callable[[UsageError], None], why: bool = False) -> Listing:
    """A file that cannot be read keeps its row, so that rows and files still line up."""

    def rows() -> Iterator[Row]:
        for file in files:
            try:
                page = saved_page(Path(file))
                fields, amounts = product(page), why_this_price(page) if why else []
            except UsageError as error:
                on_unreadable(error)
                fields, amounts = dict.fromkeys(FIELDS), []
            yield {"file": storable(file), "fields": fields} | ({"amounts": amounts} if why else {})

    return Listing(["file", *FIELDS, *["amounts"] * why], rows(), types=AUTO_TYPES | {"amounts": "list"})
