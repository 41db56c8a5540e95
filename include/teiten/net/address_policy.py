"""Where the web pages may send a crawl: to public addresses, and to the private ones that the deployment allows."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from teiten.net.public_addresses import is_public
from teiten.page.address import normalise


@dataclass(frozen=True)
class AddressPolicy:
    """The private addresses that the web pages may lead a crawl to."""

    allowed: Sequence[str]  # each a host, host:port or a network

    def permits(self, host: str, port: int, address: str) -> bool:
        return is_public(address) or any(_covers(one.lower(), host.lower(), port, address) for one in self.allowed)

    def why_not(self, url: str) -> str:
        """Empty if every address that the host has just now is permitted."""
        parts = urlsplit(normalise(url) or "")
        if not (host := parts.hostname):
            return f"{url} names no host."
        port = parts.port or (443 if parts.scheme == "https" else 80)
        if not (addresses := _addresses(host)):
            return f"{host} cannot be looked up, so it is not known to be public."
        found = {host: addresses}
        if host not in addresses:  # a crawl goes to a name with or without www
            twin = host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"
            found[twin] = _addresses(twin)
        for name, its_addresses in found.items():
            if not all(self.permits(host, port, address) for address in its_addresses):
                return f"{name} is not at a public address, and TEITEN_ALLOW_PRIVATE does not allow it on port {port}."
        return ""


def _covers(entry: str, host: str, port: int, address: str) -> bool:
    with suppress(ValueError):
        return ip_address(address) in ip_network(entry, strict=False)
    names = [f"[{name}]" if ":" in name else name for name in (host.strip("[]"), address)]
    return any(entry in (name, f"{name}:{port}") for name in names)


def _addresses(host: str) -> set[str]:
    try:
        return {str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)}
    except (OSError, UnicodeError):
        return set()
