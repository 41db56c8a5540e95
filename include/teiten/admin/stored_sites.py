"""What the commands that work on all of a site's data must know or hold first."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from teiten.archive.day import day_folders
from teiten.archive.site_folders import archived_sites
from teiten.config.file_names import is_site_name
from teiten.config.section import nearest
from teiten.errors import UsageError
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.step import capture_lock
from teiten.warehouse.days import loaded_days
from teiten.warehouse.site_uses import unused
from teiten.warehouse.sites import site_names


def must_be_known(deployment: Deployment, name: str) -> None:
    known = {*deployment.sites.names(), *site_names(deployment.warehouse), *archived_sites(deployment.archive)}
    if name not in known or not is_site_name(name):
        raise UsageError(f'There is no site "{name}", neither as a file nor stored.{nearest(name, sorted(known))}')


@contextmanager
def crawls_locked(deployment: Deployment, name: str) -> Iterator[None]:
    """Waits for the site's runs, and for its crawls that began without the warehouse. New ones are kept waiting."""
    with unused(deployment.warehouse, name), ExitStack() as locks:
        for offset in range(-2, 2):
            locks.enter_context(capture_lock(deployment, name, deployment.now().date() + timedelta(offset)))
        yield


@contextmanager
def packing_lock(deployment: Deployment, name: str) -> Iterator[None]:
    """For whatever rewrites, moves or erases the site's months. Take it before any other lock."""
    with deployment.warehouse.lock(f"the packing of {name}"):
        yield


def store_mismatch(deployment: Deployment, name: str) -> str:
    """Says so if only one store knows the site, which mostly means that this shell lacks the workers' variables."""
    archive, warehouse = deployment.archive, deployment.warehouse
    if loaded_days(warehouse, name) and not day_folders(archive, name):
        doubt = "Unless retention removed them, is TEITEN_ARCHIVE right?"
        return f"{name} has a history, and {archive.root} has none of its pages. {doubt}"
    if warehouse.find_site(name) is None and day_folders(archive, name):
        return f"{name} has pages, and {warehouse.name} does not know it. Is TEITEN_DATABASE right?"
    return ""
