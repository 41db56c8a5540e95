"""Connections to public addresses only, for hosts that a page names and the site file does not."""

import socket
from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from teiten.crawl.connections import Adapter, Http, HttpPool, Https, HttpsPool
from teiten.crawl.failure import RefusedError

_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some Python releases call the first global. The second is Azure's service to its own machines.
_INTERNAL = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))
Permits = Callable[[str, int, str], bool]
"""Whether a host may be reached, at this port and this IP address."""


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


def _connect(connection: Http | Https, permits: Permits) -> socket.socket:
    """To the very address that was judged, since a second look-up could answer with another."""
    failure: Exception = RefusedError(f"{connection.host} is not at a public address")
    for *_, (address, *_) in socket.getaddrinfo(connection.host, connection.port, type=socket.SOCK_STREAM):
        if permits(connection.host, connection.port, str(address)):
            timeout = connection.timeout if isinstance(connection.timeout, int | float) else None
            try:
                return socket.create_connection((str(address), connection.port), timeout)
            except OSError as error:
                failure = error
    raise failure


def guarded_adapter(permits: Permits) -> type[Adapter]:
    """It does not guard what goes through a proxy, which does the looking up."""

    def connect(connection: Http | Https) -> socket.socket:
        return _connect(connection, permits)

    class GuardedHttp(Http):
        _new_conn = connect

    class GuardedHttps(Https):
        _new_conn = connect

    class GuardedHttpPool(HttpPool):
        ConnectionCls = GuardedHttp

    class GuardedHttpsPool(HttpsPool):
        ConnectionCls = GuardedHttps

    class GuardedAdapter(Adapter):
        def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
            super().init_poolmanager(*args, **kwargs)
            self.poolmanager.pool_classes_by_scheme = {"http": GuardedHttpPool, "https": GuardedHttpsPool}

    return GuardedAdapter


PublicAdapter = guarded_adapter(lambda _host, _port, address: is_public(address))
