"""Matches between shops, people's decisions about them, and the latest comparison of prices."""

from typing import Any

from sqlalchemy import Boolean, Column, Date, ForeignKey, Integer, String, column, func, select, table

from teiten.warehouse.columns import Hash, Id, LongText, Moment, Money
from teiten.warehouse.migrations.rerunnable import create_table, create_view

revision = "0004"
down_revision = "0003"
STANDING: dict[str, Any] = {
    "price": Money,
    "currency": String(3),
    "in_stock": Boolean,
    "other_site_id": Integer,
    "other_item_id": Id,
    "rival_price": Money,
    "price_rank": Integer,
    "shops": Integer,
    "since": Date,
}


def upgrade() -> None:
    create_table("matched_items", *_two_sites(), _key("item_id", Id), *_required(digest=Hash))
    create_table(
        "counterparts",
        *_two_sites(),
        *(_key(name, Id) for name in ("item_id", "other_item_id")),
        *_required(score=Integer, ground=Integer, doubt=LongText, reason=LongText, matched=Boolean),
    )
    create_table(
        "match_decisions",
        *_two_sites(),
        _key("hash", Hash),
        *_required(item_id=Id, other_item_id=Id, item_key=LongText, other_key=LongText, decided_by=LongText),
        *_required(accepted=Boolean, decided_at=Moment),
    )
    create_table(
        "standings",
        _two_sites()[0],
        _key("item_id", Id),
        *_required(day=Date),
        *(Column(name, kind) for name, kind in STANDING.items()),
        *_required(mark=String(20), left_out=LongText),
    )
    create_table("price_indexes", *_two_sites(), _key("day", Date), *_required(price_index=Money, items=Integer))
    create_view("price_comparison", _comparison())


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _two_sites() -> list[Column[Any]]:
    return [Column("site_id", Integer, ForeignKey("sites.id"), primary_key=True), _key("other_site_id", Integer)]


def _required(**kinds: Any) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name, kind in kinds.items()]


def _comparison() -> Any:
    it = table("standings", *map(column, ("site_id", "item_id", "day", "mark", *STANDING)))
    sites = table("sites", column("id"), column("name"), column("retired", Boolean))
    items = table("items", *map(column, ("id", "item_key", "url", "own_url", "title", "variant", "brand")))
    rival, theirs = sites.alias("rival"), items.alias("theirs")
    query = select(
        sites.c.name.label("site"),
        items.c.item_key,
        func.coalesce(items.c.own_url, items.c.url).label("url"),
        *items.c["title", "variant", "brand"],
        *it.c["day", "price", "currency", "in_stock"],
        rival.c.name.label("rival"),
        theirs.c.item_key.label("rival_key"),
        func.coalesce(theirs.c.own_url, theirs.c.url).label("rival_url"),
        it.c.rival_price,
        (it.c.price - it.c.rival_price).label("gap"),
        (it.c.price > it.c.rival_price).label("undercut"),
        *it.c["price_rank", "shops", "since", "mark"],
    )
    query = query.join_from(it, sites, sites.c.id == it.c.site_id).join(items, items.c.id == it.c.item_id)
    query = query.outerjoin(rival, rival.c.id == it.c.other_site_id).outerjoin(
        theirs, theirs.c.id == it.c.other_item_id
    )
    return query.where(~sites.c.retired)
