"""Reports as rows to print."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import get_args

from teiten.market.report import Event, EventKind, Report, Stock, left_out_note
from teiten.output.listing import Listing, Row
from teiten.warehouse.database import Warehouse
from teiten.warehouse.offers import NamedItem, items_by_id

KINDS: tuple[EventKind, ...] = get_args(EventKind)
OF_EVENTS: dict[str, dict[EventKind, str]] = {
    "moves": {"price_rises": "rose", "price_falls": "fell"},
    "sales": {"sales_began": "began", "sales_ended": "ended"},
    "range": {"new": "new", "dropped": "dropped"},
}
_ITEM = ["site", "key", "title", "brand"]
_TYPES = {"day": "date", "old": "price", "new": "price", "list_price": "price"}
_TYPES |= dict.fromkeys(("change", "items_out_of_stock", "days_out_of_stock"), "number")
_TYPES |= dict.fromkeys(("items", "days_out", "days"), "integer")


def summary_rows(report: Report, events: Iterable[Event], by_brand: bool) -> Iterator[Row]:
    counts, stocks = defaultdict[str | None, Counter[str]](Counter), report.stock(by_brand)
    for event in events:
        counts[event.item.brand if by_brand else None][event.kind] += 1
    for brand in sorted(stocks.keys() | counts.keys(), key=lambda one: (one is None, one or "")):
        stock = stocks.get(brand) or Stock()
        row: Row = {"site": report.shop.name} | ({"brand": brand} if by_brand else {}) | {"items": stock.items}
        row |= {"items_out_of_stock": stock.items_out, "days_out_of_stock": stock.days_out}
        yield row | {kind: counts[brand][kind] for kind in KINDS}


def biggest_first(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda one: (-abs(float(one.share or 0)), date.max - one.day, one.site, one.item.key))


def report_listing(warehouse: Warehouse, reports: Sequence[Report], part: str, by_brand: bool) -> Listing:
    note = left_out_note(reports)
    if part == "summary":
        columns = ["site", *["brand"] * by_brand, "items", "items_out_of_stock", "days_out_of_stock", *KINDS]
        rows = (row for one in reports for row in summary_rows(one, one.events(), by_brand))
        return Listing(columns, rows, note, _TYPES | dict.fromkeys(KINDS, "integer"))
    if part == "stock":
        return Listing([*_ITEM, "days_out", "days", "url"], _stock_rows(warehouse, reports), note, _TYPES)
    events = biggest_first(one for report in reports for one in report.events() if one.kind in OF_EVENTS[part])
    more = {"moves": ["old", "new", "change"], "sales": ["list_price"], "range": []}[part]
    columns = ["day", *_ITEM, "kind", *more, "url"]

    def row(one: Event) -> Row:
        values = {"day": one.day, "kind": OF_EVENTS[part][one.kind], "change": one.share, "old": one.old}
        values |= {"new": one.new, "list_price": one.old or one.new} | _of_item(one.site, one.item)
        return {name: values[name] for name in columns}

    return Listing(columns, map(row, events), note, _TYPES)


def _of_item(site: str, item: NamedItem) -> Row:
    return {"site": site, "key": item.key, "title": item.name, "brand": item.brand, "url": item.url}


def _stock_rows(warehouse: Warehouse, reports: Sequence[Report]) -> Iterator[Row]:
    for report in reports:
        out = report.days_out()
        with warehouse.reading() as connection:
            items = items_by_id(connection, report.shop.id, out)
        for item in sorted(items.values(), key=lambda one: (-out[one.id][0], one.key)):
            yield _of_item(report.shop.name, item) | dict(zip(("days_out", "days"), out[item.id], strict=True))
