"""Items and changes as rows to print."""

from collections.abc import Iterator, Mapping
from datetime import date

from teiten.config.publishing import format_of
from teiten.config.site import ITEM_COLUMNS
from teiten.errors import UsageError
from teiten.model import STALE_AFTER, Fields, address_of, digest
from teiten.output.formats import write_to
from teiten.output.listing import CHANGE_COLUMNS, CHANGE_TYPES, DATES, PRODUCT, Listing, Row
from teiten.page.address import normalise
from teiten.pipeline.deployment import Deployment
from teiten.text import storable
from teiten.warehouse.days import LoadedDay, latest_day, loaded_days
from teiten.warehouse.item_history import histories_at, history_by_hash
from teiten.warehouse.items import HeldItem, changes_on, items_on
from teiten.warehouse.tables import NEVER


def today_of_known(deployment: Deployment, site: str) -> date:
    """In the site's time zone. A site whose file was deleted keeps its history, and counts its days in UTC."""
    if deployment.sites.path.is_dir() and site not in deployment.sites.names() and deployment.warehouse.find_site(site):
        return deployment.now().date()
    return deployment.today(deployment.sites.load_leniently(site)[0])


def export_items(deployment: Deployment, site: str, day: date | None, *, products: bool = False) -> Listing:
    site_id, loaded = _loaded(deployment, site, day)
    if not (site_id and loaded):
        return Listing([*ITEM_COLUMNS, "stale"], iter(()), _nothing(site, f" by {day}" if day else " yet"))
    read_after = (day or deployment.today_of(site)) - STALE_AFTER
    held = item_rows(deployment, site, items_on(deployment.warehouse, site_id, loaded.day), products)
    rows = (row | {"stale": row["last_seen"] <= read_after} for row in held)
    note = f"{day} is not loaded; these are the items as of {loaded.day}." if day and day != loaded.day else ""
    columns = list(dict.fromkeys([*ITEM_COLUMNS, *loaded.field_types, "stale"]))
    return Listing(columns, rows, note, DATES | {"stale": "stock"} | loaded.field_types)


def item_rows(deployment: Deployment, site: str, items: Iterator[HeldItem], products: bool) -> Iterator[Row]:
    """In a feed, the field `group` says which product a row is a variant of."""
    is_feed = products and (found := deployment.sites.usable(site)) and found.feed
    for item in items:
        row = {name: getattr(item, name) for name in ITEM_COLUMNS} | _addressed(item.url, item.fields)
        yield row | {PRODUCT: str((is_feed and item.fields.get("group")) or item.product)} if products else row


def write_export(deployment: Deployment, listing: Listing, address: str) -> None:
    local = "://" not in address and not address.startswith("~")
    write_to(listing, format_of(address) or "", str(deployment.settings.root / address) if local else address)


def export_changes(deployment: Deployment, site: str, days: list[date] | None) -> Listing:
    """By default those of the latest day. Rows of several days say which is theirs."""
    site_id, loaded = deployment.warehouse.find_site(site), loaded_days(deployment.warehouse, site)
    wanted = sorted(set(days) & set(loaded)) if days else loaded[-1:]
    several = days is not None and len(days) > 1

    def rows() -> Iterator[Row]:
        for day in wanted:
            for change in changes_on(deployment.warehouse, site_id or 0, day):
                names = CHANGE_COLUMNS[:3] + {"changed": CHANGE_COLUMNS[3:], "removed": ["reason"]}.get(change.kind, [])
                row = {name: getattr(change, name) for name in names} | {"url": change.own_url or change.url}
                yield ({"day": day} if several else {}) | row

    when = " yet" if not days else f" from {days[0]} to {days[-1]}" if several else f" for {days[0]}"
    return Listing(
        ["day"] * several + CHANGE_COLUMNS + ["reason"], rows(), "" if wanted else _nothing(site, when), CHANGE_TYPES
    )


def export_history(deployment: Deployment, site: str, item: str, days: list[date] | None) -> Listing:
    """`item` is a key, or else an address, which may have had several items."""
    site_id, loaded = _loaded(deployment, site, None)
    by_key = history_by_hash(deployment.warehouse, site_id or 0, digest(storable(item)))
    found = [by_key] if by_key else histories_at(deployment.warehouse, site_id or 0, normalise(item) or item)
    if not (found and loaded):
        raise UsageError(f'{site} has no item with the key or address "{item}". `teiten export {site}` lists them.')
    first, last = (days[0], days[-1]) if days else (date.min, date.max)
    rows: list[Row] = [
        {"key": one.key, "url": span.url, "first_day": span.first_day, "last_day": span.last_day}
        | {"removed_on": span.removed_on, "removal_reason": span.removal_reason}
        | _addressed(span.url, span.fields)
        for one in found
        for span in one.spans
        if span.first_day <= last and (span.removed_on or span.last_day) >= first
    ]
    fields = dict.fromkeys([*loaded.field_types, *(name for row in rows for name in row["fields"]), "removal_reason"])
    fields.pop("url", None)
    return Listing(
        ["key", "url", "first_day", "last_day", "removed_on", *fields], iter(rows), "", DATES | loaded.field_types
    )


def _addressed(url: str, fields: Fields) -> Row:
    others = {name: value for name, value in fields.items() if name != "url"} if "url" in fields else fields
    return {"url": address_of(url, fields), "fields": others}


def of_sites(listings: Mapping[str, Listing]) -> Listing:
    """One after another, with a column for the site and for every field that any has."""
    columns = list(dict.fromkeys(["site", *(name for one in listings.values() for name in one.columns)]))
    kinds = {
        n: {one.types.get(n, "text") for one in listings.values() if n in one.columns and one.types} for n in columns
    }
    types = {name: found.pop() if len(found) == 1 else "any" for name, found in kinds.items() if found}
    rows = ({"site": site} | row for site, one in listings.items() for row in one.rows)
    notes = (one.note if site in one.note else f"{site}: {one.note}" for site, one in listings.items() if one.note)
    return Listing(columns, rows, "\n".join(notes), types)


def _loaded(deployment: Deployment, site: str, day: date | None) -> tuple[int | None, LoadedDay | None]:
    if (site_id := deployment.warehouse.find_site(site)) is None:
        return None, None
    with deployment.warehouse.reading() as connection:
        return site_id, latest_day(connection, site_id, day or NEVER)


def _nothing(site: str, when: str) -> str:
    return f"Nothing is loaded for {site}{when}."
