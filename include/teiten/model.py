"""The values that pass between packages."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from hashlib import sha256
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict, get_args

import msgspec

Role = Literal["list", "sitemap", "second", "item", "follow", "style"]
"""Why a page was asked for. "second" is a list page's or a sitemap's second read."""
Removal = Literal[
    "page not found",
    "page says gone",
    "page replaced",
    "page moved",
    "left its page",
    "no longer listed",
    "rule edited",
]
RULE_EDITED: Removal = "rule edited"
ReadBy = Mapping[str, str]
"""How a day was read: a fingerprint for each field, two of what decides its items, and the parser's version."""
ITEM_RULES, LINK_RULES, PARSER = "", " links", " parser"
ROW_WITHOUT_KEY = "?"
"""In a crawl plan an item's mark is its page's address or, with `rows`, its key's digest.

This begins the mark of a row whose key cannot be read.
"""
STALE_AFTER = timedelta(7)
UNRESOLVED = ("open", "snoozed")  # states of an incident
Origin = Literal["fetched", "rendered", "imported"]
Step = Literal["fetch", "store_raw", "parse", "load", "publish"]
Kind = Literal["server", "no_content", "parse", "invalid"]
NOT_FOUND = ("HTTP 404", "HTTP 410")
Check = Literal["crawl", "pages", "new_items", "parse", "values"]
CHECKS: tuple[Check, ...] = get_args(Check)
Status = Literal["ok", "alert", "learning", "pending"]
REREAD = "asked to be read again"
"""The cause of a verdict that is pending for that reason."""
StepStatus = Literal["running", "done", "failed", "skipped"]
Fields = dict[str, Any]
"""An item's values as JSON holds them: text, int, Decimal, bool, Price, None, or a list of those."""

Progress = Callable[[str, int, int], None]
"""Takes what is being counted, how many are done, and how many there are, or 0 if that is not known."""

to_json = msgspec.json.Encoder(decimal_format="number").encode
from_json = msgspec.json.Decoder(float_hook=Decimal).decode


def digest(data: bytes | str) -> str:
    """128 bits of SHA-256 in hex: how pages, keys and addresses are identified in every stored format."""
    return sha256(data.encode() if isinstance(data, str) else data).hexdigest()[:32]


def shuffled(address: str) -> str:
    """A key to sort pages by, for an order with no pattern that is the same every day and under any host or port."""
    return digest(address.partition("://")[2].partition("/")[2])


def far_fewer(count: float, usually: float) -> bool:
    return usually - count > max(usually / 5, 5)


def trouble_named(kind: Kind | str, message: str) -> str:
    """A line of the page log, in the words that people read."""
    if kind == "server":
        return "not found" if message.startswith(NOT_FOUND) else "not fetched"
    return {"no_content": "no content", "parse": "not readable"}.get(kind, kind)


class Price(TypedDict):
    """An amount of money."""

    amount: Decimal
    currency: str | None
    without_tax: NotRequired[bool]  # there, and true, if the page says so


def are_comparable(one: Any, other: Any) -> bool:
    """Whether both are prices, in one currency, and both with tax or both without."""
    both = isinstance(one, dict) and isinstance(other, dict)
    return both and all(one.get(name) == other.get(name) for name in ("currency", "without_tax"))


class Request(msgspec.Struct, frozen=True, gc=False):
    """What is asked of a shop."""

    url: str
    method: str = "GET"
    body: bytes = b""

    @property
    def id(self) -> str:
        return request_id(self.method, self.url, digest(self.body) if self.body else "")


def request_id(method: str, url: str, body_digest: str) -> str:
    return url if method == "GET" and not body_digest else f"{method} {url} {body_digest}"


@dataclass(frozen=True, slots=True)
class Response:
    """A whole response. `url` is where redirects ended; `wire` is the body as it came, and `content` unpacked."""

    url: str
    status: int
    reason: str
    headers: Mapping[str, str]  # names in lower case
    wire: bytes
    content: bytes
    encoding: str | None = None  # what the site file says that it is in
    moved: bool = False  # it came through redirects, all of them permanent

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")


class Problem(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A line of the page log."""

    kind: Kind
    message: str
    field: str = ""


class Item(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One product, or one variant of it."""

    key: str
    fields: Fields
    row: int = 0  # of a feed, for messages


def with_variant(title: str | None, variant: str | None) -> str | None:
    return f"{title} ({variant})" if title and variant and not title.endswith(variant) else title


def address_of(url: str, fields: Fields) -> str:
    """Where a person finds the item: the field `url` of a row, or else the page that it was read from."""
    return fields.get("url") or url


class Reading(msgspec.Struct, omit_defaults=True, gc=False):
    """What the rules made of one page."""

    url: str
    items: list[Item] = []
    problems: list[Problem] = []
    failed_rows: int = 0
    key_columns: str = ""  # of a feed, for messages
    gone: bool = False
    empty: bool = False  # it says that it has no items today
    of_the_day: bool = False  # on another day, the same page may read otherwise
    removal: Removal | None = None  # why the items last seen on it are removed, unless another page gives them
    replaced: bool = False  # by a not-found page, a list or the home page
    variants: bool = False  # the rule found some
    plain: list[str] = []  # the keys of products for sale in which it found none
    unpriced: list[tuple[str, str]] = []  # the key and the required price field of each sold-out item that lacks it
    shows_price: bool = False  # such a page has one all the same
    unread: bool = False  # in whole or in part, so the page protects the keys last seen on it
    unread_keys: list[str] = []  # of rows that failed, which may have been on another page before
    second: Fields | None = None  # what the second witness reads there, if the page is one of its sample
    strayed: list[tuple[str, str]] = []  # each field whose rule led to an amount that is not paid, and what that was
    listed: bool = True  # false where discovery lost the page and it was asked for at its known address
    digest: str = ""  # of the page's content
    source: str = ""  # a digest of all that the rules were given, if the same again may take this reading
    followed: list[tuple[str, str]] = []  # the key and the digest of each reply to `follow` that they were given
    log_only: bool = False  # it is no item page, or none any more


class FieldStats(msgspec.Struct, omit_defaults=True):
    """One field over one day. Counts cover every item; the rest describes a steady sample of them."""

    type: str
    many: bool = False
    rule: str = ""  # its fingerprint
    present: int = 0
    empty: int = 0  # items that loaded without it
    failed: int = 0  # pages on which it was missing, unreadable or invalid
    example: str = ""  # the address of such a page, or else of an item without it
    sampled: int = 0
    distinct: int = 0
    commonest: str = ""
    commonest_count: int = 0
    size: float | None = None  # the median amount of numbers, or the median length of text and lists
    shapes: dict[str, int] = {}  # counts by kind of text, by currency, or by true and false
    compared: int = 0  # pages on which the second witness has a value
    disagreed: int = 0
    disagreements: list[tuple[str, str, str]] = []  # a few addresses, with the rule's value and the witness's
    strayed: int = 0  # pages on which the rule led to an amount that is not paid, and the one beside it was taken
    stray: str = ""  # such a page, and what the amount was


class DayStats(msgspec.Struct):
    """What `parse` counted on one day."""

    version: int = 1
    discovered: int = 0  # item pages that discovery reached, or rows
    tried: int = 0  # item pages that the shop served, or their rows
    failed: int = 0  # of those, the ones that gave no item
    partly_failed: int = 0  # pages on which some variants failed, and others loaded
    unserved: int = 0  # item pages that could not be had
    deferred: int = 0  # item pages left for another day
    gone: int = 0  # linked, and answered 404 or 410
    ended: int = 0  # matched the rule `gone`, or was neither linked nor found
    empty: int = 0  # pages that say that they have no items today
    any_size: bool = False  # the site may be empty, so no count is too low or too high
    items: int = 0
    duplicates: int = 0  # items whose key another page has too
    listed_items: int = 0  # items from pages that discovery reached
    reached: int = 0  # listed_items, and one for each page that discovery reached and that gave none
    incomplete: str = ""  # why discovery was not complete
    confirmed: bool = False  # every list is, so an item that was not reached is removed
    by_page: bool = False  # an item is removed when its page gives only others
    key_parts: int = 0  # of a row's key, where the rest of an item's key names its variant
    variants: bool = False  # the rule found some
    short: int = 0  # items by which lists fall far short of their stated totals
    shortest: str = ""  # the worst of those lists
    lists: dict[str, int] = {}  # the largest, by the address of their first page, with their numbers of items
    links: dict[str, tuple[int, int]] = {}  # for the topmost list pages, how many lead to items and to more lists
    overdue: bool = False  # the day ended before the crawl did
    problems: dict[str, int] = {}  # page log lines by kind
    examples: dict[str, str] = {}  # for each kind, an address and its message
    fields: dict[str, FieldStats] = {}

    def page_with(self, kind: Kind) -> str:
        return self.examples.get(kind, "").partition(" (")[0]


@dataclass(frozen=True)
class StepRecord:
    """How a step's latest try ended."""

    step: Step
    status: StepStatus
    message: str
    figures: Mapping[str, int]
    started_at: datetime
    finished_at: datetime | None


@dataclass(frozen=True)
class KnownPages:
    """The addresses of the items that a site held before a day."""

    last_seen: Mapping[str, date] = field(default_factory=dict)
    last_tried: Mapping[str, date] = field(default_factory=dict)  # also pages that gave no item, or they stay "new"
    usually: float = 0  # how many pages, or rows, the site holds
    marks: Collection[str] | None = None  # of its items in a crawl plan; None if the warehouse is away
    with_variants: Collection[str] = ()  # those of them that have variants

    def far_more_than(self, count: int) -> bool:
        return far_fewer(count, self.usually)


class Difference(NamedTuple):
    """An item at two times. None is an item that the shop did not have."""

    url: str
    old: Fields | None
    new: Fields | None


class SeenValues(NamedTuple):
    """An item when it was last seen, as of some day."""

    day: date
    url: str
    fields: Fields


class Pair(NamedTuple):
    """A stored item as of two days. None where the site did not hold it."""

    item_id: int
    key: str
    old: SeenValues | None
    new: SeenValues | None


class Comparison(NamedTuple):
    """A pair's values when both days are read alike. It has `dropped` out if today's rules make it no item."""

    item_id: int
    old: Fields | None = None
    new: Fields | None = None
    dropped: bool = False


class Arrivals(NamedTuple):
    """What a loaded day brought."""

    day: date
    added: int
    others: int  # items that changed, returned or were removed
    may_remove: bool = True
    stale: int = 0


@dataclass(frozen=True, slots=True)
class Verdict:
    """What one check says of one day."""

    check: Check
    status: Status
    detail: str
    cause: str = ""  # of an alert, in words that every site with the same fault shares
    url: str = ""  # of a page that shows it
    field: str = ""


@dataclass(frozen=True)
class Incident:
    """A site's fault, from its first red day until a person ends it."""

    id: int | None
    state: Literal["open", "snoozed", "fixed", "accepted"]
    assignee: str | None
    first_day: date
    last_day: date  # the latest that was red
    checks: tuple[Check, ...]
    detail: str
    snoozed_until: date | None = None
    reopened: int = 0
    changed_by: str | None = None  # who put it in its state
    changed_at: datetime | None = None
    proposal: str | None = None  # the evidence for a repair, as of `last_day`
    proposal_diff: str | None = None
    note: str | None = None  # what was done about it
    applied: str | None = None  # of a self-repair, the site file before and after as JSON; empty once it is taken back


class Listed(NamedTuple):
    """An item as matching sees it."""

    id: int
    key: str
    title: str | None
    variant: str | None = None
    brand: str | None = None
    mpn: str | None = None
    gtin: str | None = None
    price: float = 0
    currency: str | None = None
    first_seen: date = date.min
    removed_on: date | None = None


class Counterpart(NamedTuple):
    """An item of another shop that may be the same product as one of ours."""

    item: int
    other: int
    score: float
    ground: int  # the higher, the firmer
    doubt: str
    reason: str
