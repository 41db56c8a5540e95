"""Faults after which every rule still matches, and every value looks right."""

import json
from contextlib import suppress

import pytest

from teiten.errors import ParseError
from teiten.monitoring.verdicts import CheckRunner
from tests.edited_shop import EditedShop
from tests.shop import Answer, links

PRICES = {n: 100 + 10 * n for n in range(30)}
FIELDS = {
    "title": {"css": ".name"},
    "price": {"css": ".price", "type": "price"},
    "list_price": {"css": ".was", "type": "price", "required": False},
    "in_stock": {"css": ".stock", "type": "stock"},
}
BUY = "<form><button>Add to cart</button></form>"


def page(n, offer=None, stock='<p class="stock">In stock</p>' + BUY, heading='<h1 class="name">Teapot {n}</h1>'):
    offer = offer or '<p class="price">${price}</p>'
    body = (heading + offer + stock).format(n=n, price=PRICES[n], less=PRICES[n] - 9, more=PRICES[n] + 30)
    return f"<!DOCTYPE html><title>A shop</title><main>{body}</main>"


def serve(shop, on=PRICES, **parts):
    shop.routes = {f"/p/{n}": page(n, **parts if n in on else {}) for n in PRICES}
    shop.routes["/list"] = links(list(shop.routes))


def night(home, number):
    with suppress(ParseError):
        home.run(number)
    return {verdict.check: verdict.detail for one in CheckRunner(home).run(["shop"]) for verdict in one.red}


def begin(shop, home, **site):
    home.write(shop.site(**{"fields": FIELDS} | site))
    assert [night(home, number) for number in (1, 2, 3)] == [{}] * 3


STORY = "<p>" + "Made by hand. " * 150 + "</p>"
SOLD_OUT = '<p class="sold-out">Sold out</p><form><button disabled>Sold out</button></form>'
FAULTS = {
    "price": {
        "offer": '<p class="product-price">${price}</p>',
        "stock": '<p class="stock">In stock</p>' + BUY + STORY + '<div class="bar"><b class="price">${less}</b></div>',
    },
    "list_price": {"offer": '<p><del>${more}</del> <b class="price">${price}</b></p>'},
    "in_stock": {"stock": SOLD_OUT + STORY + '<p class="stock">In stock</p>'},
    "title": {"heading": '<h1>Teapot {n}</h1><p class="name">Kettle {n}</p>'},
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_witness_catches_a_rule_that_no_longer_reads_what_the_page_shows(shop, home, name):
    serve(shop)
    begin(shop, home)
    serve(shop, on=range(6), **FAULTS[name])
    for number in (4, 5):
        assert f"{name} differs from what the page shows on 6 of 30 sampled pages" in night(home, number)["values"]
    serve(shop)
    assert night(home, 6) == {}


def test_a_line_that_says_in_stock_above_a_button_that_says_sold_out(shop, home):
    serve(shop)
    begin(shop, home)
    serve(shop, on=range(6), stock='<p class="stock">In stock</p><form><button disabled>Sold out</button></form>')
    assert "in_stock differs from what the page shows on 6 of 30" in night(home, 4)["values"]


@pytest.mark.parametrize(
    "offer",
    [
        '<p><b class="price">${less}</b> Hearth Club price</p><p>Regular price <b>${price}</b></p>',
        '<small class="price">${less} ex VAT</small><b>${price}</b>',
    ],
)
def test_another_amount_is_known_by_the_words_after_it(shop, home, offer):
    serve(shop)
    begin(shop, home)
    serve(shop, offer=offer)
    assert night(home, 4) and {row["fields"]["price"]["amount"] for row in home.items()} == set(PRICES.values())


def test_the_evidence_has_both_values_and_publishing_waits(shop, home):
    edited = EditedShop(shop, home, exports=["items.jsonl"])
    serve(shop)
    edited.edit(FIELDS | {"sku": None})
    edited.run(1), edited.run(2)
    published = (home.folder / "items.jsonl").read_text()
    serve(shop, **FAULTS["price"])
    edited.run(3)
    assert (home.folder / "items.jsonl").read_text() == published
    assert f'{shop.url}/p/0 gives "91 USD" and shows "100 USD"' in night(home, 3)["values"]


def test_a_shop_on_which_they_have_always_differed_is_not_at_fault(shop, home):
    serve(shop, on=range(12), **FAULTS["price"])
    begin(shop, home)


def test_a_sale_on_everything_is_no_fault(shop, home):
    serve(shop)
    begin(shop, home)
    serve(shop, offer='<p><del class="was">${price}</del> <b class="price">${less}</b></p>')
    assert night(home, 4) == {}


def test_a_rule_that_leads_to_the_price_without_tax_alerts_though_the_right_one_was_taken(shop, home):
    serve(shop)
    begin(shop, home)
    serve(shop, offer='<p><span class="price">${less} excl. VAT</span> <span>${price} incl. VAT</span></p>')
    assert "leads to an amount that is not paid on 30 of 30 pages" in night(home, 4)["parse"]
    assert {row["fields"]["price"]["amount"] for row in home.items()} == set(PRICES.values())


@pytest.mark.parametrize("witness", [0.08, 0])
def test_an_api_is_held_against_a_few_of_its_items_own_pages(shop, home, witness):
    def serve_api(less):
        serve(shop)
        rows = [{"id": n, "url": f"/p/{n}", "cost": price - less} for n, price in PRICES.items()]
        shop.routes["/list"] = Answer(json.dumps({"items": rows}), headers={"Content-Type": "application/json"})

    serve_api(0)
    fields = {"id": {"json": "id"}, "url": {"json": "url", "type": "url"}, "price": {"json": "cost", "type": "price"}}
    begin(
        shop, home, rows={"json": "items"}, key="id", links=None, fields=fields, health={"values": {"witness": witness}}
    )
    serve_api(9)
    shop.reset()
    assert ("price differs from what the page shows on 20 of 20" in night(home, 4).get("values", "")) == bool(witness)
    assert len(shop.paths("/p/")) == 20 * bool(witness)


def test_a_replay_that_would_no_longer_read_what_the_pages_show_is_refused(shop, home):
    serve(shop, stock=FAULTS["price"]["stock"].replace('class="price"', 'class="other"'))
    begin(shop, home)
    home.write(shop.site(fields=FIELDS | {"price": {"css": ".other", "type": "price"}}))
    with pytest.raises(ParseError, match="price would no longer be what the pages show"):
        home.run(9, on=2)
    assert {row["fields"]["price"]["amount"] for row in home.items(2)} == set(PRICES.values())


def test_a_list_price_that_is_lost_on_simple_products_and_kept_on_variants_alerts(shop, home):
    def serve_sizes(name):
        sizes = "".join(f'<option data-size="{size}" data-was="$900">{size}' for size in "SMLX")
        serve(shop, on=range(15), offer=f'<p class="price">${{price}}</p><select>{sizes}</select>')
        shop.routes |= {
            f"/p/{n}": page(n, f'<p class="price">${{price}}</p><p hidden class="{name}">${{more}}</p>')
            for n in range(24, 30)
        }

    serve_sizes("was")
    own = {"size": "./@data-size", "list_price": {"xpath": "./@data-was", "type": "price", "required": False}}
    begin(shop, home, variants={"rows": {"css": "option"}, "key": "size", "fields": own})
    serve_sizes("before")
    for number in (4, 5):
        assert "list_price is gone from 6 products without variants" in night(home, number)["values"]


@pytest.mark.parametrize("deleted", [False, True])
def test_a_lost_category_stays_red_while_the_others_grow(shop, home, deleted):
    def serve_lists(size, lost):
        shop.sell({n: 10 + n for n in range(15 * (lost and deleted), size)})
        shop.routes["/cups"] = links(f"/p/{n}" for n in range(15))
        shop.routes["/pots"] = links(f"/p/{n}" for n in range(15, 50))
        shop.routes["/pans"] = links(f"/p/{n}" for n in range(50, size))
        menu = ["cups"] * (not lost) + ["pots", "pans"]
        shop.routes["/list"] = "".join(f'<a class="category" href="/{name}">{name}</a>' for name in menu)

    serve_lists(100, False)
    begin(shop, home, fields=shop.site()["fields"], links={"items": {"css": ".product"}, "lists": {"css": ".category"}})
    for number, size in enumerate((100, 105, 110, 115), 4):
        serve_lists(size, True)
        detail = night(home, number)["pages"]
    assert f"The list {shop.url}/cups gave 15 items" in detail
    serve_lists(105, False)
    assert night(home, 8) == {}


def test_so_does_the_lost_end_of_a_list(shop, home):
    def serve_list(size, lost):
        shop.sell({n: 10 + n for n in range(size)})
        shop.routes["/list?page=2"] = links(f"/p/{n}" for n in range(15))
        shop.routes["/list"] = links((f"/p/{n}" for n in range(15, size)), None if lost else "/list?page=2")

    serve_list(100, False)
    begin(shop, home, fields=shop.site()["fields"])
    for number, size in enumerate((100, 105, 110, 115), 4):
        serve_list(size, True)
        detail = night(home, number)["pages"]
    assert "15 items that the lists gave on 2025-05-03 are on none now" in detail


def test_a_category_that_is_only_renamed_is_no_fault(shop, home):
    shop.sell({n: 10 + n for n in range(100)})
    home.write(shop.site())
    for number, name in enumerate(["/cups"] * 3 + ["/mugs"], 1):
        shop.routes[name] = links(f"/p/{n}" for n in range(15))
        shop.routes["/list"] = links((f"/p/{n}" for n in range(15, 100)), name)
        assert night(home, number) == {}
