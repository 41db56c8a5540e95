"""Tries a site that is not saved yet on a few of the shop's pages."""

from collections.abc import Callable

from teiten.authoring.preview.sample_pages import live_pages
from teiten.authoring.workbench.results import RuleResults, results_on
from teiten.authoring.workbench.revision import Revision
from teiten.errors import CrawlError, UsageError
from teiten.net.address_policy import AddressPolicy
from teiten.net.errors import StoppedError
from teiten.pipeline.deployment import Deployment

PAGES, MOST_REQUESTS = 5, 50


def try_on_the_shop(deployment: Deployment, revision: Revision, asking: Callable[[str], None]) -> RuleResults:
    """Only a text that could be saved is tried, so that a trial reaches no more than a crawl would."""
    revision = revision.guarded()
    if reasons := revision.refusals(AddressPolicy(deployment.settings.allow_private)):
        raise UsageError("\n".join(reasons))
    site = revision.runnable()
    try:
        with live_pages(deployment, site, asking, MOST_REQUESTS) as shop:
            results = results_on(site, shop.some(PAGES))
    except StoppedError:
        raise CrawlError(f"A trial asks for at most {MOST_REQUESTS} pages, and these rules need more.") from None
    results.links = shop.reached
    return results
