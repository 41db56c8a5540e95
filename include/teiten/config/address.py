"""Addresses in a site file, and the placeholders that they may hold."""

import re
from datetime import date
from typing import Annotated
from urllib.parse import parse_qsl, quote, urlsplit

from pydantic import AfterValidator

from teiten.config.secrets import is_key

_DAY = re.compile(r"\{day(?::([^{}]+))?\}")
PAGE = re.compile(r"\{page(?::(\d+)(?::([1-9]\d*))?)?\}")
"""{page}, {page:FIRST} or {page:FIRST:STEP}."""
CURSOR = "{cursor}"
FILE = "file:///"
"""Begins the address of a feed that is a file in the deployment."""


def holds_day(address: str) -> bool:
    return _DAY.search(address) is not None


def day_parts(address: str, day: date) -> list[str]:
    """What its placeholders for the day become."""
    return [on_day(match[0], day) for match in _DAY.finditer(address)]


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
    if parts.username is not None or "${" in address:
        raise ValueError(
            "an address cannot hold a user name or a password, or any secret, since addresses are archived and"
            " logged; use fetch.auth or fetch.params"
        )
    if unknown := re.search(r"\{\w+(:[^{}]*)?\}", PAGE.sub("", _DAY.sub("", address)).replace(CURSOR, "")):
        raise ValueError(f"{unknown[0]} is not a placeholder; those are {{day}}, {{page}} and {{cursor}}")
    return address.strip()


def is_path(feed: str) -> bool:
    return "://" not in feed


def file_address(path: str, day: date) -> str:
    return FILE + quote(on_day(path, day))


def _feed(written: str) -> str:
    if not is_path(written) or re.match(r"www\.|https?:", written):
        if PAGE.search(written) or CURSOR in written:
            raise ValueError("{page} and {cursor} can stand only in start")
        if keys := [name for name, value in parse_qsl(written.partition("?")[2]) if is_key(name, value)]:
            raise ValueError(
                f"its {keys[0]} would be archived, exported and told with the address; take it off, and write"
                f' fetch: {{params: {{{keys[0]}: "${{env:NAME}}"}}}}'
            )
        return _address(written)
    path = written.strip().replace("\\", "/").removeprefix("./")
    if not path or ".." in path.split("/") or path.startswith("~") or "\0" in path:
        raise ValueError(f'"{written}" is not a path inside the deployment, such as feeds/partner.csv')
    if "{" in on_day(path, date.min):
        raise ValueError("the only placeholder in a path is {day}")
    return path


def _host(host: str) -> str:
    if not re.fullmatch(r"(\*\.)?[\w.-]+(:\d+)?|\[[\da-fA-F:]+\](:\d+)?", host):
        raise ValueError(f'"{host}" is not a host, such as api.shop.example or "*.shop.example"')
    return host


Address = Annotated[str, AfterValidator(_address)]
FeedAddress = Annotated[str, AfterValidator(_feed)]
Host = Annotated[str, AfterValidator(_host)]
