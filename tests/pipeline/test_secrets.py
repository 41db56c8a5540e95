import gzip
import json
from base64 import b64decode, b64encode
from contextlib import closing, suppress
from html import escape
from urllib.parse import quote, urlsplit

import brotli
import pytest

from teiten.errors import DeliveryError
from teiten.monitoring.digest import red_sites, send_digest
from tests.home import day
from tests.shop import Answer, Shop, links, product
from tests.web.hosting import hosted

OPTIONAL = {"required": False}
OWN = {"/ap": b"m4rkSentry", "/r/": b"m4rk/ROLLBAR+1"}  # what each tracker has to be told


@pytest.fixture
def read(shop, home, monkeypatch):
    """One page's fields, from a site whose secret is 100200."""
    monkeypatch.setenv("KEY", "100200")

    def fields(more, rule, secret=True):
        shop.sell({1: 5})
        shop.routes["/p/1"] = product("Item 1", "$5", more)
        site = shop.site(fetch={"headers": {"X-Key": "${env:KEY}"}} if secret else {})
        site["fields"]["it"] = rule | OPTIONAL
        home.write(site)
        home.run()
        (item,) = home.items()
        return item["fields"]["it"]

    return fields


@pytest.mark.parametrize(
    ("more", "rule", "value"),
    [
        ("<i>4901002003004</i>", {"css": "i"}, "4901002003004"),
        ("<i>***SALE*** now</i>", {"css": "i"}, "***SALE*** now"),
        ("<i>A-100200</i>", {"css": "i"}, None),
        ("<i>100200.50</i>", {"css": "i", "type": "number"}, None),
        ("<i>100200.50</i>", {"css": "i", "regex": r"\.(\d+)"}, None),
        ("<i>Part 100200, 500 g</i>", {"css": "i", "regex": r"\d{3}"}, None),
        ("<i>Part 100200, 500 g</i>", {"css": "i", "regex": r"(\d+) g"}, "500"),
        ("<i>100200</i><u>7</u>", {"first_of": [{"css": "i"}, {"css": "u"}]}, None),
        (f"<script>data = {json.dumps({'user': 100200, 'left': 3})}</script>", {"json": "left", "type": "integer"}, 3),
        ('<img src="//cdn.example/1.jpg?w=9&k=100200">', {"css": "img", "type": "url"}, "http://cdn.example/1.jpg?w=9"),
        ('<img src="//cdn.example/100200/1.jpg">', {"css": "img", "type": "url"}, None),
        ("<i>490***3004</i>", {"css": "i"}, None),  # as release 0.1 stored it
    ],
)
def test_a_masked_value_is_never_loaded(read, more, rule, value):
    assert read(more, rule) == value


def test_stars_are_a_value_on_a_site_without_secrets(read):
    assert read("<i>490***3004</i>", {"css": "i"}, secret=False) == "490***3004"


def everything_in(folder):
    for file in (one for one in folder.rglob("*") if one.is_file()):
        content = file.read_bytes()
        yield file.name, gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content


def body_of(visit):
    unpack = {"gzip": gzip.decompress, "br": brotli.decompress}.get(visit.headers["Content-Encoding"], bytes)
    return unpack(visit.body)


def test_a_secret_in_each_place_that_takes_one_shows_nowhere_after_a_day_of_failures(home, hook, monkeypatch, caplog):
    """The shop is also its own proxy, and it and the receivers repeat all that they are sent."""
    caplog.set_level("DEBUG", "teiten"), caplog.set_level("INFO")
    for place in ("HEADER", "COOKIE", "PARAM", "BASIC", "LOGIN", "PROXY", "ROLLBAR"):
        monkeypatch.setenv(place, f"m4rk/{place}+1")
    monkeypatch.setenv("SHORT", "m4rkQ")
    monkeypatch.setenv("SENTRY", hook.url.replace("://", "://m4rkSentry@") + "/1")
    monkeypatch.setenv("ALERTS", f"{hook.address}/m4rkAlerts0000")
    monkeypatch.setenv("WATCH", f"{hook.address}/m4rkWatch00000")
    hook.fallback = lambda visit: Answer(f"{visit.path} {visit.headers}", 429)
    sold = dict.fromkeys(range(12), 5)

    def answer(visit):
        path, session = urlsplit(visit.path).path, "sid=m4rkSession01"
        seen = escape(f"{visit.path} {visit.headers} {b64decode(visit.headers['Authorization'][6:])}")
        if path == "/login":
            form = '<form method="post"><input name="pw" type="password"></form>'
            return Answer('<a href="/logout"></a>', headers={"Set-Cookie": session}) if visit.body else form
        if path == "/list":
            return links(f"/p/{n}?{session}" for n in sold)
        n = int(path.rpartition("/")[2]) if path.startswith("/p/") else -1
        signed_in = '<a href="/logout"></a>' * (session in visit.headers["Cookie"])
        return {
            -1: Answer(seen, 404),
            0: Answer(seen, 500, {"X-Seen": visit.path}),
            1: Answer(
                status=302, headers={"Location": f"http://elsewhere.invalid/?{session}&from={quote(visit.path)}"}
            ),
            2: product("Item 2", seen, signed_in),
        }.get(n) or product(f"Item {n}", f"${sold[n]}", f"{signed_in}<i>{seen} m4rk/LOGIN+1</i>")

    with closing(Shop()) as shop:
        shop.fallback = answer
        fetch = {
            "headers": {"X-Key": "${env:HEADER}"},
            "cookies": {"id": "${env:COOKIE}"},
            "params": {"key": "${env:PARAM}", "c": "${env:SHORT}"},
            "auth": {"user": "buyer", "password": "${env:BASIC}"},
            "login": {"url": f"{shop.url}/login", "fields": {"pw": "${env:LOGIN}"}},
            "proxy": shop.url.replace("//", "//buyer:${env:PROXY}@"),
        }
        trackers = {"sentry": "${env:SENTRY}", "rollbar": "${env:ROLLBAR}", "rollbar_endpoint": f"{hook.url}/r/"}
        site = shop.site(fetch=fetch, alerts={"channels": "${env:ALERTS}", **trackers})
        site |= {"exports": f"{home.settings.home}/items.csv", "watches": {"when": "added", "channels": "${env:WATCH}"}}
        site["fields"]["note"] = {"css": "i"} | OPTIONAL
        home.write(site)
        said = []
        for today in (1, 2):
            sold[20 + today] = 5
            home.number = today
            for command in (("run", "shop"), ("health",), ("preview", "shop", f"{shop.url}/p/2"), ("doctor",)):
                done = home.command(*command)
                assert done.returncode < 2, done.stderr
                said.append(done.stdout + done.stderr)
        sold[30] = 5
        with suppress(DeliveryError):
            home.run(3)
        with suppress(DeliveryError):
            send_digest(home, red_sites(home, [("shop", day(2))], str))
        proxy_login = b64encode(b"buyer:m4rk/PROXY+1").decode()

    assert len(home.items()) == 12 and "Rollbar" in caplog.text
    assert {visit.path.split("/")[1] for visit in hook.visits} == {"api", "r", "m4rkAlerts0000", "m4rkWatch00000"}
    with hosted(home) as web:
        pages = ["", "sites/shop", "sites/shop/items", "sites/shop/changes", "sites/shop/rules"]
        replies = [web.get(path) for path in pages]
    assert {reply.status_code for reply in replies} == {200}
    home.warehouse.close()
    places = [*everything_in(home.settings.home), ("log", caplog.text.encode())]
    places += [("command", text.encode()) for text in said] + [("page", reply.content) for reply in replies]
    places += [("message", body_of(visit).replace(OWN.get(visit.path[:3], b"\0"), b"")) for visit in hook.visits]
    assert {name for name, content in places if b"m4rk" in content or proxy_login.encode() in content} == set()
