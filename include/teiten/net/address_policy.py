"""The guard against private addresses: which are public, and which others the deployment allows."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from teiten.page.address import normalise

_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some Python releases call the first global. The second is Azure's service to its own machines.
_INTERNAL = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def is_public(address: str) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that one."""
    try:
        ip = ip_address(address)
    except ValueError:
        return False
    if isinstance(ip, IPv6Address):
        if inner := ip.ipv4_mapped or ip.sixtofour or (IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None):
            return is_public(str(inner))
        return ip in _UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _INTERNAL)


def only_public(_host: str, _port: int, address: str) -> bool:
    return is_public(address)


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
        if not (addresses := addresses_of(host)):
            return f"{host} cannot be looked up, so it is not known to be public."
        found = {host: addresses}
        if host not in addresses:  # a crawl goes to a name with or without www
            twin = host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"
            found[twin] = addresses_of(twin)
        for name, its_addresses in found.items():
            if not all(self.permits(host, port, address) for address in its_addresses):
                return f"{name} is not at a public address, and TEITEN_ALLOW_PRIVATE does not allow it on port {port}."
        return ""


def _covers(entry: str, host: str, port: int, address: str) -> bool:
    with suppress(ValueError):
        return ip_address(address) in ip_network(entry, strict=False)
    names = [f"[{name}]" if ":" in name else name for name in (host.strip("[]"), address)]
    return any(entry in (name, f"{name}:{port}") for name in names)


def addresses_of(host: str) -> set[str]:
    try:
        return {str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)}
    except (OSError, UnicodeError):
        return set()
