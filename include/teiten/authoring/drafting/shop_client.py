"""The few requests that a draft needs, sent as the deployment's crawls would send them."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from pydantic import ValidationError

from teiten.config.mistakes import explain
from teiten.config.secrets import NoSecrets
from teiten.config.site import Site
from teiten.config.yaml_file import YamlValues
from teiten.crawl.download.fetcher import Fetcher
from teiten.crawl.download.source import status_text
from teiten.errors import CrawlError
from teiten.model import Request, Role
from teiten.net.address_policy import AddressPolicy
from teiten.net.connections import Permits
from teiten.net.errors import RequestError
from teiten.page.actions import acts
from teiten.page.document import Page
from teiten.page.scope import CrawlScope
from teiten.pipeline.credentials import credentials_for
from teiten.pipeline.deployment import Deployment

log = logging.getLogger(__name__)
MAX_PAGES = 50
_REFUSALS = (401, 403, 429, 451)
Asking = Callable[[str], None]
"""Is told each address before it is asked for."""


def logged(url: str) -> None:
    log.info("Reading %s", url)


class ShopClient:
    """Gets the pages that a draft needs. Asks for each page once."""

    def __init__(self, fetcher: Fetcher, scope: CrawlScope, delay: float, asking: Asking) -> None:
        self._fetcher, self.scope, self.delay, self._asking = fetcher, scope, delay, asking
        self._pages: dict[Request, Page | CrawlError] = {}
        self._headers: dict[str, Mapping[str, str]] = {}
        self.refusal: CrawlError | None = None  # of the last item that could not be had

    @property
    def asked(self) -> int:
        return len(self._pages)

    def page(self, url: str, role: Role) -> Page:
        return self.reply(Request(url), role)

    def reply(self, request: Request, role: Role) -> Page:
        if request not in self._pages:
            if self._pages and acts(request.url):
                raise CrawlError(f"{request.url} is not asked for, since it acts on a cart, a list or an account.")
            if self.asked >= MAX_PAGES:
                raise CrawlError(f"A draft asks for at most {MAX_PAGES} pages.")
            self._pages[request] = self._ask(request, role)
        if isinstance(answer := self._pages[request], CrawlError):
            raise answer
        return answer

    def header(self, page: Page, name: str) -> str:
        return next((value for key, value in self._headers[page.url].items() if key.lower() == name.lower()), "")

    def page_if_any(self, url: str, role: Role) -> Page | None:
        try:
            return self.page(url, role)
        except CrawlError as error:
            self.refusal = error if role == "item" else self.refusal
            return None

    def items(self, urls: Sequence[str]) -> Iterator[Page]:
        """Those that can be had, each asked for only when it is wanted."""
        return filter(None, (self.page_if_any(url, "item") for url in urls))

    def _ask(self, request: Request, role: Role) -> Page | CrawlError:
        self._asking(url := request.url)
        try:
            response = self._fetcher.get(request, role)
        except RequestError as error:
            return CrawlError(f"Cannot read {url}: {error}.")
        if response.status in _REFUSALS:
            advice = "If you have its leave, set fetch.user_agent or the access that it asks for in _defaults.yaml."
            return CrawlError(f"The shop refuses {url}: {status_text(response)}. {advice}")
        if response.status >= 300:
            return CrawlError(f"Cannot read {url}: {status_text(response)}. Check the address in a browser.")
        self._headers[(page := Page.of(response)).url] = response.headers
        return page


@contextmanager
def shop_client(
    deployment: Deployment, url: str, render: bool, asking: Asking = logged, *, feed: bool = False
) -> Iterator[ShopClient]:
    site, scope = _bare_site(deployment, url, render), CrawlScope([url])
    access, permits = credentials_for(deployment, site), _permits(deployment, url)
    settings = deployment.settings
    fetch = site.fetch.model_copy(update={"timeout": max(site.fetch.timeout, 600 * feed)})
    feeds_in = settings.root if feed else None
    with Fetcher(fetch, scope, access, chromium=settings.chromium, permits=permits, feeds_in=feeds_in) as fetcher:
        yield ShopClient(fetcher, scope, site.fetch.delay, asking)


def _permits(deployment: Deployment, url: str) -> Permits | None:
    """Whoever is not trusted with the secrets, as in the web pages, is not trusted with the private network."""
    if not isinstance(deployment.secrets, NoSecrets):
        return None
    reach = AddressPolicy(deployment.settings.allow_private)
    if why := reach.why_not(url):  # through a proxy, this is the only check
        raise CrawlError(why)
    return reach.permits


def _bare_site(deployment: Deployment, url: str, render: bool) -> Site:
    """There is no site file yet, so only the defaults say how to fetch."""
    merged = YamlValues({"fetch": {"render": "true"}} if render else {}).over(deployment.sites.defaults())
    bare = {"name": "new", "pages": url, "fields": {"title": "//h1"}, "fetch": merged.values.get("fetch", {})}
    try:
        return Site.model_validate(bare)
    except ValidationError as error:
        raise explain(error, merged) from None
