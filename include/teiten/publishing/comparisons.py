"""After the loads: matches and compares each site that has rivals, and tells its watches."""

import logging
from collections.abc import Iterable

from teiten.config.rivals import named_by
from teiten.errors import DeliveryError, SiteFileError, TeitenError
from teiten.market.refresh import refresh
from teiten.pipeline.deployment import Deployment
from teiten.publishing.undercuts import Undercuts
from teiten.publishing.watches import tell, watches_by_channel
from teiten.text import count
from teiten.warehouse.days import loaded_days

log = logging.getLogger(__name__)


def compare_and_tell(deployment: Deployment, name: str) -> str:
    """A rival that cannot be compared is reported after the others are."""
    site = deployment.sites.load_to_run(name)
    if not loaded_days(deployment.warehouse, name):
        return f"Nothing is loaded for {name} yet."
    market, found, mistakes = refresh(deployment, name)
    failures = []
    with deployment.warehouse.lock(f"the undercuts of {name}"):
        for channel, watches in watches_by_channel(site, undercut=True).items():
            news = Undercuts(deployment, site, channel, watches)
            if failure := news.message and tell(deployment, channel, news.message):
                failures.append(failure)
            else:
                news.was_told()
    compared, undercut = (
        sum(map(test, found.standings)) for test in (lambda one: one.gap is not None, lambda one: one.undercut)
    )
    said = [f"{undercut:,} of the {count(compared, 'item')} that a rival has in stock are undercut.", *market.notes()]
    if failures or mistakes:
        raise (DeliveryError if failures else SiteFileError)(" ".join([*said, *mistakes, *failures]))
    return " ".join(said)


def comparisons_of(deployment: Deployment, names: set[str]) -> list[str]:
    """The sites with rivals that are among these, or have a rival among them."""
    known, with_rivals = deployment.sites.names(), deployment.sites.with_rivals()
    return [name for name, patterns in with_rivals.items() if names & {name, *named_by(patterns, known, name)}]


def compare_after(deployment: Deployment, names: Iterable[str]) -> None:
    """For loads and decisions outside Airflow, which start no DAG."""
    failures = list[TeitenError]()
    for name in comparisons_of(deployment, set(names)):
        try:
            log.info("%s: %s", name, compare_and_tell(deployment, name))
        except TeitenError as error:
            failures.append(error)
    if failures:
        raise type(failures[0])(" ".join(map(str, failures)))
