import json
import select
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import psutil
import pytest

from teiten.config.fetch import Fetch
from teiten.crawl.download.browser import tab
from teiten.crawl.download.fetcher import Fetcher
from teiten.errors import UsageError
from teiten.model import Request
from teiten.net import address_policy
from teiten.net.credentials import Credentials
from teiten.net.errors import RefusedError, StoppedError, TransientError
from teiten.net.masking import Masker
from teiten.page.document import Page
from teiten.page.scope import CrawlScope
from tests.home import Home
from tests.shop import Answer, Shop

PARTIAL = "x-teiten-partial"
SHOW = "const show = html => document.querySelector('main').insertAdjacentHTML('beforeend', html);"
LOAD = "const load = (...how) => fetch(...how).then(reply => reply.text()).then(show);"


@pytest.fixture
def other():
    server = Shop()
    yield server
    server.close()


def in_chromium(test):
    return pytest.mark.server(pytest.mark.usefixtures("chromium")(test))


def page(script, markup=""):
    return f"<!DOCTYPE html><title>A shop</title><main></main>{markup}<script>{SHOW}{LOAD}{script}</script>"


def javascript(source):
    return Answer(source, headers={"Content-Type": "text/javascript"})


def fetcher_for(shop, render=True, access=None, **settings):
    fetch = Fetch(**{"delay": 0, "timeout": 20, "retry": {"attempts": 2, "first": 0.01}, "render": render} | settings)
    return Fetcher(fetch, CrawlScope([shop.url]), access or Credentials())


def get(shop, render=True, **settings):
    with fetcher_for(shop, render, **settings) as fetcher:
        return fetcher.get(Request(f"{shop.url}/p"))


def shown(response):
    return Page(response.url, response.content, response.content_type).tree.xpath("//main//text()")


def descendants():
    return set(psutil.Process().children(recursive=True))


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:4700::1111", "::ffff:93.184.215.14", "64:ff9b::5db8:d70e"])
def test_public_addresses(address):
    assert address_policy.is_public(address)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "192.0.0.192"),
        *("224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1", "2001::1"),
        *("::ffff:127.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "shop.example", ""),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not address_policy.is_public(address)


def test_what_is_missing_is_named_in_one_message_before_any_request(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(UsageError, match=r"the extra `browser`.*none is on the path.*TEITEN_CHROMIUM"):
        fetcher_for(shop)
    assert not shop.visits


@in_chromium
def test_a_shop_made_by_scripts_is_crawled_and_then_replayed_without_a_browser(shop, home):
    shop.routes["/list"] = page("load('/api/list')")
    shop.routes["/api/list"] = "".join(f'<a class="product" href="/p/{n}">more</a>' for n in (1, 2, 3))
    for n in (1, 2, 3):
        shop.routes[f"/p/{n}"] = page("", '<script src="/app.js" defer></script>')
        shop.routes[f"/api/p/{n}"] = f'<h1>Item {n}</h1><b class="price">${n}0</b>'
    shop.routes["/app.js"] = javascript("load('/api' + location.pathname)")
    site, before = shop.site(fetch={"render": True, "timeout": 20}), descendants()
    home.write(site)
    home.run()
    assert home.prices() == {1: 10, 2: 20, 3: 30}
    assert shop.paths("/app.js") == ["/app.js"]
    assert descendants() <= before

    shop.reset()
    with Home(home.folder, TEITEN_CHROMIUM=str(home.folder / "absent")) as bare:
        bare.write(site | {"fields": site["fields"] | {"tag": {"css": ".price"}}})
        bare.run(2, on=1)
        assert sorted(item["fields"]["tag"] for item in bare.items()) == ["$10", "$20", "$30"]
    assert not shop.visits


@in_chromium
def test_only_html_of_the_chosen_roles_starts_a_browser(shop):
    shop.routes = {"/p": page("show('x')"), "/json": '{"a": "<b>"}', "/gone": Answer(page("show('x')"), 404)}
    before = descendants()
    with fetcher_for(shop, {"pages": "lists"}) as fetcher:
        assert [fetcher.origin(role) for role in ("list", "item", "sitemap", "follow")] == ["rendered"] + 3 * [
            "fetched"
        ]
        assert not shown(fetcher.get(Request(f"{shop.url}/p"), "item"))
        assert not shown(fetcher.get(Request(f"{shop.url}/gone"), "list"))
        assert fetcher.get(Request(f"{shop.url}/json"), "list").content == b'{"a": "<b>"}'
        assert descendants() <= before


@in_chromium
def test_the_document_comes_back_as_utf8_without_validators(shop):
    body = page("show('定点観測の商品')", '<meta charset="shift_jis">').encode("cp932")
    shop.routes["/p"] = Answer(body, headers={"Content-Type": "text/html", "ETag": '"1"', PARTIAL: "says the shop"})
    response = get(shop)
    assert shown(response) == ["定点観測の商品"]
    assert response.content_type == "text/html; charset=utf-8"
    assert not {"etag", "content-length", PARTIAL} & response.headers.keys()


@in_chromium
def test_a_pages_requests_are_part_of_the_crawl(shop):
    script = """document.cookie = 'size=9';
        load('/api', {method: 'POST', body: 'q', headers: {'X-Seen': document.cookie}});
        load('/closed'); load('/hop')"""
    shop.routes = {
        "/robots.txt": "User-agent: *\nDisallow: /closed",
        "/p": Answer(
            page(script, '<img src="/photo.png">'), headers={"Set-Cookie": "id=7; HttpOnly", "set-cookie": "t=1"}
        ),
        "/api": "stock",
        "/hop": Answer(status=302, headers={"Location": "/closed/too"}),
    }
    with fetcher_for(shop, access=Credentials(headers={"X-Key": "k"}), user_agent="watcher/1", delay=0.3) as fetcher:
        assert shown(fetcher.get(Request(f"{shop.url}/p"))) == ["stock"]
    assert sorted(shop.paths()) == ["/api", "/hop", "/p", "/robots.txt"]
    assert fetcher.polite_client.requests == 4
    assert all(later.time - earlier.time > 0.15 for earlier, later in pairwise(shop.visits))
    (visit,) = (visit for visit in shop.visits if visit.path == "/api")
    assert (visit.body, visit.headers["X-Key"], visit.headers["User-Agent"]) == (b"q", "k", "watcher/1")
    assert sorted(visit.headers["Cookie"].split("; ")) == ["id=7", "size=9", "t=1"]
    assert sorted(visit.headers["X-Seen"].split("; ")) == ["size=9", "t=1"]


@in_chromium
def test_a_public_host_serves_scripts_and_learns_no_secret(shop, other, monkeypatch):
    monkeypatch.setattr(address_policy, "is_public", lambda address: address == "127.0.0.1")
    markup = f'<i>swordfish</i><script src="{other.url}/lib.js" defer></script>'
    shop.routes["/p?key=swordfish"] = Answer(page("", markup), headers={"Set-Cookie": "id=swordfish"})
    other.routes["/lib.js"] = javascript(f"load('{other.url}/search?' + document.querySelector('i').textContent)")
    other.fallback = Answer("found", headers={"Access-Control-Allow-Origin": "*"})
    secret = {"key": "swordfish"}
    assert shown(get(shop, access=Credentials(secret, secret, secret, secrets=Masker(["swordfish"])))) == ["found"]
    assert other.paths() == ["/lib.js", "/search"]
    assert not any("swordfish" in str(visit.headers) or visit.headers["Cookie"] for visit in other.visits)


@in_chromium
def test_a_page_cannot_reach_a_private_address(shop):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{tcp.getsockname()[1]}"
        url = f"http://{host}/"
        servers = [
            {"urls": f"stun:127.0.0.1:{udp.getsockname()[1]}"},
            {"urls": f"turn:{host}?transport=tcp", "username": "a", "credential": "b"},
        ]
        markup = f"""<img src="{url}"><script src="{url}"></script><iframe src="{url}"></iframe>
            <iframe src="/away"></iframe><link rel="preconnect" href="{url}"><link rel="prefetch" href="{url}">
            <script type="speculationrules">{json.dumps({"prefetch": [{"urls": [url]}]})}</script>"""
        script = f"""const peer = new RTCPeerConnection({{iceServers: {json.dumps(servers)}}});
            peer.createDataChannel(''); peer.setLocalDescription();
            open('{url}'); navigator.sendBeacon('{url}'); new SharedWorker('/worker.js');
            Promise.allSettled([
                fetch('{url}'), fetch('{url.replace("127.0.0.1", "localhost")}'), fetch('/away'),
                new Promise(done => new WebSocket('ws://{host}').onclose = done),
                new Promise(done => new Worker('/worker.js').onmessage = done),
            ]).then(() => {{ show('tried'); location = '{url}'; setTimeout(show, 1000, '<hr>') }})"""
        shop.routes = {
            "/p": page(script, markup),
            "/away": Answer(status=302, headers={"Location": url}),
            "/worker.js": javascript(f"fetch('{url}').catch(() => postMessage(0))"),
        }
        response = get(shop, {"wait_for": "hr"})
        assert (response.url, shown(response)) == (f"{shop.url}/p", ["tried"])
        assert "tried to leave" in response.headers[PARTIAL]
        assert select.select([tcp, udp], [], [], 0)[0] == []


@in_chromium
def test_a_script_may_navigate_within_the_site_but_not_for_ever(shop):
    shop.routes = {
        "/p": page("location = '/moved'"),
        "/moved": Answer(status=302, headers={"Location": "/new/p"}),
        "/new/p": page("load('data')"),
        "/new/data": "here",
        "/sold": page("location = '/nowhere'"),
        "/loop": page("location.reload()"),
    }
    with fetcher_for(shop) as fetcher:
        response = fetcher.get(Request(f"{shop.url}/p"))
        assert (response.url, shown(response)) == (f"{shop.url}/new/p", ["here"])
        assert fetcher.get(Request(f"{shop.url}/sold")).status == 404
        with pytest.raises(RefusedError, match="more than 20 times"):
            fetcher.get(Request(f"{shop.url}/loop"))


@in_chromium
def test_wait_for_outlasts_a_quiet_network_and_never_loses_the_page(shop):
    shop.routes["/p"] = page("show('early'); setTimeout(show, 1200, '<b>late</b>')")
    assert shown(get(shop, {"wait_for": "main b"})) == ["early", "late"]
    assert shown(get(shop, {"wait_for": "main u"}, timeout=2))[0] == "early"


@in_chromium
def test_a_page_that_polls_is_finished_all_the_same(shop):
    shop.routes["/p"] = page("show('ready'); setInterval(fetch, 100, '/news')")
    response = get(shop)
    assert shown(response) == ["ready"] and PARTIAL not in response.headers


@in_chromium
@pytest.mark.parametrize(("at_most", "parts"), [(200, 3), (2, 2)])
@pytest.mark.parametrize("how", [{"scroll": True}, {"load_more": "button"}])
def test_a_page_is_grown_to_its_end_or_marked_partial(shop, how, at_most, parts):
    script = """let n = 0; const button = document.querySelector('button');
        let busy = false;
        const more = () => {
            if (busy || n == 3) return;
            busy = true;
            load('/part/' + ++n).then(() => { button.hidden = n == 3; setTimeout(() => busy = false, 300) });
        };
        button.onclick = more;
        new IntersectionObserver(seen => seen.some(one => one.isIntersecting) && more()).observe(button)"""
    shop.routes = {f"/part/{n}": f'<p style="height: 2000px">{n}</p>' for n in (1, 2, 3)}
    shop.routes["/p"] = page(script, '<div style="height: 2000px"></div><button>more</button>')
    response = get(shop, how | {"at_most": at_most})
    assert shown(response) == ["1", "2", "3"][:parts]
    assert (PARTIAL in response.headers) == (parts < 3)


@in_chromium
@pytest.mark.parametrize("keeps", [True, False])
def test_a_list_that_drops_its_earlier_rows_is_marked_partial(shop, keeps):
    script = f"""let n = 0; const button = document.querySelector('button'), main = document.querySelector('main');
        button.onclick = () => {{
            if (!{json.dumps(keeps)}) main.replaceChildren();
            for (let row = 0; row < 12; row++) show(`<p><a href="/item/${{++n}}">${{n}}</a></p>`);
            document.querySelector('#next').href = '/p?after=' + n;
            button.hidden = n == 36;
        }};
        button.click()"""
    shop.routes["/p"] = page(script, '<button>more</button><a id="next">next</a>')
    response = get(shop, {"load_more": "button"})
    assert ("drops rows" in response.headers.get(PARTIAL, "")) != keeps
    assert (len(shown(response)) == 36) == keeps


@in_chromium
def test_a_button_that_adds_nothing_is_clicked_once(shop):
    shop.routes["/p"] = page("", "<button onclick=\"fetch('/more')\">more</button>")
    assert PARTIAL not in get(shop, {"load_more": "button"}).headers
    assert shop.paths("/more") == ["/more"]


@in_chromium
def test_a_failed_data_request_fails_the_attempt(shop):
    shop.routes = {"/p": page("load('/api')"), "/api": lambda visit: Answer("stock", 200 if visit.count == 2 else 500)}
    with fetcher_for(shop) as fetcher:
        assert shown(fetcher.get(Request(f"{shop.url}/p"))) == ["stock"]
        assert fetcher.polite_client.retries == {"500": 1}
        with pytest.raises(TransientError, match=r"needs .*/api: HTTP 500"):
            fetcher.get(Request(f"{shop.url}/p"))


@in_chromium
def test_a_runaway_script_and_an_oversized_document_cost_only_their_own_pages(shop, monkeypatch):
    monkeypatch.setattr(tab, "MAX_BODY", 1 << 20)
    shop.routes = {
        "/spin": page("for (;;);"),
        "/big": page("show(`<!--${'é'.repeat(6e5)}-->`)"),
        "/p": page("show('x')"),
    }
    with fetcher_for(shop, timeout=2, retry={"attempts": 1}) as fetcher:
        with pytest.raises(TransientError, match="did not finish within 2 s"):
            fetcher.get(Request(f"{shop.url}/spin"))
        with pytest.raises(RefusedError, match="over the limit of 1 MB"):
            fetcher.get(Request(f"{shop.url}/big"))
        assert shown(fetcher.get(Request(f"{shop.url}/p"))) == ["x"]


@in_chromium
@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe"])
def test_a_crashed_tab_or_browser_is_retried(shop, victim):
    before = descendants()

    def crash(visit):
        if visit.count == 1:
            for process in [one for one in descendants() - before if victim in " ".join(one.cmdline())]:
                process.kill()
        return "stock"

    shop.routes = {"/p": page("load('/api')"), "/api": crash}
    with fetcher_for(shop) as fetcher:
        assert shown(fetcher.get(Request(f"{shop.url}/p"))) == ["stock"]
    assert fetcher.polite_client.retries == {"browser": 1}
    assert descendants() <= before


@in_chromium
def test_stop_ends_pages_that_are_waiting(shop):
    with fetcher_for(shop, {"wait_for": "u"}, timeout=600) as fetcher, ThreadPoolExecutor(6) as pool:
        shop.routes = {"/p": page("load('/api')"), "/api": lambda _: fetcher.stop.set()}
        pages = [pool.submit(fetcher.get, Request(f"{shop.url}/p")) for _ in range(6)]
        assert all(isinstance(one.exception(60), StoppedError) for one in pages)


@in_chromium
def test_a_header_with_an_odd_name_does_not_keep_a_page_from_being_rendered(shop):
    shop.routes["/p"] = Answer(page("show('here')"), headers={"Odd Name": "1"})
    assert shown(get(shop, timeout=5, retry={"attempts": 1})) == ["here"]
