"""The tables as they are after the last migration. docs/reference/tables.md describes them."""

from datetime import date
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    UniqueConstraint,
    false,
)

from teiten.warehouse.columns import TABLE_OPTIONS, Hash, Id, JsonText, LongText, Moment, Money

NEVER = date(9999, 12, 31)
FIELDS_DIGEST = 20  # so many digits of a span's digest stand for its fields, and the rest for its address
VALUE_COLUMNS = (
    "url",
    "title",
    "price",
    "currency",
    "brand",
    "sku",
    "in_stock",
    "fields",
    "list_price",
    "gtin",
    "mpn",
    "variant",
    "without_tax",
    "own_url",
)
metadata = MetaData()


def _site(primary_key: bool = False) -> Column[int]:
    return Column("site_id", Integer, ForeignKey("sites.id"), nullable=False, primary_key=primary_key)


def _site_and_day() -> list[Column[Any]]:
    return [_site(primary_key=True), Column("day", Date, primary_key=True)]


def _values() -> list[Column[Any]]:
    return [
        Column("url", LongText, nullable=False),
        Column("title", LongText),
        Column("price", Money),
        Column("currency", String(3)),
        Column("brand", LongText),
        Column("sku", LongText),
        Column("in_stock", Boolean),
        Column("fields", JsonText, nullable=False),
    ]


def _of_an_offer() -> list[Column[Any]]:
    """They follow the others in both tables, as a migration added them."""
    codes = Column("gtin", String(14)), Column("mpn", LongText), Column("variant", LongText)
    without_tax = Column("without_tax", Boolean, nullable=False, server_default=false())
    return [Column("list_price", Money), *codes, without_tax, Column("own_url", LongText)]


sites = Table(
    "sites",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String(100), nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("paused", Boolean, nullable=False, server_default=false()),
    Column("retired", Boolean, nullable=False, server_default=false()),
    Column("keyed_by", String(12), nullable=False, server_default=""),
    Column("key_parts", Integer),  # by which its items' product_key was worked out
    UniqueConstraint("name", name="sites_by_name"),
    **TABLE_OPTIONS,
)

brands = Table(
    "brands",
    metadata,
    _site(primary_key=True),
    Column("name_hash", Hash, primary_key=True),
    Column("name", LongText, nullable=False),
    Column("created_at", Moment, nullable=False),
    **TABLE_OPTIONS,
)

items = Table(
    "items",
    metadata,
    Column("id", Id, primary_key=True),
    _site(),
    Column("key_hash", Hash, nullable=False),
    Column("item_key", LongText, nullable=False),
    *_values(),
    Column("first_seen", Date, nullable=False),
    Column("last_seen", Date, nullable=False),
    Column("removed_on", Date),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("former_keys", LongText),
    *_of_an_offer(),
    Column("product_key", LongText),
    UniqueConstraint("site_id", "key_hash", name="items_by_key"),
    Index("items_by_first_seen", "site_id", "first_seen"),
    **TABLE_OPTIONS,
)

spans = Table(
    "spans",
    metadata,
    Column("id", Id, primary_key=True),
    _site(),
    Column("item_id", Id, ForeignKey("items.id"), nullable=False),
    Column("first_day", Date, nullable=False),
    Column("last_day", Date, nullable=False),
    Column("next_day", Date, nullable=False),
    Column("removed_on", Date),
    Column("ends_on", Date, nullable=False),
    Column("digest", Hash, nullable=False),
    *_values(),
    Column("removal_reason", String(20)),
    *_of_an_offer(),
    Index("spans_by_item", "item_id", "next_day"),
    Index("spans_by_end", "site_id", "ends_on"),
    **TABLE_OPTIONS,
)

days = Table(
    "days",
    metadata,
    *_site_and_day(),
    Column("field_types", JsonText, nullable=False),
    Column("complete", Boolean, nullable=False),
    Column("seen", Integer, nullable=False),
    Column("listed", Integer, nullable=False),
    Column("reached", Integer, nullable=False),
    Column("deferred", Integer, nullable=False),
    Column("may_remove", Boolean, nullable=False),
    Column("held", Integer, nullable=False),
    Column("added", Integer, nullable=False),
    Column("changed", Integer, nullable=False),
    Column("removed", Integer, nullable=False),
    Column("loaded_at", Moment, nullable=False),
    Column("confirmed", Boolean, nullable=False, server_default=false()),
    Column("by_page", Boolean, nullable=False, server_default=false()),
    Column("key_parts", Integer, nullable=False, server_default="0"),
    Column("size", Integer, nullable=False, server_default="0"),
    Column("stale", Integer, nullable=False, server_default="0"),
    Column("read_by", LongText),
    Column("doubt", LongText),
    Column("revision", Integer, nullable=False, server_default="0"),
    Column("exported", Integer),
    Column("forced_for", String(32), nullable=False, server_default=""),
    Column("any_size", Boolean, nullable=False, server_default=false()),
    **TABLE_OPTIONS,
)

missed = Table(
    "missed",
    metadata,
    *_site_and_day(),
    Column("hash", Hash, primary_key=True),
    Column("gone", Boolean, nullable=False),
    Column("reason", String(20)),
    **TABLE_OPTIONS,
)

comparisons = Table(
    "comparisons",
    metadata,
    *_site_and_day(),
    Column("item_id", Id, primary_key=True, autoincrement=False),
    Column("dropped", Boolean, nullable=False),
    *(
        Column(f"{age}_{name}", kind)
        for name, kind in (("price", Money), ("in_stock", Boolean), ("fields", JsonText))
        for age in ("old", "new")
    ),
    **TABLE_OPTIONS,
)

moves = Table(
    "moves",
    metadata,
    *_site_and_day(),
    Column("old_hash", Hash, primary_key=True),
    Column("new_hash", Hash, nullable=False),
    **TABLE_OPTIONS,
)

shared_keys = Table(
    "shared_keys", metadata, _site(primary_key=True), Column("hash", Hash, primary_key=True), **TABLE_OPTIONS
)

site_uses = Table(
    "site_uses",
    metadata,
    _site(primary_key=True),
    Column("token", Hash, primary_key=True),
    Column("until", Moment),
    **TABLE_OPTIONS,
)

accepted_days = Table(
    "accepted_days",
    metadata,
    *_site_and_day(),
    Column("accepted_by", LongText, nullable=False),
    Column("accepted_at", Moment, nullable=False),
    **TABLE_OPTIONS,
)

steps = Table(
    "steps",
    metadata,
    *_site_and_day(),
    Column("step", String(20), primary_key=True),
    Column("status", String(20), nullable=False),
    Column("message", LongText, nullable=False),
    Column("figures", JsonText, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("began", BigInteger, nullable=False, server_default="0"),
    **TABLE_OPTIONS,
)

day_stats = Table(
    "day_stats",
    metadata,
    *_site_and_day(),
    Column("stats", JsonText, nullable=False),
    Column("began", BigInteger, nullable=False, server_default="0"),
    **TABLE_OPTIONS,
)

page_log = Table(
    "page_log",
    metadata,
    Column("id", Id, primary_key=True),
    _site(),
    Column("day", Date, nullable=False),
    Column("url", LongText, nullable=False),
    Column("kind", String(20), nullable=False),
    Column("field", String(63)),
    Column("message", LongText, nullable=False),
    Index("page_log_by_day", "site_id", "day"),
    **TABLE_OPTIONS,
)

verdicts = Table(
    "verdicts",
    metadata,
    *_site_and_day(),
    Column("check_name", String(20), primary_key=True),
    Column("status", String(20), nullable=False),
    Column("detail", LongText, nullable=False),
    Column("cause", LongText, nullable=False),
    Column("checked_at", Moment, nullable=False),
    Column("left_pending", Boolean, nullable=False, server_default=false()),
    Column("url", LongText),
    Column("field", LongText),
    Index("verdicts_by_status", "site_id", "status", "day"),
    **TABLE_OPTIONS,
)

incidents = Table(
    "incidents",
    metadata,
    Column("id", Integer, primary_key=True),
    _site(),
    Column("state", String(20), nullable=False),
    Column("assignee", LongText),
    Column("first_day", Date, nullable=False),
    Column("last_day", Date, nullable=False),
    Column("checks", String(100), nullable=False),
    Column("detail", LongText, nullable=False),
    Column("snoozed_until", Date),
    Column("reopened", Integer, nullable=False),
    Column("changed_by", LongText),
    Column("changed_at", Moment),
    Column("proposal", LongText),
    Column("proposal_diff", LongText),
    Column("created_at", Moment, nullable=False),
    Column("note", LongText),
    Column("applied", LongText),
    Index("incidents_by_site", "site_id", "id"),
    **TABLE_OPTIONS,
)

deliveries = Table(
    "deliveries",
    metadata,
    *_site_and_day(),
    Column("topic", String(20), primary_key=True),
    Column("hash", Hash, primary_key=True),
    Column("sent_at", Moment, nullable=False),
    Index("deliveries_by_time", "topic", "sent_at"),
    **TABLE_OPTIONS,
)

updates = Table(
    "updates",
    metadata,
    Column("stream", String(100), primary_key=True),
    Column("site", String(100), primary_key=True),  # by name, since a row outlives a rename and a purge
    Column("key_hash", Hash, primary_key=True),
    Column("item_key", LongText, nullable=False),
    Column("position", BigInteger, nullable=False),
    Column("digest", Hash, nullable=False),
    Column("url", LongText),
    Column("fields", JsonText),
    Index("updates_in_order", "stream", "position"),
    **TABLE_OPTIONS,
)

stream_marks = Table(
    "stream_marks",
    metadata,
    Column("stream", String(100), primary_key=True),
    Column("name", String(100), primary_key=True),
    Column("mark", LongText, nullable=False),
    **TABLE_OPTIONS,
)

watch_states = Table(
    "watch_states",
    metadata,
    _site(primary_key=True),
    Column("hash", Hash, primary_key=True),
    Column("state", JsonText, nullable=False),
    **TABLE_OPTIONS,
)


def _two_sites() -> list[Column[int]]:
    return [_site(primary_key=True), Column("other_site_id", Integer, primary_key=True, autoincrement=False)]


def _item_id(name: str) -> Column[int]:
    """With no foreign key, since a load may delete an item's row."""
    return Column(name, Id, primary_key=True, autoincrement=False)


matched_items = Table(
    "matched_items",
    metadata,
    *_two_sites(),
    _item_id("item_id"),
    Column("digest", Hash, nullable=False),
    **TABLE_OPTIONS,
)

counterparts = Table(
    "counterparts",
    metadata,
    *_two_sites(),
    _item_id("item_id"),
    _item_id("other_item_id"),
    *(Column(name, Integer, nullable=False) for name in ("score", "ground")),
    *(Column(name, LongText, nullable=False) for name in ("doubt", "reason")),
    Column("matched", Boolean, nullable=False),
    **TABLE_OPTIONS,
)

match_decisions = Table(
    "match_decisions",
    metadata,
    *_two_sites(),
    Column("hash", Hash, primary_key=True),
    *(Column(name, Id, nullable=False) for name in ("item_id", "other_item_id")),
    *(Column(name, LongText, nullable=False) for name in ("item_key", "other_key", "decided_by")),
    Column("accepted", Boolean, nullable=False),
    Column("decided_at", Moment, nullable=False),
    **TABLE_OPTIONS,
)

standings = Table(
    "standings",
    metadata,
    _site(primary_key=True),
    _item_id("item_id"),
    Column("day", Date, nullable=False),
    Column("price", Money),
    Column("currency", String(3)),
    Column("in_stock", Boolean),
    Column("other_site_id", Integer),
    Column("other_item_id", Id),
    Column("rival_price", Money),
    Column("price_rank", Integer),
    Column("shops", Integer),
    Column("since", Date),
    Column("mark", String(20), nullable=False),
    Column("left_out", LongText, nullable=False),
    **TABLE_OPTIONS,
)

price_indexes = Table(
    "price_indexes",
    metadata,
    *_two_sites(),
    Column("day", Date, primary_key=True),
    Column("price_index", Money, nullable=False),
    Column("items", Integer, nullable=False),
    **TABLE_OPTIONS,
)

site_files = Table(
    "site_files",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("digest", Hash, nullable=False),
    Column("in_a_checkout", Boolean, nullable=False),
    Column("files", LongText, nullable=False),
    **TABLE_OPTIONS,
)
