"""What is published of a site or a catalogue: each site's last good day."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain

from teiten.config.catalogue import Catalogue, Catalogues
from teiten.model import STALE_AFTER, digest, from_json, to_json
from teiten.monitoring.doubt import settle_doubts
from teiten.output.listing import DATES, Listing, Row
from teiten.pipeline.deployment import Deployment
from teiten.publishing.exports import item_rows
from teiten.warehouse.day_marks import day_marks
from teiten.warehouse.days import LoadedDay, latest_day
from teiten.warehouse.items import items_on
from teiten.warehouse.updates import marks_of, save_mark

MEMBERS = "/members"


@dataclass(frozen=True)
class Published:
    """One site's part."""

    site: str
    site_id: int = 0
    loaded: LoadedDay | None = None
    revision: int = 0
    note: str = ""  # why it is not the latest day
    fields: tuple[str, ...] | None = None  # a catalogue's
    read_after: date = date.min  # a catalogue leaves stale items out

    @property
    def version(self) -> str:
        """Another whenever its rows may be others."""
        return digest(
            f"{self.site_id} {self.loaded and self.loaded.day} {self.revision} {self.fields} {self.read_after}"
        )

    def rows(self, deployment: Deployment, products: bool = False) -> Iterator[Row]:
        held = items_on(deployment.warehouse, self.site_id, self.loaded.day) if self.loaded else iter(())
        for row in item_rows(deployment, self.site, held, products):
            if row["last_seen"] > self.read_after:
                row["fields"] = {name: row["fields"].get(name) for name in self.fields or row["fields"]}
                yield {"site": self.site} | row


def published(
    deployment: Deployment, site: str, catalogue: Catalogue | None = None, day: date | None = None
) -> Published:
    """A day is good if its values are not in doubt, and it gave the catalogue's fields."""
    warehouse = deployment.warehouse
    if (site_id := warehouse.find_site(site)) is None:
        return Published(site, note=f"Nothing is loaded for {site}.")
    settle_doubts(deployment, site)
    why = ""
    for one, marks in reversed(day_marks(warehouse, site_id).items()):
        if day and one > day:
            continue
        if marks.doubt != "":
            why = why or f"the values of {one} are in doubt."
            continue
        with warehouse.reading() as connection:
            loaded = latest_day(connection, site_id, one)
        if loaded and not (misfit := catalogue and next(catalogue.misfits(loaded.field_types), "")):
            note = f"{site} stays at {one}, since {why}" * bool(why)
            if not catalogue:
                return Published(site, site_id, loaded, marks.revision, note)
            read_after = (day or deployment.today_of(site)) - STALE_AFTER
            note = f"{site} is left out, since its last good day, {one}, is a week ago." if one <= read_after else note
            return Published(site, site_id, loaded, marks.revision, note, tuple(catalogue.fields), read_after)
        why = why or f"on {one} {misfit}"
    return Published(site, note=f"{site} is left out, since {why}" if why else f"Nothing is loaded for {site}.")


def members_of(deployment: Deployment, catalogue: Catalogue, day: date | None = None) -> list[Published]:
    return [published(deployment, site, catalogue, day) for site in member_names(deployment, catalogue)]


def member_names(deployment: Deployment, catalogue: Catalogue) -> list[str]:
    """While a name in the file is no site's, it may be a slip for one that was a member, so none of those leaves."""
    catalogues = Catalogues(deployment.sites)
    before = from_json(marks_of(deployment.warehouse, catalogue.name).get(MEMBERS, "[]"))
    return sorted({*catalogues.members(catalogue), *(before if catalogues.unknown(catalogue) else ())})


def remember_members(deployment: Deployment, catalogue: Catalogue, members: list[Published]) -> None:
    with deployment.warehouse.writing() as connection:
        save_mark(connection, catalogue.name, MEMBERS, to_json([one.site for one in members]).decode())


def catalogue_listing(
    deployment: Deployment, catalogue: Catalogue, members: list[Published], *, products: bool = False
) -> Listing:
    rows = chain.from_iterable(one.rows(deployment, products) for one in members)
    columns = ["site", "key", "url", "first_seen", "last_seen", *catalogue.fields]
    return Listing(columns, rows, "\n".join(one.note for one in members if one.note), DATES | catalogue.fields)
