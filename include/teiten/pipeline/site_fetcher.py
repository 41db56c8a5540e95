"""Sets up the Fetcher that asks a site's shop, with the site's secrets and limits."""

from collections.abc import Callable
from datetime import date
from functools import partial
from math import inf

from teiten.config.site import Site
from teiten.crawl.discovery.starts import scope_of
from teiten.crawl.download.fetcher import Fetcher
from teiten.crawl.download.login.proof import ValueReaders
from teiten.errors import UnreadableError
from teiten.extract.reader import ItemReader, page_reader
from teiten.extract.text import text_of
from teiten.model import Role
from teiten.net.address_policy import AddressPolicy
from teiten.page.document import Page
from teiten.pipeline.credentials import credentials_for
from teiten.pipeline.deployment import Deployment


def fetcher_for(deployment: Deployment, site: Site, day: date, allowed: float = inf) -> Fetcher:
    settings, access = deployment.settings, credentials_for(deployment, site)
    permits = AddressPolicy(settings.allow_private).permits if site.public_only else None
    scope, with_values = scope_of(site, day), _value_readers(site, day)
    root = settings.root if site.feed else None
    return Fetcher(site.fetch, scope, access, allowed, settings.chromium, permits, site.encoding, with_values, root)


def _value_readers(site: Site, day: date) -> ValueReaders:
    """For the pages that hold what may differ for a visitor: prices and stock or, on a site with neither, anything."""
    sources = [(rule, rule.from_) for rule in site.fields.values()]
    sources += [(rule, site.variants.from_) for rule in site.variants.fields.values()] if site.variants else []
    sources += [(rule, "follow") for rule, _ in sources] if site.variants and site.variants.pages else []
    telling = {source for rule, source in sources if rule.type in ("price", "stock")} or {"page"}
    readers: dict[Role, Callable[[Page], object]] = {"follow": _text_on} if "follow" in telling else {}
    if "page" in telling and (reader := page_reader(site)):
        readers["item"] = partial(_values_on, reader, day)
        readers |= {"list": readers["item"]} if site.rows else {}
    return readers


def _values_on(reader: ItemReader, day: date, page: Page) -> object:
    """Without addresses, which may hold a session."""
    items = reader.read(page, "", day).items
    return [[value for value in item.fields.values() if "://" not in str(value)] for item in items]


def _text_on(page: Page) -> object:
    try:
        return text_of(page.tree)
    except UnreadableError:
        return ""
