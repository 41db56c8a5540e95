"""Where there is no model number to go by, a word on each side that the other lacks makes two products."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Indel

from teiten.market.matching.description import Description
from teiten.market.matching.text import UNSPACED, normal
from teiten.market.matching.traits import without_traits

_WORD = re.compile(rf"[{UNSPACED}]+|[^\W\d_{UNSPACED}]{{2,}}|(?<![a-z\d.])\d+(?![a-z\d.])")
_SMALL_KANA = str.maketrans("ァィゥェォッャュョ", "アイウエオツヤユヨ", "ー")
_SAY_NOTHING = frozenset(
    "the and of in with for to by from size colour color pack set new original genuine official edition".split()  # noqa: SIM905
)
_ENDINGS = re.compile("(?:入リ?|用|味|各|計|ノ|色)$")


def telling_words(one: Description, other: Description) -> str:
    """Empty unless both have some."""
    ours, theirs = (list(_lacking(first, second)) for first, second in ((one, other), (other, one)))
    return f"{' '.join(ours[:3])} and {' '.join(theirs[:3])}" if ours and theirs else ""


def _lacking(item: Description, beside: Description) -> Iterator[str]:
    said = normal(f"{beside.item.title or ''} {beside.item.variant or ''} {beside.item.brand or ''}")
    words = _WORD.findall(said)
    joined, brand = "".join(words).translate(_SMALL_KANA), normal(item.item.brand or "")
    for word in _WORD.findall(without_traits(normal(item.item.title or ""))):
        if word in _SAY_NOTHING or word in brand:
            continue
        if re.match(f"[{UNSPACED}]", word):
            yield from _not_within(word.translate(_SMALL_KANA), joined)
        elif not (word in words or _is_within(word, joined, words)):
            yield word


def _is_within(word: str, joined: str, words: list[str]) -> bool:
    """Written as one with another, as a plural, or in the American way."""
    alike = (word[:3] == other[:3] and Indel.normalized_similarity(word, other) >= 0.8 for other in words)
    return len(word) > 3 and word.isalpha() and (word in joined or any(alike))


def _not_within(word: str, text: str) -> Iterator[str]:
    """A script with no spaces is compared two signs at a time."""
    shared = {at + step for at in range(len(word) - 1) if word[at : at + 2] in text for step in (0, 1)}
    rest = "".join(" " if at in shared or (len(word) == 1 and word in text) else sign for at, sign in enumerate(word))
    parts = (_ENDINGS.sub("", part) for part in rest.split())
    return (part for part in parts if len(part) > 1 or part >= "\u3400")
