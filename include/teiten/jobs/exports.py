"""Items and changes as rows to print."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from teiten.config.site import ITEM_COLUMNS
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.days import LoadedDay, latest_day, loaded_days
from teiten.warehouse.items import changes_on, items_on
from teiten.warehouse.tables import NEVER

Row = dict[str, Any]
CHANGE_COLUMNS = ["key", "url", "kind", "field", "old", "new"]


@dataclass(frozen=True)
class Listing:
    """`columns` are those of a table or CSV, where a row's `fields` are spread out. `note` is for a person."""

    columns: list[str]
    rows: Iterator[Row]
    note: str = ""
    priced: frozenset[str] = frozenset()  # the columns that hold prices


def today_of(deployment: Deployment, site: str) -> date:
    """In the site's time zone. A site whose file was deleted keeps its history, and counts its days in UTC."""
    names = deployment.sites.names()
    if names and site not in names and deployment.warehouse.find_site(site):
        return deployment.now().date()
    return deployment.today(deployment.sites.load(site))


def export_items(deployment: Deployment, site: str, day: date | None) -> Listing:
    site_id, loaded = _loaded(deployment, site, day)
    if not (site_id and loaded):
        return Listing(list(ITEM_COLUMNS), iter(()), _nothing(site, f" by {day}" if day else " yet"))
    rows = (
        {name: getattr(item, name) for name in (*ITEM_COLUMNS, "fields")}
        for item in items_on(deployment.warehouse, site_id, loaded.day)
    )
    note = f"{day} is not loaded; these are the items as of {loaded.day}." if day and day != loaded.day else ""
    priced = frozenset(name for name, kind in loaded.field_types.items() if kind == "price")
    return Listing([*ITEM_COLUMNS, *loaded.field_types], rows, note, priced)


def export_changes(deployment: Deployment, site: str, days: list[date] | None) -> Listing:
    """By default those of the latest day. Rows of several days say which is theirs."""
    site_id, loaded = deployment.warehouse.find_site(site), loaded_days(deployment.warehouse, site)
    wanted = sorted(set(days) & set(loaded)) if days else loaded[-1:]
    several = days is not None and len(days) > 1

    def rows() -> Iterator[Row]:
        for day in wanted:
            for change in changes_on(deployment.warehouse, site_id or 0, day):
                names = CHANGE_COLUMNS if change.kind == "changed" else CHANGE_COLUMNS[:3]
                yield ({"day": day} if several else {}) | {name: getattr(change, name) for name in names}

    when = " yet" if not days else f" from {days[0]} to {days[-1]}" if several else f" for {days[0]}"
    return Listing(
        ["day"] * several + CHANGE_COLUMNS, rows(), "" if wanted else _nothing(site, when), frozenset(("old", "new"))
    )


def _loaded(deployment: Deployment, site: str, day: date | None) -> tuple[int | None, LoadedDay | None]:
    if (site_id := deployment.warehouse.find_site(site)) is None:
        return None, None
    with deployment.warehouse.reading() as connection:
        return site_id, latest_day(connection, site_id, day or NEVER)


def _nothing(site: str, when: str) -> str:
    return f"Nothing is loaded for {site}{when}."
