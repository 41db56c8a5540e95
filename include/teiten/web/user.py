"""The person behind a request, as whatever hosts the pages knows them."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Protocol

from teiten.config.monitoring import MonitoringConfig


class User(Protocol):
    """What the pages need to know about the person behind a request."""

    @property
    def name(self) -> str: ...

    def visible(self, sites: Collection[str]) -> set[str]:
        """Those of the sites that they may look at."""

    def changeable(self, sites: Collection[str]) -> set[str]:
        """Those whose incidents and rules they may change."""

    def may_add_sites(self) -> bool: ...

    def reread(self, site: MonitoringConfig, days: Sequence[date]) -> None:
        """Has these days parsed and loaded again, in their name. Raises a TeitenError if that is refused."""
