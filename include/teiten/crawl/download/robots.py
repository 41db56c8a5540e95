"""What a host's robots.txt allows, by RFC 9309."""

import re

import webencodings
from protego import Protego

from teiten.model import Response

MAX_BYTES = 512_000  # the RFC asks for at least 500 KiB


def _text(content: bytes) -> str:
    text = webencodings.decode(content, "utf-8")[0]
    return re.sub(r"(?im)^(\s*user-agent\s*:[^/\n]*)/.*", r"\1", text)  # a group is for every version


class Robots:
    def __init__(self, response: Response | None, user_agent: str) -> None:
        """A file that is not there, or is not ours to read, allows everything."""
        text = _text(response.content[:MAX_BYTES]) if response and response.status < 300 else ""
        self._rules = Protego.parse(text) if text else None
        self._user_agent = user_agent

    def allow(self, url: str) -> bool:
        return self._rules is None or self._rules.can_fetch(url, self._user_agent)

    @property
    def delay(self) -> float:
        return (self._rules and self._rules.crawl_delay(self._user_agent)) or 0
