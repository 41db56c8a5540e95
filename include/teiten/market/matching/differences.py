"""What two items differ in, that would make them two products."""

from collections.abc import Iterator

from teiten.market.matching.codes import BY_BARCODE, BY_MAKER, SharedCode
from teiten.market.matching.description import Description
from teiten.market.matching.text import normal
from teiten.market.matching.traits import CAPACITY, COLOUR, EDITION, FOR_A_DEVICE, KIND, PACK, SIZE, STATE, kinds_in


def differences(one: Description, other: Description, ground: int, code: SharedCode) -> Iterator[str]:
    """Shops give a multipack its single's barcode, and all sizes of a product one code."""
    coded, ratio = ground >= BY_MAKER or code.is_firm, price_ratio(one, other)
    for what in sorted(one.traits.keys() | other.traits.keys()):
        ours, theirs = one.traits.get(what, frozenset()), other.traits.get(what, frozenset())
        if what == PACK:
            unstated = (ours | theirs) == {1} or (coded and (ratio or 2) < 1.6)
            differs = ours != theirs and bool((ours and theirs) or not unstated)
        elif what == STATE:
            differs = ours != theirs
        elif what == KIND:
            differs = ground < BY_MAKER and _kinds_differ(one, other, code)
        elif what == EDITION:
            left_unsaid = code.strength >= 0.6 and (ours <= theirs or theirs <= ours)
            differs = ours != theirs and ground < BY_MAKER and not left_unsaid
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
        for word in (word for word in words if _numbers_differ(word, one, other)):
            yield f"the numbers differ ({word} {one.numbered[word]} and {other.numbered[word]})"
        if ratio and ratio > 3:
            yield "the prices are far apart"


def _kinds_differ(one: Description, other: Description, code: SharedCode) -> bool:
    """With one model number and one price, a title may just not say what the thing is."""
    ratio, (ours, theirs) = price_ratio(one, other), (item.traits.get(KIND, frozenset()) for item in (one, other))
    if (ratio or 2) > 1.5 and (_is_made_for(one, other, code) or _is_made_for(other, one, code)):
        return True
    if code.is_firm and not (one.is_for_another or other.is_for_another or ratio):
        ours, theirs = (kinds_in(normal(item.item.title or "")) for item in (one, other))
    alike = ratio < 2.5 if ratio else FOR_A_DEVICE.isdisjoint(ours | theirs)
    return not (ours & theirs or (code.strength >= 0.5 and alike))


def _is_made_for(item: Description, device: Description, code: SharedCode) -> bool:
    """As "HERO12 Black Battery" is: the device's name, and then a kind."""
    if not code.code or KIND in device.traits or device.is_for_another or code.code not in item.chunks.split():
        return False
    return bool(kinds_in(" ".join(item.chunks.partition(f" {code.code} ")[2].partition(" with ")[0].split()[-1:])))


def _numbers_differ(word: str, one: Description, other: Description) -> bool:
    ours, theirs = one.numbered[word], other.numbered[word]
    return ours.endswith("xl") != theirs.endswith("xl") or (ours not in other.terms and theirs not in one.terms)


def price_ratio(one: Description, other: Description) -> float | None:
    prices = one.item.price, other.item.price
    return max(prices) / min(prices) if all(prices) and one.item.currency == other.item.currency else None


def _is_same_variant(one: Description, other: Description) -> bool:
    figures = [{term for term in item.variant if term[0].isdecimal()} for item in (one, other)]
    if all(figures) and not (figures[0] <= other.terms or figures[1] <= one.terms):
        return False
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


def is_same_brand(one: Description, other: Description) -> bool | None:
    """None where that cannot be told, as when they are in two scripts."""
    sides = ((one.brand, other), (other.brand, one))
    if not (one.brand and other.brand):
        return any(brand and brand in item.chunks.replace(" ", "") for brand, item in sides) or None
    if any(brand in item.brand or item.chunks.replace(" ", "").startswith(brand) for brand, item in sides):
        return True
    return one.brand[:4] == other.brand[:4] or (None if one.brand.isascii() != other.brand.isascii() else False)
