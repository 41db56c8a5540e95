"""Writes a catalogue's exports."""

import logging
from collections.abc import Iterable

from teiten.config.address import on_day
from teiten.config.catalogue import Catalogue, Catalogues
from teiten.errors import DeliveryError, SiteFileError, TeitenError
from teiten.model import digest
from teiten.pipeline.deployment import Deployment
from teiten.publishing.exports import write_export
from teiten.publishing.nesting import nested
from teiten.publishing.published import catalogue_listing, members_of, remember_members
from teiten.publishing.updates import write_updates
from teiten.warehouse.updates import marks_of, save_mark

log = logging.getLogger(__name__)


def write_catalogue(deployment: Deployment, catalogue: Catalogue, *, if_changed: bool = False) -> str:
    """A member that does not fit is reported after the others' items are written."""
    warehouse, today = deployment.warehouse, deployment.today_of(None)
    with warehouse.lock(f"the exports of {catalogue.name}"):
        members = members_of(deployment, catalogue)
        said, failures = [one.note for one in members if one.note], []
        version = digest(f"{today} {catalogue.exports} {[(one.site, one.version) for one in members]}")
        if if_changed and marks_of(warehouse, catalogue.name).get("/files") == version:
            return "Nothing has changed since the files were written."
        for export in catalogue.exports:
            try:
                if export.what == "updates":
                    said.append(write_updates(deployment, catalogue, export))
                elif any(one.loaded for one in members):
                    listing = catalogue_listing(deployment, catalogue, members, products=export.nest)
                    address = on_day(export.to, today)
                    write_export(deployment, nested(listing) if export.nest else listing, address)
                    said.append(f"Wrote {address}.")
            except TeitenError as error:
                failures.append(str(error))
        if failures:
            raise DeliveryError(" ".join(failures))
        remember_members(deployment, catalogue, members)
        with warehouse.writing() as connection:
            save_mark(connection, catalogue.name, "/files", version)
    if misfits := [f"{site}: {why}" for site, why in Catalogues(deployment.sites).misfits(catalogue)]:
        raise SiteFileError(" ".join([*said, f"Some sites do not fit the catalogue {catalogue.name}.", *misfits[:10]]))
    return " ".join(said)


def write_catalogues_of(deployment: Deployment, names: Iterable[str]) -> None:
    """For loads and decisions outside Airflow, which start no DAG."""
    failures = list[TeitenError]()
    for catalogue in Catalogues(deployment.sites).of_sites(set(names)):
        try:
            if catalogue.exports:
                log.info("%s: %s", catalogue.name, write_catalogue(deployment, catalogue))
        except TeitenError as error:
            failures.append(error)
    if failures:
        raise type(failures[0])(" ".join(map(str, failures)))
