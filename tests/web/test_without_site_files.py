"""An API server that does not see the folder which tasks read."""

import pytest

from teiten.pipeline.site_file_copy import leave_copy
from tests.home import Home, day
from tests.web.hosting import hosted
from tests.web.shops import NEW, nights
from tests.web.test_workbench import edited, words

CHANNELS = """\
timezone: Asia/Tokyo
health: {team: [noor]}
alerts:
  # was: tgram://old-token/1
  channels: ["slack://first-token/b/c", "https://hooks.example/second-token", "${env:CHAT}"]
"""


@pytest.fixture
def server(home, shop, tmp_path):
    home.write(CHANNELS, "_defaults")
    nights(home, shop, [1])
    nights(home, shop, [2], design=NEW)
    stores = {"TEITEN_DATABASE": home.settings.database, "TEITEN_ARCHIVE": home.settings.archive}
    with Home(tmp_path / "server", **stores) as other:
        other.number = 2
        other.settings.sites.rmdir()
        yield other


def test_the_pages_work_from_the_copy_that_tasks_leave(home, server):
    with hosted(server) as web:
        assert "does not see the site files" in web.get("").text
        leave_copy(home)
        assert 'data-site="shop"' in web.get("").text and "Item 1" in web.get("sites/shop/items").text
        assert "JST" in web.get("sites/shop").text and "has a mistake" not in web.get("sites/shop").text
        assert "is not in health.team" in web.post("assign", site="shop", to="kim").text
        assert ".amount" in web.get("sites/shop/proposal").text and ">Apply<" not in web.get("sites/shop/proposal").text
        form = edited(web, ".price", ".amount")
        assert "+ price: {css: .amount}" in words(web.post("sites/shop/rules/preview", **form))
        assert web.post("sites/shop/rules/limit", **form, since=day(2)).ok
        assert web.post("sites/shop/rules", **edited(web, "//h1", "//main/h1")).status_code == 403

        home.sites.file("shop").rename(home.settings.sites / "mugs.yaml")
        leave_copy(home)
        assert 'data-site="mugs"' in web.get("").text and web.get("sites/shop").status_code == 404


def test_the_copy_holds_no_channel(home, server):
    leave_copy(home)
    (row,) = home.rows("site_files")
    assert "token" not in row.files and "${env:CHAT}" in row.files


@pytest.mark.parametrize("seen", ["the checkout", "an older folder"])
def test_where_tasks_read_a_checkout_a_save_is_offered_as_a_diff(home, server, seen):
    home.settings = home.settings.model_copy(update={"bundles": home.folder})
    server.write("pages: http://127.0.0.1:1/\nfields: {title: //h1}\n", "dropped")
    if seen == "an older folder":
        leave_copy(home)
    with hosted(home if seen == "the checkout" else server) as web:
        assert "dropped" not in web.get("").text
        page = web.get("sites/shop/rules").text
        assert "copy the diff" in page and ">Save<" not in page
        assert web.post("sites/shop/rules", **edited(web, "//h1", "//main/h1")).status_code == 403
