"""Sets up the Fetcher that asks a site's shop, with the site's secrets and limits."""

from collections.abc import Callable
from datetime import date
from functools import partial
from math import inf

from teiten.config.site import Site
from teiten.crawl.discovery.starts import scope_of
from teiten.crawl.download.fetcher import Fetcher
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
    with_values: dict[Role, Callable[[Page], object]] = {"follow": _text_on}
    if reader := page_reader(site):
        with_values["item"] = partial(_values_on, reader, day)
        with_values |= {"list": with_values["item"]} if site.rows else {}
    scope = scope_of(site, day)
    return Fetcher(site.fetch, scope, access, allowed, settings.chromium, permits, site.encoding, with_values)


def _values_on(reader: ItemReader, day: date, page: Page) -> object:
    """Without addresses, which may hold a session."""
    items = reader.read(page, "", day).items
    return [[value for value in item.fields.values() if "://" not in str(value)] for item in items]


def _text_on(page: Page) -> object:
    try:
        return text_of(page.tree)
    except UnreadableError:
        return ""
