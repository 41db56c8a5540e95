"""A deployment: its settings, clock, site files, secrets and stores."""

import sys
from collections.abc import Callable
from copy import copy
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Self

from teiten.config.days import day_at
from teiten.config.folder import SiteFolder
from teiten.config.monitoring import MonitoringConfig
from teiten.config.secrets import Connections, NoSecrets, Secrets, connection_from_environment
from teiten.config.settings import Settings
from teiten.model import StepRecord
from teiten.pipeline.store_addresses import archive_address, database_address

if TYPE_CHECKING:
    from teiten.archive.store import Archive
    from teiten.warehouse.database import Warehouse


class Deployment:
    """The settings, the site files and the stores.

    The stores are imported and opened on first use, so that reading site files stays quick.
    """

    def __init__(self, settings: Settings, connections: Connections = connection_from_environment) -> None:
        self.settings = settings
        self.secrets, self._connections = Secrets(connections), connections
        self.on_step: Callable[[str, StepRecord, BaseException | None], None] = lambda *_: None
        """Hears of each step that ends: the site, the outcome, and the error if there was one."""
        # Where `python:` rules are looked for, after whatever is installed.
        sys.path += [path for path in (str(settings.sites), str(settings.root / "include")) if path not in sys.path]
        self.sites = SiteFolder(settings.sites)

    @classmethod
    def from_environment(cls) -> Self:
        return cls(Settings.from_environment())

    def for_web_request(self) -> Self:
        """With the same stores, the site files as they are now, and no secrets: for a request to the web pages."""
        twin = copy(self)
        twin.warehouse, twin.archive = self.warehouse, self.archive
        twin.sites, twin.secrets = SiteFolder(self.settings.sites), NoSecrets()
        return twin

    def now(self) -> datetime:
        return self.settings.now()

    def today(self, site: MonitoringConfig) -> date:
        return day_at(site, self.now())

    def today_of(self, name: str | None) -> date:
        """By what can be read of the site's file, or else of the defaults."""
        return self.today(self.sites.monitoring(name))

    @cached_property
    def archive(self) -> "Archive":
        from teiten.archive.store import Archive

        return Archive(*archive_address(self.settings.archive, self._connections))

    @cached_property
    def warehouse(self) -> "Warehouse":
        from teiten.warehouse.database import Warehouse

        return Warehouse(database_address(self.settings.database, self._connections))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "warehouse" in self.__dict__:
            self.warehouse.close()
