import json
import random
import threading
from contextlib import closing
from urllib.parse import parse_qs

import pytest

from teiten.errors import CrawlError, TeitenError
from teiten.extract.account_links import account_signs
from teiten.page.document import Page
from tests.crawl.download.test_access import PRICES, SECRET, assert_no_secret_is_stored
from tests.shop import Answer, Shop, links, product

FORM = """<form action="/search"><input name="q"></form>
<form method="post" action="/session"><input type="hidden" name="csrf" value="t0"><input name="email">
<input type="password" name="pw">
<input type="checkbox" name="news"><button name="go" value="1">Sign in</button></form>"""

SIGN_OUT, SIGN_IN = '<a href="/logout">Sign out</a>', '<a href="/login">Sign in</a>'
HEADERS = {
    "english": (SIGN_OUT, SIGN_IN),
    "japanese": ('<a href="/bye"><img alt="ログアウト"></a>', '<a href="/mypage">ログイン</a>'),
    "a link to sign in for everyone": (SIGN_OUT + SIGN_IN, SIGN_IN),
    "no link to sign out": ('<a href="/me">My account</a>', SIGN_IN),
    "only a link to sign out": (SIGN_OUT, ""),
    "the form on every page": (SIGN_OUT + FORM, FORM),
    "the same links for everyone": (SIGN_IN, SIGN_IN),
    "nothing but the price": ("", ""),
}


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_SHOP", json.dumps({"login": "buyer", "password": SECRET}))


class Trade:
    """Members pay PRICES, and visitors 100 more. A session lasts so many item pages."""

    def __init__(self, shop, header="english", lasts=999, logins=999, to_visitors=None):
        self.shop, self.lasts, self.logins, self.to_visitors = shop, lasts, logins, to_visitors
        self.header, self.left, self.lock = HEADERS[header], {}, threading.Lock()
        self.refusal = FORM
        shop.sell(PRICES)
        shop.routes |= dict.fromkeys((f"/p/{n}" for n in PRICES), self.item)
        shop.routes |= {"/session": self.sign_in, "/welcome": "Hello", "/login": FORM, "/login?to=back": FORM}
        shop.routes["/robots.txt"] = "User-agent: *\nDisallow: /session\nDisallow: /login"

    def sign_in(self, visit):
        right = parse_qs(visit.body.decode()) == {"csrf": ["t0"], "email": ["buyer"], "pw": [SECRET], "go": ["1"]}
        if not right or visit.count > self.logins:
            return self.refusal
        self.left[cookie := f"s=hush{visit.count}aaaa"] = self.lasts
        return Answer(status=303, headers={"Location": "/welcome", "Set-Cookie": cookie})

    def item(self, visit):
        n = int(visit.path.partition("?")[0].rpartition("/")[2])
        with self.lock:
            left = self.left[cookie] = self.left.get(cookie := visit.headers["Cookie"], 0) - 1
        if left < 0 and self.to_visitors:
            return self.to_visitors
        return product(f"Item {n}", f"${PRICES[n] + 100 * (left < 0)}", self.header[left < 0])

    def site(self, login=None, **fetch):
        typed = {"email": "${conn:shop.login}", "pw": "${conn:shop.password}"}
        return self.shop.site(
            fetch={"login": {"url": f"{self.shop.url}/login", "fields": typed} | (login or {})} | fetch
        )


@pytest.mark.parametrize("concurrency", [1, 4])
@pytest.mark.parametrize("header", HEADERS)
def test_a_session_that_runs_out_is_noticed_with_no_setting(shop, home, caplog, header, concurrency):
    home.write(Trade(shop, header, lasts=7).site(concurrency=concurrency))
    home.run()
    assert home.prices() == PRICES and len(shop.paths("/session")) > 1
    assert_no_secret_is_stored(home, caplog)


def test_where_pages_show_the_login_checking_it_takes_a_few_requests(shop, home):
    home.write(Trade(shop).site())
    home.run()
    assert home.prices() == PRICES
    assert (len(shop.paths("/session")), len(shop.paths("/p/"))) == (1, len(PRICES) + 1)


@pytest.mark.parametrize(
    ("to_visitors", "more"),
    [
        (Answer(status=302, headers={"Location": "/login?to=back"}), {}),
        (Answer(status=401), {}),
        (Answer(status=403), {}),
        (Answer(status=404), {}),
        (product("Item 0", "$999", '<a class="guest"></a>'), {"expired": {"css": ".guest"}}),
    ],
)
@pytest.mark.parametrize("header", ["english", "nothing but the price"])
def test_a_shop_that_turns_visitors_away_is_signed_in_to_again(shop, home, to_visitors, more, header):
    home.write(Trade(shop, header, lasts=4, to_visitors=to_visitors).site(more, concurrency=1))
    home.run()
    assert home.prices() == PRICES and len(shop.paths("/session")) > 1


GUEST = {"Set-Cookie": "s=guest"}


@pytest.mark.parametrize(
    "refusal",
    [
        FORM,
        "Wrong user name or password.",
        Answer('Wrong user name or password. <a href="/login">Try again</a>', headers=GUEST),
        Answer(status=303, headers=GUEST | {"Location": "/list"}),
        Answer('{"ok": false}', headers=GUEST),
    ],
)
@pytest.mark.parametrize("header", ["english", "nothing but the price"])
def test_a_refused_login_stores_no_visitors_price_and_is_tried_once(shop, home, refusal, header):
    trade = Trade(shop, header)
    home.write(trade.site())
    home.run()
    shop.reset()
    trade.logins, trade.refusal = 0, refusal
    with pytest.raises(CrawlError, match=r"not (take|to have taken) the user name and password"):
        home.run(2)
    assert home.prices() == PRICES and len(shop.paths("/session")) == 1


@pytest.mark.parametrize("more", [{}, {"expired": {"css": ".never-there"}}])
def test_neither_promotions_nor_a_rule_that_finds_nothing_pass_for_a_login(shop, home, more):
    trade, chance = Trade(shop, logins=0), random.Random(1)
    trade.refusal = Answer("No.", headers=GUEST)
    promotions = ["", '<a href="/register">Join now</a>', '<a href="/me">My account</a>']
    shop.routes |= {f"/p/{n}": lambda _: product("Item", "$999", SIGN_IN + chance.choice(promotions)) for n in PRICES}
    home.write(trade.site(more, concurrency=1))
    with pytest.raises(CrawlError, match="the same as for a visitor"):
        home.run()
    assert len(shop.paths("/session")) == 1


@pytest.mark.parametrize("discounted", [0, 3, 7])
def test_one_members_price_is_proof_for_the_pages_that_came_before_it(shop, home, discounted):
    trade = Trade(shop, "nothing but the price")
    shop.routes |= {f"/p/{n}": product(f"Item {n}", f"${PRICES[n]}") for n in PRICES if n != discounted}
    home.write(trade.site(concurrency=1))
    home.run()
    assert home.prices() == PRICES


def test_a_members_price_may_come_through_follow_for_a_page_that_is_everyones(shop, home):
    trade = Trade(shop, "nothing but the price", lasts=7)
    shop.routes |= {f"/p/{n}": f'<h1>Item {n}</h1>{SIGN_IN}<a id="price" href="/price/{n}"></a>' for n in PRICES}
    shop.routes |= {f"/price/{n}": trade.item for n in PRICES}
    site = trade.site(concurrency=1) | {"follow": {"css": "#price"}}
    site["fields"]["price"]["from"] = "follow"
    home.write(site)
    home.run()
    assert home.prices() == PRICES and len(shop.paths("/session")) > 1


def test_a_session_in_the_path_of_links_is_named_and_can_be_taken_off(shop, home):
    site = Trade(shop).site()
    shop.routes["/list"] = lambda visit: links(f"/{str(visit.headers['Cookie'])[2:]}/p/{n}" for n in PRICES)
    home.write(site)
    with pytest.raises(TeitenError, match=r"take it off with links\.rewrite"):
        home.run()
    site["links"]["rewrite"] = {"regex": "/HIDDEN_BY_TEITEN"}
    home.write(site)
    home.run()
    assert home.prices() == PRICES and not shop.paths("/HIDDEN")


def test_pages_that_differ_at_each_request_are_no_proof_of_a_login(shop, home):
    trade, numbers = Trade(shop, logins=0), random.Random(1)
    trade.refusal = Answer("No.", headers=GUEST)
    shop.routes |= {f"/p/{n}": lambda _: product(f"Item {numbers.random()}", "$999") for n in PRICES}
    home.write(trade.site())
    with pytest.raises(CrawlError, match="the same as for a visitor"):
        home.run()


@pytest.mark.parametrize("refusal", [FORM, Answer("No.", headers=GUEST)])
@pytest.mark.parametrize("header", ["english", "nothing but the price"])
def test_a_second_login_that_is_refused_ends_the_crawl_with_members_prices_only(shop, home, header, refusal):
    trade = Trade(shop, header, lasts=5, logins=1)
    trade.refusal = refusal
    home.write(trade.site(concurrency=1))
    with pytest.raises(CrawlError, match=r"the login at .* failed"):
        home.run()
    assert len(shop.paths("/session")) <= 4
    trade.lasts = trade.logins = 999
    home.run()
    assert home.prices() == PRICES


def test_a_visitors_copy_from_a_cache_gives_no_value(shop, home):
    trade = Trade(shop)
    shop.routes["/p/3"] = product("Item 3", "$113", SIGN_IN)
    home.write(trade.site(concurrency=1))
    home.run()
    assert home.prices() == {n: price for n, price in PRICES.items() if n != 3}
    assert len(shop.paths("/session")) == 1


def test_a_product_that_is_gone_for_members_too_is_removed(shop, home):
    home.write(Trade(shop).site())
    home.run()
    del shop.routes["/p/3"]
    home.run(2)
    assert 3 not in home.prices() and len(shop.paths("/session")) == 2


def test_a_login_that_changes_no_price_is_shown_by_the_page_that_it_leads_to(shop, home):
    trade = Trade(shop)
    shop.routes |= {f"/p/{n}": product(f"Item {n}", f"${price}", SIGN_IN) for n, price in PRICES.items()}
    shop.routes["/welcome"] = lambda visit: SIGN_OUT if visit.headers["Cookie"] else SIGN_IN
    home.write(trade.site())
    home.run()
    assert home.prices() == PRICES and len(shop.paths("/session")) == 1


def test_a_login_whose_cookie_does_not_reach_the_items_gives_no_value(shop, home):
    trade = Trade(shop)
    shop.routes["/session"] = Answer(SIGN_OUT, headers={"Set-Cookie": "s=hush1aaaa; Path=/session"})
    home.write(trade.site())
    with pytest.raises(CrawlError, match="cookies do not go to this"):
        home.run()


@pytest.mark.parametrize("link", ["/p/{n}?{session}", "/p/{n};j{session}", "/p/{n}?{session}&amp;"])
def test_a_session_that_the_shop_repeats_in_links_is_not_stored_and_moves_no_item(shop, home, caplog, link):
    trade = Trade(shop)
    shop.routes["/list"] = lambda visit: links(link.format(n=n, session=visit.headers["Cookie"]) for n in PRICES)
    home.write(trade.site())
    home.run(), home.run(2)
    assert home.prices() == PRICES and {row["url"] for row in home.items()} == {f"{shop.url}/p/{n}" for n in PRICES}
    assert_no_secret_is_stored(home, caplog)


def test_a_form_cannot_send_the_password_to_another_host(shop, home):
    with closing(Shop()) as other:
        site = Trade(shop).site() | {"hosts": other.url.removeprefix("http://")}
        shop.routes["/login"] = FORM.replace("/session", other.url)
        home.write(site)
        with pytest.raises(CrawlError, match=r"another host; fetch\.secret_hosts adds one"):
            home.run()
    assert other.visits == []


@pytest.mark.parametrize(
    ("markup", "signs"),
    [
        ('<a href="/index.php?route=account/logout">Bye</a>', {"sign out"}),
        ('<a href="/my-account/customer-logout/?_wpnonce=1"><svg/></a>', {"sign out"}),
        ('<a href="/?mylogout="><i></i></a>', {"sign out"}),
        ('<form action="/x"><button> Log  out </button></form>', {"sign out"}),
        ('<body class="home logged-in"><a href="/login">My account</a>', {"logged-in", "sign in"}),
        ('<a href="/mypage/login">こちら</a>', {"sign in"}),
        ('<a href="/p/sign-out-sheet">Sign out sheet, 50 pages</a><a href="/catalogin">x</a>', set()),
    ],
)
def test_what_a_page_shows_of_its_reader(markup, signs):
    assert account_signs(Page("http://shop.example/", markup.encode())) == signs
