"""Why an item was removed, what a day may remove, stale items, and which try of a step began last."""

from typing import Any

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Integer,
    String,
    case,
    column,
    false,
    func,
    literal,
    literal_column,
    null,
    select,
    table,
    union_all,
)

from teiten.warehouse.migrations.rerunnable import add_column, create_view

revision = "0003"
down_revision = "0002"
VALUES = ("url", "title", "price", "currency", "brand", "sku", "in_stock", "fields")
BOUNDS = ("first_day", "next_day", "removed_on", "removal_reason")
A_WEEK_AGO = {"sqlite": "date('now', '-7 days')", "postgresql": "CURRENT_DATE - 7"}
sites = table("sites", column("id"), column("name"), column("retired", Boolean))
days = table("days", *map(column, ("complete", "confirmed", "held", "size")))
items = table("items", *map(column, ("id", "site_id", "item_key", "first_seen", "last_seen", "removed_on", *VALUES)))
spans = table("spans", *map(column, ("site_id", "item_id", "digest", *BOUNDS, *VALUES)))


def upgrade() -> None:
    for name in ("confirmed", "by_page"):
        add_column("days", Column(name, Boolean, nullable=False, server_default=false()))
    for name in ("key_parts", "size", "stale"):
        add_column("days", Column(name, Integer, nullable=False, server_default="0"))
    op.execute(days.update().values(confirmed=days.c.complete, size=days.c.held))
    add_column("missed", Column("reason", String(20)))
    add_column("spans", Column("removal_reason", String(20)))
    for name in ("steps", "day_stats"):
        add_column(name, Column("began", BigInteger, nullable=False, server_default="0"))
    create_view("current_items", _current())
    create_view("item_changes", _changes())


def _current() -> Any:
    named = (items.c[name] for name in ("item_key", *VALUES, "first_seen", "last_seen"))
    limit: Any = literal_column(A_WEEK_AGO.get(op.get_bind().dialect.name, "CURRENT_DATE - INTERVAL 7 DAY"))
    query = select(sites.c.name.label("site"), *named, (items.c.last_seen <= limit).label("stale"))
    query = query.join_from(items, sites, sites.c.id == items.c.site_id)
    return query.where(items.c.removed_on.is_(None), ~sites.c.retired)


def _of_spans(*columns: Any) -> Any:
    query = select(sites.c.name.label("site"), items.c.item_key, spans.c.url, spans.c.title, *columns)
    return query.join_from(spans, items, items.c.id == spans.c.item_id).join(sites, sites.c.id == spans.c.site_id)


def _changes() -> Any:
    old, compared = spans.alias("earlier"), ("price", "in_stock", "fields")
    kind = case((old.c.item_id.is_(None), "added"), (old.c.removed_on.is_not(None), "returned"), else_="changed")
    pairs = [one.label(f"{age}_{n}") for n in compared for age, one in (("old", old.c[n]), ("new", spans.c[n]))]
    other_values = func.substr(old.c.digest, 1, 20) != func.substr(spans.c.digest, 1, 20)
    begun = (
        _of_spans(spans.c.first_day.label("day"), kind.label("kind"), *pairs, null().label("reason"))
        .outerjoin(old, (old.c.item_id == spans.c.item_id) & (old.c.next_day == spans.c.first_day))
        .where(old.c.item_id.is_(None) | old.c.removed_on.is_not(None) | other_values)
    )
    last = [one for name in compared for one in (spans.c[name], null())]
    ended = _of_spans(spans.c.removed_on, literal("removed"), *last, spans.c.removal_reason)
    return union_all(begun, ended.where(spans.c.removed_on.is_not(None)))
