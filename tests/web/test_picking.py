import json

import pytest
from lxml import html

from teiten.page.document import Page
from tests.home import day
from tests.web.shops import NEW, OLD, PRICES, nights
from tests.web.test_workbench import agreed, form_of, words


def offers(web, shop, path, xpath, field, **more):
    """Each rule with its value on the page, and the form."""
    form = form_of(web.get("sites/shop/rules", url=shop.url + path, **more)) | {"field": field, "type": "text"}
    tree = Page("", shop.routes[path].encode()).tree
    reply = web.post("sites/shop/rules/offers", **form, element=list(tree.iter("*")).index(tree.xpath(xpath)[0]))
    rows = html.fromstring(reply.text).xpath("//tr[td]")
    return {row.xpath("string(.//@data-rule)"): row[1].text_content() for row in rows}, form


def used(web, form, rule):
    return (
        form | web.post("sites/shop/rules/put", **form, rule=rule if isinstance(rule, str) else json.dumps(rule)).json()
    )


def read_again(home, numbers):
    home.sites = type(home.sites)(home.settings.sites)
    for number in numbers:
        home.run(on=number)
    return [home.prices(number) for number in numbers]


@pytest.mark.parametrize(
    ("xpath", "shown", "values"),
    [
        ("//em", "Kiln", [None, "Kiln"]),
        ("//img", "URL/i/1.jpg", ["URL/i/0.jpg", "URL/i/1.jpg"]),
        ("//span", "1", ["0", "1"]),
        ("//main", "K-1", ["K-0", "K-1"]),
        ("//nav/a[3]", "Shelf 1", ["Shelf 0", "Shelf 1"]),
        ("//nav/a[2]", "Home, Kitchen, Shelf 1", [["Home", "Kitchen", f"Shelf {n}"] for n in (0, 1)]),
    ],
)
def test_a_clicked_field_is_optional_and_loses_no_item(web, home, shop, xpath, shown, values):
    nights(home, shop, [1])
    found, form = offers(web, shop, "/p/1", xpath, "new")
    rule = next(rule for rule, value in found.items() if value == shown.replace("URL", shop.url))
    assert "is saved" in web.post("sites/shop/rules", **used(web, form, rule)).text
    assert read_again(home, [1]) == [PRICES]
    read = {one["fields"]["title"]: one["fields"]["new"] for one in home.items()}
    assert json.dumps([read["Item 0"], read["Item 1"]]) == json.dumps(values).replace("URL", shop.url)


@pytest.mark.parametrize(("field", "xpath", "links"), [("items", "//li/a", "4 links"), ("lists", "//body/a", "1 link")])
def test_link_rules_are_picked_on_a_list_page(web, home, shop, field, xpath, links):
    file = nights(home, shop, [1])
    file.write_text(file.read_text().replace("a.card" if field == "items" else "a.next", "a.gone"))
    found, form = offers(web, shop, "/list", xpath, f"links.{field}")
    assert next(iter(found.values())).startswith(links)
    assert "is saved" in web.post("sites/shop/rules", **used(web, form, next(iter(found)))).text
    home.sites = type(home.sites)(home.settings.sites)
    shop.reset(), home.run(2)
    assert home.prices() == PRICES and "/list?page=2" in shop.paths()
    wrong = web.post("sites/shop/rules/offers", **form | {"url": f"{shop.url}/p/1"}, element=1)
    assert "is picked on a list page" in wrong.text


def test_a_rule_for_a_new_design_leaves_the_old_days_prices_alone(web, home, shop):
    nights(home, shop, range(1, 4))
    nights(home, shop, range(4, 9), design=NEW)
    _, form = offers(web, shop, "/p/1", "//b", "price")
    form = used(web, form, {"css": ".amount"})
    assert f"[{{css: .amount, since: {day(4)}}}, {{css: .price, until: {day(3)}}}]" in form["text"]
    assert "is saved" in web.post("sites/shop/rules", **form).text
    assert read_again(home, range(1, 9)) == [PRICES] * 8


def test_a_rule_for_a_design_that_was_taken_back_leaves_the_later_days_alone(web, home, shop):
    for numbers, design in (([1], OLD), ([2, 3], NEW), ([4, 5], OLD)):
        nights(home, shop, numbers, design=design)
    form = used(web, form_of(web.get("sites/shop/rules", day=day(2))) | {"field": "price"}, {"css": ".amount"})
    assert "is saved" in web.post("sites/shop/rules", **form).text
    assert read_again(home, range(1, 6)) == [PRICES] * 5


def test_both_rules_stay_while_the_shop_has_both_designs(web, home, shop):
    nights(home, shop, [1], design='<b class="price">${}</b>')
    shop.routes["/p/1"] = shop.routes["/p/1"].replace('"price"', '"amount"')
    home.run(2)
    form = used(web, form_of(web.get("sites/shop/rules")) | {"field": "price"}, {"css": ".amount"})
    assert "price: {first_of: [{css: .amount}, {css: .price}]}" in form["text"]


def test_a_typed_rule_shows_what_it_would_do_to_other_days_and_can_be_limited(web, home, shop):
    nights(home, shop, [1, 2])
    nights(home, shop, [3, 4], design=NEW)
    form = form_of(web.get("sites/shop/rules"))
    form["text"] = form["text"].replace(".price", ".amount")
    effects = web.post("sites/shop/rules/effects", **form)
    assert f"{day(1)} 6 " in words(effects) and html.fromstring(effects.text).xpath("//input/@value") == [
        str(day(3)),
        "",
    ]
    assert web.post("sites/shop/rules", **form).status_code == 409
    assert "is before the first" in web.post("sites/shop/rules/limit", **form, since=day(3), until=day(2)).text
    form |= web.post("sites/shop/rules/limit", **form, since=day(3)).json()
    assert "No stored value would change" in web.post("sites/shop/rules/effects", **form).text
    assert "is saved" in agreed(web, form).text and read_again(home, range(1, 5)) == [PRICES] * 4


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("a.next", "a.none", "links.lists : 1 link → lost"),
        ("fields:", "gone: //h1\nfields:", "12 lost"),
        ("  title: //h1\n", "", "title : Item"),
        ("fields:", "key: shelf\nfields:\n  shelf: //nav/a[3]", "12 of 12 share theirs"),
        ("//h1", "//h1\n  maker: //em", "6 lost"),
        ("//h1", "//h1\n  colour: {css: .colour, required: false}", "colour reads nothing on 12 of 12 pages"),
    ],
)
def test_other_edits_that_lose_something_are_asked_about(web, home, shop, old, new, said):
    nights(home, shop, [1])
    form = form_of(web.get("sites/shop/rules"))
    form["text"] = form["text"].replace(old, new)
    assert said in words(web.post("sites/shop/rules/effects", **form))
    assert web.post("sites/shop/rules", **form).status_code == 409
