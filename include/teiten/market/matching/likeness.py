"""How surely two items are one product, and why."""

from math import sqrt
from typing import NamedTuple

from teiten.market.matching.codes import BY_BARCODE, BY_MAKER, BY_MODEL, BY_TITLE, Rarity, shared_code, sibling_codes
from teiten.market.matching.description import Description, barcode_of
from teiten.market.matching.differences import differences, is_same_brand, price_ratio
from teiten.market.matching.traits import COLOUR
from teiten.market.matching.wording import telling_words

MOST = 2.0


class Likeness(NamedTuple):
    points: float  # up to 1 for the titles, and up to 1 more for the codes
    ground: int
    doubt: str  # what keeps it from being used unseen
    reason: str


def likeness(one: Description, other: Description, rarity: Rarity) -> Likeness:
    alike, code = _titles_alike(one, other, rarity), shared_code(one, other, rarity)
    barcodes = barcode_of(one.item), barcode_of(other.item)
    same_brand = is_same_brand(one, other)
    if barcodes[0] and barcodes[0] == barcodes[1]:
        ground, points, reason = BY_BARCODE, 1.8 + alike / 5, f"the same barcode, {one.item.gtin}"
    elif same_brand and (one.mpn == other.mpn != "" or (code.is_firm and code.code in (one.mpn, other.mpn))):
        ground, points, reason = BY_MAKER, alike + 0.8, f"the same brand and maker's code, {code.code or one.mpn}"
    elif code.strength >= 0.5:
        said = f"{'the same' if code.exact else 'a like'} model number, {code.code}, and titles {alike:.0%} alike"
        ground, points, reason = BY_MODEL, alike + 0.7 * code.strength, said
    else:
        ground, points, reason = BY_TITLE, alike + 0.7 * code.strength, f"titles {alike:.0%} alike"
    doubts = list(differences(one, other, ground, code))
    points -= 0.2 * (ground == BY_TITLE and bool(one.mpn or other.mpn))
    if all(barcodes) and ground != BY_BARCODE:
        doubts.insert(0, "the barcodes differ")
    if same_brand is False and ground < BY_BARCODE and not (code.exact and code.strength > 0.9 and alike > 0.3):
        doubts.append("the brands differ")
    settled = code.is_firm and code.code in (one.longest_code, other.longest_code)
    if ground < BY_MAKER and not settled and (pair := sibling_codes(one, other)):
        doubts.append(f"the model numbers differ ({pair})")
    points += 0.08 * (COLOUR in one.traits and one.traits[COLOUR] == other.traits.get(COLOUR) and ground < BY_BARCODE)
    points += 0.06 * (ground < BY_MAKER and (price_ratio(one, other) or 2) < 1.35)
    points -= 0.2 * min(len(doubts), 2)
    by_words = ground < BY_MAKER and len(code.code) < 5 and not (one.has_model_number or other.has_model_number)
    if by_words and alike > 0.3 and not doubts and (pair := telling_words(one, other)):
        doubts.append(f"the words differ ({pair})")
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
