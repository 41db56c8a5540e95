"""How surely two items are one product, and why."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from math import sqrt
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq, Levenshtein

from teiten.market.matching.description import Description, barcode_of
from teiten.market.matching.text import is_code, normal, stem_of
from teiten.market.matching.traits import CAPACITY, COLOUR, COLOURS, EDITION, FOR_A_DEVICE, KIND, PACK, SIZE, STATE

BY_BARCODE, BY_MAKER, BY_MODEL, BY_TITLE = 3, 2, 1, 0
MOST = 2.0


class Likeness(NamedTuple):
    points: float  # up to 1 for the titles, and up to 1 more for the codes
    ground: int
    doubt: str  # what keeps it from being used unseen
    reason: str


class Rarity(NamedTuple):
    """Of a term, in the two shops together."""

    weight: Callable[[str], float]
    items: Callable[[str], int]


class _SharedCode(NamedTuple):
    strength: float = 0
    code: str = ""
    exact: bool = False

    @property
    def is_firm(self) -> bool:
        return self.exact and self.strength > 0.7


def likeness(one: Description, other: Description, rarity: Rarity) -> Likeness:
    alike, code = _titles_alike(one, other, rarity), _shared_code(one, other, rarity)
    barcodes = barcode_of(one.item), barcode_of(other.item)
    same_brand = _is_same_brand(one, other)
    if barcodes[0] and barcodes[0] == barcodes[1]:
        ground, points, reason = BY_BARCODE, 1.8 + alike / 5, f"the same barcode, {one.item.gtin}"
    elif same_brand and (one.mpn == other.mpn != "" or (code.is_firm and code.code in (one.mpn, other.mpn))):
        ground, points, reason = BY_MAKER, alike + 0.8, f"the same brand and maker's code, {code.code or one.mpn}"
    elif code.strength >= 0.5:
        said = f"{'the same' if code.exact else 'a like'} model number, {code.code}, and titles {alike:.0%} alike"
        ground, points, reason = BY_MODEL, alike + 0.7 * code.strength, said
    else:
        ground, points, reason = BY_TITLE, alike + 0.7 * code.strength, f"titles {alike:.0%} alike"
    doubts = list(_differences(one, other, ground, code))
    points -= 0.2 * (ground == BY_TITLE and bool(one.mpn or other.mpn))
    if all(barcodes) and ground != BY_BARCODE:
        doubts.insert(0, "the barcodes differ")
    if same_brand is False and ground < BY_BARCODE and not (code.exact and code.strength > 0.9 and alike > 0.3):
        doubts.append("the brands differ")
    settled = code.is_firm and code.code in (one.longest_code, other.longest_code)
    if ground < BY_MAKER and not settled and (pair := _sibling_codes(one, other)):
        doubts.append(f"the model numbers differ ({pair})")
    points += 0.08 * (COLOUR in one.traits and one.traits[COLOUR] == other.traits.get(COLOUR) and ground < BY_BARCODE)
    points += 0.06 * (ground < BY_MAKER and (_price_ratio(one, other) or 2) < 1.35)
    points -= 0.2 * min(len(doubts), 2)
    if ground == BY_TITLE and alike > 0.3 and not doubts and (pair := _word_for_word(one, other)):
        doubts.append(f"a word differs ({pair})")
    return Likeness(points, ground, "; ".join(doubts), reason)


def _titles_alike(one: Description, other: Description, rarity: Rarity) -> float:
    """One shop's title often says all that the other's does, and more."""
    shared, ours, theirs = (
        sum(map(rarity.weight, terms)) for terms in (one.terms & other.terms, _told(one, other), _told(other, one))
    )
    return (shared / sqrt(ours * theirs) + shared / min(ours, theirs)) / 2 if shared else 0


def _told(item: Description, beside: Description) -> frozenset[str]:
    """A model number in the title says nothing against an item that has none."""
    return item.terms if beside.codes or item.mpn else item.terms - (item.of_codes - beside.terms)


def _shared_code(one: Description, other: Description, rarity: Rarity) -> _SharedCode:
    """A short code, or one that many items have, may be a series' or a standard's."""
    found = [_SharedCode()]
    for first, second in ((one, other), (other, one)):
        for code in first.codes:
            spelt = _spelt(code, second.chunks) if _may_own(second, code, first) else ""
            exact = code in second.codes or spelt == code
            part = code if exact or any(_is_part(code, whole) for whole in second.codes) else spelt
            if exact or (is_code(part) and _is_part(part, code)):
                strength = min(len(part) / (5 if part == first.mpn else 6), 1) * (1 if exact else 0.7)
                strength *= min(1, sqrt(4 / max(rarity.items(part), 1)))
                stated = [mpn for mpn in (one.mpn, other.mpn) if mpn]
                beside_the_point = len(stated) == 2 and not any(part in mpn for mpn in stated)
                found.append(_SharedCode(strength * (0.4 if beside_the_point else 1), part, exact))
        joined = (one for one in first.hyphenated - second.hyphenated if len(one) > 5 and one in second.terms)
        found += [_SharedCode(0.7, one, True) for one in joined if rarity.items(one) <= 3]
    return max(found)


def _may_own(item: Description, code: str, other: Description) -> bool:
    return not item.is_for_another or other.is_for_another or f" {code} " not in item.chunks


def _spelt(code: str, chunks: str) -> str:
    """The longest beginning of it that some of them in a row make up."""
    if code[:4] not in chunks.replace(" ", ""):
        return ""
    words = chunks.split()
    rows = (accumulate(words[at : at + 6]) for at, word in enumerate(words) if code.startswith(word))
    return max((joined for row in rows for joined in row if code.startswith(joined)), key=len, default="")


def _is_part(code: str, whole: str) -> bool:
    """Shops add a maker's letters in front and a colour's behind, or shorten them. A digit makes another model."""
    if len(code) < 4:
        return False
    if (at := whole.find(code)) < 0:
        stem = stem_of(code)
        return bool(stem) and stem == stem_of(whole) and LCSseq.similarity(code, whole) == len(code)
    edges = (whole[at - 1 : at] + code[0], code[-1] + whole[at + len(code) : at + len(code) + 1])
    return not any(len(edge) == 2 and edge.isdecimal() for edge in edges)


def _sibling_codes(one: Description, other: Description) -> str:
    def alone(item: Description, beside: Description) -> list[str]:
        flat = beside.chunks.replace(" ", "")
        return [
            code
            for code in sorted(item.codes)
            if not (
                _is_part(code, flat) or f" {code} " in beside.chunks or any(_is_part(c, code) for c in beside.codes)
            )
        ]

    theirs = alone(other, one)
    pairs = ((ours, code) for ours in alone(one, other) for code in theirs)
    return next((f"{a} and {b}" for a, b in pairs if _are_siblings(a, b)), "")


def _word_for_word(one: Description, other: Description) -> str:
    """Titles of one pattern with another word in one place, as two flavours have. Japanese has no spaces to go by."""
    first, second = (normal(item.item.title or "") for item in (one, other))
    sides = [re.findall(r"[a-z]+|\d+|[^\W\x00-\x7f]", text) for text in (first, second)]
    edits = [edit for edit in Levenshtein.opcodes(*sides) if edit.tag == "replace"]
    most = 3 if first.isascii() and second.isascii() else 6
    if len(edits) != 1 or Levenshtein.distance(*sides) > min(most, min(map(len, sides)) / 2):
        return ""
    (edit,) = edits
    ours, theirs = sides[0][edit.src_start : edit.src_end], sides[1][edit.dest_start : edit.dest_end]
    said = [(" " if words[0].isascii() else "").join(words) for words in (ours, theirs)]
    elsewhere = (
        said[0] in second or said[1] in first or any(word in one.of_codes | other.of_codes for word in (*ours, *theirs))
    )
    alike = Indel.normalized_similarity(*said) > 0.7 or COLOURS.named_in(said[0]) & COLOURS.named_in(said[1])
    return "" if elsewhere or alike else " and ".join(said)


def _are_siblings(one: str, other: str) -> bool:
    return Indel.normalized_similarity(one, other) >= (0.5 if one[:2] == other[:2] else 0.7)


def _is_same_brand(one: Description, other: Description) -> bool | None:
    """None where that cannot be told, as when they are in two scripts."""
    sides = ((one.brand, other), (other.brand, one))
    if not (one.brand and other.brand):
        return any(brand and brand in item.chunks.replace(" ", "") for brand, item in sides) or None
    if any(brand in item.brand or item.chunks.replace(" ", "").startswith(brand) for brand, item in sides):
        return True
    return one.brand[:4] == other.brand[:4] or (None if one.brand.isascii() != other.brand.isascii() else False)


def _differences(one: Description, other: Description, ground: int, code: _SharedCode) -> Iterator[str]:
    """Shops give a multipack its single's barcode, and all sizes of a product one code."""
    coded = ground >= BY_MAKER or code.is_firm
    ratio = _price_ratio(one, other)
    for what in sorted(one.traits.keys() | other.traits.keys()):
        ours, theirs = one.traits.get(what, frozenset()), other.traits.get(what, frozenset())
        if what == PACK:
            differs = (
                ours != theirs if ours and theirs else (ours | theirs) != {1} and not (coded and (ratio or 2) < 1.6)
            )
        elif what == STATE:
            differs = ours != theirs
        elif what == KIND:
            alike = ratio < 2.5 if ratio else FOR_A_DEVICE.isdisjoint(ours | theirs)
            differs = not (ours & theirs) and ground < BY_MAKER and not (code.strength >= 0.5 and alike)
        elif what == EDITION:
            differs = (
                ours != theirs and ground < BY_MAKER and (code.strength < 0.5 or not (ours <= theirs or theirs <= ours))
            )
        else:
            differs = bool(ours and theirs) and not any(_is_near(a, b) for a in ours for b in theirs)
            firm = ground >= (BY_BARCODE if what in (COLOUR, SIZE, CAPACITY) else BY_MAKER)
            differs = differs and (not firm or bool(one.variant or other.variant))
        if differs:
            yield f"the {what} differs ({_said(ours)} and {_said(theirs)})"
    if one.variant and other.variant and ground < BY_BARCODE and not _is_same_variant(one, other):
        yield "the variants differ"
    if not coded:
        words = (word for word in one.numbered if other.numbered.get(word, one.numbered[word]) != one.numbered[word])
        for word in (w for w in words if one.numbered[w] not in other.terms and other.numbered[w] not in one.terms):
            yield f"the numbers differ ({word} {one.numbered[word]} and {other.numbered[word]})"
        if ratio and ratio > 3:
            yield "the prices are far apart"


def _price_ratio(one: Description, other: Description) -> float | None:
    prices = one.item.price, other.item.price
    return max(prices) / min(prices) if all(prices) and one.item.currency == other.item.currency else None


def _is_same_variant(one: Description, other: Description) -> bool:
    if one.variant <= other.terms or other.variant <= one.terms:
        return True
    named = [{what: values for what, values in item.traits.items() if what != KIND} for item in (one, other)]
    return COLOUR in named[0] and named[0] == named[1]  # in other words, or in another language


def _is_near(one: str | float, other: str | float) -> bool:
    """A screen of 21.5 inches is also sold as 22, and 1,024 GB as 1 TB."""
    if isinstance(one, str) or isinstance(other, str):
        return one == other
    low, high = sorted((one, other))
    return high in (low, round(low * 1.024, 3)) or (high - low < 1 < low / 10 and (low % 1 == 0) != (high % 1 == 0))


def _said(values: frozenset[str | float]) -> str:
    return "/".join(sorted(one if isinstance(one, str) else f"{one:g}" for one in values)) or "none"
