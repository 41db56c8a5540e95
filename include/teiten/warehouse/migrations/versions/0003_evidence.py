"""Why an item was removed, how a day was read, an item's identity, days in doubt, the rest of an offer, and updates."""

import json
from collections.abc import Callable
from decimal import Decimal
from itertools import takewhile
from typing import Any

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    String,
    Text,
    bindparam,
    case,
    cast,
    column,
    exists,
    false,
    func,
    literal,
    literal_column,
    null,
    or_,
    select,
    table,
    union_all,
)

from teiten.extract.types.gtin import gtins_in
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
OFFER: dict[str, Any] = {"list_price": Money, "gtin": String(14), "mpn": LongText, "variant": LongText}
OF_ITEMS = ("id", "site_id", "item_key", "product_key", "first_seen", "last_seen", "removed_on", *VALUES)
items, spans = (
    table(name, *map(column, (*names, "without_tax", "own_url")), *(column(name, kind) for name, kind in OFFER.items()))
    for name, names in (("items", OF_ITEMS), ("spans", ("id", "site_id", "item_id", "digest", *BOUNDS, *VALUES)))
)
BATCH = 2000


def upgrade() -> None:
    for name in ("confirmed", "by_page"):
        add_column("days", Column(name, Boolean, nullable=False, server_default=false()))
    for name in ("key_parts", "size", "stale", "revision"):
        add_column("days", Column(name, Integer, nullable=False, server_default="0"))
    for name, kind in (("read_by", LongText), ("doubt", LongText), ("exported", Integer())):
        add_column("days", Column(name, kind))
    add_column("days", Column("forced_for", String(32), nullable=False, server_default=""))
    add_column("days", Column("any_size", Boolean, nullable=False, server_default=false()))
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
    for name in ("note", "applied"):
        add_column("incidents", Column(name, LongText))
    _add_offers()
    create_view("current_items", _current())
    create_view("daily_prices", _prices())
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
    create_table(
        "updates",
        *(Column(name, String(100), primary_key=True) for name in ("stream", "site")),
        Column("key_hash", Hash, primary_key=True),
        Column("item_key", LongText, nullable=False),
        Column("position", BigInteger, nullable=False),
        Column("digest", Hash, nullable=False),
        Column("url", LongText),
        Column("fields", JsonText),
        Index("updates_in_order", "stream", "position"),
    )
    names = (Column(name, String(100), primary_key=True) for name in ("stream", "name"))
    create_table("stream_marks", *names, Column("mark", LongText, nullable=False))


def _add_offers() -> None:
    add_column("sites", Column("key_parts", Integer))
    for target in (items, spans):
        for name, kind in OFFER.items():
            add_column(target.name, Column(name, kind))
        add_column(target.name, Column("without_tax", Boolean, nullable=False, server_default=false()))
        add_column(target.name, Column("own_url", LongText))
        fields = cast(target.c.fields, Text)
        has_any = or_(*(fields.contains(f'"{name}":', autoescape=True) for name in OFFER))
        _fill(target, select(fields).where(has_any), _offer_in)
    add_column("items", Column("product_key", LongText))
    op.execute(items.update().values(product_key=items.c.item_key))
    # Which parts of a key name the variant is in the site file. Until the next load, it is guessed from the stored.
    parted = items.c.item_key.contains("|")
    pages = select(items.c.site_id, items.c.url, func.min(items.c.item_key), func.max(items.c.item_key), func.count())
    grouped = op.get_bind().execute(pages.where(parted).group_by(items.c.site_id, items.c.url))
    shared = {(site, url): _common_parts(first, last) for site, url, first, last, count in grouped if count > 1}

    def product_of(site: int, url: str, key: str) -> dict[str, Any]:
        by_address = key.replace("\\|", "|").startswith(f"{url}|")
        return {"product_key": url if by_address else shared.get((site, url)) or key}

    _fill(items, select(items.c.site_id, items.c.url, items.c.item_key).where(parted), product_of)


def _common_parts(one: str, other: str) -> str:
    pairs = zip(one.split("|")[:-1], other.split("|")[:-1], strict=False)
    return "|".join(part for part, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _fill(target: Any, query: Any, values_of: Callable[..., dict[str, Any]]) -> None:
    run, last = op.get_bind().execute, 0
    while rows := run(
        query.add_columns(target.c.id).where(target.c.id > last).order_by(target.c.id).limit(BATCH)
    ).all():
        run(
            target.update().where(target.c.id == bindparam("row")),
            [values_of(*row[:-1]) | {"row": row[-1]} for row in rows],
        )
        last = rows[-1][-1]


def _offer_in(stored: str) -> dict[str, Any]:
    fields = json.loads(stored, parse_float=Decimal)
    amounts = (one["amount"] if isinstance(one, dict) else one for one in map(fields.get, ("price", "list_price")))
    price, regular = (one if type(one) in (int, Decimal) and abs(one) < 10**18 else None for one in amounts)
    gtin, mpn, variant = (
        str(one) if type(one) in (str, int) else None for one in map(fields.get, ("gtin", "mpn", "variant"))
    )
    return {
        "list_price": regular if price is None or (regular or 0) > price else None,
        "gtin": next(gtins_in(gtin[:40]), None) if gtin else None,
        "mpn": mpn,
        "variant": variant,
    }


def _prices() -> Any:
    seen = (days.c.site_id == spans.c.site_id) & days.c.day.between(spans.c.first_day, spans.c.last_day)
    values = (spans.c[name] for name in ("price", "currency", "in_stock", *OFFER, "without_tax"))
    return _of_spans(days.c.day, *values, items.c.product_key).join(days, seen)


def _current() -> Any:
    named = (items.c.item_key, _address(items), *(items.c[name] for name in (*VALUES[1:], "first_seen", "last_seen")))
    limit: Any = literal_column(A_WEEK_AGO.get(op.get_bind().dialect.name, "CURRENT_DATE - INTERVAL 7 DAY"))
    latest = select(days.c.doubt).where(days.c.site_id == sites.c.id).order_by(days.c.day.desc())
    in_doubt = func.coalesce(latest.limit(literal_column("1")).scalar_subquery(), "") != ""
    query = select(
        sites.c.name.label("site"), *named, (items.c.last_seen <= limit).label("stale"), in_doubt.label("in_doubt")
    )
    query = query.add_columns(*(items.c[name] for name in (*OFFER, "without_tax", "product_key")))
    query = query.join_from(items, sites, sites.c.id == items.c.site_id)
    return query.where(items.c.removed_on.is_(None), ~sites.c.retired)


def _address(target: Any) -> Any:
    return func.coalesce(target.c.own_url, target.c.url).label("url")


def _of_spans(*columns: Any) -> Any:
    query = select(sites.c.name.label("site"), items.c.item_key, _address(spans), spans.c.title, *columns)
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
    named = (*(spans.c[name] for name in ("gtin", "mpn", "variant")), items.c.product_key)
    return union_all(*(one.add_columns(*named) for one in (begun, ended, alike)))
