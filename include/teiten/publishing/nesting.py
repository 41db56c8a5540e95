"""Variants under their product."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from teiten.model import from_json, to_json
from teiten.output.listing import PRODUCT, Listing, Row

_OF_A_VARIANT = ("price", "list_price", "in_stock", "sku", "gtin", "mpn", "variant", "id")


def nested(listing: Listing) -> Listing:
    """A product has the fields on which its variants agree, and each variant all of its own. A plain item is both."""

    def rows() -> Iterator[Row]:
        for site, of_the_site in groupby(listing.rows, lambda row: row.get("site")):
            products: dict[str, list[bytes]] = defaultdict(list)
            for row in of_the_site:
                products[row[PRODUCT]].append(to_json({k: v for k, v in row.items() if k not in ("site", PRODUCT)}))
            for key, variants in products.items():
                yield ({"site": site} if site else {}) | _product(key, list(map(from_json, variants)))

    columns = [name for name in listing.columns if name not in (*_OF_A_VARIANT, "first_seen", "last_seen", "stale")]
    return Listing([*columns, "variants"], rows(), listing.note, {**listing.types, "variants": "list"})


def _product(key: str, variants: list[Row]) -> Row:
    first = variants[0]
    shared = {
        name: value if all(one["fields"].get(name) == value for one in variants) else None
        for name, value in first["fields"].items()
        if name not in _OF_A_VARIANT
    }
    return {"key": key, "url": first["url"], "fields": shared, "variants": variants}
