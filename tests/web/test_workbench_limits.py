import json
import socket
import sys

import pytest

from teiten.config.settings import Settings
from teiten.config.site import Site
from teiten.errors import CrawlError
from teiten.net.address_policy import AddressPolicy
from tests.shop import Answer, Shop
from tests.web.test_workbench import edited, form_of, words

TEXT = "pages: http://127.0.0.1:1/p\nfields:\n  title: //h1\n"
SECRET = "fetch: {headers: {X-Key: '${env:KEY}'}}\n"


@pytest.fixture(autouse=True)
def only_loopback_is_looked_up(monkeypatch):
    real = socket.getaddrinfo

    def look_up(host, *more, **options):
        if host not in ("127.0.0.1", "shop.test"):
            raise socket.gaierror
        return real("127.0.0.1", *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


def allow(home, *entries):
    home.settings = home.settings.model_copy(update={"allow_private": entries})


def events(reply):
    return [json.loads(line[5:]) for line in reply.text.splitlines() if line.startswith("data:")]


def refusal(web, home, old, new):
    before = home.sites.file("shop").read_text()
    reply = web.post("sites/shop/rules", **(form := edited(web, old, new)))
    assert reply.status_code in (400, 403) and home.sites.file("shop").read_text() == before
    assert "Copy the diff" in web.post("sites/shop/rules/preview", **form).text
    return words(reply)


@pytest.mark.parametrize(
    "rule",
    [
        "{python: mine.f}",
        '{"pyt\\x68on": mine.f}',
        "{first_of: [//h1, {python: mine.f}]}",
        "{<<: &a {python: mine.f}}\n  other: *a",
        "//h1\ngone: {python: mine.f}",
        "//h1\nlinks: {lists: {python: mine.f}}",
        "//h1\nvariants: {rows: //li, key: size, fields: {size: {python: mine.f}}}",
        "//h1\nextends: _coded.yaml",
    ],
)
def test_python_is_neither_tried_nor_saved(web, home, shop, rule):
    shop.sell({1: 10})
    home.write(f"pages: {shop.url}/p/1\nfields:\n  title: //h1\n")
    home.run(1)
    home.write("fields: {code: {python: mine.f}}", "_coded")
    (home.settings.sites / "mine.py").write_text("def f(page): return 1")
    for path in ("preview", "effects", "offers"):
        reply = web.post(f"sites/shop/rules/{path}", **edited(web, "//h1", rule), element=1, field="title")
        assert "python rule cannot" in reply.text
    assert "python rule cannot" in refusal(web, home, "//h1", rule) and "mine" not in sys.modules


def test_what_a_file_was_granted_stays_while_its_rules_change(web, home):
    home.write(f"{TEXT}  code: {{python: ours.f}}\n{SECRET}")
    assert "is saved" in web.post("sites/shop/rules", **edited(web, "//h1", "//h2")).text
    assert "python rule cannot" in refusal(web, home, "ours.f", "ours.g")


@pytest.mark.parametrize(
    ("more", "why"),
    [
        (SECRET, "reference to a secret"),
        ("alerts: {channels: 'json://127.0.0.1:1'}", "alerts.channels cannot"),
        ("alerts: {rollbar_endpoint: 'http://127.0.0.1:1'}", "alerts.rollbar_endpoint cannot"),
        ("fetch: {proxy: 'http://127.0.0.1:1'}", "fetch.proxy cannot"),
        ("watches: {when: added, channels: 'json://127.0.0.1:1'}", "watches.channels cannot"),
        ("exports: ../items.csv", "exports cannot"),
        ("retention: {archive: 1}", "retention cannot"),
        ("fetch: {secret_hosts: shop.test}", "fetch.secret_hosts cannot"),
        ("fetch: {ca: ../ca.pem}", "fetch.ca cannot"),
        ("extends: ../outside.yaml", "is no site file here"),
        ("extends: notes.txt", "is no site file here"),
        ("extends: hidden.yaml", "is no site file here"),
        ("sitemaps: http://127.0.0.1:2/map", "not at a public address"),
        ("sitemaps: http://0x7f.1:2/map", "not at a public address"),
        ("hosts: shop.test", "not at a public address"),
        ("hosts: nowhere.test", "cannot be looked up"),
        ("hosts: '*.shop.test'", "many hosts"),
        ("sitemaps: 'http://127.0.0.{day:%d}/'", "many hosts"),
    ],
)
def test_a_save_is_refused_with_its_reason(web, home, more, why):
    home.write(TEXT)
    home.write(TEXT, "hidden")
    for file in ("notes.txt", "../outside.yaml"):
        (home.settings.sites / file).write_text("timezone: UTC")
    web.people["aki"].sites = {"shop"}
    assert why in refusal(web, home, "fields:", f"{more}\nfields:")


def test_a_feed_cannot_be_given_a_path(web, home):
    home.write("feed: feeds/a.csv\n")
    assert "feed cannot be given a path" in refusal(web, home, "feeds/a.csv", "sites.env")
    assert "feed cannot be given a path" in web.post("new/save", name="mugs", text="feed: feeds/a.csv").text
    assert "is saved" in web.post("sites/shop/rules", **edited(web, "feed:", "currency: EUR\nfeed:")).text


def test_every_key_of_a_site_file_has_been_weighed():
    """A new key that names an address, a file or code needs a limit before it joins these."""
    limited = "alerts exports extends feed fetch hosts pages public_only retention sitemaps start watches"
    rules = "empty fields follow gone links platform rows variants"
    free = "airflow currency encoding health key name rates rivals schedule timezone words"
    assert set(Site.model_fields) == set(f"{limited} {rules} {free}".split())


def test_a_new_site_may_inherit_what_the_defaults_grant(web, home):
    allow(home, "127.0.0.1")
    home.write("alerts: {channels: '${env:CHAT}'}\nexports: out/{site}.csv", "_defaults")
    assert "is saved" in web.post("new/save", name="mugs", text=TEXT).text


def test_an_allowed_private_host_can_be_added(web, home):
    home.write(TEXT)
    allow(home, "shop.test")
    assert "127.0.0.1 is not at a public address" in refusal(web, home, "fields:", "hosts: shop.test\nfields:")
    allow(home, "shop.test", "127.0.0.1:1")
    assert "is saved" in web.post("sites/shop/rules", **edited(web, "fields:", "hosts: shop.test\nfields:")).text
    assert "cannot be turned off" in refusal(web, home, "public_only: true", "public_only: false")


@pytest.mark.parametrize("proxied", [False, True])
@pytest.mark.parametrize("written", ["", "public_only: false\n"])
def test_a_site_that_was_added_here_is_checked_on_each_connection(web, home, shop, written, proxied):
    """The name passes for public while the site is saved, and for private afterwards."""
    address = shop.url.replace("127.0.0.1", "shop.test")
    shop.routes = dict.fromkeys(("/p", f"{address}/p"), "<h1>Mug</h1>")
    home.write({"fetch": {"delay": 0} | ({"proxy": shop.url} if proxied else {})}, "_defaults")
    allow(home, "shop.test")
    assert (
        "is saved"
        in web.post("new/save", name="shop", text=f"{written}pages: {address}/p\nfields: {{title: //h1}}").text
    )
    home.sites = type(home.sites)(home.settings.sites)
    home.run(1)
    shop.reset(), allow(home)
    with pytest.raises(CrawlError, match=r"shop\.test is not at a public address, and TEITEN_ALLOW_PRIVATE"):
        home.run(2)
    assert len(home.items()) == 1 and not shop.visits


@pytest.mark.parametrize(
    ("name", "text"), [("shop", TEXT + SECRET), ("_defaults", SECRET), ("child", f"extends: shop.yaml\n{SECRET}")]
)
def test_secrets_are_not_led_to_a_new_address(web, home, name, text):
    home.write(TEXT)
    home.write(text, name)
    allow(home, "127.0.0.0/8")
    assert "fetched with secrets" in refusal(web, home, ":1/p", ":2/p")


def test_a_file_that_another_site_extends_needs_the_right_to_that_one(web, home):
    home.write(TEXT)
    home.write("extends: shop.yaml", "child")
    web.people["aki"].sites = {"shop"}
    assert "1 other site" in refusal(web, home, "//h1", "//h2")


@pytest.mark.parametrize(
    ("allowed", "address", "permitted"),
    [
        ("", "93.184.216.34", True),
        ("", "10.1.2.3", False),
        ("", "::ffff:10.1.2.3", False),
        ("other.test, 10.0.0.0/8", "10.1.2.3", True),
        ("10.0.0.0/16", "10.1.2.3", False),
        ("Shop.test", "10.1.2.3", True),
        ("shop.test:8080", "10.1.2.3", True),
        ("shop.test:80", "10.1.2.3", False),
        ("10.1.2.3:8080", "10.1.2.3", True),
        ("[fd00::1]:8080", "fd00::1", True),
        ("test", "10.1.2.3", False),
    ],
)
def test_which_addresses_are_permitted(tmp_path, allowed, address, permitted):
    settings = Settings.from_environment(tmp_path, {"TEITEN_ALLOW_PRIVATE": allowed})
    assert AddressPolicy(settings.allow_private).permits("shop.test", 8080, address) == permitted


@pytest.fixture
def stocked(home, shop):
    shop.sell({n: 10 * n for n in range(1, 7)})
    home.write("fetch: {delay: 0}", "_defaults")
    return f"{shop.url}/list"


def test_a_new_site_is_drafted_and_saved_once(web, home, shop, stocked):
    allow(home, shop.url.removeprefix("http://"))
    *progress, draft = events(web.post("new/draft", address=stocked))
    assert "Item 1" in draft["read"] and progress[0] == {"asking": stocked} and not home.sites.names()
    form = {"text": draft["text"], "name": "mugs"}
    assert "is saved" in web.post("new/save", **form).text
    for name in ("mugs", "MUGS", "../mugs", "_defaults"):
        reply = web.post("new/save", name=name, text=f"# second\n{form['text']}")
        assert reply.status_code == 400
    assert (
        home.sites.names() == ["mugs"]
        and home.sites.file("mugs").read_text().replace("public_only: true\n", "") == form["text"]
    )


def test_two_examples_for_one_field_are_refused(web, stocked):
    reply = web.post("new/draft", address=stocked, examples="price=10\r\n\r\nprice=20")
    assert reply.status_code == 400 and "twice for price" in reply.text


def test_a_private_address_is_not_asked(web, shop, stocked):
    assert "TEITEN_ALLOW_PRIVATE" in web.post("new/draft", address=stocked).text and not shop.visits


def test_a_host_is_judged_again_as_it_is_connected_to(web, shop, stocked, monkeypatch):
    monkeypatch.setattr(AddressPolicy, "why_not", lambda *_: "")
    assert "not at a public address" in web.post("new/draft", address=stocked).text and not shop.visits


def test_a_redirect_does_not_lead_to_another_private_address(web, home, shop, stocked):
    allow(home, shop.url.removeprefix("http://"))
    inner = Shop()
    shop.routes["/list"] = Answer(status=302, headers={"Location": inner.url})
    assert "trouble" in events(web.post("new/draft", address=stocked))[-1] and not inner.visits
    inner.close()


def test_a_new_site_inherits_no_secret(web, home, shop, stocked):
    allow(home, "127.0.0.1")
    home.write(SECRET, "_defaults")
    assert "is not filled in here" in web.post("new/draft", address=stocked).text and not shop.visits
    assert "fetched with secrets" in web.post("new/save", name="mugs", text=TEXT).text and not home.sites.names()


def test_a_new_site_does_not_become_the_missing_base_of_another(web, home):
    allow(home, "127.0.0.1")
    home.write(f"extends: mugs.yaml\n{SECRET}")
    assert web.post("new/save", name="mugs", text=TEXT).status_code == 403


def test_a_viewer_adds_no_site(web, stocked):
    assert web.get("new", "viewer").status_code == 403
    for path in ("new/draft", "new/try", "new/preview", "new/save"):
        assert web.post(path, "viewer", address=stocked, name="mugs", text=TEXT).status_code == 403


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ("", "not at a public address"),
        ("gone: {python: mine.f}", "python rule cannot"),
        (SECRET, "reference to a secret"),
    ],
)
def test_a_draft_that_could_not_be_saved_is_not_tried(web, shop, stocked, more, why):
    reply = web.post("new/try", name="mugs", text=f"pages: {shop.url}/p/1\nfields: {{title: //h1}}\n{more}")
    assert why in events(reply)[-1]["trouble"] and not shop.visits


GRANTED = "exports: out/shop.csv\nretention: {archive: 3}\n" + SECRET


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("{xpaht: //h1}", "//h1"), ("[//h1", "//h1"), ("exprots", "exports"), ("fields", "fields")],
)
def test_a_bad_file_is_mended_with_what_it_was_granted_and_no_more(web, home, wrong, right):
    good = f"{GRANTED}{TEXT}  code: {{python: ours.f}}\n"
    home.write(good.replace(right, wrong) + "key: nothing\n" * (wrong == right))
    assert not home.sites.usable("shop")
    form = form_of(web.get("sites/shop/rules"))
    for old, new in (("out/shop", "out/other"), ("archive: 3", "archive: 1"), ("ours.f", "ours.g")):
        assert web.post("sites/shop/rules", **form | {"text": good.replace(old, new)}).status_code in (400, 403)
    assert "is saved" in web.post("sites/shop/rules", **form | {"text": good}).text
