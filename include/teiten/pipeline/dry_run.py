"""What reading archived days again would change, without storing anything."""

from collections.abc import Iterator
from datetime import date

from teiten.config.site import Site
from teiten.output.listing import CHANGE_COLUMNS, Row
from teiten.pipeline.day_parse import parsed
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.shared_keys import SharedKeys
from teiten.warehouse.identity import known_shared
from teiten.warehouse.items import fields_by_key, items_on
from teiten.warehouse.writes import batches

COLUMNS = ["site", "day", *CHANGE_COLUMNS]


def preview_changes(deployment: Deployment, site: Site, day: date) -> Iterator[Row]:
    """Against what the day holds now: items that it would gain or lose, and values that would differ."""
    warehouse, where, seen = deployment.warehouse, {"site": site.name, "day": day}, set[str]()
    site_id = warehouse.find_site(site.name) or 0
    shared = SharedKeys(site, known_shared(warehouse, site_id))
    with parsed(deployment, site, day) as result:
        result.check()
        for batch in batches(
            (reading.url, item) for reading in map(shared.labelled, result.readings) for item in reading.items
        ):
            loaded = fields_by_key(warehouse, site_id, day, [item.key for _, item in batch], seen=True)
            seen.update(loaded)
            for url, item in batch:
                row = where | {"key": item.key, "url": url}
                if (before := loaded.get(item.key)) is None:
                    yield row | {"kind": "added"}
                    continue
                for name in dict.fromkeys([*item.fields, *before]):
                    if before.get(name) != item.fields.get(name):
                        yield row | {
                            "kind": "changed",
                            "field": name,
                            "old": before.get(name),
                            "new": item.fields.get(name),
                        }
    for held in items_on(warehouse, site_id, day):
        if held.last_seen == day and held.key not in seen:
            yield where | {"key": held.key, "url": held.url, "kind": "removed"}
