"""A day's readings, with what only the whole day can tell: which page has each key, and which rules are broken."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from teiten.archive.parsed import decode_reading
from teiten.config.site import Site
from teiten.extract.keys import is_placeholder, label_of, name_of
from teiten.extract.shapes import shown
from teiten.keys import labelled_key
from teiten.large import LargeDict
from teiten.model import Item, Problem, Reading, digest, to_json

SOME, MOST = 0.05, 0.5
MANY_PRODUCTS = 5


class _Sighting(NamedTuple):
    """Of a key."""

    url: str
    name: int  # a hash of the product's name
    price: int  # of a row: a hash, or 0


class Readings:
    """A day's readings, in a temporary file: the winner of a key is known only at the end."""

    def __init__(self, spool: IO[bytes], site: Site, with_variants: Iterable[str]) -> None:
        """`with_variants` are the marks of the products that had some."""
        self._spool, self._site, self._with_variants = spool, site, set(with_variants)
        self._firsts = LargeDict[str, _Sighting](str, _Sighting)  # by the key's digest
        self._row_prices: dict[tuple[str, int, str], set[int]] = defaultdict(set)  # of rows that look like one
        self._repeated: dict[str, dict[int, str]] = {}  # for a key that comes again, each product's smallest address
        self._unlisted: set[str] = set()  # addresses that win only over each other
        self._placeholders: set[str] = set()
        self._variants, self._items, self._key_columns = False, 0, ""
        self._pages = self._replaced = 0  # with items, and that have stopped being their product's
        self._prices = [name for name, rule in site.item_fields.items() if rule.type == "price" and rule.required]
        self._priced, self._priceless = Counter[str](), Counter[str]()  # by field: items with it, and failures

    @property
    def shared(self) -> list[str]:
        """The keys that different products have, unless the rule for the key is broken."""
        repeated = {key for key in self._repeated if self._is_shared(key) and not self._is_on_most(key)}
        return sorted(self._placeholders | repeated)

    def add(self, reading: Reading) -> None:
        self._variants |= reading.variants
        self._key_columns = reading.key_columns or self._key_columns
        self._items += len(reading.items)
        self._pages += bool(reading.items)
        self._replaced += reading.replaced and not reading.removal
        if not reading.listed:
            self._unlisted.add(reading.url)
        for item in reading.items:
            first = self._firsts.setdefault(digest(item.key), seen := self._sighting(reading, item))
            if first is not seen:
                products = self._repeated.setdefault(item.key, {first.name: first.url})
                products[seen.name] = min(products.get(seen.name, reading.url), reading.url, key=self._rank)
                for one in (one for one in (first, seen) if one.price):
                    self._row_prices[self._lookalikes(item.key, one)].add(one.price)
            if is_placeholder(self._site, item.key):
                self._placeholders.add(item.key)
            self._priced.update(name for name in self._prices if item.fields.get(name) is not None)
        self._priceless.update(one.field for one in reading.problems if one.field in self._prices)
        self._spool.write(to_json(reading) + b"\n")

    def __iter__(self) -> Iterator[Reading]:
        """Each key comes once."""
        self._spool.seek(0)
        given, shared = set[str](), set(self.shared)
        for reading in map(decode_reading, self._spool):
            if reading.replaced and not reading.removal and self._replaced <= self._pages:  # or the shop is at fault
                reading.gone, reading.removal, reading.unread = True, "page replaced", False
            if reading.unpriced:
                self._without_unpriced(reading)
            if (self._repeated or shared) and reading.items:
                reading.items = [one for item in reading.items if (one := self._keyed(reading, item, shared, given))]
                if not (reading.items or reading.unread or self._site.has_rows):
                    reading.removal = "left its page"
            if reading.plain and not self._variants:
                self._without_bare_products(reading)
            yield reading

    def _without_unpriced(self, reading: Reading) -> None:
        """A sold-out page may show no price. But if the rule fails elsewhere, it is the rule that does not find it."""
        for key, name in reading.unpriced:
            failing = self._priceless[name] / max(self._priceless[name] + self._priced[name], 1)
            if failing > MOST or (reading.shows_price and (failing >= SOME or not self._priced[name])):
                self._fail(reading, {key}, Problem("parse", "its rule finds nothing, here and on other pages", name))

    def _without_bare_products(self, reading: Reading) -> None:
        """A rule that finds variants on no page is broken, and their product must not take their place."""
        marks = {key: digest(key) if self._site.lists_hold_rows else reading.url for key in reading.plain}
        bare = {key for key, mark in marks.items() if mark in self._with_variants}
        self._fail(reading, bare, Problem("parse", "its rule finds none on any page", "variants"))

    def _fail(self, reading: Reading, keys: set[str], problem: Problem) -> None:
        if failed := [item.key for item in reading.items if item.key in keys]:
            reading.items = [item for item in reading.items if item.key not in keys]
            reading.problems += [problem] * len(failed)
            reading.failed_rows += len(failed) * bool(self._site.has_rows)
            reading.unread_keys += failed
            reading.unread, reading.source = True, ""

    def _keyed(self, reading: Reading, item: Item, shared: set[str], given: set[str]) -> Item | None:
        """One product at several addresses loads from the smallest. Different ones each get a label."""
        products = self._repeated.get(item.key, {})
        if not (products or item.key in shared):
            return item
        reading.source = ""
        if self._is_on_most(item.key):
            reading.problems.append(
                Problem("invalid", f'{self._where(item)}most products have the key "{shown(item.key)}"')
            )
            reading.unread = True
            return None
        if len(self._row_prices.get(self._lookalikes(item.key, self._sighting(reading, item)), ())) > 1:
            said = f'{self._where(item)}rows with different prices have the key "{shown(item.key)}" and the name'
            name = name_of(self._site, item.fields)
            reading.problems.append(Problem("invalid", f'{said} "{name}"; add a field that tells them apart to key'))
            reading.unread_keys += [item.key, labelled_key(item.key, name)]
            reading.unread, reading.failed_rows = reading.unread or not item.row, reading.failed_rows + 1
            return None
        first, key = min(products.values(), key=self._rank, default=reading.url), item.key
        if key in shared:
            key = labelled_key(key, label_of(self._site, reading.url, item.fields))
        winner = products.get(self._name(item), reading.url) if key != item.key else first
        by_address = item.key in self._placeholders and not (self._site.has_rows or self._site.dated)
        wins = (by_address or winner == reading.url) and key not in given
        if item.row and (products or not wins):
            fate = "its key gets an ending of its own" if wins else "the first of them counts"
            said = f'{self._where(item)}other rows have the key "{shown(item.key)}" too, so {fate}'
            reading.problems += [Problem("invalid", said)] * (key != item.key or not wins)
        elif reading.listed and not (wins and first == reading.url):  # otherwise the item has moved from this address
            said = f"is also that of {first}, so it gets an ending of its own" if wins else f"is taken from {winner}"
            reading.problems.append(Problem("invalid", f'the key "{shown(item.key)}" {said}'))
        given.update([key] * wins)
        return Item(key, item.fields) if wins else None

    def _where(self, item: Item) -> str:
        return f"row {item.row:,}: {self._key_columns}: " if item.row else ""

    def _sighting(self, reading: Reading, item: Item) -> _Sighting:
        price = item.fields.get("price") if self._site.has_rows else None
        return _Sighting(reading.url, self._name(item), hash(shown(price)) if price else 0)

    def _lookalikes(self, key: str, one: _Sighting) -> tuple[str, int, str]:
        """A real key on two pages is one product, whose price may have changed between the two requests."""
        return key, one.name, "" if is_placeholder(self._site, key) else one.url

    def _name(self, item: Item) -> int:
        return hash(name_of(self._site, item.fields)) if self._site.key else 0

    def _rank(self, url: str) -> tuple[bool, str]:
        return url in self._unlisted, url

    def _is_shared(self, key: str) -> bool:
        urls = self._repeated[key].values()
        return len(urls if self._site.has_rows else set(urls)) > 1

    def _is_on_most(self, key: str) -> bool:
        return (
            len(self._repeated.get(key, ())) > max(MOST * self._items, MANY_PRODUCTS) and key not in self._placeholders
        )
