"""What a site file can say."""

import re
from datetime import date
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from teiten.config.oversight import Oversight
from teiten.config.rule import FieldRule, Rule
from teiten.config.section import Count, OneOrMore, Pattern, Seconds, Section, Text

_DAY = re.compile(r"\{day(?::([^{}]+))?\}")
ITEM_COLUMNS = ("key", "url", "first_seen", "last_seen")


def holds_day(address: str) -> bool:
    return _DAY.search(address) is not None


def on_day(address: str, day: date) -> str:
    return _DAY.sub(lambda match: day.strftime(match[1] or "%Y-%m-%d"), address)


def _address(address: str) -> str:
    try:
        parts = urlsplit(on_day(address.strip(), date.min))
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise ValueError(f'"{address}" is not an address that begins with http:// or https://')
    if parts.username is not None:
        raise ValueError("an address cannot hold a user name or a password, since addresses are archived and logged")
    return address.strip()


def _header(value: str) -> str:
    if not re.fullmatch(r"[\x21-\x7e]([\x20-\x7e]*[\x21-\x7e])?", value):
        raise ValueError("a header is one line of printable ASCII")
    return value


def _field_name(name: str) -> str:
    if name in ITEM_COLUMNS:
        raise ValueError(f'every item has a "{name}" already; give the field another name')
    if not re.fullmatch(r"\w[\w -]{0,62}", name):
        raise ValueError("a field's name is up to 63 letters, digits, spaces, hyphens and underscores")
    return name


Addresses = Annotated[tuple[Annotated[str, AfterValidator(_address)], ...], OneOrMore]


class Links(Section):
    items: Rule | None = None
    """Links to item pages. The rule may select the <a> itself."""
    lists: Rule | None = None
    """Links to more list pages: pagination and categories."""
    item_pattern: Pattern | None = None
    """Keeps only the item addresses that match."""


class Retry(Section):
    attempts: Annotated[Count, Field(ge=1, le=100)] = 4
    strategy: Literal["exponential", "linear", "fixed"] = "exponential"
    first: Seconds = 0.5
    multiplier: Annotated[float, Field(ge=1, le=100)] = 2
    cap: Seconds = 30
    jitter: bool = True


class Fetch(Section):
    delay: Seconds = 1
    """Between requests; robots.txt can lengthen it."""
    concurrency: Annotated[Count, Field(ge=1, le=256)] = 4
    timeout: Annotated[Seconds, Field(gt=0)] = 30
    """For a whole request."""
    retry: Retry = Retry()
    user_agent: Annotated[str, AfterValidator(_header)] | None = None


class Airflow(Section):
    """Airflow's own task settings, under its own names."""

    retries: Count = 5
    retry_delay: Annotated[Seconds, Field(gt=0)] = 60
    retry_exponential_backoff: Annotated[float, Field(ge=1)] = 2
    max_retry_delay: Annotated[Seconds, Field(gt=0)] = 3600


class Site(Oversight):
    start: Addresses = ()
    """List pages to begin from."""
    pages: Addresses = ()
    """Fixed addresses to watch."""
    links: Links = Links()
    rows: Rule | None = None
    """For pages that hold many items: one match for each."""
    key: Text | None = None
    """The field that identifies an item; by default its address does."""
    fields: Annotated[dict[Annotated[str, AfterValidator(_field_name)], FieldRule], Field(min_length=1)]
    fetch: Fetch = Fetch()
    airflow: Airflow = Airflow()

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if not (self.start or self.pages):
            raise Conflict((), "say where to begin, with start: (list pages) or pages: (fixed addresses)")
        if self.start and not (self.links.items or self.rows):
            raise Conflict(("start",), "add links.items to lead to item pages, or rows if the list holds the items")
        if self.rows and self.links.items:
            raise Conflict(("rows",), "with rows, the list pages are the item pages; remove links.items or rows")
        if self.rows and not self.key:
            raise Conflict(("rows",), "rows share an address, so add key: with the field that tells them apart")
        if self.key and self.key not in self.fields:
            raise Conflict(("key",), f'"{self.key}" is not one of the fields ({", ".join(self.fields)})')
        return self

    @property
    def dated(self) -> bool:
        return any(map(holds_day, (*self.start, *self.pages)))


class Conflict(ValueError):
    """Keys that are each fine, and wrong together. `path` leads to the one whose line to name."""

    def __init__(self, path: tuple[str, ...], message: str) -> None:
        super().__init__(message)
        self.path = path
