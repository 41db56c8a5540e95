"""The section `fetch`: how a site's pages are asked for."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from teiten.config.address import Address, Host
from teiten.config.rule import Css, Rule
from teiten.config.secrets import KEEP_OUT, REFERENCE, Secret, Template
from teiten.config.section import ConflictError, Count, OneOrMore, Seconds, Section, Text, seconds, ungrouped

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OURS = ("host", "content-length", "transfer-encoding", "accept-encoding", "connection", "cookie", "user-agent")


def _one_line(value: str) -> str:
    if not re.fullmatch(r"[\x21-\x7e]([\x20-\x7e]*[\x21-\x7e])?", value):
        raise ValueError("a header is one line of printable ASCII")
    return value


def _name(name: str) -> str:
    if not HEADER_NAME.fullmatch(name):
        raise ValueError(f'"{name}" cannot be the name of a header or a cookie')
    return name


def _proxy(address: str) -> str:
    if not (address.startswith(("http://", "https://")) or REFERENCE.match(address)):
        raise ValueError("a proxy's address begins with http:// or https://")
    if re.search(r"//[^/]*:[^/@]+@", REFERENCE.sub("", address)):
        raise ValueError(f"{KEEP_OUT} for the password")
    return address


@dataclass(frozen=True)
class Budget:
    """How much one day's crawl may spend."""

    requests: int | None = None
    seconds: float | None = None


def _budget(value: Any) -> Budget:
    text = str(ungrouped(value))
    if text.isascii() and text.isdigit() and int(text):
        return Budget(requests=int(text))
    if isinstance(duration := seconds(text), float) and duration:
        return Budget(seconds=duration)
    raise ValueError(f'"{text}" is neither a number of requests, such as 20000, nor a duration, such as 6h')


def _switch(value: Any) -> Any:
    said = str(value).lower()
    return {} if said in ("true", "yes", "on") else None if said in ("false", "no", "off") else value


Line = Annotated[Template, AfterValidator(_one_line)]
Name = Annotated[str, AfterValidator(_name)]


class Retry(Section):
    """How often, and after what waits, a request is sent again."""

    attempts: Annotated[Count, Field(ge=1, le=100)] = 4
    strategy: Literal["exponential", "linear", "fixed"] = "exponential"
    first: Seconds = 0.5
    multiplier: Annotated[float, Field(ge=1, le=100)] = 2
    cap: Seconds = 30
    jitter: bool = True


class Auth(Section):
    """HTTP authentication: a user and a password, or a bearer token."""

    user: Template | None = None
    password: Secret | None = None
    token: Secret | None = None

    @model_validator(mode="after")
    def _basic_or_bearer(self) -> Self:
        if (bool(self.user), bool(self.password), bool(self.token)) not in ((True, True, False), (False, False, True)):
            raise ValueError("give user and password for basic authentication, or token for bearer")
        return self


class Login(Section):
    """A shop's sign-in form."""

    url: Address
    """The page with the form."""
    fields: Annotated[dict[Text, Template], Field(min_length=1)]
    """What to type, by the names of the form's inputs."""
    expired: Rule | None = None
    """Matches a page that is shown to someone who is not signed in."""

    @model_validator(mode="after")
    def _keeps_its_secret(self) -> Self:
        if not any(map(REFERENCE.search, self.fields.values())):
            raise ConflictError(("fields",), KEEP_OUT)
        return self


class Render(Section):
    """Which pages run their JavaScript, and for how long."""

    pages: Literal["all", "lists", "items"] = "all"
    wait_for: Css | None = None
    """What appears once the page is ready."""
    scroll: bool = False
    """To the bottom, until the page stops growing."""
    load_more: Css | None = None
    """A button to click until it is gone."""
    at_most: Annotated[Count, Field(ge=1, le=10_000)] = 200
    """Scrolls and clicks on one page."""


class Fetch(Section):
    """How a site's pages are asked for."""

    delay: Seconds = 1
    """Between requests; robots.txt can lengthen it."""
    concurrency: Annotated[Count, Field(ge=1, le=256)] = 4
    timeout: Annotated[Seconds, Field(gt=0)] = 30
    """For a whole request."""
    retry: Retry = Retry()
    budget: Annotated[
        Budget, PlainValidator(_budget), PlainSerializer(repr), WithJsonSchema({"type": ["string", "integer"]})
    ] = Field(default_factory=Budget)
    """A number of requests, or a duration such as 6h."""
    second_look: Annotated[Count, Field(le=10)] = 0
    """Asks again, up to so many times with fresh cookies, for a page that does not parse."""
    stop_if_unparsed: Count = 0
    """Stops when the first so many item pages all fail."""
    conditional: bool = True
    """Asks only whether a page has changed, where the shop's answer can be trusted."""
    styles: bool = True
    """Keeps the item pages' style sheets, so that the board shows archived pages as they looked."""
    undated_pages: bool = False
    """Lets a backfill of a site with {day} fetch linked pages whose address does not name the day."""
    render: Annotated[Render | None, BeforeValidator(_switch)] = None
    user_agent: Annotated[str, AfterValidator(_one_line)] | None = None
    headers: dict[Name, Line] = Field(default_factory=dict)
    cookies: dict[Name, Line] = Field(default_factory=dict)
    params: dict[Text, Template] = Field(default_factory=dict)
    """Added to every address as it is sent, and never archived."""
    proxy: Annotated[Template, AfterValidator(_proxy)] | None = None
    ca: Text | None = None
    """A file of certificates to trust, relative to the site files."""
    auth: Auth | None = None
    login: Login | None = None
    secret_hosts: Annotated[tuple[Host, ...], OneOrMore] | None = None
    """Hosts that are given the secrets and the login's cookies, beside those of the site's own addresses."""

    @property
    def has_secrets(self) -> bool:
        """For the shop, as against a proxy."""
        sent = (*self.headers.values(), *self.cookies.values(), *self.params.values())
        return bool(self.auth or self.login) or any(map(REFERENCE.search, sent))

    @model_validator(mode="after")
    def _headers_are_the_sites_to_set(self) -> Self:
        for name, value in self.headers.items():
            if name.lower() in _OURS:
                instead = {"cookie": "; use fetch.cookies", "user-agent": "; use fetch.user_agent"}.get(
                    name.lower(), ""
                )
                raise ConflictError(("headers", name), f"teiten sets this header itself{instead}")
            if name.lower() == "authorization" and not REFERENCE.search(value):
                raise ConflictError(("headers", name), KEEP_OUT)
        return self
