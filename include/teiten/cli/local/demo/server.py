"""Serves the demo's shops, on the ports that they had before: the history knows items by address."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

from teiten.cli.local.demo.catalogue import chance
from teiten.cli.local.demo.pages import pages
from teiten.cli.local.demo.shops import SHOPS, Shop
from teiten.cli.local.environment import HOST
from teiten.cli.local.layout import writing_in
from teiten.errors import UsageError

# Below the ports that the system hands to outgoing connections, so they are likely to be free next time.
PORTS = range(18401, 18600)


def user_agent_for_day(day: date) -> str:
    """A User-Agent that is served an earlier day, so that history can load while Airflow crawls today."""
    return f"teiten-demo (day {day})"


class ShopServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, shop: Shop, port: int, breaks_on: date, host: str = HOST) -> None:
        super().__init__((host, port), _Handler)
        self.shop, self.address = shop, f"http://{host}:{self.server_port}"
        self._breaks_on = breaks_on
        self._refused: set[tuple[date, str]] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, day: date, path: str) -> tuple[HTTPStatus, bytes]:
        if (day, path) not in self._refused and chance(self.shop, day, path).random() < self.shop.flaky:
            self._refused.add((day, path))
            return HTTPStatus.SERVICE_UNAVAILABLE, b"Busy just now. Please try again."
        page = pages(self.shop, day, day >= self._breaks_on).get(path)
        return (HTTPStatus.OK, page) if page else (HTTPStatus.NOT_FOUND, b"There is no such page.")


class _Handler(BaseHTTPRequestHandler):
    server: ShopServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a crawl that is stopped hangs up
            super().handle()

    def do_GET(self) -> None:
        shop = self.server.shop
        named = re.search(r"\(day (\d{4}-\d\d-\d\d)\)", self.headers.get("User-Agent", ""))
        status, body = self.server.answer(date.fromisoformat(named[1]) if named else shop.today(), self.path)
        self.send_response(status)
        self.send_header("Content-Type", f"text/{'csv' if shop.feed else 'html'}; charset={shop.encoding}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is kept for the demo's own messages."""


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
