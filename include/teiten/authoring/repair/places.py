"""Where a site's rules look on the sampled pages, and which item of the good day each of those places is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from lxml import etree

from teiten.authoring.preview.sample_pages import SamplePage
from teiten.authoring.repair.sampling import GOOD_DAY_PAGES, PAGES, RepairSample
from teiten.authoring.suggest.repair.expected import FEW, ExpectedValue, undisputed
from teiten.authoring.suggest.repair.fields import EarlierPages
from teiten.authoring.suggest.repair.rows import RowsCase, recognised
from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.hints import Hints
from teiten.extract.links import follow_links
from teiten.extract.reader import ItemReader
from teiten.extract.rows import Rows
from teiten.extract.scope import RuleScope
from teiten.extract.witness import agrees, second_reading, witnessed
from teiten.keys import product_key
from teiten.model import Fields, to_json
from teiten.page.document import Page
from teiten.page.markup import Element

WITNESSED, TO_TRUST = 60, 20  # pages
_OF_AN_OFFER = ("price", "list_price", "in_stock", "sku", "gtin", "mpn", "image", "url")
Product = dict[str, Fields]
"""Its variants by their keys, or itself alone."""


@dataclass(frozen=True)
class Place:
    """A page or one of its rows, and the reply to its `follow`."""

    url: str
    scopes: dict[str, RuleScope]
    key: str
    values: Fields  # by the present rules


class Places:
    """By the rules of `site`, which may be the sample's with some of them mended."""

    def __init__(self, sample: RepairSample, site: Site, dated: bool = False) -> None:
        self.sample, self.site, self._dated = sample, site, dated

    @cached_property
    def pairs(self) -> list[tuple[Place, Product]]:
        """By address; or else by key; or else, for rows, by the values that they show."""
        site, known = self.site, self.sample.known
        places = list(islice(_places(site, self.sample.pages), PAGES))
        if not (site.rows or site.dated) and (found := [(one, known[one.url]) for one in places if one.url in known]):
            return found
        found = [(one, self._products[one.key]) for one in places if one.key in self._products]
        if site.rows and 2 * len(found) < len(places):
            products = {key: next(iter(one.values())) for key, one in self._products.items()}
            keys = recognised([one.scopes["page"] for one in places], products, self.telling)
            shown = [(one, self._products[key]) for one, key in zip(places, keys, strict=True) if key]
            return max(found, shown, key=len)
        return found

    @cached_property
    def past(self) -> list[Place]:
        days = defaultdict(list)
        for one in self.sample.past_pages:
            days[one.day].append(one)
        return [place for pages in days.values() for place in islice(_places(self.site, pages), GOOD_DAY_PAGES)]

    @property
    def telling(self) -> list[str]:
        return list(dict.fromkeys([*self.site.key, "sku", "title"]))

    def earlier(self, scopes: Iterable[RuleScope]) -> EarlierPages:
        return EarlierPages(list(scopes), self.sample.good_day, self._dated)

    def past_of(self, source: str) -> EarlierPages:
        return self.earlier(place.scopes[source] for place in self.past if source in place.scopes)

    def knowns(self, name: str) -> list[ExpectedValue]:
        source, found = self.site.fields[name].from_, list[ExpectedValue]()
        hints, room = Hints.of(self.site), WITNESSED * self._may_witness(name)
        for place, product in self.pairs:
            fields = self._of_the_product(product)
            # A list price goes with its price: when a sale has ended, it is what is paid.
            repriced = name == "list_price" and place.values.get("price") != fields.get("price")
            if name in fields and not repriced and (scope := place.scopes.get(source)):
                sold_out, second = any(self._is_sold_out(one) for one in (place.values, fields)), None
                shown = self.sample.own_pages.get(fields.get("url", "")) if self.site.rows else scope.page
                if shown and (room := room - 1) >= 0:
                    second = undisputed(second_reading(shown, hints, self.sample.day), shown, name, hints)
                found.append(ExpectedValue(place.url, scope, alone(scope), fields[name], sold_out, second=second))
        return found

    def row_cases(self) -> list[RowsCase]:
        pages, known = [one for one in self.sample.pages if one.page], self.sample.known
        same = [(one, self._by_product(known[one.url])) for one in pages if one.url in known]
        return [
            RowsCase(whole(one), {key: next(iter(some.values())) for key, some in products.items()})
            for one, products in same
        ]

    def variant_cases(self) -> list[RowsCase]:
        assert self.site.variants
        source = self.site.variants.from_
        return [
            RowsCase(one.scopes[source], known)
            for one, known in self.pairs
            if self.has_variants(known) and source in one.scopes
        ]

    def variant_knowns(self, name: str) -> list[ExpectedValue]:
        assert self.site.variants
        found = []
        for case in self.variant_cases():
            rows = self._variant_rows(case.scope)
            for row, key in zip(rows, recognised(rows, case.known, self.telling_variants), strict=True):
                if key and name in (fields := case.known[key]):
                    found.append(ExpectedValue(row.page.url, row, alone(row), fields[name], self._is_sold_out(fields)))
        return found[:PAGES]

    def past_variants(self) -> EarlierPages:
        assert self.site.variants
        return self.earlier(
            row for scope in self.past_of(self.site.variants.from_).scopes for row in self._variant_rows(scope)
        )

    @property
    def telling_variants(self) -> list[str]:
        return list(dict.fromkeys([*(self.site.variants.key if self.site.variants else ()), "variant", "sku"]))

    def _variant_rows(self, scope: RuleScope) -> list[RuleScope]:
        assert self.site.variants and self.site.variants.rows
        with suppress(UnreadableError):
            return Rows(self.site.variants.rows, in_row=scope.row is not None).of(scope)
        return []

    @cached_property
    def _products(self) -> dict[str, Product]:
        return self._by_product({key: one for items in self.sample.known.values() for key, one in items.items()})

    def _by_product(self, items: Product) -> dict[str, Product]:
        found: dict[str, Product] = defaultdict(dict)
        for key, fields in items.items():
            found[product_key(key, self.site.key_parts)][key] = fields
        return dict(found)

    def has_variants(self, keys: Iterable[str]) -> bool:
        return any(product_key(key, self.site.key_parts) != product_key(key, 0) for key in keys)

    def _of_the_product(self, product: Product) -> Fields:
        """Without what may have been a variant's own."""
        fields, variants = next(iter(product.values())), self.site.variants
        if not (variants and self.has_variants(product)):
            return fields
        theirs = {*variants.fields, *(() if variants.rows else _OF_AN_OFFER)} - {*self.site.key}
        return {name: value for name, value in fields.items() if name not in theirs}

    def _is_sold_out(self, fields: Fields) -> bool:
        return any(rule.type == "stock" and fields.get(name) is False for name, rule in self.site.item_fields.items())

    def _may_witness(self, name: str) -> bool:
        """It has to have agreed with the rule on the good day."""
        site, sample = self.site, self.sample
        if name not in witnessed(sample.site) or site.fields[name].from_ != "page":
            return False
        pages = [(one.page, [*sample.known.get(one.url, {}).values()]) for one in sample.good_pages if one.page]
        if site.rows:
            rows = [fields for items in sample.known.values() for fields in items.values()]
            pages = [
                (page, [one for one in rows if one.get("url") == url]) for url, page in sample.good_own_pages.items()
            ]
        if name == "title" and len(pages) < FEW:
            return all(
                any(one.get(name) == second_reading(page, Hints.of(site), sample.good_day).get(name) for one in items)
                for page, items in pages
            )
        said = [
            agrees(name, items, second_reading(page, Hints.of(site), sample.good_day))
            for page, items in pages[:TO_TRUST]
        ]
        return said.count(False) <= 0.1 * said.count(True) and (True in said or len(pages) >= FEW)


def whole(one: SamplePage) -> RuleScope:
    assert one.page
    return RuleScope(one.page, None, one.day, one.url)


def alone(scope: RuleScope) -> Page:
    if scope.row is None:
        return scope.page
    content = etree.tostring(scope.row, with_tail=False) if isinstance(scope.row, Element) else to_json(scope.row)
    return Page(scope.page.url, content, "text/xml" * scope.page.is_xml)


def _places(site: Site, sample_pages: Iterable[SamplePage]) -> Iterator[Place]:
    reader, follow = ItemReader(site.model_copy(update={"variants": None})), follow_links(site)
    rows = Rows(site.rows) if site.rows else None
    for one in sample_pages:
        if one.page is None or reader.is_gone(one.page, one.url, one.day):
            continue
        with suppress(UnreadableError):
            candidates = reader.candidates(one.page, one.url, one.day, one.followed)
            for scope, candidate in zip(rows.of(whole(one)) if rows else [whole(one)], candidates, strict=True):
                scopes = {"page": scope}
                request = follow.first(scope) if follow and not candidate.outage else None
                if request and (reply := one.followed(request)):
                    scopes["follow"] = RuleScope(reply, None, one.day)
                values = {name: outcome.value for name, outcome in candidate.outcomes.items()}
                yield Place(one.url, scopes, reader.key_of(candidate, one.url), values)
