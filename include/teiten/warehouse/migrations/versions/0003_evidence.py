"""Why an item was removed, how a day was read, what keeps an item's identity, and which days are in doubt."""

from typing import Any

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    ForeignKey,
    Integer,
    String,
    case,
    column,
    exists,
    false,
    func,
    literal,
    literal_column,
    null,
    select,
    table,
    union_all,
)

from teiten.warehouse.columns import Hash, Id, JsonText, LongText, Moment, Money
from teiten.warehouse.migrations.rerunnable import add_column, create_table, create_view

revision = "0003"
down_revision = "0002"
VALUES = ("url", "title", "price", "currency", "brand", "sku", "in_stock", "fields")
BOUNDS = ("first_day", "last_day", "next_day", "removed_on", "removal_reason")
A_WEEK_AGO = {"sqlite": "date('now', '-7 days')", "postgresql": "CURRENT_DATE - 7"}
sites = table("sites", column("id"), column("name"), column("retired", Boolean))
days = table("days", *map(column, ("site_id", "day", "complete", "confirmed", "held", "size", "doubt", "exported")))
verdicts = table("verdicts", *map(column, ("site_id", "day", "check_name", "status", "detail")))
COMPARED = {
    f"{age}_{name}": kind
    for name, kind in (("price", Money), ("in_stock", Boolean), ("fields", JsonText))
    for age in ("old", "new")
}
comparisons = table("comparisons", column("dropped", Boolean), *map(column, ("site_id", "day", "item_id", *COMPARED)))
items = table("items", *map(column, ("id", "site_id", "item_key", "first_seen", "last_seen", "removed_on", *VALUES)))
spans = table("spans", *map(column, ("site_id", "item_id", "digest", *BOUNDS, *VALUES)))


def upgrade() -> None:
    for name in ("confirmed", "by_page"):
        add_column("days", Column(name, Boolean, nullable=False, server_default=false()))
    for name in ("key_parts", "size", "stale", "revision"):
        add_column("days", Column(name, Integer, nullable=False, server_default="0"))
    for name, kind in (("read_by", LongText), ("doubt", LongText), ("exported", Integer())):
        add_column("days", Column(name, kind))
    add_column("days", Column("forced_for", String(32), nullable=False, server_default=""))
    judged = select(case((verdicts.c.status == "alert", verdicts.c.detail), else_="")).where(
        verdicts.c.site_id == days.c.site_id,
        verdicts.c.day == days.c.day,
        verdicts.c.check_name == "values",
        verdicts.c.status != "pending",
    )
    op.execute(
        days.update().values(confirmed=days.c.complete, size=days.c.held, exported=0, doubt=judged.scalar_subquery())
    )
    add_column("sites", Column("keyed_by", String(12), nullable=False, server_default=""))
    add_column("items", Column("former_keys", LongText))
    _create_tables()
    add_column("missed", Column("reason", String(20)))
    add_column("spans", Column("removal_reason", String(20)))
    for name in ("steps", "day_stats"):
        add_column(name, Column("began", BigInteger, nullable=False, server_default="0"))
    create_view("current_items", _current())
    create_view("item_changes", _changes())


def _create_tables() -> None:
    def site() -> Column[int]:
        return Column("site_id", Integer, ForeignKey("sites.id"), primary_key=True)

    create_table(
        "comparisons",
        site(),
        Column("day", Date, primary_key=True),
        Column("item_id", Id, primary_key=True, autoincrement=False),
        Column("dropped", Boolean, nullable=False),
        *(Column(name, kind) for name, kind in COMPARED.items()),
    )
    hashes = Column("old_hash", Hash, primary_key=True), Column("new_hash", Hash, nullable=False)
    create_table("moves", site(), Column("day", Date, primary_key=True), *hashes)
    create_table("shared_keys", site(), Column("hash", Hash, primary_key=True))
    create_table("site_uses", site(), Column("token", Hash, primary_key=True), Column("until", Moment))


def _current() -> Any:
    named = (items.c[name] for name in ("item_key", *VALUES, "first_seen", "last_seen"))
    limit: Any = literal_column(A_WEEK_AGO.get(op.get_bind().dialect.name, "CURRENT_DATE - INTERVAL 7 DAY"))
    latest = select(days.c.doubt).where(days.c.site_id == sites.c.id).order_by(days.c.day.desc())
    in_doubt = func.coalesce(latest.limit(literal_column("1")).scalar_subquery(), "") != ""
    query = select(
        sites.c.name.label("site"), *named, (items.c.last_seen <= limit).label("stale"), in_doubt.label("in_doubt")
    )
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
    of_item = (comparisons.c.site_id == spans.c.site_id) & (comparisons.c.item_id == spans.c.item_id)
    begun = (
        _of_spans(spans.c.first_day.label("day"), kind.label("kind"), *pairs, null().label("reason"))
        .outerjoin(old, (old.c.item_id == spans.c.item_id) & (old.c.next_day == spans.c.first_day))
        .where(old.c.item_id.is_(None) | old.c.removed_on.is_not(None) | other_values)
        .where(~exists().where(of_item, comparisons.c.day == spans.c.first_day))
    )
    on_the_day = of_item & (spans.c.first_day <= comparisons.c.day) & (spans.c.last_day >= comparisons.c.day)
    alike = _of_spans(comparisons.c.day, literal("changed"), *(comparisons.c[name] for name in COMPARED), null())
    alike = alike.join(comparisons, on_the_day).where(comparisons.c.new_fields.is_not(None))
    last = [one for name in compared for one in (spans.c[name], null())]
    ended = _of_spans(spans.c.removed_on, literal("removed"), *last, spans.c.removal_reason)
    ended = ended.where(spans.c.removed_on.is_not(None), func.coalesce(spans.c.removal_reason, "") != "rule edited")
    return union_all(begun, ended, alike)
