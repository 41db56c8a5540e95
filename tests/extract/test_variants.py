import json
from decimal import Decimal
from html import escape

import pytest

from teiten.errors import SiteFileError
from tests.shop import Answer, links

FIELDS = {
    "title": "//h1",
    "price": {"css": ".price"},
    "list_price": {"css": "del"},
    "in_stock": {"css": ".stock"},
    "sku": {"label": "Code", "required": False},
}


def page(more="", title="Apron", price="$20.00", stock="In stock", code="AP-1", was=""):
    return (
        f"<!DOCTYPE html><title>{title}</title><main><h1>{title}</h1>{was and f'<del>{was}</del>'}"
        f'<b class="price">{price}</b><p class="stock">{stock}</p><ul><li>Code: {code}</li><li>Ships: today</li></ul>'
        f"{more}<button>Add to cart</button></main>"
    )


def offers(home):
    def amount(price):
        return price and price["amount"]

    rows = (row["fields"] for row in home.items())
    return {
        one["variant"]: (amount(one["price"]), amount(one["list_price"]), one["in_stock"], one["sku"]) for one in rows
    }


def read(home, shop, html, **changes):
    shop.routes = {"/list": links(["/apron"]), "/apron": html}
    home.write(shop.site(**{"fields": FIELDS, "variants": "auto"} | changes))
    home.run()
    return offers(home)


def select(name, *options, required=True):
    choices = "".join(f'<option value="{n}">{text}</option>' for n, text in enumerate(options, 1))
    return f'<select name="{name}" {"required" * required}><option value="">Choose</option>{choices}</select>'


def variations(*listed):
    return (
        f'<form data-product_variations="{escape(json.dumps(listed))}"><select name="attribute_size">'
        '<option value="s">Small</option><option value="xl">Extra large</option></select></form>'
    )


def variation(size, price, regular, in_stock=True, sku=""):
    prices = {"display_price": price, "display_regular_price": regular}
    return {"attributes": {"attribute_size": size}, "is_in_stock": in_stock, "sku": sku} | prices


def test_a_form_s_variations_have_their_own_prices_and_the_names_that_are_shown(home, shop):
    form = variations(variation("s", 20, 25, sku="AP-S"), variation("xl", 24.5, 24.5, in_stock=False))
    assert read(home, shop, page(form, was="$25.00")) == {
        "Small": (20, 25, True, "AP-S"),
        "Extra large": (Decimal("24.5"), None, False, "AP-1"),
    }
    assert {row["fields"]["price"]["currency"] for row in home.items()} == {"USD"}


def test_a_related_product_s_form_gives_no_variants(home, shop):
    related = f'<section class="related products">{variations(variation("s", 5, 5), variation("xl", 6, 6))}</section>'
    assert read(home, shop, page(related)) == {None: (20, None, True, "AP-1")}


def test_variants_in_structured_data(home, shop):
    def member(size, price, stock):
        offer = {"@type": "Offer", "price": price, "priceCurrency": "USD", "availability": stock}
        return {"@type": "Product", "name": f"Apron - {size}", "sku": f"AP-{size}", "offers": offer}

    members = [member("S", "20.00", "InStock"), member("L", "23.00", "OutOfStock")]
    data = json.dumps(
        {"@context": "https://schema.org", "@type": "ProductGroup", "name": "Apron", "hasVariant": members}
    )
    assert read(home, shop, page(f'<script type="application/ld+json">{data}</script>', was="$30.00")) == {
        "S": (20, None, True, "AP-S"),
        "L": (23, None, False, "AP-L"),
    }


def test_the_offers_of_several_sellers_are_no_variants(home, shop):
    sellers = [{"@type": "Offer", "price": price, "priceCurrency": "USD", "name": str(price)} for price in (20, 22)]
    data = json.dumps({"@context": "https://schema.org", "@type": "Product", "name": "Apron", "offers": sellers})
    assert list(read(home, shop, page(f'<script type="application/ld+json">{data}</script>'))) == [None]


def test_variants_in_a_script_that_counts_in_cents(home, shop):
    listed = [
        {"id": 1, "title": "S / Red", "price": 2000, "compare_at_price": 2600, "available": True, "sku": "A"},
        {"id": 2, "title": "L / Red", "price": 2250, "compare_at_price": None, "available": False, "sku": ""},
    ]
    data = json.dumps({"title": "Apron", "handle": "apron", "variants": listed})
    assert read(home, shop, page(f'<script type="application/json">{data}</script>', was="$26.00")) == {
        "S / Red": (20, 26, True, "A"),
        "L / Red": (Decimal("22.5"), None, False, None),
    }


def test_options_combine_and_their_surcharges_add_up(home, shop):
    sizes = select("size", "S (-$1.00)", "L (+$2.50) - Sold out")
    colours = (
        '<div class="required"><label><input type="radio" name="option[2]" value="a">Red</label>'
        '<input type="radio" name="option[2]" value="b" id="b"><label for="b">Gold (+$10.00)</label></div>'
    )
    wrapping = select("wrap", "Gift box (+$3.00)", required=False)
    assert read(home, shop, page(sizes + colours + wrapping, was="$30.00")) == {
        "S / Red": (19, 29, True, "AP-1"),
        "S / Gold": (29, 39, True, "AP-1"),
        "L / Red": (Decimal("22.5"), Decimal("32.5"), False, "AP-1"),
        "L / Gold": (Decimal("32.5"), Decimal("42.5"), False, "AP-1"),
    }


def test_sizes_with_surcharges_need_not_be_marked_as_required(home, shop):
    sizes, wrapping = (
        select("op1", "S", "M (+220円)", required=False),
        select("op2", "なし", "箱 (+110円)", required=False),
    )
    assert read(home, shop, page(sizes + wrapping, price="1,100円")) == {
        "S": (1100, None, True, "AP-1"),
        "M": (1320, None, True, "AP-1"),
    }


def test_options_that_scripts_may_price_are_no_variants(home, shop):
    assert list(read(home, shop, page(select("size", "250 g", "1 kg")))) == [None]


def test_too_many_combinations_are_refused(home, shop):
    many = "".join(select(f"option[{n}]", *"abcdefgh") for n in range(4))
    shop.routes = {"/list": links(["/apron"]), "/apron": page(many)}
    home.write(shop.site(fields=FIELDS, variants="auto"))
    done = home.command("preview", "shop", f"{shop.url}/apron", "--format", "jsonl")
    assert "4,096 combinations; the limit is 1,000" in done.stdout


def test_the_product_s_key_stays_the_first_part_of_its_variants(home, shop):
    read(home, shop, page(variations(variation("s", 20, 20, sku="X"), variation("xl", 21, 21, sku="Y"))), key="sku")
    assert sorted(row["key"] for row in home.items()) == ["AP-1|Extra large", "AP-1|Small"]


def test_sizes_are_removed_when_the_last_leaves_a_sold_out_page(home, shop):
    read(home, shop, page(select("option[1]", "S", "L (+$2.00)")))
    shop.routes["/apron"] = page(select("option[1]"), stock="Out of stock")
    home.run(2)
    assert offers(home) == {None: (20, None, False, "AP-1")}


def test_a_label_with_no_value_does_not_take_the_next_line(home, shop):
    assert read(home, shop, page(code="")) == {None: (20, None, True, None)}


@pytest.fixture
def family(home, shop):
    sizes = '<a class="size" href="/apron-s">S</a><a class="size" href="/apron-l">L</a>'
    shop.routes = {
        "/list": links(["/apron", "/mug"]),
        "/apron": page(sizes, price="From $18.00", was="$40.00"),
        "/apron-s": page(title="Apron - S", price="$18.00", code="AP-S"),
        "/apron-l": page(title="Apron - L", price="$21.00", code="AP-L", stock="Sold out"),
        "/mug": page(title="Mug", price="$9.00", code="MU-1"),
    }
    home.write(shop.site(fields=FIELDS, variants={"pages": {"css": "a.size"}}))
    seen = []
    home.run(progress=lambda *figures: seen.append(figures))
    assert seen and all(done <= total for _, done, total in seen)


def test_a_variant_with_a_page_is_read_there_and_its_parent_is_no_item(home, family):
    assert offers(home) == {
        "S": (18, None, True, "AP-S"),
        "L": (21, None, False, "AP-L"),
        None: (9, None, True, "MU-1"),
    }
    assert home.rows("page_log") == []


def test_a_variant_s_page_that_fails_removes_nothing_and_one_that_is_gone_does(home, shop, family):
    shop.routes["/apron-l"] = Answer("busy", 500)
    home.run(2)
    assert set(offers(home)) == {"S", "L", None} and home.changes(2) == []
    del shop.routes["/apron-l"]
    shop.routes["/apron-s"] = page(title="Apron - S", price="$17.00", code="AP-S")
    home.run(3)
    assert home.changes(3) == [("apron|L", "removed"), ("apron|S", "changed")]


def test_preview_says_when_a_rule_for_variants_finds_nothing(home, shop, family):
    done = home.command("preview", "shop", f"{shop.url}/mug", "--format", "jsonl")
    assert "the rule for variants finds nothing" in done.stdout and done.returncode == 0


@pytest.mark.parametrize(
    ("variants", "why"),
    [
        ({"key": "variant"}, "exactly one of rows and pages"),
        ({"auto": True, "fields": {"price": "//b"}}, "to write rules, use rows"),
        ({"rows": "//li", "pages": "//a", "key": "a", "fields": {"a": "."}}, "exactly one of rows and pages"),
    ],
)
def test_variants_need_one_source(home, shop, variants, why):
    home.write(shop.site(variants=variants))
    with pytest.raises(SiteFileError, match=why):
        home.site()


def test_a_variant_at_another_price_does_not_take_the_page_s_list_price(home, shop):
    sizes = "<ol><li><i>S</i><u>$20.00</u></li><li><i>L</i><u>$24.00</u></li></ol>"
    variants = {"rows": "//ol/li", "key": "variant", "fields": {"variant": "./i", "price": "./u"}}
    found = read(home, shop, page(sizes, was="$30.00"), variants=variants)
    assert {name: offer[:2] for name, offer in found.items()} == {"S": (20, 30), "L": (24, None)}


@pytest.mark.parametrize("row", ["<i>S</i><u>$20.00</u>", "<i>Size: S</i> <u>$20.00</u>", "<i>S</i><u>S$20.00</u>"])
def test_the_size_s_before_a_dollar_sign_is_no_currency(home, shop, row):
    variants = {"rows": "//ol/li", "key": "variant", "fields": {"variant": "./i", "price": "./u"}}
    read(home, shop, page(f"<ol><li>{row}</li></ol>"), variants=variants)
    assert [one["fields"]["price"]["currency"] for one in home.items()] == ["SGD" if "S$" in row else "USD"]
