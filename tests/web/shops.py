"""A shop with pictures, a breadcrumb, pages of lists and a style sheet, which can be redesigned."""

from contextlib import suppress

from teiten.errors import ParseError
from teiten.monitoring.verdicts import CheckRunner
from tests.shop import Answer

TEXT = """\
start: {url}/list
schedule: 0 0 * * *
fetch: {{delay: 0}}
links:
  items: {{css: a.card}}
  lists: {{css: a.next}}
fields:
  title: //h1
  price: {{css: .price}}
"""
PRICES = {n: 20 + 7 * n for n in range(12)}
OLD = '<b class="price">${}</b><p>Shipping <i class="amount">$5</i></p>'
NEW = '<p><b class="amount">${}</b></p>'


def css(text):
    return Answer(text, headers={"Content-Type": "text/css"})


def stock(shop, design=OLD, pager="next", title="Item {}", prices=PRICES):
    shop.routes = {
        f"/p/{n}": f'<!doctype html><link rel="stylesheet" href="/shop.css?v=1"><title>A shop</title>'
        f'<nav class="breadcrumb"><a href="/">Home</a> <a href="/k">Kitchen</a> <a href="/s">Shelf {n % 2}</a></nav>'
        f'<main data-sku="K-{n}"><h1>{title.format(n)}</h1><img class="photo" src="/i/{n}.jpg" alt="A photo">'
        f'{design.format(price)}<span class="stars" data-rating="{n % 5}">Rated</span>'
        f"""{'<em class="maker">Kiln</em>' * (n % 2)}</main>"""
        for n, price in prices.items()
    }
    for path, numbers in (("/list", list(prices)[:4]), ("/list?page=2", list(prices)[4:])):
        cards = "".join(f'<li><a class="card" href="/p/{n}">Item {n}</a> ${prices[n]}</li>' for n in numbers)
        onward = f'<a class="{pager}" href="/list?page=2">Next</a>' * (path == "/list")
        shop.routes[path] = f"<!doctype html><title>A shop</title><main><ul>{cards}</ul></main>{onward}"
    shop.routes["/shop.css?v=1"] = css('@import url("base.css"); h1 { color: rgb(1, 2, 3) }')
    shop.routes["/base.css"] = css("main { background: rgb(4, 5, 6) url(/i/paper.png) }")


def nights(home, shop, numbers, **design):
    stock(shop, **design)
    if not home.sites.names():
        home.write(TEXT.format(url=shop.url))
    for number in numbers:
        with suppress(ParseError):
            home.run(number)
        list(CheckRunner(home).run(["shop"]))
    return home.sites.file("shop")
