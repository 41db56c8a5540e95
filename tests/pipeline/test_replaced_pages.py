import pytest

from teiten.errors import ParseError
from tests.extract.test_shown import cards
from tests.shop import Answer

PRICES = {n: 80 + n for n in range(4)}
INSTEAD = {
    "the home page": Answer(status=301, headers={"Location": "/"}),
    "its language's home page": Answer(status=302, headers={"Location": "/en/"}),
    "a category": Answer(status=301, headers={"Location": "/category/stools"}),
    "a not-found page": f"<title>Shop</title><h1>Seite nicht gefunden</h1>{cards()}",
}


@pytest.fixture(autouse=True)
def watched(shop, home):
    shop.sell(PRICES)
    shop.routes |= dict.fromkeys(("/", "/en/", "/category/stools"), f"<h1>Stools</h1>{cards(4)}")
    site = shop.site(pages=[f"{shop.url}/p/{n}" for n in PRICES])
    del site["start"], site["links"]
    site["fields"]["price"]["required"] = False
    home.write(site)
    home.run(1)


@pytest.mark.parametrize("instead", INSTEAD)
def test_a_page_that_is_no_longer_its_products_gives_no_value_and_removes_it(shop, home, instead):
    shop.routes["/p/0"] = INSTEAD[instead]
    home.run(2)
    assert home.prices() == {n: PRICES[n] for n in (1, 2, 3)}
    assert [row.removal_reason for row in home.rows("spans") if row.removed_on] == ["page replaced"]


def test_when_most_pages_are_replaced_nothing_is_removed(shop, home):
    shop.routes |= {f"/p/{n}": INSTEAD["a category"] for n in (0, 1, 2)}
    with pytest.raises(ParseError, match="a list of other products stands in place of the product"):
        home.run(2)
    assert home.prices() == PRICES


def test_a_product_that_has_moved_or_is_named_like_an_error_is_still_read(shop, home):
    offer = '<b class="price">${}</b><button>Add to cart</button>' + cards()
    shop.routes["/p/0"] = Answer(status=301, headers={"Location": "/oak-shelf"})
    shop.routes |= {
        "/oak-shelf": f"<h1>Item 0</h1>{offer.format(70)}",
        "/p/1": f"<h1>Item 1 not found</h1>{offer.format(71)}",
    }
    home.run(2)
    assert home.prices() == PRICES | {0: 70, 1: 71}
