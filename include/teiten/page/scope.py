"""The hosts that a site's crawl may ask, and those of them that are given its secrets."""

from collections.abc import Iterable

from teiten.page.address import normalise


def origin(url: str) -> str:
    """Scheme, host and port of a normalised address."""
    return "/".join(url.split("/", 3)[:3])


def host_of(url: str) -> str:
    """With its port, and without www."""
    return url.split("/", 3)[2].removeprefix("www.")


class _Hosts:
    """As a site file lists them, where *.example.com stands for every name below that one."""

    def __init__(self, written: Iterable[str]) -> None:
        hosts = [(host.startswith("*."), normalise(f"https://{host.removeprefix('*.')}")) for host in written]
        self._names = {host_of(url) for _, url in hosts if url}
        self._endings = tuple(f".{url.split('/')[2]}" for wild, url in hosts if wild and url)

    def __contains__(self, url: str) -> bool:
        return host_of(url) in self._names or url.split("/", 3)[2].endswith(self._endings)


class CrawlScope:
    """The hosts of the site's own addresses, with or without www, over HTTP or HTTPS. Another port is another host."""

    def __init__(self, addresses: Iterable[str], more: Iterable[str] = (), trusted: Iterable[str] = ()) -> None:
        """`more` hosts may be asked, and `trusted` ones are given the secrets too."""
        addresses = list(addresses)
        self._own, self._more, self._trusted = set(map(host_of, addresses)), _Hosts(more), _Hosts(trusted)
        self._encrypted = {host_of(url) for url in addresses if url.startswith("https:")}

    def __contains__(self, url: str) -> bool:
        return self.is_own(url) or url in self._more or url in self._trusted

    def is_own(self, url: str) -> bool:
        return host_of(url) in self._own

    def trusts(self, url: str) -> bool:
        """Whether secrets may go there. They go in the clear only where the site file knows of no HTTPS."""
        if self.is_own(url):
            return url.startswith("https:") or host_of(url) not in self._encrypted
        return url in self._trusted and (url.startswith("https:") or not self._encrypted)
