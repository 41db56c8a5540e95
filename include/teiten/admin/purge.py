"""Erases a site from the archive and the warehouse."""

from teiten.admin.stored_sites import crawls_locked, must_be_known, packing_lock
from teiten.archive.day import captured_days
from teiten.archive.site_folders import erase, size_of
from teiten.pipeline.deployment import Deployment
from teiten.text import count, in_bytes
from teiten.warehouse.days import loaded_days
from teiten.warehouse.sites import erase_site


def what_is_stored(deployment: Deployment, name: str) -> str:
    must_be_known(deployment, name)
    archive, warehouse = deployment.archive, deployment.warehouse
    return (
        f"{count(len(captured_days(archive, name)), 'day')} of pages ({in_bytes(size_of(archive, name))}) in"
        f" {archive.root}, and {count(len(loaded_days(warehouse, name)), 'day')} of history in {warehouse.name}"
    )


def purge(deployment: Deployment, name: str) -> None:
    must_be_known(deployment, name)
    with packing_lock(deployment, name), crawls_locked(deployment, name):
        erase(deployment.archive, name)
        erase_site(deployment.warehouse, name)
