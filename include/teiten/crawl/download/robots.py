"""What a host's robots.txt allows, by RFC 9309."""

import re

import webencodings
from protego import Protego

from teiten.model import Response

MAX_BYTES = 512_000  # the RFC asks for at least 500 KiB
_GROUP = re.compile(r"user[ -]?agent[ \t:]+([\w.*-]*)", re.I)
_OURS = "ours"


def product_token(user_agent: str) -> str:
    """The first name in a User-Agent, or the one after "compatible;"."""
    found = re.search(r"compatible; *([\w.-]+)", user_agent, re.I) or re.search(r"([\w.-]+)", user_agent)
    return found[1].lower() if found else ""


def _for_token(text: str, token: str) -> str:
    """Protego takes a group whose name only begins like ours, so the groups are named for it."""
    lines = []
    for line in filter(None, map(str.strip, text.splitlines())):
        name = group[1].lower() if (group := _GROUP.match(line)) else None
        ours = name and name.strip("*") == token
        lines.append(line if name is None else f"User-agent: {_OURS if ours else '*' if name == '*' else 'another'}")
    return "\n".join(lines)


class Robots:
    def __init__(self, response: Response | None, user_agent: str) -> None:
        """A file that is not there, or is not ours to read, allows everything."""
        content = response.content[:MAX_BYTES] if response and response.status < 300 else b""
        self._rules = Protego.parse(_for_token(webencodings.decode(content, "utf-8")[0], product_token(user_agent)))

    def allow(self, url: str) -> bool:
        return self._rules.can_fetch(url, _OURS)

    @property
    def delay(self) -> float:
        return self._rules.crawl_delay(_OURS) or 0
