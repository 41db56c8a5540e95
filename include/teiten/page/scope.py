"""The hosts that a site's crawl may ask."""

from collections.abc import Iterable

from teiten.page.address import normalise


def origin(url: str) -> str:
    """Scheme, host and port of a normalised address."""
    return "/".join(url.split("/", 3)[:3])


def _host(url: str) -> str:
    return url.split("/", 3)[2]


class CrawlScope:
    """The hosts of the site's own addresses, with or without www, over HTTP or HTTPS. Another port is another host."""

    def __init__(self, addresses: Iterable[str], more: Iterable[str] = ()) -> None:
        addresses = list(addresses)
        added = [(host.startswith("*."), normalise(f"https://{host.removeprefix('*.')}")) for host in more]
        self._hosts = {_host(url).removeprefix("www.") for url in (*addresses, *(url for _, url in added if url))}
        self._endings = tuple(f".{_host(url)}" for wild, url in added if wild and url)
        self._encrypted = all(url.startswith("https:") for url in addresses)

    def __contains__(self, url: str) -> bool:
        host = _host(url)
        return host.removeprefix("www.") in self._hosts or host.endswith(self._endings)

    def trusts(self, url: str) -> bool:
        """Whether secrets may go there. A page of an HTTPS site cannot have them sent in the clear."""
        return url in self and (url.startswith("https:") or not self._encrypted)
