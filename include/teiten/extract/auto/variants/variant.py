"""A variant as it is found with no rule, and what its sources share."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from teiten.extract.auto.view import VisiblePage
from teiten.extract.shown.names import is_aside
from teiten.page.document import Page
from teiten.page.markup import Element


@dataclass(frozen=True, slots=True)
class Variant:
    """`values` holds what is its own, by the names of an offer's fields. None there means that it has none."""

    name: str
    values: dict[str, Any] = field(default_factory=dict)
    surcharge: Decimal = Decimal(0)  # on the page's price and list price


def own_name(name: str, title: str) -> str:
    """What a variant's name adds to its product's title."""
    return name.removeprefix(title).strip(" -–—,/:") if title else name


def is_own(element: Element, page: Page) -> bool:
    return not (is_aside(element) or page.memo(VisiblePage).in_card(element))
