"""Which of a feed's columns a name means."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from ruamel.yaml import YAML

from teiten.extract.types.currency import SIGN
from teiten.extract.types.number import plain
from teiten.extract.words import BUNDLED

PRICES = ("price", "sale_price", "regular_price", "list_price")
_PREFIX = re.compile(r"(?:^|(?<=\.))[A-Za-z]\w{0,11}:(?=\w)")
_LAST_WORD = re.compile(r"(.+?)(?: in)?[ _(\[/]+([^\s_()\[\]]{1,4})[\s()\[\],]*")
_OF_A_SALE = re.compile(r"(?<![a-z])(?:sale(?!s)|special|promo|angebot|aktion|sonderpreis)|セール|特価", re.I)
_ENDS = {
    meaning: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])|{japanese}", re.I)
    for meaning, words, japanese in (
        ("sale_from", "starts?|from|begins?|beginnt?|von|ab", "開始"),
        ("sale_until", "ends?|until|to|endet?|bis", "終了"),
        ("sale_dates", "dates?|period|zeitraum", "期間"),
    )
}


class Column(NamedTuple):
    """A column, with what its name says of an amount."""

    name: str  # as it is written
    sign: str = ""
    untaxed: bool = False
    taxed: bool = False
    rank: int = 0  # among the usual names for its meaning


@lru_cache(4096)
def folded(name: str) -> str:
    return re.sub(r"[\W_]", "", plain(name).casefold())


@cache
def _usual_names() -> dict[str, dict[str, int]]:
    """For each name, its rank by meaning."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for meaning, names in YAML(typ="safe").load((files(__package__) / "columns.yaml").read_text("utf-8")).items():
        for rank, name in enumerate(names):
            found[folded(name)].setdefault(meaning, rank)
    return dict(found)


@lru_cache(4096)
def meanings_of(name: str) -> dict[str, Column]:
    if len(name) > 100:
        return {}
    bare, usual = _PREFIX.sub("", name), _usual_names()
    column, rest = _of_an_amount(name)
    if ranks := usual.get(folded(bare)):
        column = Column(name, column.sign * (not column.sign.isalpha()))
        foreign = bare != name and not name.startswith("g:")  # media:title gives way to title
        return {meaning: column._replace(rank=2 * rank + foreign) for meaning, rank in ranks.items()}
    if _OF_A_SALE.search(name) and (end := next((one for one in _ENDS if _ENDS[one].search(name)), None)):
        return {end: Column(name)}
    ranks = usual.get(folded(rest)) or ({"price": 0} if not folded(rest) and (column.taxed or column.untaxed) else {})
    return {meaning: column._replace(rank=2 * rank) for meaning, rank in ranks.items() if meaning in PRICES}


@lru_cache(4096)
def _of_an_amount(name: str) -> tuple[Column, str]:
    """Also gives what is left of the name, as of "Preis netto (EUR)"."""
    text, sign = plain(name).replace("_", " ").lower(), ""
    text, untaxed = re.subn(
        rf"(?:{BUNDLED.anywhere('without_tax')}|\bnet\b|\bht\b)き?", " ", text.replace("netto", " net ")
    )
    text, taxed = re.subn(
        rf"(?:{BUNDLED.anywhere('with_tax')}|\bgross\b|\bttc\b)み?", " ", text.replace("brutto", " gross ")
    )
    if found := _LAST_WORD.fullmatch(text.strip()):
        sign = next((one for one in (found[2].upper(), found[2]) if SIGN.fullmatch(one)), "")
        text = found[1] if sign else text
    return Column(name, sign, bool(untaxed), bool(taxed and not untaxed)), text


class Columns:
    """Those of one row. All rows of a table have the same."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_name: dict[str, list[Column]] = defaultdict(list)
        self._by_meaning: dict[str, list[Column]] = defaultdict(list)
        names = list(names)
        for name in names:
            for meaning, column in meanings_of(name).items():
                self._by_meaning[meaning].append(column)
            self._by_name[folded(name)].append(_of_an_amount(name[:100])[0]._replace(name=name))
        exact = set(self._by_name)
        for name in (name for name in names if folded(_PREFIX.sub("", name)) not in exact):
            self._by_name[folded(_PREFIX.sub("", name))].append(Column(name))
        for columns in self._by_meaning.values():
            columns.sort(key=lambda one: (one.untaxed, one.rank, not one.taxed))

    def named(self, name: str) -> list[Column]:
        """One that is written just so, before those that are written nearly so."""
        found = self._by_name.get(folded(name), [])
        return [one for one in found if one.name.strip() == name] or found

    def usual(self, meaning: str) -> list[Column]:
        return self._by_meaning.get(meaning, [])


columns_of = lru_cache(512)(Columns)
