"""References to secrets, which a site file holds in place of the secrets themselves, and how they are filled in."""

import json
import os
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import AfterValidator

from teiten.config.section import Text, nearest
from teiten.errors import UsageError

REFERENCE = re.compile(
    r"\$\{(?:env:(?P<variable>\w+)|conn:(?P<connection>[\w.-]+?)\.(?P<part>password|login|host|port|schema|extra\.\w+))\}"
)
_PARTS = ["conn_type", "login", "password", "host", "port", "schema", "extra", "conn_id", "description"]
_ESCAPE = "In a URI's password, write @ as %40, / as %2F, ? as %3F and # as %23."
KEEP_OUT = "keep secrets out of site files: write ${env:NAME} or ${conn:ID.password}"


def _references_are_sound(text: str) -> str:
    if "${" in REFERENCE.sub("", text):
        raise ValueError(
            "a secret is written ${env:NAME} or ${conn:ID.password}; a connection also has"
            " login, host, port, schema and extra.KEY"
        )
    return text


def _refers(text: str) -> str:
    if not REFERENCE.search(text):
        raise ValueError(KEEP_OUT)
    return text


Template = Annotated[Text, AfterValidator(_references_are_sound)]
"""Text that may hold references."""
Secret = Annotated[Template, AfterValidator(_refers)]
"""Text that must."""
Connections = Callable[[str], Mapping[str, Any] | None]
"""From an Airflow connection's id to its conn_type, login, password, host, port, schema and extra."""


def connection_from_environment(name: str) -> Mapping[str, Any] | None:
    """Outside Airflow, a connection is the variable that Airflow would read, as JSON or as a URI."""
    variable = f"AIRFLOW_CONN_{name.upper()}"
    if not (text := os.environ.get(variable)):
        return None
    try:
        return _from_json(text) if text.lstrip().startswith("{") else _from_uri(text)
    except UsageError as error:
        raise UsageError(f"{variable} {error}") from None
    except ValueError:
        raise UsageError(f"{variable} is neither JSON nor a URI. {_ESCAPE}") from None


def _from_json(text: str) -> Mapping[str, Any]:
    parts = dict(json.loads(text))
    for key in sorted(parts.keys() - set(_PARTS)):
        raise UsageError(f'has the key "{key}", which no connection has.{nearest(key, _PARTS)} Options go in "extra".')
    try:
        return parts | {"extra": json.loads(extra or "{}") if isinstance(extra := parts.get("extra"), str) else extra}
    except ValueError:
        raise UsageError('has an "extra" that is not JSON.') from None


def _from_uri(text: str) -> Mapping[str, Any]:
    kind, _, rest = text.partition("://")
    uri = urlsplit(rest if re.match(r"\w+://", rest) else f"//{rest}")  # a host may come with its own scheme
    if "@" in uri.path + uri.query.partition("=")[0] + uri.fragment:  # so a part of the password would be the host
        raise UsageError(f"has an @ after its host. {_ESCAPE}")
    host = unquote(uri.netloc.rpartition("@")[2]).partition(":")[0]
    host = host if "/" in host else f"{uri.scheme}{'://' * bool(uri.scheme)}{unquote(uri.hostname or '')}"
    named = {"login": uri.username, "password": uri.password, "schema": uri.path[1:]}
    extra = dict(parse_qsl(uri.query, keep_blank_values=True))
    extra = json.loads(extra["__extra__"]) if "__extra__" in extra else extra
    given = {part: unquote(value or "") for part, value in named.items()}
    return given | {"conn_type": kind, "host": host, "port": uri.port, "extra": extra}


class Secrets:
    """Fills references in, and remembers what it gave so that it can be hidden."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self.given: set[str] = set()
        """What has been filled in and is secret, which a user's name or a host is not."""

    def apart(self) -> "Secrets":
        """With a `given` of its own."""
        return Secrets(self._connections)

    def fill(self, template: str) -> str:
        return REFERENCE.sub(self._remembered, template)

    def hide(self, text: str) -> str:
        """The text without any secret that has been filled in, or the long parts of one that is an address."""
        parts = {part for secret in self.given if "://" in secret for part in re.findall(r"[\w%-]{12,}", secret)}
        for secret in sorted(self.given | parts, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text

    def _remembered(self, reference: re.Match[str]) -> str:
        value = self._value(reference)
        if reference["part"] not in ("login", "host", "port", "schema"):
            self.given.add(value.strip() or value)
        return value

    def _value(self, reference: re.Match[str]) -> str:
        if variable := reference["variable"]:
            if not (value := os.environ.get(variable)):
                raise UsageError(f"{reference[0]} cannot be filled in: the variable {variable} is not set or empty.")
            return value
        name, (part, _, key) = reference["connection"], reference["part"].partition(".")
        if (connection := self._connections(name)) is None:
            raise UsageError(
                f'{reference[0]} cannot be filled in: there is no connection "{name}".'
                f" Outside Airflow, set AIRFLOW_CONN_{name.upper()}."
            )
        if not (found := (connection.get("extra") or {}).get(key) if key else connection.get(part)):
            raise UsageError(f'{reference[0]} cannot be filled in: the connection "{name}" has no {reference["part"]}.')
        return str(found)


class NoSecrets(Secrets):
    """Refuses every reference, for the web pages."""

    def __init__(self) -> None:
        super().__init__(lambda _: None)

    def apart(self) -> Secrets:
        return self

    def _value(self, reference: re.Match[str]) -> str:
        raise UsageError(f"{reference[0]} is not filled in here. Use the command line for a shop that needs a secret.")


def is_key(name: str, value: str) -> bool:
    """Whether a value that is written out looks like a secret, by the name that it is sent under."""
    return len(value) >= 8 and re.search(r"api[-_]?key|token|secret|passw|session", name, re.I) is not None
