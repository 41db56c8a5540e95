"""Repairs beyond a field whose class was renamed. Each is judged by the items that both days then give."""

import json
import random
from contextlib import suppress

import pytest

from teiten.authoring.repair.proposal import propose
from teiten.errors import CrawlError, ParseError
from teiten.monitoring.verdicts import CheckRunner
from tests.authoring.repair.test_repair import mend
from tests.shop import Answer, links

PRICES = {n: 120 + 12 * n for n in range(20)}
NAMES = ["Harbour", "Orchard", "Sunday", "Pantry", "Moorland", "Bistro", "Heritage", "Lantern", "Meadow", "Anchor"]
TITLE, PRICE = {"css": "h1"}, {"css": ".price", "type": "price"}


def title(n):
    return f"{NAMES[n % 10]} {'teapot' if n < 10 else 'kettle'} no. {n}"


def serve(shop, body):
    """`body` is a function of an item's number and price."""
    shop.routes = {
        f"/p/{n}": f"<!DOCTYPE html><title>A shop</title><main>{body(n, price)}</main>" for n, price in PRICES.items()
    }
    shop.routes["/list"] = links(list(shop.routes))


def offer(more):
    return lambda n, price: f'<h1>{title(n)}</h1><p class="price">${price}</p>{more(n, price)}'


def as_json(data):
    return Answer(json.dumps(data), headers={"Content-Type": "application/json"})


def values(home, number):
    return {row["key"]: row["fields"] for row in home.items(number)}


@pytest.fixture
def redesigned(shop, home):
    """Plays the two days, and returns the good one's items."""

    def play(site, before, after):
        before()
        home.write(shop.site(**site))
        home.run(1)
        after()
        with suppress(ParseError, CrawlError):
            home.run(2)
        return values(home, 1)

    return play


def is_mended(home, good, *names):
    """Nothing changed overnight, so both days have to give the good day's items, and all of them afresh."""
    proposal = mend(home)
    assert [one.name for one in proposal.findings if one.chain] == list(names), proposal.evidence
    assert all(one.chain for one in proposal.findings), proposal.evidence
    home.run(2)
    home.run(2, on=1)
    assert values(home, 1) == values(home, 2) == good, proposal.diff
    assert not any(one.red for one in CheckRunner(home).run(["shop"]))
    return proposal


def test_rows_and_their_fields(shop, home, redesigned):
    def listing(row):
        rows = "".join(row.format(n=n, title=title(n), price=price) for n, price in PRICES.items())
        return lambda: shop.routes.update({"/list": f"<nav><ul><li>Home<li>Sale</ul></nav><main>{rows}</main>"})

    fields = {"title": {"css": "h2"}, "price": PRICE}
    good = redesigned(
        {"rows": {"css": ".card"}, "key": "title", "links": None, "fields": fields},
        listing('<div class="card"><h2>{title}</h2><b class="price">${price}</b></div>'),
        listing('<article class="tile"><h3>{title}</h3><p><span class="cost">${price}</span></p></article>'),
    )
    is_mended(home, good, "rows", "title", "price")


def test_renamed_json_keys(shop, home, redesigned):
    def api(rows, *names):
        items = [
            dict(zip(names, (f"A{n}", title(n), price, price * 5 // 6), strict=True)) for n, price in PRICES.items()
        ]
        return lambda: shop.routes.update({"/list": as_json({"tags": [{"id": 1}, {"id": 2}], rows: items})})

    fields = {"sku": {"json": "sku"}, "title": {"json": "name"}, "price": {"json": "price", "type": "price"}}
    good = redesigned(
        {"rows": {"json": "items"}, "key": "sku", "links": None, "fields": fields},
        api("items", "sku", "name", "price", "net"),
        api("results", "code", "label", "amount", "netAmount"),
    )
    is_mended(home, good, "rows", "sku", "title", "price")


def sizes(row, around):
    def one(n, price):
        rows = (
            row.format(size=size, price=price + 5 * at, off="disabled" * ((n + at) % 3 == 0))
            for at, size in enumerate(["Small", "Medium", "Large"])
        )
        return around.format("".join(rows))

    return offer(one)


VARIANTS = {
    "rows": {"css": "select.size option"},
    "key": "size",
    "fields": {
        "size": "./@data-size",
        "price": {"xpath": "./@data-price", "type": "price"},
        "in_stock": {"xpath": "not(@disabled)", "type": "stock"},
    },
}
OPTIONS = sizes('<option data-size="{size}" data-price="${price}" {off}>{size}', '<select class="size">{}</select>')
TILES = sizes(
    '<li class="swatch"><button {off}>{size}</button><span class="swatch-price">${price}</span></li>',
    '<ul class="swatches">{}</ul><table><tr><td>Small<td>1 l<tr><td>Medium<td>2 l<tr><td>Large<td>3 l</table>',
)


def test_variants_and_their_fields(shop, home, redesigned):
    good = redesigned({"variants": VARIANTS}, lambda: serve(shop, OPTIONS), lambda: serve(shop, TILES))
    is_mended(home, good, "variants.rows", *(f"variants.fields.{name}" for name in VARIANTS["fields"]))


@pytest.mark.parametrize("variants", [VARIANTS, "auto"])
def test_variants_that_cannot_be_found_are_called_broken(shop, home, redesigned, variants):
    def with_data(n, price):
        offers = [
            {"@type": "Offer", "sku": f"{n}{one}", "name": one, "price": price, "priceCurrency": "USD"} for one in "SM"
        ]
        data = json.dumps({"@type": "Product", "name": title(n), "offers": offers})
        return OPTIONS(n, price) + f'<script type="application/ld+json">{data}</script>'

    redesigned({"variants": variants}, lambda: serve(shop, with_data), lambda: serve(shop, offer(lambda *_: "")))
    done = home.command("repair", "shop")
    assert done.returncode == 1 and "variants" in done.stderr and "left alone" in done.stderr


def test_follow(shop, home, redesigned):
    def serve_with(form):
        serve(shop, offer(lambda n, _: form.format(7000 + n)))
        shop.routes |= {f"/stock/{7000 + n}": as_json({"available": n % 3 > 0}) for n in PRICES}

    fields = {"title": TITLE, "price": PRICE, "in_stock": {"json": "available", "type": "stock", "from": "follow"}}
    good = redesigned(
        {"follow": {"xpath": "//form/@data-id", "address": "/stock/{value}"}, "fields": fields},
        lambda: serve_with('<form data-id="{}"></form>'),
        lambda: serve_with('<form><input type="hidden" name="product" value="{}"></form>'),
    )
    is_mended(home, good, "follow")


def test_gone(shop, home, redesigned):
    def serve_with(name):
        ended = f'<p class="{name}">This item is no longer sold</p>'
        serve(shop, offer(lambda n, _: ended * (n < 4)))

    good = redesigned({"gone": {"css": ".ended"}}, lambda: serve_with("ended"), lambda: serve_with("notice"))
    assert len(good) == 16 and len(values(home, 2)) == 20
    is_mended(home, good, "gone")


def test_gone_where_an_ended_page_has_no_fields(shop, home, redesigned):
    def serve_with(name, ended):
        notice = f'<p class="{name}">This item is no longer sold</p>'
        serve(shop, lambda n, price: notice if n < ended else offer(lambda *_: "")(n, price))

    redesigned({"gone": {"css": ".ended"}}, lambda: serve_with("ended", 3), lambda: serve_with("notice", 6))
    assert [(one.name, bool(one.chain)) for one in mend(home).findings] == [("gone", True)]


@pytest.mark.parametrize("second_day", ["mon", "tue"])
def test_a_cursor(shop, home, redesigned, second_day):
    def api(day, name):
        def answer(start):
            rows = [{"title": title(n), "price": PRICES[n]} for n in range(start, start + 5)]
            return as_json(
                {"items": rows, "page": {"size": 5, name: f"{day}-token-{start + 5}" if start < 15 else None}}
            )

        routes = {f"/list?after={day}-token-{start}": answer(start) for start in (5, 10, 15)}
        return lambda: shop.routes.update(routes | {"/list?after=": answer(0)})

    fields = {"title": {"json": "title"}, "price": {"json": "price", "type": "price"}}
    site = {"start": shop.url + "/list?after={cursor}", "links": {"cursor": {"json": "page.next"}}, "fields": fields}
    good = redesigned(
        site | {"rows": {"json": "items"}, "key": "title"}, api("mon", "next"), api(second_day, "endCursor")
    )
    is_mended(home, good, "links.cursor")
    assert not any(row["stale"] for row in home.items()) and f"/list?after={second_day}-token-15" in shop.paths()


def test_stock_that_only_a_disabled_button_shows(shop, home, redesigned):
    good = redesigned(
        {"fields": {"title": TITLE, "price": PRICE, "in_stock": {"css": ".stock", "type": "stock"}}},
        lambda: serve(shop, offer(lambda n, _: f'<p class="stock">{"In stock" if n % 3 else "Sold out"}</p>')),
        lambda: serve(
            shop,
            offer(lambda n, _: f'<form><button class="buy" {"" if n % 3 else "disabled"}>Add to cart</button></form>'),
        ),
    )
    is_mended(home, good, "in_stock")


def table(*rows):
    return lambda n, price: f"<h1>{title(n)}</h1><table>{''.join(rows).format(price)}</table>"


def test_an_amount_of_another_role_is_never_proposed_though_it_is_equal(shop, home, redesigned):
    """With a tax of nothing."""
    untaxed = "<tr><th>Price (excl. tax)<td>${0}"
    redesigned(
        {"fields": {"title": TITLE, "price": {"label": "Price (incl. tax)", "type": "price"}}},
        lambda: serve(shop, table(untaxed, "<tr><th>Price (incl. tax)<td>${0}")),
        lambda: serve(shop, table(untaxed)),
    )
    proposal = propose(home, "shop")
    assert not proposal.diff and "another kind of amount" in proposal.evidence, proposal.diff


@pytest.mark.parametrize(("label", "wanted"), [("incl. tax", "with VAT"), ("excl. tax", "without VAT")])
def test_each_of_two_equal_amounts_keeps_its_role(shop, home, redesigned, label, wanted):
    good = redesigned(
        {"fields": {"title": TITLE, "amount": {"label": f"Price ({label})", "type": "price"}}},
        lambda: serve(shop, table("<tr><th>Price (excl. tax)<td>${0}", "<tr><th>Price (incl. tax)<td>${0}")),
        lambda: serve(shop, table("<tr><th>Total without VAT<td>${0}", "<tr><th>Total with VAT<td>${0}")),
    )
    assert f"Total {wanted}" in is_mended(home, good, "amount").diff


def test_the_witness_leads_from_a_believable_price_to_the_right_one(shop, home, redesigned):
    def after(n, price):
        other = f'<p>{"Made by hand. " * 150}</p><div class="bar"><b class="price">${price - 9}</b></div>'
        return f'<h1>{title(n)}</h1><p class="product-price">${price}</p><button>Add to cart</button>{other}'

    good = redesigned({}, lambda: serve(shop, offer(lambda *_: "")), lambda: serve(shop, after))
    assert values(home, 2) != good
    is_mended(home, good, "price")


def test_values_that_move_into_embedded_state(shop, home, redesigned):
    def shell(n, price):
        def record(one):
            return {
                "id": one,
                "name": title(one),
                "cents": PRICES[one] * 100,
                "specs": [{"k": "Maker", "v": NAMES[one % 7]}],
            }

        state = {"shop": {"others": [record((n + 1) % 20)], "byId": {str(n): record(n)}, "current": n}}
        return f'<div id="app"></div><script>window.__STATE__ = {json.dumps(state)};</script>'

    good = redesigned(
        {"currency": "USD", "fields": {"title": TITLE, "price": PRICE, "brand": {"css": ".maker"}}},
        lambda: serve(shop, offer(lambda n, _: f'<p class="maker">{NAMES[n % 7]}</p>')),
        lambda: serve(shop, shell),
    )
    is_mended(home, good, "title", "price", "brand")


def test_class_names_that_differ_from_page_to_page(shop, home, redesigned):
    def generated(n, price):
        rng = random.Random(n)
        parts = [NAMES[n % 7], f"<h1>{title(n)}</h1>", f"<span>${price}</span>", f"K-{n + 4100}", "Delivery $4"]
        return "".join(f'<div class="css-{rng.getrandbits(28):x}">{part}</div>' for part in parts)

    good = redesigned(
        {"fields": {"title": TITLE, "price": PRICE, "brand": {"css": ".maker"}, "sku": {"css": ".code"}}},
        lambda: serve(shop, offer(lambda n, _: f'<p class="maker">{NAMES[n % 7]}</p><p class="code">K-{n + 4100}</p>')),
        lambda: serve(shop, generated),
    )
    assert "css-" not in is_mended(home, good, "price", "brand", "sku").diff


@pytest.mark.parametrize(
    ("pages", "before", "after"), [(1, "Lid for ", ""), (1, "", " - spare lid"), (20, "Lid for ", "")]
)
def test_text_that_only_partly_matches_is_left_alone(shop, home, redesigned, pages, before, after):
    def reworded(n, price):
        other = title(n) if pages == 1 else title(n).replace(" no.", "s, size")
        return f'<h2>Pot {n}</h2><p class="price">${price}</p><a>{before}{other}{after}</a>'

    def serve_some(body):
        serve(shop, body)
        shop.routes["/list"] = links(f"/p/{n}" for n in range(pages))

    redesigned(
        {"fields": {"name": {"css": "h1"}, "price": PRICE}},
        lambda: serve_some(offer(lambda *_: "")),
        lambda: serve_some(reworded),
    )
    done = home.command("repair", "shop")
    assert (done.returncode, done.stdout) == (1, "") and "name: left alone" in done.stderr, done.stdout


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("title", "<h1>{title} (2nd edition)</h1><img alt='{title}'><p class='price'>${price}</p>"),
        ("price", "<h1 class='name'>{title}</h1><p class='product-price'>$144</p><p>Net <i>${price}</i></p>"),
    ],
)
def test_on_one_page_a_known_value_is_not_taken_against_the_witness(shop, home, redesigned, name, body):
    def serve_one(body):
        serve(shop, lambda n, price: body.format(title=title(n), price=price) + "<button>Add to cart</button>")
        shop.routes["/list"] = links(["/p/0"])

    redesigned(
        {"fields": {"title": {"css": ".name"}, "price": PRICE}},
        lambda: serve_one("<h1 class='name'>{title}</h1><p class='price'>${price}</p>"),
        lambda: serve_one(body),
    )
    assert [(one.name, one.chain) for one in propose(home, "shop").findings] == [(name, None)]


@pytest.mark.parametrize("names", [("regular", "current"), ("price", "sale_price")])
def test_the_items_own_pages_say_which_of_an_apis_prices_is_paid(shop, home, redesigned, names):
    paid = {n: price - 20 * (n % 3 == 0) for n, price in PRICES.items()}

    def api(prices, *names):
        serve(shop, lambda n, _: offer(lambda *_: "<button>Add to cart</button>")(n, prices[n]))
        rows = [
            {"title": title(n), "url": f"/p/{n}"} | dict(zip(names, (PRICES[n], paid[n]), strict=False)) for n in paid
        ]
        shop.routes["/list"] = as_json({"items": rows})

    fields = {"title": {"json": "title"}, "url": {"json": "url", "type": "url"}, "price": {"json": "price"}}
    site = {"rows": {"json": "items"}, "key": "title", "links": None, "currency": "USD", "fields": fields}
    redesigned(site, lambda: api(PRICES, "price"), lambda: api(paid, *names))
    mend(home)
    home.run(2)
    assert {key: one["price"]["amount"] for key, one in values(home, 2).items()} == {title(n): paid[n] for n in paid}


def test_half_the_shop_selling_out_is_no_fault(shop, home, redesigned):
    def sold_out(every):
        return offer(lambda n, _: f'<p class="stock">{"In stock" if n % every else "Sold out"}</p>')

    fields = {"title": TITLE, "price": PRICE, "in_stock": {"css": ".stock", "type": "stock"}}
    redesigned({"fields": fields}, lambda: serve(shop, sold_out(10)), lambda: serve(shop, sold_out(2)))
    assert propose(home, "shop").findings == []
