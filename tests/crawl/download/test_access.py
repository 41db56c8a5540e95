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


@pytest.fixture
def other():
    with closing(Shop()) as server:
        yield server


def with_ratings(shop, other, **fetch):
    shop.routes["/p/1"] = product("Item 1", "$11", f'<a id="reviews" href="{other.url}/rating">Reviews</a>')
    site = shop.site(fetch=fetch, hosts=other.url.removeprefix("http://"), follow={"css": "#reviews"})
    site["fields"]["stars"] = {"json": "stars", "type": "integer", "from": "follow", "required": False}
    other.fallback = lambda visit: '{"stars": 4}' if visit.path.startswith("/rating") else Answer(status=404)
    return site


EVERY_KIND = {
    "auth": {"token": "${env:KEY}"},
    "headers": {"X-Key": "${env:KEY}", "Accept-Language": "ja"},
    "cookies": {"id": "${env:KEY}", "region": "eu"},
}


def test_another_host_gets_the_plain_settings_and_no_secret_or_session(shop, other, home):
    shop.routes["/list"] = Answer(shop.routes["/list"], headers={"Set-Cookie": "sid=hush1234"})
    home.write(with_ratings(shop, other, **EVERY_KIND))
    home.run()
    assert [row["fields"]["stars"] for row in home.items() if row["url"].endswith("/1")] == [4]
    assert {(visit.headers["Accept-Language"], visit.headers["Cookie"]) for visit in other.visits} == {
        ("ja", "region=eu")
    }
    assert "hush" not in "".join(visit.path + str(visit.headers) for visit in other.visits)


def test_a_redirect_to_another_host_does_not_pass_a_secret_parameter_on(shop, other, home):
    other.fallback = product("Item 1", "$11")
    shop.fallback = lambda visit: Answer(status=302, headers={"Location": f"{other.url}{visit.path}&colour=red"})
    shop.routes = {"/robots.txt": shop.fallback}
    fetch = {"params": {"api_key": "${env:KEY}"}, "secret_hosts": []}
    home.write(
        shop.site(start=None, links=None, pages=f"{shop.url}/p/1", hosts=other.url.removeprefix("http://"), fetch=fetch)
    )
    home.run()
    assert home.prices() == {1: 11}
    assert {"/robots.txt?colour=red", "/p/1?colour=red"} <= {visit.path for visit in other.visits}
    assert "hush" not in "".join(visit.path for visit in other.visits)


def test_a_key_that_is_written_out_is_not_archived(shop, home):
    shop.routes["/p/1"] = lambda visit: product(
        "Item 1", "$11", f"<!-- {visit.headers['X-Api-Key']} mens-shoes-2025 -->"
    )
    home.write(shop.site(fetch={"headers": {"X-Api-Key": "k3y-0f-th3-sh0p", "X-Sort-Key": "mens-shoes-2025"}}))
    home.run()
    assert "<!-- HIDDEN_BY_TEITEN mens-shoes-2025 -->" in home.command("page", "shop", f"{shop.url}/p/1").stdout


def test_a_host_that_needs_the_secrets_is_named_and_then_gets_them(shop, other, home):
    site = with_ratings(shop, other, **EVERY_KIND)
    other.routes["/rating"] = lambda visit: '{"stars": 4}' if visit.headers["X-Key"] == SECRET else Answer(status=401)
    home.write(site)
    with pytest.raises(
        CrawlError, match=r"HTTP 401.* is not given the site's secrets; list it under fetch.secret_hosts"
    ):
        home.run()
    site["fetch"]["secret_hosts"] = site.pop("hosts")
    home.write(site)
    home.run()
    assert [row["fields"]["stars"] for row in home.items() if row["url"].endswith("/1")] == [4]


@pytest.mark.parametrize(("named", "price"), [(None, None), ([], 20), (["www2.shop.example"], 11)])
def test_another_host_gives_no_visitors_price_unasked(other, home, named, price):
    """`other` is a proxy that answers for every host."""
    other.routes = {
        "http://shop.example/list": links(["http://www2.shop.example/p/1", "/p/2"]),
        "http://www2.shop.example/p/1": lambda visit: product("Item 1", "$11" if visit.headers["X-Key"] else "$20"),
        "http://shop.example/p/2": product("Item 2", "$12"),
    }
    fetch = EVERY_KIND | {"proxy": other.url} | ({} if named is None else {"secret_hosts": named})
    home.write(other.site(start="http://shop.example/list", hosts="*.shop.example", fetch=fetch))
    home.run()
    assert home.prices() == {2: 12} | ({1: price} if price else {})


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://www.shop.example/p", True),
        ("http://shop.example/p", False),
        ("http://feed.example/p", True),
        ("https://api.example/p", True),
        ("http://api.example/p", False),
        ("https://reviews.example/p", False),
    ],
)
def test_one_plain_address_lifts_the_https_rule_for_no_other_host(url, trusted):
    own = ["https://shop.example/new", "http://shop.example/sitemap.xml", "http://feed.example/all"]
    scope = CrawlScope(own, ["reviews.example"], ["api.example"])
    assert url in scope and scope.trusts(url) == trusted
