"""A page that only sends the browser on, by a Refresh header or its <meta>."""

import re

from teiten.model import Response
from teiten.page.document import Page

SMALL = 8192  # a page with content of its own that refreshes is a session timing out, or a slide show
SOON = 5
_ORDER = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)


def refresh_target(response: Response) -> str | None:
    if response.status != 200 or len(response.content) > SMALL:
        return None
    orders, page = [response.headers.get("refresh", "")], Page.of(response)
    if b"refresh" in response.content.lower():
        metas = (meta for meta in page.tree.iter("meta") if meta.get("http-equiv", "").lower() == "refresh")
        orders += [meta.get("content", "") for meta in metas if next(meta.iterancestors("noscript"), None) is None]
    soon = (order[2] for order in map(_ORDER.match, orders) if order and int(order[1]) <= SOON)
    return next((target for target in map(page.resolve, soon) if target and target != response.url), None)
