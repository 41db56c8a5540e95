import json

import pytest

from teiten.authoring.drafting.draft import draft_site

HEAD = '<!DOCTYPE html><html lang="ja"><meta name="eccube-csrf-token" content="x"><title>窯の店</title>'
# Each class is its two categories' ids, its own id, code, price, regular price, and whether it is in stock.
PRODUCTS = {
    "湯のみ": [(None, "", 1, "yunomi", 1100, 1650, True)],
    "大皿": [(None, "", 2, "", 13200, None, False)],
    "前掛け": [(1, "", 3, "mae-s", 3300, 4400, True), (2, "", 4, "", 3850, None, False)],
    "茶碗": [(1, "7", 5, "wan-a", 2200, None, False), (1, "8", 6, "wan-b", 2750, 2750, True)],
    "箸置き": [(1, "", 7, "oki-s", 550, None, False), (2, "", 8, "oki-l", 660, None, False)],
}


def class_categories(classes, with_currency):
    unchosen = {"name": "未選択", "product_class_id": ""}
    data = {"__unselected": {"__unselected": unchosen}}
    for first, second, number, code, price, regular, in_stock in classes:
        one = {"classcategory_id2": second, "name": second and f"色{second}", "stock_find": in_stock}
        for name, amount in (("price01", regular), ("price02", price)):
            one[name], one[f"{name}_inc_tax"] = (f"{amount * 10 // 11:,}", f"{amount:,}") if amount else ("", "")
            if with_currency:
                one[f"{name}_inc_tax_with_currency"] = f"￥{amount:,}" if amount else ""
        group = data.setdefault(first or "__unselected2", {"#": unchosen})
        group[f"#{second}"] = one | {"product_class_id": str(number), "product_code": code}
    return json.dumps(data)


def product_page(number, title, classes, with_currency):
    prices = " ～ ".join(f"￥{price:,}" for price in sorted({one[4] for one in classes}))
    image = "no_image_product.png" if title == "大皿" else f"{number}.jpg"
    return f"""{HEAD}<h1>窯の店</h1><div class="ec-productRole">
        <div class="item_visual"><div class="slide-item"><img src="/html/upload/save_image/{image}"></div></div>
        <div class="ec-productRole__title"><h2 class="ec-headingTitle">{title}</h2></div>
        <div class="ec-productRole__price"><div class="ec-price"><span class="ec-price__price">{prices}</span>
        <span class="ec-price__tax">税込</span></div></div>
        <div class="ec-productRole__category">
        <ul><li><a href="?a">台所</a><span>＞</span><a href="?b">器</a></li></ul></div>
        <form method="post" action="/products/add_cart/{number}"><button class="add-cart">カートに入れる</button></form>
        </div><script>eccube.classCategories = {class_categories(classes, with_currency)};</script>"""


def list_page(numbers):
    cards = "".join(
        f'<li class="ec-shelfGrid__item"><a href="/products/detail/{n}">品</a>'
        f'<a href="/products/detail/{n}?from=list">詳細</a>'
        f'<a href="/products/add_favorite/{n}">保存</a></li>'
        for n in numbers
    )
    counter = f'<div class="ec-searchnavRole__counter"><span>{len(PRODUCTS)}件</span></div>'
    return f'{HEAD}{counter}<ul class="ec-shelfGrid">{cards}</ul>'


@pytest.mark.parametrize("with_currency", [True, False], ids=["prices with a sign", "bare figures"])
def test_each_class_is_a_variant_with_its_own_offer(home, shop, with_currency):
    home.write({"fetch": {"delay": 0, "retry": {"attempts": 1}}}, "_defaults")
    shop.routes = {f"/products/list?pageno={n}": list_page(some) for n, some in enumerate([(1, 2, 3), (4, 5), ()], 1)}
    shop.routes["/"] = f"{HEAD}<h1>窯の店</h1>"
    for number, (title, classes) in enumerate(PRODUCTS.items(), 1):
        shop.routes[f"/products/detail/{number}"] = product_page(number, title, classes, with_currency)
    home.write(draft_site(home, shop.url + "/").text)
    assert home.site().platform == "ec-cube"
    home.run()

    def yen(amount):
        return {"amount": amount, "currency": "JPY"}

    items = {row["key"].removeprefix(f"{shop.url}/products/detail/"): row["fields"] for row in home.items()}
    names = ("title", "variant", "price", "list_price", "in_stock", "sku")
    assert {key: tuple(one[name] for name in names) for key, one in items.items()} == {
        "1": ("湯のみ", None, yen(1100), yen(1650), True, "yunomi"),
        "2": ("大皿", None, yen(13200), None, False, None),
        "3|3": ("前掛け", "mae-s", yen(3300), yen(4400), True, "mae-s"),
        "3|4": ("前掛け", "4", yen(3850), None, False, None),
        "4|5": ("茶碗", "wan-a", yen(2200), None, False, "wan-a"),
        "4|6": ("茶碗", "wan-b", yen(2750), None, True, "wan-b"),
        "5|7": ("箸置き", "oki-s", yen(550), None, False, "oki-s"),
        "5|8": ("箸置き", "oki-l", yen(660), None, False, "oki-l"),
    }
    assert (items["1"]["image"], items["2"]["image"]) == (f"{shop.url}/html/upload/save_image/1.jpg", None)
    assert items["3|4"]["category"] == "器"
    assert not shop.paths("/products/add")
