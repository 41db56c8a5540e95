import pytest
from lxml import html

from teiten.errors import ParseError

PRICES = {n: 100 + 7 * n for n in range(1, 13)}


def redesign(shop):
    shop.routes = {path: page.replace('"price"', '"cost"') for path, page in shop.routes.items()}


@pytest.fixture
def broken(home, shop):
    shop.sell(PRICES)
    home.write(shop.site())
    home.run(1)
    redesign(shop)
    with pytest.raises(ParseError):
        home.run(2)
    return home.sites.file("shop")


def form_of(reply):
    return dict(html.fromstring(reply.text).forms[0].fields)


def test_a_proposal_is_applied_as_it_was_shown(web, broken):
    page = web.get("sites/shop/proposal")
    assert ".cost" in html.fromstring(page.text).find_class("added")[0].text and ".cost" not in broken.read_text()
    reply = web.send("POST", "sites/shop/proposal", data=form_of(page), allow_redirects=False)
    assert "sites/shop?said=" in reply.headers["location"] and "Re-read" in reply.headers["location"]
    assert ".cost" in broken.read_text()


def test_a_proposal_is_not_applied_to_a_file_that_has_changed(web, broken):
    form = form_of(web.get("sites/shop/proposal"))
    broken.write_text(text := f"# mine\n{broken.read_text()}")
    assert "Things have changed" in web.post("sites/shop/proposal", **form).text
    assert broken.read_text() == text


def test_a_viewer_gets_the_diff_and_no_button(web, broken):
    form, page = form_of(web.get("sites/shop/proposal")), web.get("sites/shop/proposal", "viewer").text
    assert "Copy the diff" in page and ">Apply<" not in page
    assert web.post("sites/shop/proposal", "viewer", **form).status_code == 403


def test_a_shared_file_needs_the_right_to_every_site_that_uses_it(web, home, broken):
    broken.rename(shared := broken.with_name("_platform.yaml"))
    for name in ("shop", "other"):
        home.write("extends: _platform.yaml\n", name)
    form = form_of(web.get("sites/shop/proposal"))
    web.people["aki"].sites = {"shop"}
    reply = web.post("sites/shop/proposal", **form)
    assert reply.status_code == 403 and "1 other site" in reply.text and ".cost" not in shared.read_text()


def test_it_says_why_there_is_no_proposal(web, home, shop):
    home.write(shop.site())
    assert "holds no day" in web.get("sites/shop/proposal").text
