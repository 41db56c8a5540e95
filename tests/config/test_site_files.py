import pytest

from teiten.errors import SiteFileError, UsageError

GOOD = """\
start: https://shop.example/new
links:
  items: //a/@href
fields:
  title: //h1
  price: {css: .price, type: price}
"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD.replace("css", "xpaht"), 'shop.yaml:6: unknown key "xpaht" in fields.price. Did you mean "xpath"?'),
        (GOOD.replace("fields", "feilds"), 'shop.yaml:4: unknown key "feilds". Did you mean "fields"?'),
        (GOOD + "fetch:\n  retry: {atempts: 2}", 'shop.yaml:8: unknown key "atempts" in fetch.retry. Did you mean'),
        (GOOD + "fetch: {delay: soon}", 'shop.yaml:7: fetch.delay: should be a number, not "soon"'),
        (GOOD + "fetch: {concurrency: 0}", "shop.yaml:7: fetch.concurrency: should be greater than or equal to 1"),
        (GOOD + "timezone: Tokyo", 'shop.yaml:7: timezone: "Tokyo" is not a time zone'),
        (GOOD + "schedule: 0 3 31 2 *", 'shop.yaml:7: schedule: "0 3 31 2 *" is not a cron schedule'),
        (GOOD + "encoding: japanese", 'shop.yaml:7: encoding: "japanese" is not an encoding of the web'),
        (GOOD + "key: sku", 'shop.yaml:7: key: "sku" is not one of the fields (title, price)'),
        (GOOD + "  title: //h2", 'shop.yaml:7: "title" is given twice; the first is on line 5'),
        (GOOD + "  brand: .brand", "For a CSS selector, write {css: ...}"),
        (GOOD + "  brand: //a[", 'shop.yaml:7: fields.brand.xpath: "//a[" is not XPath'),
        (GOOD + "  brand: {css: a, regex: '('}", "shop.yaml:7: fields.brand.regex: not a regular expression"),
        (GOOD + "  brand: {css: a, label: b}", "this one has css and label"),
        (GOOD + "  brand:", "shop.yaml:7: fields.brand: should be a mapping of keys"),
        (GOOD + "  url: //a", 'shop.yaml:7: fields.url: every item has a "url" already'),
        (GOOD + "  brand: {css: a\nkey: b", "shop.yaml:8: not valid YAML"),
        (GOOD + "extends: _nothing.yaml", 'shop.yaml:7: extends: there is no file "_nothing.yaml"'),
        (GOOD + "extends: ../sites/shop.yaml", "shop.yaml:7: extends: there is no file"),
        (GOOD + "extends: shop.yaml", "extends goes round in a circle"),
        (GOOD.replace("https://", "file://"), "shop.yaml:1: start.url:"),
        (GOOD.replace("https://", "https://me:pw@"), "cannot hold a user name or a password"),
        ("- a", "shop.yaml:1: a site file is a mapping"),
        ("", "shop.yaml:1: fields is missing"),
        ("a: &a [*a]", "at most 100,000 values, 20 deep"),
        (
            "start: " + "[" * 30_000 + "]" * 30_000 + " ",
            "shop.yaml:1: a site file holds at most 100,000 values, 20 deep",
        ),
        ("start: [https://a.example, " + "{a: " * 30_000, "20 deep"),
        ("start:\n" + "- " * 30_000, "shop.yaml:2: a site file holds at most"),
        (GOOD + "  a: {css: '" + ":is(" * 9000 + "a" + ")" * 9000 + "'}", "7: fields.a.css: "),
        (GOOD + "  b: {json: '" + "(" * 9000 + "a" + ")" * 9000 + "'}  ", "7: fields.b.json: it is nested too deeply"),
        (GOOD + "  c: {url: '" + "(" * 9000 + "a" + ")" * 9000 + "'}   ", "7: fields.c.url: it is nested too deeply"),
        (GOOD + "  d: " + "(" * 9000 + "//a" + ")" * 9000, "7: fields.d.xpath: "),
        (GOOD + "schedule: R R * * *", 'shop.yaml:7: schedule: R in "R R * * *" gives another time at each reading'),
        (GOOD + "health: {schedule: 0 r(1-5) * * *}", "gives another time at each reading"),
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
        (GOOD + "fetch: {headers: {Authorization: Bearer abc}}", "7: fetch.headers.Authorization: keep secrets out"),
        (GOOD + "fetch: {auth: {user: a, password: b}}", "keep secrets out of site files"),
        (GOOD + "fetch: {proxy: 'http://a:b@proxy'}", "keep secrets out of site files"),
        (GOOD + "fetch: {headers: {X-Key: '${conn:shop}'}}", "a secret is written ${env:NAME} or ${conn:ID.password}"),
        (GOOD + "fetch: {budget: lots}", "neither a number of requests"),
        (GOOD + "fetch: {render: {wait: a}}", 'unknown key "wait" in fetch.render. Did you mean "wait_for"?'),
        (GOOD.replace("/new", "/{pages}"), "{pages} is not a placeholder"),
        (GOOD.replace("/new", "/?after={cursor}"), "links.cursor go together"),
        (GOOD + "  left: {json: $.left}", "Leave the leading $. out"),
        (GOOD + "  left: {json: left, from: follow}", "7: fields.left.from: add follow:"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_mistake_is_named_with_its_line(home, text, message):
    home.write(text)
    with pytest.raises(SiteFileError) as raised:
        home.site()
    assert message in str(raised.value)


def test_a_site_overlays_what_it_extends_and_the_defaults(home):
    home.write("fetch: {delay: 5, timeout: 2m, retry: {attempts: 7}}\ntimezone: Asia/Tokyo", "_defaults")
    home.write(GOOD + "  brand: //b\nfetch: {delay: 3}", "_platform")
    home.write("extends: _platform.yaml\nfields: {price: //i, brand: null}\nfetch: {retry: {cap: 9}}")
    site = home.site()
    assert home.sites.names() == ["shop"]
    assert (site.fetch.delay, site.fetch.timeout, site.fetch.retry.attempts, site.fetch.retry.cap) == (3, 120, 7, 9)
    assert list(site.fields) == ["title", "price"]
    price = site.fields["price"]
    assert (price.xpath, price.css, price.type, site.timezone) == ("//i", None, "price", "Asia/Tokyo")


def test_a_mistake_in_a_shared_file_names_that_file(home):
    home.write("fetch:\n  dealy: 5", "_defaults")
    home.write(GOOD)
    with pytest.raises(SiteFileError, match=r'_defaults\.yaml:2: unknown key "dealy"'):
        home.site()


def test_an_unknown_site_suggests_the_nearest(home):
    home.write(GOOD)
    with pytest.raises(UsageError, match='Did you mean "shop"'):
        home.site("shpo")


def test_default_start_times_are_spread_over_the_small_hours(home):
    for number in range(40):
        home.write(GOOD, f"shop{number}")
    crons = [home.site(name).cron.split() for name in home.sites.names()]
    assert {int(cron[1]) for cron in crons} == set(range(6))
