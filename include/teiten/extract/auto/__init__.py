"""The rule `auto`: a page's own product, with no rules."""

from typing import Any

from teiten.extract.structured import schema_values
from teiten.extract.structured.offers import stock_in
from teiten.model import Price
from teiten.page.document import Page
from teiten.page.markup import Element

FIELDS = ("title", "price", "sku", "brand", "in_stock", "image")


def product(page: Page, currency: str | None = None) -> dict[str, Any]:
    names = ("name", "price", "sku", "brand", "availability", "image")
    found = {field: next(iter(schema_values(page, name)), None) for field, name in zip(FIELDS, names, strict=True)}
    return found | {"in_stock": stock_in(found["in_stock"]), "image": found["image"] and page.resolve(found["image"])}


def visible_price(page: Page) -> tuple[Element, Price] | None:
    return None
