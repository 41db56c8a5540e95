"""Confines a Python process to the loopback address in HOSTNAME, as a container's own IPv4 network would.

Airflow's log server listens on every interface, and has no setting for it.
"""

import errno
import os
import socket

_init, _bind = socket.socket.__init__, socket.socket.bind


def _init_without_ipv6(self, family=-1, *others, **named):
    if family == socket.AF_INET6:
        raise OSError(errno.EAFNOSUPPORT, os.strerror(errno.EAFNOSUPPORT))
    _init(self, family, *others, **named)


def _bind_own_address(self, address):
    if self.family == socket.AF_INET and address[0] in ("", "0.0.0.0"):
        address = (os.environ["HOSTNAME"], address[1])
    _bind(self, address)


socket.socket.__init__, socket.socket.bind = _init_without_ipv6, _bind_own_address
socket.gethostname = lambda: os.environ["HOSTNAME"]
