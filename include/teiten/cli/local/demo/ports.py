"""Opens the demo's shops at the addresses that they had before, since the history knows items by address."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from teiten.cli.local.demo.server import ShopServer
from teiten.cli.local.demo.shops import SHOPS, Shop
from teiten.cli.local.layout import writing_in
from teiten.errors import UsageError

# Below the ports that the system hands to outgoing connections, so they are likely to be free next time.
PORTS = range(18401, 18600)


@contextmanager
def open_shops(root: Path) -> Iterator[list[ShopServer]]:
    file = root / "shops.json"
    with ExitStack() as stack:
        with writing_in(root):
            root.mkdir(parents=True, exist_ok=True)
            # The faults begin two days before the first start, so that it is yesterday at the latest in every zone.
            first = {"ports": {}, "breaks_on": (datetime.now(UTC).date() - timedelta(2)).isoformat()}
            kept: dict[str, Any] = json.loads(file.read_text()) if file.exists() else first
            ports, breaks_on = kept["ports"], date.fromisoformat(kept["breaks_on"])
            servers = [stack.enter_context(_open(shop, ports.get(shop.name), breaks_on, root)) for shop in SHOPS]
            draft = file.with_suffix(".new")
            draft.write_text(json.dumps(kept | {"ports": {server.shop.name: server.server_port for server in servers}}))
            draft.replace(file)
        yield servers


def _open(shop: Shop, known: int | None, breaks_on: date, root: Path) -> ShopServer:
    for port in [known] if known else PORTS:
        with suppress(OSError):
            return ShopServer(shop, port, breaks_on)
    raise UsageError(
        f"The demo shop {shop.name} cannot listen on port {known or f'{PORTS[0]} to {PORTS[-1]}'}. "
        f"If the demo is running already, stop it. Otherwise free the port, or delete {root} to start afresh."
    )
