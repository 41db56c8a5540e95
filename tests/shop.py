"""A web server on loopback whose every answer a test can set."""

import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Visit:
    method: str
    path: str
    headers: object
    body: bytes
    time: float
    count: int  # how often this path has been asked for, this visit included
    socket: object  # a route may write to it and return None; the connection then closes


class Shop:
    """`routes` maps a path with its query to HTML, an Answer, or a function from a Visit to either."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.routes, self.visits, self.fallback = {}, [], Answer("no such page", 404)
        self._counts, self._lock = Counter(), threading.Lock()
        self._server = _on_a_new_port(host)
        self._server.shop, self.tls = self, tls
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def sell(self, prices):
        """Serve /list and one page for each of {number: price}, and nothing else."""
        self.routes = {f"/p/{n}": product(f"Item {n}", f"${price}") for n, price in prices.items()}
        self.routes["/list"] = links(list(self.routes))

    def site(self, **changes):
        """A site file's contents that read what `sell` serves."""
        fetch = {"delay": 0, "timeout": 5, "retry": {"attempts": 2, "first": 0.01}} | changes.pop("fetch", {})
        return {
            "start": f"{self.url}/list",
            "schedule": "0 0 * * *",
            "links": {"items": {"css": "a.product"}, "lists": {"css": "a.next"}},
            "fields": {"title": "//h1", "price": {"css": ".price", "type": "price"}},
            "fetch": fetch,
        } | changes

    def paths(self, prefix="/"):
        return [visit.path for visit in self.visits if visit.path.startswith(prefix)]

    def reset(self):
        self.visits.clear()
        self._counts.clear()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def product(title, price, more=""):
    return f'<!DOCTYPE html><title>A shop</title><main><h1>{title}</h1><b class="price">{price}</b>{more}</main>'


def links(paths, next_page=None):
    anchors = "".join(f'<a class="product" href="{path}">more</a>' for path in paths)
    onward = f'<a class="next" href="{next_page}">onward</a>' if next_page else ""
    return f"<!DOCTYPE html><title>A shop</title><main>{anchors}</main>{onward}"


_PORTS_USED = set()


def _on_a_new_port(host):
    """Site files of earlier tests stay in the Airflow that they share, where two on one port would share a host."""
    while (server := _Server((host, 0), _Handler)).server_port in _PORTS_USED:
        server.server_close()
    _PORTS_USED.add(server.server_port)
    return server


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # the crawler hangs up on slow and oversized answers
            super().handle()

    def do_GET(self):
        shop = self.server.shop
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with shop._lock:
            shop._counts[self.path] += 1
            count = shop._counts[self.path]
            visit = Visit(self.command, self.path, self.headers, body, time.monotonic(), count, self.connection)
            shop.visits.append(visit)
        answer = shop.routes.get(self.path, shop.fallback)
        answer = answer(visit) if callable(answer) else answer
        if answer is None:
            self.close_connection = True
            return
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        payload = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(payload)} | answer.headers
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload * (self.command != "HEAD"))

    do_POST = do_HEAD = do_CONNECT = do_GET

    def log_message(self, *_):
        pass
