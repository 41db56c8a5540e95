"""The hosts that a site's crawl may ask."""

from collections.abc import Iterable


def origin(url: str) -> str:
    """Scheme, host and port of a normalised address."""
    return "/".join(url.split("/", 3)[:3])


def _host(url: str) -> str:
    return url.split("/", 3)[2].removeprefix("www.")


class Scope:
    """The hosts of the site's own addresses, with or without www, over HTTP or HTTPS. Another port is another host."""

    def __init__(self, addresses: Iterable[str]) -> None:
        self._hosts = {_host(address) for address in addresses}

    def __contains__(self, url: str) -> bool:
        return _host(url) in self._hosts
