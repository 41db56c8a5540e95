"""A demo shop's pages on a day, and the site file that reads them."""

import re
from datetime import date
from functools import lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from teiten.cli.local.demo.catalogue import Product, catalogue
from teiten.cli.local.demo.shops import OURS, Shop

PER_PAGE = 12
_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
)


@lru_cache(maxsize=16)
def pages(shop: Shop, day: date, broken: bool) -> dict[str, bytes]:
    """By path."""
    products = catalogue(shop, day)
    if shop.feed:
        return {"/prices.csv": _price_list(products, day)}
    words = _templates.get_template(f"{shop.look}.html").module
    groups = [products[n : n + PER_PAGE] for n in range(0, len(products), PER_PAGE)]
    paths = ["/", *(f"/page/{n}" for n in range(2, len(groups) + 1))]
    listing, item = _templates.get_template("list.html"), _templates.get_template("item.html")
    texts = {
        path: listing.render(words=words, products=group, onward=onward)
        for path, group, onward in zip(paths, groups, [*paths[1:], None], strict=True)
    } | {f"/item/{product.sku}": item.render(words=words, product=product) for product in products}
    if broken and shop.fault:
        texts = {path: re.sub(*shop.fault, text) for path, text in texts.items()}
    return {path: text.encode(shop.encoding) for path, text in texts.items()}


def _price_list(products: list[Product], day: date) -> bytes:
    """As a spreadsheet saves it, with each maker in the spellings of several people."""
    rows = [f"Price list of {day};;;;", ";;;;", "Item no;Product name;Brand;Price (USD);Stock"]
    for one in products:
        spellings = (one.maker, one.maker.upper(), one.maker.replace("&", "and"), f"{one.maker} Co.")
        price = f"{one.price // 100},{one.price % 100:02}"
        rows.append(f"{one.sku};{one.title};{spellings[one.hue % len(spellings)]};{price};{one.left}")
    return "".join(f"{row}\r\n" for row in rows).encode()


def site_file(shop: Shop, address: str) -> str:
    words = _templates.get_template(f"{shop.look}.html").module
    return _templates.get_template("feed.yaml" if shop.feed else "site.yaml").render(
        shop=shop, words=words, address=address, ours=shop == OURS
    )
