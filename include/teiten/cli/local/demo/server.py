"""Serves one demo shop, by default on loopback."""

import re
import threading
from contextlib import suppress
from datetime import date
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from teiten.cli.local.demo.catalogue import chance
from teiten.cli.local.demo.pages import pages
from teiten.cli.local.demo.shops import Shop
from teiten.cli.local.environment import HOST


def user_agent_for_day(day: date) -> str:
    """A User-Agent that is served an earlier day, so that history can load while Airflow crawls today."""
    return f"teiten-demo (day {day})"


class ShopServer(ThreadingHTTPServer):
    """The web server of one demo shop."""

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
        self.send_header("Content-Type", f"text/html; charset={shop.encoding}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is kept for the demo's own messages."""
