"""The style sheets that a page loads."""

import re

from teiten.page.address import resolve
from teiten.page.document import Page
from teiten.page.markup import Element

_IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s;]{1,2000})["']?\s*\)?\s*(?:all|screen)?\s*;""", re.I)


def linked_sheets(page: Page) -> dict[Element, str]:
    """Those for the screen, with their addresses."""
    if page.is_json or page.is_xml:
        return {}
    found = {}
    for link in page.tree.iter("link"):
        kinds = link.get("rel", "").lower().split()
        loaded = "stylesheet" in kinds or ("preload" in kinds and link.get("as") == "style")
        for_paper = link.get("media") == "print" and not link.get("onload")  # a script switches such a one on
        if loaded and "alternate" not in kinds and not for_paper and (url := page.resolve(link.get("href", "#"))):
            found[link] = url
    return {link: url for link, url in found.items() if url != page.url}


def imported_by(sheet: Page) -> list[str]:
    return [url for address in _IMPORT.findall(sheet.text) if (url := resolve(sheet.url, address))]
