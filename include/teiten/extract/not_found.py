"""Recognises a page that says that there is no such page."""

import re

from teiten.extract.text import text_of
from teiten.page.document import Page

_NOT_FOUND = re.compile(
    r"(?:^|error |fehler |erreur )404\b|not (?:be )?found|n.t (?:be )?found|n.t find|(?:does not|doesn.t) exist"
    r"|no longer (?:exists|available)|nicht gefunden|introuvable|non trouvée?|n[oã]o? (?:se ha )?encontrad[oa]"
    r"|non trovat[oa]|niet gevonden|見つかりません|存在しません|不存在|找不到|찾을 수 없",
    re.IGNORECASE,
)


def says_not_found(page: Page) -> bool:
    return any(_NOT_FOUND.search(text_of(heading)) for heading in page.tree.iter("title", "h1"))


def canonical_address(page: Page) -> str | None:
    links = (one.get("href") for one in page.tree.iter("link") if one.get("rel", "").lower() == "canonical")
    return page.resolve(href) if (href := next(links, None)) else None
