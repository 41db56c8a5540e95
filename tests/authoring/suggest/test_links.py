import pytest

from teiten.authoring.suggest.links import item_rules, links_by, pagination_rule, rules_for_links
from tests.authoring.suggest.test_candidates import page

MENU = "<nav>" + "".join(f'<a href="/c/{n}">Category</a>' for n in range(30)) + "</nav>"
CARDS = "".join(
    f'<li class="card"><a href="/brand/{n}">Maker</a><h3><a href="/p/{n}">Mug</a></h3>$5<a href="/cart?add={n}">Add</a>'
    for n in range(2, 8)
)
LIST = f'{MENU}<ul>{CARDS}</ul><aside><a href="/p/90">Cup $4</a><a href="/p/91">Pot $9</a></aside>'


def paths(rule, shown):
    return [url.removeprefix("https://shop.example") for url in links_by(rule, shown)]


def test_known_addresses_lead_to_a_rule_that_also_finds_new_ones():
    shown = page(LIST)
    rules = rules_for_links(shown, {f"https://shop.example/p/{n}" for n in (2, 3, 4, 6, 55)})
    assert paths(rules[0], shown) == [f"/p/{n}" for n in range(2, 8)]


def test_addresses_that_are_not_linked_have_no_rule():
    assert rules_for_links(page(LIST), {"https://shop.example/p/55"}) == []


def test_items_are_told_from_menus_brands_and_recommendations():
    shown = page(LIST)
    assert paths(item_rules(shown)[0], shown) == [f"/p/{n}" for n in range(2, 8)]


@pytest.mark.parametrize(
    ("pager", "expected"),
    [
        ('<a rel="next" href="/l?page=2">x</a>', ["/l?page=2"]),
        ('<ul><li class="next"><a href="/l/2">x</a></li></ul>', ["/l/2"]),
        ('<a href="/l-b">次へ »</a>', ["/l-b"]),
        ('<div class="pager"><a href="/l?p=2">2</a><a href="/l?p=3">3</a></div>', ["/l?p=2", "/l?p=3"]),
    ],
)
def test_pagination_is_found(pager, expected):
    shown = page(LIST + pager)
    assert paths(pagination_rule(shown), shown) == expected


def test_a_single_page_has_no_pagination():
    assert pagination_rule(page(LIST)) is None
