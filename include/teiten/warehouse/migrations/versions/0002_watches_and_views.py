"""What watches have told, and the views for people who write SQL."""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Integer,
    Select,
    case,
    column,
    func,
    literal,
    null,
    select,
    table,
    union_all,
)

from teiten.warehouse.columns import Hash, JsonText
from teiten.warehouse.migrations.rerunnable import create_table, create_view

revision = "0002"
down_revision = "0001"
VALUES = ("url", "title", "price", "currency", "brand", "sku", "in_stock", "fields")
BOUNDS = ("first_day", "last_day", "next_day", "ends_on", "removed_on")
sites = table("sites", column("id"), column("name"), column("retired", Boolean))
days = table("days", column("site_id"), column("day"))
items = table("items", *map(column, ("id", "site_id", "item_key", "first_seen", "last_seen", "removed_on", *VALUES)))
spans = table("spans", *map(column, ("site_id", "item_id", "digest", *BOUNDS, *VALUES)))


def upgrade() -> None:
    create_table(
        "watch_states",
        Column("site_id", Integer, ForeignKey("sites.id"), primary_key=True),
        Column("hash", Hash, primary_key=True),
        Column("state", JsonText, nullable=False),
    )
    create_view("current_items", _current())
    create_view("daily_prices", _prices())
    create_view("item_changes", _changes())


def _current() -> Select[Any]:
    named = (items.c[name] for name in ("item_key", *VALUES, "first_seen", "last_seen"))
    query = select(sites.c.name.label("site"), *named).join_from(items, sites, sites.c.id == items.c.site_id)
    return query.where(items.c.removed_on.is_(None), ~sites.c.retired)


def _of_spans(*columns: Any) -> Select[Any]:
    query = select(sites.c.name.label("site"), items.c.item_key, spans.c.url, spans.c.title, *columns)
    return query.join_from(spans, items, items.c.id == spans.c.item_id).join(sites, sites.c.id == spans.c.site_id)


def _prices() -> Select[Any]:
    seen = (days.c.site_id == spans.c.site_id) & days.c.day.between(spans.c.first_day, spans.c.last_day)
    return _of_spans(days.c.day, spans.c.price, spans.c.currency, spans.c.in_stock).join(days, seen)


def _changes() -> Any:
    old, compared = spans.alias("earlier"), ("price", "in_stock", "fields")
    kind = case((old.c.item_id.is_(None), "added"), (old.c.removed_on.is_not(None), "returned"), else_="changed")
    pairs = [one.label(f"{age}_{n}") for n in compared for age, one in (("old", old.c[n]), ("new", spans.c[n]))]
    other_values = func.substr(old.c.digest, 1, 20) != func.substr(spans.c.digest, 1, 20)
    begun = (
        _of_spans(spans.c.first_day.label("day"), kind.label("kind"), *pairs)
        .outerjoin(old, (old.c.item_id == spans.c.item_id) & (old.c.next_day == spans.c.first_day))
        .where(old.c.item_id.is_(None) | old.c.removed_on.is_not(None) | other_values)
    )
    last = [one for name in compared for one in (spans.c[name], null())]
    ended = _of_spans(spans.c.removed_on, literal("removed"), *last).where(spans.c.removed_on.is_not(None))
    return union_all(begun, ended)
