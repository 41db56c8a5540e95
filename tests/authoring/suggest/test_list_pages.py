import json

import pytest

from teiten.authoring.drafting.discovery import _is_item
from teiten.authoring.suggest.link_groups import link_groups_on
from teiten.authoring.suggest.links import item_rules, links_by, pagination_rule
from teiten.page.document import Page

SHOP = "https://shop.example"
NUMBERS = range(1, 7)
ITEMS = [f"/p/{n}" for n in NUMBERS]


def page(body, at="/mugs", head=""):
    html = f"<html><head><title>Mugs</title>{head}</head><body><h1>Mugs</h1>{body}</body></html>"
    return Page(SHOP + at, html.encode(), "text/html; charset=utf-8")


def card(href, price="$5.00", more="", name="card"):
    return f'<li class="{name}"><a href="{href}"><img src="/i.jpg">Stoneware mug</a> {price} {more}</li>'


def grid(cards):
    return f'<ul class="grid">{"".join(cards)}</ul>'


GRID = grid(map(card, ITEMS))


def paths(rule, shown):
    return [url.removeprefix(SHOP) for url in links_by(rule, shown)] if rule else []


def items(body, **given):
    shown = page(body, **given)
    return paths(item_rules(shown)[0], shown)


def onward(pager, **given):
    shown = page(GRID + pager, **given)
    return paths(pagination_rule(shown), shown)


def script(data, kind="application/ld+json"):
    return f'<script type="{kind}">{json.dumps(data)}</script>'


@pytest.mark.parametrize("name", ["swiper", "product-carousel", "sponsored-products", "sidebar"])
def test_a_longer_block_beside_the_grid_is_left_out(name):
    others = grid(card(f"/p/{n}") for n in range(50, 70))
    assert items(f'<div class="{name}">{others}</div><div class="results">{GRID}</div>') == ITEMS


@pytest.mark.parametrize("paid", [card("/ads/click?to=9"), card("/p/90", name="card sponsored")])
def test_paid_places_in_the_grid_are_left_out(paid):
    assert items(grid([paid, *map(card, ITEMS)])) == ITEMS


def test_a_slider_of_photos_in_each_card_is_no_carousel():
    cards = (f'<li><div class="slider"><a href="{href}"><img src="/i.jpg"></a></div>$5</li>' for href in ITEMS)
    assert not link_groups_on(page(grid(cards)))[0].aside


@pytest.mark.parametrize(
    "more",
    [
        '<a href="/p/{n}?from=button"><img src="/b.gif"></a>',
        '<a href="/p/{n}/reviews">12 reviews</a> <a href="/seller/{n}">Kiln</a>',
        '<a href="/p/{n}?colour=red">Red</a><a href="/p/{n}?colour=blue">Blue</a>',
        '<a href="/p/delivery">plus delivery</a>',
        '<a href="/quickview/{n}"><img src="/eye.svg"></a>',
    ],
)
def test_a_card_with_several_links_gives_one_address(more):
    assert items(grid(card(f"/p/{n}", more=more.format(n=n)) for n in NUMBERS)) == ITEMS


@pytest.mark.parametrize(
    "acting",
    [
        '<a href="/cart/add/{n}"><img src="/b.gif"></a>',
        '<a href="/mugs?add-to-cart={n}"><img src="/b.gif"></a>',
        '<a href="/merkzettel/{n}"><img src="/b.gif"></a>',
        '<a href="/do/{n}"><img src="/b.gif">カートに入れる</a>',
    ],
)
def test_links_that_act_are_never_items(acting):
    shown = page(grid(f'<li>{acting.format(n=n)}<a href="/p/{n}">Mug</a> $5</li>' for n in NUMBERS))
    assert [paths(rule, shown) for rule in item_rules(shown)] == [ITEMS]


@pytest.mark.parametrize(
    "hrefs",
    [
        ["/mugs/amber", "/mugs/moss", "/sale/cups/slate", "/indigo", "/bowls/rice", "/wicker-basket"],
        [f"/?pid={n}" for n in NUMBERS],
        [f"/{script}.php?id={n}" for n in NUMBERS for script in ("mug", "cup")],
    ],
)
def test_items_may_have_any_addresses(hrefs):
    assert items('<a href="/about">About</a>' + grid(map(card, hrefs))) == hrefs


def test_a_sold_out_card_with_markup_of_its_own_is_an_item():
    gone = '<li class="card"><div><a href="/p/7"><img src="/i.jpg"></a></div>Sold out</li>'
    assert items(grid([*map(card, ITEMS), gone])) == [*ITEMS, "/p/7"]


@pytest.mark.parametrize(
    "price", ["1 290 р.", "12,900원", "１，２００円", "R$ 59,90", "249:-", '<b class="price">9,95</b>']
)
def test_cards_are_priced_in_any_money(price):
    assert link_groups_on(page(grid(card(href, price) for href in ITEMS)))[0].priced


def test_price_filters_are_no_items():
    filters = "".join(f'<p><a href="/mugs?max={n}0">Under ${n}0</a></p>' for n in range(1, 20))
    assert items(filters + GRID) == ITEMS


def test_items_that_are_only_in_an_item_list():
    crumbs = {"@type": "BreadcrumbList", "itemListElement": [{"url": f"/c/{n}"} for n in range(9)]}
    listed = {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "url": SHOP + href} for href in ITEMS]}
    for data in (script(crumbs) + script(listed), script([crumbs, listed]), script({"@graph": [crumbs, listed]})):
        assert items(data) == ITEMS


def test_items_that_are_mostly_in_a_script():
    state = {"menu": [{"url": f"/c/{n}"} for n in range(9)], "hits": [{"url": href, "price": 5} for href in ITEMS]}
    assert items(grid(map(card, ITEMS[:2])) + script(state, "application/json")) == ITEMS


@pytest.mark.parametrize(
    "words",
    [
        *("Next page", "次の20件", "Nächste Seite", "Page suivante", "Siguiente", "Pagina successiva", "Volgende"),
        *(
            "Próximo",
            "Następna",
            "Další",
            "Nästa",
            "Næste",
            "Вперёд",
            "下一页",
            "다음",
            "Mehr laden",
            "Показать ещё",
            "›",
        ),
        *('<img src="/n.gif" alt="次へ">', "Next&nbsp;»"),
    ],
)
def test_next_is_known_by_its_words(words):
    pager = f'<a href="/mugs?page=1">‹</a><a href="/mugs?page=3">{words}</a>'
    assert onward(pager, at="/mugs?page=2") == ["/mugs?page=3"]


@pytest.mark.parametrize("pattern", ["/mugs?start={}0", "/mugs/page/{}/", "/mugs-{}.html", "/mugs?blatt={}"])
def test_numbered_pages(pattern):
    hrefs = [pattern.format(n) for n in (2, 3, 4)]
    links = "".join(f'<a href="{href}">{n}</a> ' for n, href in enumerate(hrefs, 2))
    assert onward(f'<p><b>1</b> {links}</p><p><a href="/about">About</a></p>') == hrefs


def test_next_in_the_head():
    assert onward("", head='<link rel="next" href="/mugs?page=2">') == ["/mugs?page=2"]


def test_an_address_in_a_data_attribute():
    assert onward('<button data-url="/mugs?offset=6">Load more</button>') == ["/mugs?offset=6"]


def test_a_next_that_skips_pages_is_not_followed_alone():
    links = "".join(f'<a href="/mugs?page={n}">{n}</a>' for n in range(2, 6))
    assert "/mugs?page=2" in onward(f'<div class="paging">{links}<a href="/mugs?page=6">다음</a></div>')


def test_numbers_come_before_the_next_category():
    pager = '<div class="pager"><a href="/mugs?page=2">2</a></div><a href="/bowls">Next</a>'
    assert onward(pager) == ["/mugs?page=2"]


@pytest.mark.parametrize(
    "links",
    [
        '<div class="pager"><a href="/mugs?n=24">24</a> <a href="/mugs?n=48">48</a></div>',
        '<div class="pager"><a class="next" href="/mugs?limit=all">All</a></div>',
        '<p><a href="/mugs?columns=2">2</a> <a href="/mugs?columns=3">3</a></p>',
        '<p><a href="/mugs?eu=38">38</a> <a href="/mugs?eu=39">39</a></p>',
        '<a href="/news">Show more</a>',
        '<a class="next" href="/checkout">Next</a>',
    ],
)
def test_sizes_filters_and_actions_turn_no_page(links):
    assert onward(links) == []


def test_a_last_page_leads_only_to_earlier_pages():
    pager = (
        '<div class="pager"><a href="/mugs?p=3&sort=name">Name</a> <a href="/mugs?limit=48">48</a>'
        '<a href="/mugs?p=1">1</a> <a href="/mugs?p=2">2</a> 3 <a class="next disabled" href="/mugs?p=4">Next</a></div>'
    )
    assert onward(pager, at="/mugs?p=3") == ["/mugs?p=1", "/mugs?p=2"]


def test_a_category_that_calls_itself_a_product_is_a_list():
    offers = {"@type": "AggregateOffer", "lowPrice": 5, "priceCurrency": "USD"}
    data = script({"@type": "Product", "name": "Mugs", "offers": offers})
    assert not _is_item(page(data + grid(card(f"/p/{n}", more="<button>Add to cart</button>") for n in range(12))))


def test_markup_that_names_nothing():
    hrefs = ["/amber", "/moss", "/slate", "/indigo"]
    cards = "".join(f'<li><div><a href="{href}"><img src="/i.jpg"></a></div>Stoneware $5</li>' for href in hrefs)
    assert items(f'<a href="/home"><img src="/l.gif"></a><ul><li><a href="/about">Us</a></ul><ul>{cards}</ul>') == hrefs
