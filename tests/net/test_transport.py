import gzip
import itertools
import threading
import time
import zlib
from email.utils import formatdate

import brotli
import pytest

from teiten.crawl.download import throttle
from teiten.model import Request, Response
from teiten.net import client
from teiten.net.errors import RefusedError, RequestError
from teiten.page.compression import zstd
from teiten.page.scope import CrawlScope
from tests.crawl.download.test_fetcher import fetcher_for, get
from tests.shop import Answer, Shop

PAGE = b"<h1>Whole</h1>" * 50
OK = b"HTTP/1.1 200 OK\r\n"


def moved(to, status=302, **headers):
    return Answer(status=status, headers={"Location": to, **headers})


def test_every_advertised_encoding_is_read(shop):
    packers = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}
    shop.routes = {f"/{name}": Answer(pack(PAGE), headers={"Content-Encoding": name}) for name, pack in packers.items()}
    assert {get(shop, path).content for path in shop.routes} == {PAGE}
    assert set(shop.visits[-1].headers["Accept-Encoding"].split(", ")) == set(packers)


@pytest.mark.parametrize(
    "cut",
    [
        OK + b"Content-Length: 700\r\n\r\n" + PAGE[:100],
        OK + b"Transfer-Encoding: chunked\r\n\r\n64\r\n" + PAGE[:100] + b"\r\n",
        OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(PAGE)[:30],
        OK + b"\r\n<html><body><b>$12",
    ],
    ids=["length", "chunks", "gzip", "unframed"],
)
def test_a_cut_body_is_asked_for_again_and_counted(shop, cut):
    shop.routes["/p"] = lambda visit: visit.socket.sendall(cut) if visit.count == 1 else Answer(PAGE)
    with fetcher_for(shop) as fetcher:
        assert fetcher.get(Request(f"{shop.url}/p")).content == PAGE
    assert fetcher.polite_client.retries == {"cut": 1}


@pytest.mark.parametrize("opening", [OK + b"X-Slow: ", OK + b"Content-Length: 9999\r\n\r\n"], ids=["head", "body"])
def test_a_slow_drip_meets_the_deadline(shop, opening):
    def drip(visit):
        visit.socket.sendall(opening)
        for _ in range(500):
            visit.socket.sendall(b"x")
            time.sleep(0.05)

    shop.routes["/p"] = drip
    with pytest.raises(RequestError, match=r"no whole answer within 0\.5 s"):
        get(shop, "/p", timeout=0.5, retry={"attempts": 1})


def test_bodies_past_a_limit_are_refused_once(shop, monkeypatch):
    def endless(visit):
        visit.socket.sendall(OK + b"\r\n")
        for _ in range(100):
            visit.socket.sendall(b"x" * (1 << 20))

    monkeypatch.setattr(client, "MAX_BODY", 2 << 20)
    bomb = Answer(gzip.compress(b"\0" * (1 << 20)) * 200, headers={"Content-Encoding": "gzip"})
    shop.routes = {"/said": Answer(headers={"Content-Length": 10**10}), "/endless": endless, "/bomb": bomb}
    for path in shop.routes:
        with pytest.raises(RefusedError, match="limit"):
            get(shop, path)
        assert shop.paths(path) == [path]


def test_a_chunk_of_negative_size_is_not_read_without_end(shop, monkeypatch):
    monkeypatch.setattr("teiten.net.raw_response.MAX_RESPONSE", 1 << 20)
    shop.routes["/p"] = lambda visit: visit.socket.sendall(
        OK + b"Transfer-Encoding: chunked\r\n\r\n-1\r\n" + PAGE * 9000
    )
    with pytest.raises(RefusedError, match="limit of 1 MB"):
        get(shop, "/p")


def test_redirects_keep_cookies_and_raw_bytes(shop):
    shop.routes["/a"] = moved("/b?q=\x83J", **{"Set-Cookie": "seen=1; Path=/"})
    shop.routes["/b?q=%83J"] = lambda visit: visit.headers["Cookie"]
    response = get(shop, "/a")
    assert (response.url, response.content) == (f"{shop.url}/b?q=%83J", b"seen=1")


@pytest.mark.parametrize(("status", "sent"), [(302, ("GET", b"")), (307, ("POST", b"a=1"))])
def test_a_post_is_repeated_only_by_307_and_308(shop, status, sent):
    shop.routes["/a"] = moved("/b", status)
    with fetcher_for(shop) as fetcher:
        fetcher.get(Request(f"{shop.url}/a", "POST", b"a=1"))
    assert (shop.visits[-1].method, shop.visits[-1].body) == sent


def test_early_hints_are_not_the_answer(shop):
    def hinted(visit):
        visit.socket.sendall(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n")
        return Answer(visit.path, headers={f"X-{n}": n for n in range(150)})

    shop.routes = {"/a": hinted, "/b": hinted}
    with fetcher_for(shop) as fetcher:
        assert [fetcher.get(Request(shop.url + path)).content for path in shop.routes] == [b"/a", b"/b"]


@pytest.mark.parametrize(
    "head",
    [
        b"HTTP/1.1 200 OK\nETag: x\nContent-Length: 700\n\n",
        OK + b"no colon here\r\nOdd Name : 1\r\nETag:x  \r\nContent-Length: 700\r\n\r\n",
        OK + b"ETag:\r\nContent-Length: 700\r\ncontent-length: 700\r\nX: a\r\n\tb\r\n\r\n",
        b"HTTP/1.0 200\r\nETag: x\r\nContent-Length: many\r\n\r\n",
    ],
    ids=["bare line feeds", "odd lines", "repeated and folded", "HTTP 1.0"],
)
def test_a_sloppy_head_is_read_as_a_browser_reads_it(shop, head):
    shop.routes["/p"] = lambda visit: visit.socket.sendall(head + PAGE)
    response = get(shop, "/p")
    assert response.content == PAGE and response.headers["etag"] in ("x", "")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (OK + b"Content-Le", "ends within its headers"),
        (OK + b"Content-Length: 5\r\nContent-Length: 700\r\n\r\n" + PAGE, "two lengths"),
        (OK + b"X: y\r\n" * 1001 + b"\r\n", "more than 1,000 headers"),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n-1\r\n" + PAGE, "cut short"),
        (b"SSH-2.0\r\n", "connection failed"),
    ],
    ids=["cut", "two lengths", "endless", "negative chunk", "not HTTP"],
)
def test_a_head_that_cannot_be_trusted_is_no_page(shop, answer, message):
    shop.routes["/p"] = lambda visit: visit.socket.sendall(answer)
    with pytest.raises(RequestError, match=message):
        get(shop, "/p", retry={"attempts": 1})


def test_an_address_is_sent_as_it_is_written(shop):
    path = "/%7ea/%zz?q=%e3%81%82|[1]"
    shop.routes[path] = "here"
    assert get(shop, path).content == b"here" and shop.visits[-1].headers["Host"] == shop.url.removeprefix("http://")


def test_a_kept_connection_that_the_server_drops_costs_no_attempt(shop):
    shop.routes["/p"] = lambda visit: "here" if visit.socket is not shop.visits[0].socket else None
    assert get(shop, "/p", retry={"attempts": 1}).content == b"here"


def test_a_page_that_always_lacks_its_closing_tags_is_taken(shop):
    shop.routes["/p"] = lambda visit: visit.socket.sendall(OK + b"\r\n<html><body>sloppy")
    assert get(shop, "/p").content.endswith(b"sloppy")


@pytest.mark.parametrize(
    ("answer", "end"),
    [
        (Answer(headers={"Refresh": "0; url=/b"}), "/b"),
        ("<meta http-equiv=Refresh content=\"1;URL='b'\">", "/b"),
        ("<meta http-equiv=refresh content='900;url=/b'>", "/a"),
        ("<noscript><meta http-equiv=refresh content='0;url=/b'></noscript>", "/a"),
    ],
)
def test_a_prompt_refresh_is_a_redirect(shop, answer, end):
    shop.routes["/a"] = answer
    assert get(shop, "/a").url == shop.url + end


def test_a_redirect_cannot_loop_leave_the_site_or_pass_robots_txt(shop):
    other = Shop()
    shop.routes = {
        "/loop": moved("/loop"),
        "/out": moved(other.url),
        "/file": moved("file:///x"),
        "/in": moved("/closed"),
    }
    shop.routes["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    for path, why in (("/loop", "more than 20"), ("/out", "site's hosts"), ("/file", "not an http"), ("/in", "robots")):
        with pytest.raises(RefusedError, match=why):
            get(shop, path)
    other.close()
    assert other.visits == [] and "/closed" not in shop.paths()


@pytest.mark.parametrize(
    ("url", "inside", "trusted"),
    [
        ("https://www.shop.example/", True, True),
        ("http://shop.example/", True, False),
        ("https://a.b.cdn.example/", True, True),
        ("https://shop.example:8443/", False, False),
        ("https://shop.example.evil.example/", False, False),
        ("https://notcdn.example/", False, False),
    ],
)
def test_scope(url, inside, trusted):
    scope = CrawlScope(["https://shop.example/new"], ["*.CDN.example"], ["*.cdn.example"])
    assert (url in scope, scope.trusts(url)) == (inside, trusted)


def test_crawl_delay_lengthens_the_delay(shop):
    shop.routes["/robots.txt"] = "\ufeffUser-agent: *\nCrawl-delay: 0.2"
    with fetcher_for(shop) as fetcher:
        began = time.monotonic()
        for number in range(2):
            fetcher.get(Request(f"{shop.url}/p/{number}"))
    assert time.monotonic() - began >= 0.4


def busy(status=429, **headers):
    return Response("", status, "", {name.replace("_", "-"): value for name, value in headers.items()}, b"", b"")


def test_retry_after_is_read_in_both_forms_by_the_servers_clock():
    assert throttle.retry_after(busy(retry_after="120")) == 120
    assert (
        throttle.retry_after(busy(retry_after=formatdate(1030, usegmt=True), date=formatdate(1000, usegmt=True))) == 30
    )
    assert throttle.retry_after(busy(retry_after="soon")) == 0


def test_retry_after_pauses_the_whole_host(shop):
    shop.routes["/a"] = Answer(status=429, headers={"Retry-After": "1"})
    with fetcher_for(shop, retry={"attempts": 1}) as fetcher:
        fetcher.get(Request(f"{shop.url}/a"))
        fetcher.get(Request(f"{shop.url}/b"))
    assert shop.visits[-1].time - shop.visits[-2].time >= 1


def test_a_very_long_retry_after_ends_the_asking(shop):
    shop.routes["/a"] = Answer(status=503, headers={"Retry-After": "7200"})
    with pytest.raises(RequestError, match="stay away for 120 minutes"):
        get(shop, "/a")
    assert shop.paths("/a") == ["/a"]


def test_the_pace_slows_under_429_and_recovers():
    host, gaps = throttle.Throttle(0.5, threading.Event()), []
    for status in [429] * 3 + [200] * 100:
        host.note(busy(status))
        gaps.append(host.gap)
    assert gaps[:3] == [0.75, 1, 1.5] and gaps[-1] == 0.5
    assert all(later <= earlier for earlier, later in itertools.pairwise(gaps[2:]))
