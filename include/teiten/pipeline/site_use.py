"""Keeps a site from being renamed or erased while its steps run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from teiten.errors import WarehouseError
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.site_uses import in_use


@contextmanager
def using_site(deployment: Deployment, name: str, *, backfill: bool = False) -> Iterator[None]:
    def still_there() -> None:
        deployment.sites.file(name)

    with ExitStack() as held:
        with suppress(WarehouseError):  # pages are archived without it
            held.enter_context(in_use(deployment.warehouse, name, deployment.now(), still_there, backfill=backfill))
        yield
