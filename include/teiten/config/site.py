"""What a site file can say."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from teiten.config.address import CURSOR, PAGE, Address, FeedAddress, Host, holds_day, is_path
from teiten.config.encodings import named
from teiten.config.fetch import Fetch
from teiten.config.monitoring import MonitoringConfig
from teiten.config.publishing import Export, Watch
from teiten.config.rivals import Rate
from teiten.config.rule import FieldRule, FollowRule, LinkRule, Rewrites, Rule, TotalRule, with_defaults
from teiten.config.section import ConflictError, Count, OneOrMore, Pattern, Seconds, Section, Text
from teiten.config.words import Words

ITEM_COLUMNS = ("key", "url", "first_seen", "last_seen")
_NOT_FOR_FEEDS = ("start", "sitemaps", "pages", "rows", "follow", "variants", "gone", "empty")
_NOT_CODES = {"YEN": "JPY", "RMB": "CNY", "WON": "KRW", "NTD": "TWD", "NIS": "ILS", "RUR": "RUB", "UKP": "GBP"}


def _field_name(name: str) -> str:
    if name != "url" and name in (*ITEM_COLUMNS, "site", "first_day", "last_day", "removed_on"):
        raise ValueError(f'every item has a "{name}" already; give the field another name')
    if not re.fullmatch(r"\w[\w -]{0,62}", name):
        raise ValueError("a field's name is up to 63 letters, digits, spaces, hyphens and underscores")
    return name


def _currency(code: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", code):
        raise ValueError(f'"{code}" is not a currency\'s code, such as JPY or EUR')
    if meant := _NOT_CODES.get(code.upper()):
        raise ValueError(f'"{code}" is not a currency\'s ISO code; write {meant}')
    return code.upper()


def _encoding(label: str) -> str:
    if not (name := named(label)):
        raise ValueError(f'"{label}" is not an encoding of the web, such as shift_jis, euc-jp or windows-1252')
    return name


FieldRules = Annotated[
    dict[Annotated[str, AfterValidator(_field_name)], FieldRule], Field(min_length=1), BeforeValidator(with_defaults)
]
Months = Annotated[Count, Field(ge=1, le=1200), BeforeValidator(lambda text: re.sub(r" ?months?$", "", str(text)))]
Names = Annotated[tuple[Text, ...], OneOrMore]
Addresses = Annotated[tuple[Address, ...], OneOrMore]


class Start(Section):
    """A list page to begin from."""

    url: Address
    body: Text | None = None
    """JSON or a form, as quoted text. It makes the request a POST."""

    @model_validator(mode="before")
    @classmethod
    def _bare_string_is_an_address(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _holds_no_secret(self) -> Self:
        if "${" in (self.body or ""):
            raise ConflictError(("body",), "a secret is not filled in here; use fetch.headers or fetch.params")
        return self

    @property
    def text(self) -> str:
        """Wherever a placeholder can stand."""
        return f"{self.url} {self.body or ''}"


class Links(Section):
    """The rules that lead from list pages to items and to more lists."""

    items: LinkRule | None = None
    """Links to item pages. The rule may select the <a> itself."""
    lists: LinkRule | None = None
    """Links to more list pages: pagination and categories."""
    cursor: Rule | None = None
    """The value for {cursor} in the next request."""
    total: TotalRule | None = None
    """The number of items that a list states, such as "1,204 results"."""
    item_pattern: Pattern | None = None
    """Keeps only the item addresses that match."""
    never: Pattern | None = None
    """Links to items and lists that match are not asked for."""
    drop_params: Annotated[tuple[Text, ...], OneOrMore] = ()
    """Query parameters to take off links; * stands for any ending."""
    item_params: Annotated[tuple[Text, ...], OneOrMore] = ()
    """The only query parameters to keep in links to items."""
    rewrite: Rewrites = ()


class Variants(Section):
    """A page's sizes or colours, each of which becomes an item."""

    auto: bool = False
    """Finds them with no rule. `variants: auto` says the same."""
    rows: Rule | None = None
    """One match for each size or colour."""
    pages: LinkRule | None = None
    """Links to a page for each, on which the site's fields are read."""
    key: Annotated[Names, Field(min_length=1)]
    """The fields that tell a page's variants apart."""
    fields: FieldRules
    from_: Literal["page", "follow"] = Field("page", alias="from")

    @model_validator(mode="before")
    @classmethod
    def _named_unasked(cls, value: Any) -> Any:
        value = {"auto": True} if value == "auto" else value
        if isinstance(value, dict) and "rows" not in value and isinstance(fields := value.get("fields", {}), dict):
            return {"key": "variant"} | value | {"fields": {"variant": "auto"} | fields}
        return value

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.auto, self.rows, self.pages))) != 1:
            raise ConflictError((), "write variants: auto, or give it exactly one of rows and pages")
        if self.auto and list(self.fields) != ["variant"]:
            raise ConflictError(("fields",), "auto finds the variants' values itself; to write rules, use rows")
        if self.pages and self.from_ == "follow":
            raise ConflictError(("from",), "the links to variants are read on the item's own page")
        return self


class Airflow(Section):
    """Airflow's own task settings, under its own names."""

    retries: Count = 5
    retry_delay: Annotated[Seconds, Field(gt=0)] = 60
    retry_exponential_backoff: Annotated[float, Field(ge=1)] = 2
    max_retry_delay: Annotated[Seconds, Field(gt=0)] = 3600
    pool: Annotated[Text, Field(max_length=256)] | None = None
    queue: Annotated[Text, Field(max_length=256)] | None = None
    tags: Annotated[tuple[Annotated[Text, Field(max_length=100)], ...], OneOrMore] = ()


class Retention(Section):
    """Whole calendar months to keep before the current one. Without a figure, everything is kept."""

    archive: Months | None = None
    page_log: Months | None = None
    pack: bool = False
    """Whether finished months are packed, which other tools cannot read."""


class Site(MonitoringConfig):
    """A whole site file, merged and validated."""

    platform: Text | None = None
    """A shop program, whose bundled site file goes under this one."""
    start: Annotated[tuple[Start, ...], OneOrMore] = ()
    """List pages to begin from."""
    sitemaps: Addresses = ()
    pages: Addresses = ()
    """Fixed addresses to watch."""
    feed: Annotated[tuple[FeedAddress, ...], OneOrMore] = ()
    """A product feed or a spreadsheet: its address, or its path in the deployment."""
    hosts: Annotated[tuple[Host, ...], OneOrMore] = ()
    """More hosts that may be asked."""
    public_only: bool = False
    """Refuses each connection to a private address that TEITEN_ALLOW_PRIVATE does not list. The workbench sets it."""
    links: Links = Links()
    rows: Rule | None = None
    """For pages that hold many items: one match for each."""
    follow: FollowRule | None = None
    """One more request for each item. Fields read its reply with `from: follow`."""
    key: Names = ()
    """The field, or fields, that identify an item; by default its address does."""
    gone: Rule | None = None
    """Matches a page that answers 200 for an item that has ended."""
    empty: Rule | None = None
    """Matches a page that says that it has no items today."""
    currency: Annotated[str, AfterValidator(_currency)] | None = None
    """Where the page does not say, or says only "$"."""
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    """Of the pages that are not UTF-8, for a shop that declares the wrong one."""
    words: Words = Words()
    """More phrases for the roles of amounts, and for stock."""
    fields: FieldRules
    variants: Variants | None = None
    fetch: Fetch = Fetch()
    airflow: Airflow = Airflow()
    retention: Retention = Retention()
    rivals: Names = ()
    """The sites whose prices this one's are compared with. * stands for anything."""
    rates: dict[Annotated[str, AfterValidator(_currency)], Rate] = Field(default_factory=dict)
    """What one unit of a rival's currency is worth in ours, as in EUR: 1.08 USD."""
    watches: Annotated[tuple[Watch, ...], OneOrMore] = ()
    exports: Annotated[tuple[Export, ...], OneOrMore] = ()

    @model_validator(mode="after")
    def _is_a_feed_or_none(self) -> Self:
        for key in _NOT_FOR_FEEDS if self.feed else ():
            if getattr(self, key) != Site.model_fields[key].default:
                raise ConflictError((key,), "a feed holds its items itself; remove this key, or feed")
        if self.feed and self.fetch.render:
            raise ConflictError(("fetch", "render"), "a feed has no scripts to run")
        for name, rule in self.item_fields.items():
            for one in rule.options():
                if one.column and not self.feed:
                    raise ConflictError(("fields", name), "column reads a feed; add feed:, or use another kind of rule")
                if self.feed and (one.xpath or one.css or one.label or one.schema_ or one.json_ or rule.exclude):
                    raise ConflictError(("fields", name), "a feed is read by its columns; write {column: NAME}")
            if rule.from_ == "list" and (not self.start or name in self.key or name not in self.fields):
                raise ConflictError(("fields", name, "from"), "it needs start, and is not for a key or a variant")
        return self

    @model_validator(mode="after")
    def _leads_to_items(self) -> Self:
        if not self.sources:
            raise ConflictError(
                (), "say where to begin, with start: (list pages), sitemaps:, pages: (fixed addresses) or feed:"
            )
        if self.start and not (self.links.items or self.rows):
            raise ConflictError(
                ("start",), "add links.items to lead to item pages, or rows if the list holds the items"
            )
        if self.rows and self.links.items:
            raise ConflictError(("rows",), "with rows, the list pages are the item pages; remove links.items or rows")
        if bool(self.links.cursor) != any(CURSOR in start.text for start in self.start):
            raise ConflictError(("start",), "{cursor} in start and the rule links.cursor go together")
        for name in ("sitemaps", "pages"):
            if any(PAGE.search(address) or CURSOR in address for address in getattr(self, name)):
                raise ConflictError((name,), "{page} and {cursor} can stand only in start")
        return self

    @model_validator(mode="after")
    def _fields_fit(self) -> Self:
        if self.has_rows and not self.key:
            raise ConflictError(
                ("rows" if self.rows else "feed",),
                "rows share an address, so add key: with the field that tells them apart",
            )
        if (own := self.item_fields.get("url")) and not (self.has_rows and own.type == "url" and not own.many):
            raise ConflictError(
                ("fields", "url"),
                'every item has a "url" already; only a row can take its own, as one value of type url',
            )
        if self.feed and self.key == ("id",) and "id" not in self.fields:
            raise ConflictError(("feed",), "without the field id, add key: with the field that tells its rows apart")
        _check_key(("key",), self.key, self.fields)
        for number, watch in enumerate(self.watches):
            watch.check(self.item_fields, ("watches", number))
            if watch.when == "undercut" and not self.rivals:
                raise ConflictError(("watches", number, "when"), "undercut needs rivals: with the other shops' sites")
        followed: list[tuple[str, ...]] = [
            ("fields", name, "from") for name, rule in self.fields.items() if rule.from_ == "follow"
        ]
        if self.variants:
            if self.rows and not self.variants.rows:
                raise ConflictError(("variants",), "where a page holds many items, their variants need rows too")
            _check_key(("variants", "key"), self.variants.key, self.variants.fields)
            followed += [("variants", "from")] * (self.variants.from_ == "follow")
            for name, rule in self.variants.fields.items():
                if rule.from_ != "page":
                    raise ConflictError(("variants", "fields", name), "put from: follow on variants, beside rows")
                if name in self.fields and (rule.type, rule.many) != (self.fields[name].type, self.fields[name].many):
                    raise ConflictError(("variants", "fields", name), f"give it the type that the page's {name} has")
        if followed and not self.follow:
            raise ConflictError(followed[0], "add follow: with the rule that leads to that page")
        if self.follow and not followed:
            raise ConflictError(("follow",), "no field reads its reply; add from: follow to one")
        return self

    @property
    def item_fields(self) -> dict[str, FieldRule]:
        """The page's and its variants'."""
        return self.fields | (self.variants.fields if self.variants else {})

    @property
    def follows_items(self) -> bool:
        """Whether an item needs more requests than the one for its page."""
        return bool(self.follow or (self.variants and self.variants.pages))

    @property
    def has_rows(self) -> bool:
        """Whether many items share an address."""
        return bool(self.rows or self.feed)

    @property
    def reads_lists(self) -> bool:
        return any(rule.from_ == "list" for rule in self.fields.values())

    @property
    def map_fault(self) -> str:
        return "\n".join(
            dict.fromkeys(rule.map.fault for rule in self.item_fields.values() if rule.map and rule.map.fault)
        )

    @property
    def lists_hold_rows(self) -> bool:
        return bool(self.rows and self.start)

    @property
    def numbered(self) -> bool:
        """Whether a list is paged by {page} or {cursor}, and so is asked for one page past its end."""
        return any(PAGE.search(start.text) or CURSOR in start.text for start in self.start)

    @property
    def follows_lists(self) -> bool:
        """From day to day. A dated site's lists belong to one day each, and fixed pages are all in the site file."""
        return bool(self.start or self.sitemaps) and not self.dated

    @property
    def key_parts(self) -> int:
        """How many parts of a variant's key are its product's; 0 if there are no variants."""
        return max(len(self.key), 1) if self.variants else 0

    @property
    def publishes(self) -> bool:
        return bool(self.watches or self.exports)

    @property
    def addresses(self) -> list[str]:
        """On the web."""
        return [one for one in self.sources if not is_path(one)]

    @property
    def sources(self) -> list[str]:
        return [*(start.url for start in self.start), *self.sitemaps, *self.pages, *self.feed]

    @property
    def dated(self) -> bool:
        return any(map(holds_day, (*(start.text for start in self.start), *self.sources)))


def _check_key(path: tuple[str, ...], key: tuple[str, ...], fields: dict[str, FieldRule]) -> None:
    for name in key:
        if name not in fields:
            raise ConflictError(path, f'"{name}" is not one of the fields ({", ".join(fields)})')
        if fields[name].many or fields[name].since or fields[name].default is not None:
            raise ConflictError(path, f'"{name}" has many, since or default, so it cannot identify an item')
