"""Reads a product's variants: from rows on its page, from a page for each, or with no rule."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from teiten.config.rule import TYPES_BY_NAME
from teiten.config.site import Site
from teiten.extract.auto.variants import variants_on
from teiten.extract.auto.variants.variant import Variant, own_name
from teiten.extract.field import Field, FieldOutcome, Outcomes, outcomes_of
from teiten.extract.hints import Hints
from teiten.extract.links import variant_links
from teiten.extract.rows import Rows
from teiten.extract.scope import RuleScope
from teiten.extract.structured.offers import Buyer
from teiten.extract.validation import Validation
from teiten.model import Request
from teiten.page.document import Page

Followed = Callable[[Request], Page | None]
"""The reply to a `follow` request. None if the shop has no such page; UnreadableError if it could not be had."""
_OF_THE_OFFER = ("price", "list_price", "in_stock", "sku", "gtin", "mpn")


class VariantReader:
    """Gives each variant's values, with those that it inherits from its product."""

    def __init__(self, site: Site, of_the_page: Mapping[str, Field]) -> None:
        assert site.variants
        variants, self._of_the_page, self._hints = site.variants, of_the_page, Hints.of(site)
        self._from, self._key = variants.from_, site.key
        self._rows = Rows(variants.rows, in_row=bool(site.rows)) if variants.rows else None
        self._links = variant_links(site)
        self.fields = {
            name: Field(rule, name=name, in_row=bool(self._rows), hints=self._hints)
            for name, rule in variants.fields.items()
        }

    def read(self, own: Outcomes, scopes: dict[str, RuleScope], followed: Followed) -> Iterator[tuple[int, Outcomes]]:
        """Each with its number on the page."""
        if not (scope := scopes.get(self._from)):
            return
        if self._rows:
            for number, row in enumerate(self._rows.of(scope), 1):
                outcomes = outcomes_of(self.fields, {"page": row})
                if not all(outcome.missing or outcome.computed for outcome in outcomes.values()):
                    yield number, _inheriting(outcomes, own)
        elif self._links:
            for number, page in enumerate(map(followed, self._links.on(scope)), 1):
                if page:
                    yield number, self._on_its_page(RuleScope(page, None, scope.day), own)
        else:
            found = variants_on(scope.page, Buyer(scope.page.url, scope.day, self._hints, None, scope.page))
            yield from enumerate((self._found(variant, own) for variant in found), 1)

    def _on_its_page(self, scope: RuleScope, own: Outcomes) -> Outcomes:
        """A product's page shows the offer of one variant, or a range, so none inherits that."""
        rules = {name: one for name, one in self._of_the_page.items() if one.rule.from_ == "page"} | self.fields
        outcomes = outcomes_of(rules, {"page": scope})
        if "variant" in outcomes and outcomes["variant"].missing:
            title, whole = (_text(some, "title") for some in (own, outcomes))
            if name := own_name(whole, title) or _text(outcomes, "sku"):
                outcomes["variant"] = FieldOutcome(name, raw=whole)
        inherited = {name: one for name, one in own.items() if name not in _OF_THE_OFFER}
        return _inheriting(outcomes, inherited) | {name: own[name] for name in self._key}

    def _found(self, variant: Variant, own: Outcomes) -> Outcomes:
        values = dict(variant.values)
        for name in ("price", "list_price") if variant.surcharge else ():
            if name in own and isinstance(price := own[name].value, dict):
                values[name] = price | {"amount": price["amount"] + variant.surcharge}
        theirs = {name: self._checked(name, value, own) for name, value in values.items() if self._takes(name, own)}
        return own | theirs | {"variant": FieldOutcome(self.fields["variant"].respelt(variant.name), raw=variant.name)}

    def _takes(self, name: str, own: Outcomes) -> bool:
        """The product's key is the first part of its variants', so its fields stay the product's."""
        rule = self._of_the_page[name].rule if name in own and name not in self._key else None
        fitting = [TYPES_BY_NAME[name]] if name in TYPES_BY_NAME else ["text", "url", "gtin"]
        return bool(rule and not rule.many and rule.type in fitting)

    def _checked(self, name: str, value: Any, own: Outcomes) -> FieldOutcome:
        if value is None:
            return FieldOutcome(why="the variant has none of its own", missing=True)
        if isinstance(value, dict):  # the page's price says what a form's bare figure does not
            shown = own["price"].value if "price" in own and isinstance(own["price"].value, dict) else {}
            value = value | {"currency": value["currency"] or shown.get("currency") or self._hints.currency}
        value = self._of_the_page[name].respelt(value) if isinstance(value, str) else value
        fault = Validation(self._of_the_page[name].rule).fault(value)
        return FieldOutcome(why=fault, kind="invalid") if fault else FieldOutcome(value)


def _inheriting(outcomes: Outcomes, own: Outcomes) -> Outcomes:
    theirs = {name: one for name, one in outcomes.items() if not (one.missing and name in own)}
    prices = [some["price"].value for some in (own, theirs) if "price" in some and some["price"].value]
    if "list_price" in own and len(prices) == 2 and prices[0] != prices[1]:  # it was struck out beside the other price
        theirs.setdefault("list_price", FieldOutcome(why="the variant has none of its own", missing=True))
    return own | theirs


def _text(outcomes: Outcomes, name: str) -> str:
    return value if name in outcomes and isinstance(value := outcomes[name].value, str) else ""
