"""Model numbers that two items share, and ones that set them apart."""

from collections.abc import Callable
from itertools import accumulate
from math import sqrt
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq

from teiten.market.matching.description import Description
from teiten.market.matching.text import is_code, stem_of

BY_BARCODE, BY_MAKER, BY_MODEL, BY_TITLE = 3, 2, 1, 0
"""The grounds for a match."""


class Rarity(NamedTuple):
    """Of a term, in the two shops together."""

    weight: Callable[[str], float]
    items: Callable[[str], int]


class SharedCode(NamedTuple):
    strength: float = 0
    code: str = ""
    exact: bool = False

    @property
    def is_firm(self) -> bool:
        return self.exact and self.strength > 0.7


def shared_code(one: Description, other: Description, rarity: Rarity) -> SharedCode:
    """A short code, or one that many items have, may be a series' or a standard's."""
    found = [SharedCode()]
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
                found.append(SharedCode(strength * (0.4 if beside_the_point else 1), part, exact))
        joined = (one for one in first.hyphenated if len(one) > 5 and one in second.terms)
        found += [
            SharedCode(0.7, one, True) for one in joined if rarity.items(one) <= 3 and _is_written_whole(one, second)
        ]
    return max(found)


def _is_written_whole(word: str, item: Description) -> bool:
    return word not in item.hyphenated or item.chunks.split().count(word) > 1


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


def sibling_codes(one: Description, other: Description) -> str:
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


def _are_siblings(one: str, other: str) -> bool:
    return Indel.normalized_similarity(one, other) >= (0.5 if one[:2] == other[:2] else 0.7)
