import json

import pytest

from tests.authoring.drafting.layouts import open_shop
from tests.shop import links, product


def test_new_writes_a_file_and_keeps_one_that_exists(home, shop):
    home.write({"fetch": {"delay": 0}}, "_defaults")
    url, file = open_shop(shop, "lying json-ld"), home.settings.sites / "kiln.yml"
    file.write_text("mine")
    refused = home.command("new", url, "--name", "kiln")
    assert (refused.returncode, file.read_text(), shop.visits) == (2, "mine", [])
    assert "--force" in refused.stderr

    done = home.command("new", url, "--name", "kiln", "--force")
    assert done.returncode == 0
    assert "Indigo Mug" in done.stdout
    assert "disagree" in done.stderr and "teiten run kiln" in done.stderr
    assert sorted(one.name for one in home.settings.sites.iterdir()) == ["_defaults.yaml", "kiln.yml"]
    assert home.site("kiln").fields["price"].css == ".price"


@pytest.mark.server
@pytest.mark.usefixtures("chromium")
def test_render_drafts_a_shop_that_scripts_build(home, shop):
    pages = {f"/p/{n}": product(f"Item {n}", f"${n}9.50", "<button>Add to cart</button>") for n in range(1, 4)}
    for path, markup in (pages | {"/list": links(list(pages))}).items():
        shop.routes[path] = f"<!DOCTYPE html><body><script>document.body.innerHTML = {json.dumps(markup)}</script>"
    home.write({"fetch": {"delay": 0}}, "_defaults")
    plain = home.command("new", f"{shop.url}/list")
    assert plain.returncode == 1 and "--render" in plain.stderr

    done = home.command("new", f"{shop.url}/list", "--render")
    assert done.returncode == 0, done.stderr
    assert "Item 2" in done.stdout and "29.50 USD" in done.stdout and home.site().fetch.render


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["shop.example"], "http://"),
        (["{url}", "--name", "../up"], "cannot name a site"),
        (["{url}", "--example", "price"], 'has no "="'),
        (["{url}", "--example", "price=cheap"], "cannot be read"),
        (["{url}", "--example", "url=a"], "cannot name a field"),
        (["{url}", "--example", "site=a"], "cannot name a field"),
    ],
)
def test_wrong_usage_asks_nothing_of_the_shop(home, shop, words, said):
    done = home.command("new", *(word.format(url=shop.url) for word in words))
    assert (done.returncode, shop.visits) == (2, [])
    assert said in done.stderr
