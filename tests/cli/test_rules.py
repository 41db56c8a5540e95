import json

import pytest

from tests.shop import Answer, product


@pytest.fixture(autouse=True)
def stocked(shop, home):
    shop.sell({n: 10 + n for n in range(8)})
    home.write(shop.site())


def preview(home, *words):
    done = home.command("preview", "shop", *words, "--format", "jsonl")
    return done, [json.loads(line) for line in done.stdout.splitlines()]


def test_live_pages_show_the_value_the_raw_match_and_the_reason(shop, home):
    done, rows = preview(home)
    assert done.returncode == 0 and len(rows) == 6 and len(shop.paths("/p/")) == 3 and home.files("*") == []
    shop.routes["/p/1"] = product("Item 1", "ask us")
    done, (price, missing) = preview(home, "--field", "price", f"{shop.url}/p/1", f"{shop.url}/p/99")
    assert done.returncode == 1 and (price["raw"], price["problem"]) == ("ask us", '"ask us" holds no price')
    assert "404" in missing["problem"]
    assert 'Did you mean "price"' in preview(home, "--field", "prise")[0].stderr


def test_a_saved_page_and_a_brittle_rule(shop, home):
    (home.folder / "a.html").write_text("<h1>Coat</h1><table><tr><th>Size<td>M<tr><th>Brand<td>Aoi</table>", "utf-16")
    home.write(shop.site(fields={"brand": "//tr[2]/td"}))
    done, (row,) = preview(home, "a.html")
    assert row["value"] == "Aoi" and "brand is brittle" in done.stderr and "Try: {label: Brand}" in done.stderr


def test_against_a_day_it_shows_what_an_edited_rule_would_change(shop, home):
    shop.routes["/p/2"] = product("Item 2", "$12", "<i>$9</i>")
    home.run()
    shop.reset()
    assert "Nothing would change" in preview(home, "--day", "today")[0].stderr
    home.write(shop.site(fields={"title": "//h1", "price": {"first_of": ["//i", "//b"], "type": "price"}}))
    done, (row,) = preview(home, "--day", "today")
    assert (row["page"], row["loaded"]["amount"], row["value"]["amount"]) == (f"{shop.url}/p/2", 12, 9)
    assert "price: 1 would change and 0 fail" in done.stderr
    assert "archive of 2025-05-01" in preview(home)[0].stderr and shop.visits == []


def test_saved_cases_run_offline_and_catch_a_changed_rule(shop, home):
    japanese = product("①番の靴", "1,980円", '<meta charset="shift_jis">').encode("cp932")
    shop.routes |= {"/p/1": Answer(japanese, headers={"Content-Type": "text/html"}), "/stock/1": '{"left": 4}'}
    (home.settings.sites / "my_rules.py").write_text("def length(page):\n    return len(page.tree.findtext('.//h1'))")
    site = shop.site(follow={"url": r"/p/(\d+)", "address": "/stock/{value}"})
    site["fields"] |= {"left": {"json": "left", "from": "follow"}, "length": {"python": "my_rules.length"}}
    home.write(site)
    assert "Saved" in preview(home, "--save", f"{shop.url}/p/1")[0].stderr
    shop.reset()
    done = home.command("test")
    assert done.returncode == 0 and "2 passed, 0 failed" in done.stderr and shop.visits == []
    site["fields"]["title"] = "//title"
    home.write(site)
    done = home.command("test")
    assert done.returncode == 1 and 'title: got "A shop", expected "①番の靴"' in done.stdout
    home.write("feilds: {}", "typo")
    done = home.command("test")
    assert done.returncode == 2 and "typo.yaml:1" in done.stdout


def test_an_archived_address_is_its_own_page_and_not_one_that_led_to_it(shop, home):
    shop.routes["/p/0"] = Answer(status=302, headers={"Location": "/p/7"})
    home.write(shop.site(fetch={"concurrency": 1}))
    home.run()
    _, rows = preview(home, "--day", "today", f"{shop.url}/p/7")
    assert {row["page"] for row in rows} == {f"{shop.url}/p/7"}


def test_a_case_whose_price_was_edited_to_lack_its_currency_fails_with_both_values(shop, home):
    preview(home, "--save", f"{shop.url}/p/1")
    (file,) = home.settings.sites.glob("shop.cases/*.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"items": [{"price": {"amount": 12}}]}))
    done = home.command("test")
    assert done.returncode == 1 and 'price: got "11 USD", expected "12"' in done.stdout
