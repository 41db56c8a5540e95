"""MySQL's own TLS settings for PyMySQL, which has no `ssl_mode` and may fall back to no TLS in silence."""

import ssl
from typing import Any

from sqlalchemy import URL

from teiten.errors import UsageError, WarehouseError

MODES = ("DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY")
_FLAGS = {"disabled": "DISABLED", "verify_identity": "VERIFY_IDENTITY", "verify_cert": "VERIFY_CA"}
_KNOWN = {"mode", "ca", "capath", "cert", "key", "key_password", "cipher", "check_hostname", *_FLAGS}


def with_tls(url: URL) -> tuple[URL, dict[str, Any], bool]:
    """The URL without its `ssl_` options, the driver's arguments for them, and whether TLS is required."""
    given = {key.removeprefix("ssl_"): str(value) for key, value in url.query.items() if key.startswith("ssl_")}
    if not given:
        return url, {}, False
    for unknown in sorted(given.keys() - _KNOWN):
        raise UsageError(f"TEITEN_DATABASE: ssl_{unknown} cannot be honoured. Take it out.")
    if (mode := given.get("mode", _implied_mode(given)).upper()) not in MODES:
        raise UsageError(f"TEITEN_DATABASE: ssl_mode is one of {', '.join(MODES)}.")
    url = url.difference_update_query([f"ssl_{key}" for key in given])
    if mode == "DISABLED":
        return url, {"ssl_disabled": True}, False
    if mode == "PREFERRED" and given.keys() == {"mode"}:
        return url, {}, False
    return url, {"ssl": _context(mode, given)}, True


def refuse_plain(connection: Any, _record: object) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
        if not cursor.fetchone()[1]:
            raise WarehouseError("Cannot use the warehouse: its settings ask for TLS, and the server offers none.")


def _implied_mode(given: dict[str, str]) -> str:
    on = {key for key, value in given.items() if value.lower() in ("true", "1", "yes", "on")}
    if flagged := next((mode for flag, mode in _FLAGS.items() if flag in on), None):
        return flagged
    if not given.keys() & {"ca", "capath"}:
        return "REQUIRED"
    return "VERIFY_CA" if (given.keys() - on) & {"check_hostname", "verify_identity"} else "VERIFY_IDENTITY"


def _context(mode: str, given: dict[str, str]) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=given.get("ca"), capath=given.get("capath"))
        if "cert" in given:
            context.load_cert_chain(given["cert"], given.get("key"), given.get("key_password"))
        if "cipher" in given:
            context.set_ciphers(given["cipher"])
    except OSError as error:
        named = ", ".join(given[key] for key in ("ca", "capath", "cert", "key", "cipher") if key in given)
        raise UsageError(f"TEITEN_DATABASE: what it names for TLS ({named}) cannot be used: {error}") from None
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # the certificates that MySQL makes for itself fail that
    context.check_hostname = mode == "VERIFY_IDENTITY"
    context.verify_mode = ssl.CERT_REQUIRED if mode.startswith("VERIFY") else ssl.CERT_NONE
    return context
