"""The values that no map covers."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

from teiten.output.listing import Listing
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.items import items_on

COLUMNS = ["map", "value", "items", "sites"]


def unmapped(deployment: Deployment, names: Iterable[str]) -> Listing:
    """Among the latest items, by the maps as they are now, the commonest first. A shared map's are counted together."""
    found: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    has_maps = False
    for site in filter(None, map(deployment.sites.usable, names)):
        rules = {name: rule for name, rule in site.item_fields.items() if rule.map and rule.type == "text"}
        site_id = deployment.warehouse.find_site(site.name) if rules else None
        has_maps |= bool(rules)
        for item in items_on(deployment.warehouse, site_id, date.max) if site_id else ():
            for name, rule in rules.items():
                values = one if isinstance(one := item.fields.get(name), list) else [one]
                for value in {value for value in values if isinstance(value, str)}:
                    if rule.map and not rule.map.covers(value) and value != rule.default:
                        found[rule.map.file or f"{site.name}: {name}", value][site.name] += 1
    ordered = sorted(found, key=lambda one: (one[0], -found[one].total(), one[1]))
    rows = (dict(zip(COLUMNS, (*one, found[one].total(), sorted(found[one])), strict=True)) for one in ordered)
    note = "" if found else "The maps cover every value." if has_maps else "No text field has a map."
    return Listing(COLUMNS, rows, note, {"items": "integer", "sites": "list"})
