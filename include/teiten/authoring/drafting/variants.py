"""How a drafted site reads sizes and colours."""

from collections.abc import Sequence
from typing import Any

from teiten.authoring.drafting.shop_client import ShopClient
from teiten.authoring.suggest.links import links_by
from teiten.errors import UnreadableError
from teiten.extract.auto import product
from teiten.extract.auto.variants import variants_on
from teiten.extract.structured.offers import ANYONE
from teiten.page.document import Page

# Links to variants' pages stand under a heading that says so, or are named after the product.
_LINKS = (
    "//h1/..//*[self::h2 or self::h3][starts-with(normalize-space(), 'Variant')]/following-sibling::a",
    "//h1/..//a[starts-with(normalize-space(), concat(normalize-space(//h1), ' - '))]",
)


def variants_rule(samples: Sequence[Page], visit: ShopClient) -> tuple[Any, list[Page]]:
    """What to write for `variants`, and the samples, with a variant's page in place of its product's.

    Few products may have variants, so `auto` is written even if no sample does.
    """
    for rule in () if any(map(_has_variants, samples)) else ({"xpath": path} for path in _LINKS):
        own = [next(visit.items(links_by(rule, page)[:1]), page) for page in samples]
        if any(page not in samples and product(page)["price"] for page in own):
            return {"pages": rule}, own
    return "auto", list(samples)


def _has_variants(page: Page) -> bool:
    try:
        return bool(variants_on(page, ANYONE))
    except UnreadableError:  # there are too many
        return True
