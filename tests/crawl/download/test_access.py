import gzip
import json
import select
import socket
import ssl
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs

import pytest
import trustme

from teiten.config.fetch import Fetch
from teiten.errors import CrawlError, UsageError
from teiten.model import Request
from teiten.net import connections
from teiten.net.client import Client
from teiten.net.cookies import Cookies
from teiten.net.credentials import Credentials
from teiten.page.scope import CrawlScope
from tests.shop import Answer, Shop, links, product

SECRET = "hush/hush+42"
ESCAPED = r"hush\/hush\u002B42 hush&#x2F;hush&#43;42 hush%252fhush%252b42 hush/hush%2b42"
PRICES = {n: 10 + n for n in range(8)}
FORM = """<form action="/search"><input name="q"></form>
<form method="post" action="/session"><input type="hidden" name="csrf" value="t0"><input name="email">
<input type="password" name="pw">
<input type="checkbox" name="news"><button name="go" value="1">Sign in</button></form>"""


@pytest.fixture(autouse=True)
def stocked(shop, monkeypatch):
    shop.sell(PRICES)
    monkeypatch.setenv("KEY", SECRET)
    monkeypatch.setenv("AIRFLOW_CONN_SHOP", json.dumps({"login": "buyer", "password": SECRET}))


def assert_no_secret_is_stored(home, caplog):
    home.warehouse.close()
    stored = [file.read_bytes() for file in Path(home.settings.home).rglob("*") if file.is_file()]
    unpacked = b"".join(gzip.decompress(one) if one.startswith(b"\x1f\x8b") else one for one in stored)
    assert b"Item 1" in unpacked and b"hush" not in unpacked and "hush" not in caplog.text


@pytest.mark.parametrize(
    ("settings", "header", "sent"),
    [
        ({"headers": {"X-Key": "k ${env:KEY}"}}, "X-Key", f"k {SECRET}"),
        ({"cookies": {"region": "eu", "id": "${conn:shop.password}"}}, "Cookie", f"region=eu; id={SECRET}"),
        ({"auth": {"token": "${env:KEY}"}}, "Authorization", f"Bearer {SECRET}"),
        (
            {"auth": {"user": "${conn:shop.login}", "password": "${conn:shop.password}"}},
            "Authorization",
            "Basic " + b64encode(f"buyer:{SECRET}".encode()).decode(),
        ),
    ],
)
def test_secrets_are_sent_and_never_stored_even_when_the_shop_repeats_them(shop, home, caplog, settings, header, sent):
    caplog.set_level("DEBUG")
    echo = gzip.compress(product("Item 1", "$11", f"<script>key='{SECRET}', {ESCAPED}</script>").encode())
    shop.routes["/p/1"] = Answer(status=302, headers={"Location": "/echo?key=hush%2Fhush%2B42"})
    shop.routes["/echo?key=hush%2Fhush%2B42"] = Answer(echo, headers={"Content-Encoding": "gzip", "X-Seen": SECRET})
    shop.routes["/p/2"] = Answer(status=302, headers={"Location": f"http://elsewhere.invalid/?key={SECRET}"})
    home.write(shop.site(fetch=settings))
    home.run()
    assert {visit.headers[header] for visit in shop.visits} == {sent} and home.prices()[1] == 11
    assert_no_secret_is_stored(home, caplog)


def test_a_key_in_the_query_is_added_as_it_is_sent(shop, home, caplog):
    caplog.set_level("DEBUG")
    pages = {"/list": links(["/p/1?key=hush%2Fhush%2B42"]), "/p/1": shop.routes["/p/1"]}
    shop.routes = {f"{path}?key=hush%2Fhush%2B42": page for path, page in pages.items()}
    home.write(shop.site(fetch={"params": {"key": "${env:KEY}"}}))
    home.run()
    assert [row["url"] for row in home.items()] == [f"{shop.url}/p/1"]
    assert_no_secret_is_stored(home, caplog)


def test_a_missing_secret_is_named_before_any_request(shop, home):
    home.write(shop.site(fetch={"auth": {"token": "${conn:other.password}"}}))
    with pytest.raises(UsageError, match='no connection "other"'):
        home.run()
    assert shop.visits == []


def test_a_proxy_carries_every_request(shop, home):
    proxy = Shop()
    proxy.routes = {shop.url + path: page for path, page in shop.routes.items()}
    home.write(shop.site(fetch={"proxy": proxy.url.replace("//", "//${conn:shop.login}:${env:KEY}@")}))
    home.run()
    proxy.close()
    assert home.prices() == PRICES and shop.visits == []
    assert proxy.visits[0].headers["Proxy-Authorization"] == "Basic " + b64encode(f"buyer:{SECRET}".encode()).decode()


@pytest.fixture
def secure(home):
    """A server whose certificate is from the authority in ours.pem."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(home.settings.sites / "ours.pem")
    with closing(Shop(tls=context)) as server:
        yield server


def test_a_private_ca_is_trusted_only_when_named(home, secure):
    secure.sell(PRICES)
    home.write(secure.site())
    with pytest.raises(CrawlError, match=r"TLS failed: .*certificate verify failed"):
        home.run()
    home.write(secure.site(fetch={"ca": "ours.pem"}))
    home.run()
    assert home.prices() == PRICES


@pytest.mark.parametrize("encrypted", [False, True])
def test_an_https_shop_is_reached_through_a_proxys_tunnel(home, secure, encrypted):
    secure.sell(PRICES)
    with closing(Shop(tls=secure.tls if encrypted else None)) as proxy:
        proxy.fallback = lambda visit: tunnel(visit.socket, secure)
        address = proxy.url.replace("//", "//buyer:${env:KEY}@")
        home.write(secure.site(fetch={"proxy": address, "ca": "ours.pem"}))
        home.run()
    assert home.prices() == PRICES
    assert {(visit.method, visit.path) for visit in proxy.visits} == {("CONNECT", secure.url.removeprefix("https://"))}
    assert all(visit.headers["Proxy-Authorization"] for visit in proxy.visits)
    assert not any(visit.headers["Proxy-Authorization"] for visit in secure.visits)


def tunnel(client, shop):
    with socket.create_connection(("127.0.0.1", int(shop.url.rpartition(":")[2]))) as server:
        client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        while ready := select.select([client, server], [], [], 10)[0]:
            if not (data := ready[0].recv(1 << 16)):
                return
            (server if ready[0] is client else client).sendall(data)


def test_an_https_proxy_is_verified_also_on_the_way_to_a_plain_shop(shop, home, secure):
    secure.routes = {shop.url + path: page for path, page in shop.routes.items()}
    home.write(shop.site(fetch={"proxy": secure.url}))
    with pytest.raises(CrawlError, match="certificate verify failed"):
        home.run()
    home.write(shop.site(fetch={"proxy": secure.url, "ca": "ours.pem"}))
    home.run()
    assert home.prices() == PRICES and shop.visits == []


def test_the_first_requests_to_an_https_host_may_come_at_once(home, secure, monkeypatch):
    create, made = connections.create_urllib3_context, []

    def slowly():
        made.append(create())
        time.sleep(0.1 * len(made))  # as when it has all the public authorities to read
        return made[-1]

    monkeypatch.setattr(connections, "create_urllib3_context", slowly)
    access = Credentials(ca=str(home.settings.sites / "ours.pem"))
    with closing(Client(Fetch(), CrawlScope([secure.url]), access)) as client, ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda n: client.send(Request(f"{secure.url}/{n}"), {}, Cookies()), range(4)))
    assert [answer.status for answer in answers] == [404] * 4 and len(made) == 1


def members_only(shop, signed_out, lasts):
    pages, sessions = dict(shop.routes), {}

    def sign_in(visit):
        if parse_qs(visit.body.decode()) != {"csrf": ["t0"], "email": ["buyer"], "pw": [SECRET], "go": ["1"]}:
            return FORM
        sessions[cookie := f"s=hush{visit.count}"] = lasts
        return Answer(status=303, headers={"Location": "/welcome", "Set-Cookie": cookie})

    def guarded(visit):
        sessions[cookie] = sessions.get(cookie := visit.headers["Cookie"], 0) - 1
        return pages[visit.path] if sessions[cookie] >= 0 else signed_out

    shop.routes = dict.fromkeys(pages, guarded) | {"/session": sign_in, "/welcome": "Hello"}
    shop.routes |= {
        "/login": FORM,
        "/login?to=back": FORM,
        "/robots.txt": "User-agent: *\nDisallow: /session\nDisallow: /login",
    }
    return {"url": f"{shop.url}/login", "fields": {"email": "${conn:shop.login}", "pw": "${conn:shop.password}"}}


@pytest.mark.parametrize(
    ("signed_out", "more"),
    [
        (Answer(status=302, headers={"Location": "/login?to=back"}), {}),
        (Answer(status=401), {}),
        (product("Item 0", "$999", '<a class="sign-in"></a>'), {"expired": {"css": ".sign-in"}}),
    ],
)
def test_a_form_login_is_repeated_when_it_expires(shop, home, caplog, signed_out, more):
    home.write(shop.site(fetch={"login": members_only(shop, signed_out, lasts=4) | more, "concurrency": 1}))
    home.run()
    assert home.prices() == PRICES and len(shop.paths("/session")) == 3
    assert_no_secret_is_stored(home, caplog)


def test_a_wrong_password_is_tried_once(shop, home, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_SHOP", "http://buyer:mistaken@")
    login = members_only(shop, Answer(status=401), lasts=99)
    home.write(shop.site(start=[f"{shop.url}/list", f"{shop.url}/p/1"], fetch={"login": login}))
    with pytest.raises(CrawlError, match="did not take the user name and password"):
        home.run()
    assert len(shop.paths("/session")) == 1


def test_a_form_cannot_send_the_password_to_another_host(shop, home):
    other, login = Shop(), members_only(shop, Answer(status=401), lasts=99)
    shop.routes["/login"] = FORM.replace("/session", other.url)
    home.write(shop.site(fetch={"login": login}))
    with pytest.raises(CrawlError, match="another host"):
        home.run()
    other.close()
    assert other.visits == []
