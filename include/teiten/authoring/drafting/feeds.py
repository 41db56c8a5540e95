"""Drafts a site of a feed."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from urllib.parse import urlsplit

from teiten.authoring.drafting.result import Draft
from teiten.authoring.drafting.text import heading, noted, when_and_in
from teiten.authoring.suggest.rule_text import rule_text, scalar_text
from teiten.config.address import file_address
from teiten.config.secrets import NoSecrets
from teiten.crawl.download.files import file_response
from teiten.errors import CrawlError, UnreadableError, UsageError
from teiten.extract.feed.cells import Cell
from teiten.extract.feed.columns import meanings_of
from teiten.extract.feed.source import Feed
from teiten.extract.reader import ItemReader
from teiten.extract.sitemaps import read_sitemap
from teiten.net.errors import RequestError
from teiten.page.document import Page
from teiten.pipeline.deployment import Deployment

_ENDING = re.compile(r"\.(?:csv|tsv|txt|xlsx?|jsonl|ndjson|xml|rss|atom|gz|zip)$", re.I)
_MORE = {
    "description": {"column": "description", "type": "multiline"},
    "published": {"column": "published", "type": "date"},
}
_MOST_COLUMNS = 30


def is_named_like_a_feed(address: str) -> bool:
    return _ENDING.search(urlsplit(address).path) is not None


def of_a_file(deployment: Deployment, written: str, name: str) -> Draft:
    if isinstance(deployment.secrets, NoSecrets):
        raise UsageError(f'"{written}" is not an address that begins with http:// or https://.')
    file, root = Path(written).expanduser().absolute(), deployment.settings.root
    if not (file := file.parent.resolve() / file.name).is_relative_to(root.resolve()):
        raise UsageError(f"A feed lies inside the deployment. Copy {written} to {root / 'feeds'}, and name it there.")
    path = file.relative_to(root.resolve()).as_posix()
    try:
        return _draft(deployment, Page.of(file_response(root, file_address(path, date.min))), path, name)
    except (RequestError, UnreadableError) as error:
        raise UsageError(f"Cannot read {written} as a feed: {error}.".replace("..", ".")) from None


def of_a_reply(deployment: Deployment, page: Page, url: str, name: str) -> tuple[Draft | None, bool]:
    """Also whether it may be the way to item pages, as a feed of news or a sitemap is."""
    is_page = page.content.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"<" and not page.is_xml
    if is_page or (page.is_json and not page.json_lines):
        return None, True
    leads_on = len(page.content) < 5_000_000 and bool((sitemap := read_sitemap(page)).pages or sitemap.sitemaps)
    try:
        draft = _draft(deployment, page, url, name)
    except UnreadableError as error:
        if leads_on or not (page.is_xml or is_named_like_a_feed(url)) or "sitemap" in url:
            return None, True
        raise CrawlError(f"Cannot read {url} as a feed: {error}.".replace("..", ".")) from None
    return draft, leads_on and not any(row["fields"].get("price") for row in draft.rows)


def _draft(deployment: Deployment, page: Page, address: str, name: str) -> Draft:
    first = noted(f"feed: {scalar_text(address)}", "its usual columns become the fields, and its ids the key")
    site = deployment.sites.draft(name, first)
    feed = Feed(page, site, day := deployment.today(site))
    is_news = not any(map(feed.columns.usual, ("price", "sale_price", "regular_price", "in_stock")))
    more = {field: rule | {"required": False} for field, rule in _MORE.items() if is_news and feed.columns.usual(field)}
    # A column of a likelier name, which the partner may add, would otherwise give every item another key.
    pinned = {"id": {"column": feed.id_column}} if feed.id_column.lower() not in ("id", "g:id") else {}
    own = [f"  {field}: {rule_text(rule)}" for field, rule in (pinned | more).items()]
    reader = ItemReader(deployment.sites.draft(name, "\n".join([first, "fields:", *own]) if own else first))
    reading, read_from = reader.read(page, page.url, day), dict[str, str]()
    if not reading.items:
        raise UnreadableError(reading.problems[0].message)
    for candidate in reader.candidates(page, page.url, day, lambda _: None):
        cells = ((field, one.match) for field, one in candidate.outcomes.items())
        read_from = {field: cell.column.name for field, cell in cells if isinstance(cell, Cell)} | read_from
    warnings = [one.message for one in reading.problems[:3]]
    if any(price and not price["currency"] for price in (item.fields["price"] for item in reading.items)):
        warnings.append("The feed does not say its currency. Add a line such as currency: EUR.")
    if is_news and not more:
        warnings.append("No column is known to hold a price. Name it, as in price: {column: NAME} under fields.")
    lines = [
        *heading("Drafted by `teiten new`. Check it with `teiten preview`.", warnings),
        first,
        *when_and_in(None),
        "",
    ]
    lines += [*_columns(feed, read_from, own), *(["", "watches: {when: added}"] * bool(more))]
    rows = [
        {"url": item.fields.get("url") or address, "fields": {n: item.fields[n] for n in read_from if n != "url"}}
        for item in reading.items[:5]
    ]
    return Draft(name, "".join(f"{line}\n" for line in lines), rows, warnings)


def _columns(feed: Feed, read_from: dict[str, str], own: list[str]) -> Iterator[str]:
    yield from (noted(f"# {field}", f"is read from {column}") for field, column in read_from.items())
    unread = [
        name for name in feed.names if name.strip() and not (meanings_of(name).keys() - {*_MORE, "size", "colour"})
    ]
    unread = [name for name in unread if name not in read_from.values() and name.isprintable() and len(name) < 60]
    if own or unread:
        yield from ("", "fields:" if own else "# fields:", *own)
    for name in unread[:_MOST_COLUMNS]:
        field = re.sub(r"\W+", "_", name.rpartition(":")[2].lower()).strip("_")
        yield f"#   {scalar_text(field)}: {rule_text({'column': name.strip(), 'required': False})}"
