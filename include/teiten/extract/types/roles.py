"""Gives each amount in a text its role, by the words beside it."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from teiten.errors import UnreadableError
from teiten.extract.types.figures import Figure, is_range
from teiten.extract.types.number import value_of
from teiten.extract.words import BUNDLED, Vocabulary

ROLES = {
    "threshold": "an order's least value",
    "lowest": "the lowest price of 30 days",
    "bulk": "a bulk price",
    "instalment": "an instalment",
    "regular": "the regular price",
    "members": "a members' price",
    "used": "a used item's price",
    "add_on": "an add-on's price",
    "former": "an old or recommended price",
    "label": "the price",
    "per_unit": "a unit price",
    "paid": "the price",
    "discount": "a discount",
    "fee": "a fee or a tax",
    "option": "the price of an option that is not chosen",
}
"""Where phrases of two roles begin at one place, the earlier role has it. A `label` only says that it is a price."""
_REACH = 80
_WEAK = ("discount", "fee", "threshold", "used", "add_on")  # as a line above the amount, these are often buttons
_DIVIDER = re.compile(r"[)/|,;、→\n]")
_TIER = re.compile(r"(?<![\d.,])(\d+) ?(?:[-–~] ?\d+|\+)[^\d\n]{0,10}\s*\Z")
_ARROW = re.compile(r"[→⇒]|[-=]>")
_OTHERWISE = re.compile(r"[ ,;(]+(?:otherwise|else|sonst|ansonsten|sinon|altrimenti|anders)[ :]+")
Owner = Callable[[int, Figure, Figure], Figure | None]
"""Which of two amounts the markup puts the text at this position with, if either."""


class _Said(NamedTuple):
    """A phrase beside an amount."""

    role: str
    start: int
    end: int


class _Phrases:
    def __init__(self, words: Vocabulary) -> None:
        taxes = f"{words.anywhere('with_tax')}|{words.anywhere('without_tax')}"
        filler = rf"(?:[\s:.!】\]「【–-]|\([^()]*\)|{words.anywhere('filler')}|{words.before('paid')}|{taxes}){{0,10}}"
        ending = {"discount": r"(?![ :]*-?\d)", "fee": r"(?![ :]*\d)"}
        before, after = list[re.Pattern[str]](), list[re.Pattern[str]]()
        for source in (words.own, words) if words is not BUNDLED else (words,):
            groups = "|".join(f"(?P<{role}>{source.before(role)})" for role in ROLES)
            before.append(re.compile(rf"(?:{groups}){filler}\Z"))
            groups = "|".join(f"(?P<{role}>{source.after(role)}{ending.get(role, '')})" for role in ROLES)
            after.append(re.compile(rf"[ *]*(?:\((?:{taxes})\) ?)?\(?(?:{groups})"))
        self.with_tax, self.without_tax = words.pattern("with_tax"), words.pattern("without_tax")

        @lru_cache(maxsize=4096)
        def leading(text: str) -> _Said | None:
            if not (text.strip() and (found := next(filter(None, (one.search(text) for one in before)), None))):
                return None
            of_a_percentage = found.lastgroup == "discount" and text[: found.start()].rstrip(" de").endswith("%")
            of_a_number = found[0][0] == "+" and text[found.start() - 1 : found.start()].isdecimal()
            return None if of_a_percentage or of_a_number else _Said(str(found.lastgroup), found.start(), len(text))

        @lru_cache(maxsize=4096)
        def following(text: str) -> _Said | None:
            if not (found := next(filter(None, (one.match(text) for one in after)), None)):
                return None
            role = str(found.lastgroup)
            # In a script without spaces, one ends the phrase: "980円 クーポンあり" is no coupon of 980 yen.
            apart = role == "discount" and found.start(role) and "ぁ" <= found[role][0] < "가"
            return None if apart else _Said(role, found.start(role), found.end())

        self.leading, self.following = leading, following


@cache
def _phrases(words: Vocabulary) -> _Phrases:
    return _Phrases(words)


def role_in(label: str, words: Vocabulary) -> str:
    """That of an amount under this label, or "without_tax"; empty if it says nothing."""
    phrases, text = _phrases(words), label.lower()
    said = phrases.leading(text)
    if said and said.role not in ("label", "paid"):
        return said.role
    return "without_tax" if phrases.without_tax.search(text) else ""


def assign_roles(amounts: list[Figure], lower: str, words: Vocabulary, owner: Owner = lambda *_: None) -> None:
    """`lower` is their text in lower case. Its lines are apart, except that one can be the label of the next."""
    if not amounts or (len(amounts) == 1 and amounts[0].end - amounts[0].start == len(lower)):
        return
    phrases = _phrases(words)
    edges = [0, *(edge for one in amounts for edge in (one.start, one.end)), len(lower)]
    gaps = [lower[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    leads = [_leading(gap, phrases, first=not at) for at, gap in enumerate(gaps[:-1])]
    trails = [_following(gap, phrases, last=at == len(amounts)) for at, gap in enumerate(gaps) if at]
    labels_follow = trails[-1] is not None and leads[0] is None
    for at, (trail, lead) in enumerate(zip(trails, leads[1:], strict=False)):
        if trail and lead and lead.start < trail.end:  # the same words, which speak of one of the two
            gap = gaps[at + 1]
            begins_earlier = words.pattern("filler").sub("", gap[trail.start : lead.start]).strip()
            first, second = amounts[at : at + 2]
            known = owner(first.end + max(trail.start, lead.start), first, second)
            known = known or (_lower(first, second) if trail.role == lead.role == "members" else None)
            of_the_first = known is first if known else begins_earlier or labels_follow or gap.startswith("\n")
            of_the_first = of_the_first and not gap.rstrip().endswith(":")
            trails[at], leads[at + 1] = (trail, None) if of_the_first else (None, lead)
    for at, (amount, lead, trail) in enumerate(zip(amounts, leads, trails, strict=True)):
        roles = [one.role for one in (lead, trail) if one]
        amount.role = next((role for role in ROLES if role in roles and role not in ("label", "paid")), "paid")
        amount.said, amount.labelled = roles == ["paid"] or roles == ["paid", "label"], bool(lead)
        if amount.role != "paid":
            by_lead = lead is not None and lead.role == amount.role
            said = gaps[at][lead.start :] if lead and by_lead else gaps[at + 1][: trail.end if trail else 0]
            amount.words, amount.words_at = said.strip(), edges[2 * at] + lead.start if lead and by_lead else amount.end
        beside = gaps[at].rpartition("\n")[2]
        amount.bracketed = beside.rfind("(") > beside.rfind(")")
        amount.joined = bool(at) and not gaps[at].strip()
        amount.ends_range = bool(at) and len(gaps[at]) < 20 and is_range(gaps[at], words)
        if re.search(r"(?:^|[ (:])-\Z", beside) and not amount.ends_range:
            amount.role = "discount"
    _from_neighbours(amounts, gaps, words)
    _note_tiers(amounts, gaps)
    _note_tax(amounts, gaps, phrases)


def _lower(first: Figure, second: Figure) -> Figure | None:
    with suppress(UnreadableError):
        return min(first, second, key=lambda one: value_of(one.digits, None, lone_point_groups=True))
    return None


def _leading(gap: str, phrases: _Phrases, first: bool) -> _Said | None:
    above, newline, beside = gap.rpartition("\n")
    if beside.strip() or not newline or not (first or "\n" in above):
        text = beside[-_REACH:]
        return (said := phrases.leading(text)) and _Said(said.role, len(gap) - len(text) + said.start, len(gap))
    line = above.rpartition("\n")[2]
    if len(line) > _REACH or not (said := phrases.leading(line)):
        return None
    pointed = line.endswith(":") or line[said.start] >= "ぁ"
    whole = said.start <= 1 and said.role not in _WEAK
    if whole or line.endswith(":") or (pointed and len(line) < 12) or said.role == "label":
        return _Said(said.role, len(above) - len(line) + said.start, len(gap))
    return None


def _following(gap: str, phrases: _Phrases, last: bool) -> _Said | None:
    beside, _, below = gap.partition("\n")
    if beside.strip():
        return phrases.following(beside[:_REACH])
    line, more, _ = below.partition("\n")
    said = phrases.following(line) if (more or last) and 0 < len(line) < 30 else None
    if said and said.role in ("instalment", "per_unit") and (said.end == len(line) or line[0] == "/"):
        return _Said(said.role, len(beside) + 1 + said.start, len(beside) + 1 + said.end)
    return None


def _from_neighbours(amounts: list[Figure], gaps: list[str], words: Vocabulary) -> None:
    """A word covers its amount's range and the bracket after it, and an arrow ends the amount before it."""
    for at, (first, second) in enumerate(pairwise(amounts), 1):
        opens = gaps[at].count("(") == 1 and second.bracketed and re.fullmatch(r"[^\n(]{0,3}\([^\n)]*", gaps[at])
        opener = gaps[at - 1].rpartition("\n")[2].strip()
        if second.ends_range and gaps[at].strip().isalpha() and words.pattern("filler").fullmatch(opener):
            first.role = second.role  # as in "van 10 tot 20", where "van 20 voor 10" names an old price
        elif second.ends_range:
            first.role = second.role = second.role if first.role == "paid" else first.role
        elif opens and second.role == "paid" and not second.said:
            second.role, second.said = first.role, first.said
        elif first.role == "threshold" and second.role == "paid" and _OTHERWISE.fullmatch(gaps[at]):
            second.role = "fee"
        elif _ARROW.search(gaps[at][-_REACH:]):
            for earlier in amounts[max(at - 1 - first.bracketed, 0) : at]:
                earlier.role = "former" if earlier.role in ("paid", "regular") else earlier.role


def _note_tiers(amounts: list[Figure], gaps: list[str]) -> None:
    """10-49 could be a size, but not after 1-9."""
    in_tiers = False
    for amount, gap in zip(amounts, gaps, strict=False):
        tier = _TIER.search(gap[-_REACH:])
        if tier and in_tiers and amount.role == "paid":
            amount.role = "bulk"
        in_tiers = bool(tier) and (in_tiers or bool(tier and tier[1] == "1"))


def _note_tax(amounts: list[Figure], gaps: list[str], phrases: _Phrases) -> None:
    """Divides the text between two amounts, since "incl. VAT" can stand before its amount or after it."""

    def mentions(text: str) -> bool:
        return bool(text.strip() and (phrases.with_tax.search(text) or phrases.without_tax.search(text)))

    owns = [_label_in(gaps[0], first=True)]
    for at, gap in enumerate(gaps[1:-1]):
        if "\n" in gap or len(gap) > 2 * _REACH:
            owns[-1] += " " + gap.partition("\n")[0][:_REACH]
            owns.append(_label_in(gap, first=False))
            continue
        if gap.rfind("(") > gap.rfind(")"):
            cut = gap.rfind("(")
        elif divider := _DIVIDER.search(gap) or re.match(r" ?\+ ?\w+", gap):
            cut = divider.end()
        else:
            following = gaps[at + 2].partition("\n")[0][:_REACH]
            trails = mentions(following) or (
                mentions(gap) and _fits_the_first(amounts[at], amounts[at + 1], gap, phrases)
            )
            cut = len(gap) if not gap.rstrip().endswith(":") and not mentions(owns[-1]) and trails else 0
        owns[-1] += " " + gap[:cut]
        owns.append(gap[cut:])
    owns[-1] += " " + gaps[-1].partition("\n")[0][:_REACH]
    for amount, own in zip(amounts, owns, strict=True):
        if own.strip():
            without, with_ = phrases.without_tax.search(own), phrases.with_tax.search(own)
            amount.untaxed = bool(without and (not with_ or without.start() <= with_.start() < without.end()))
            amount.taxed = bool(with_) and not amount.untaxed
    for first, second in pairwise(amounts):
        first.untaxed |= second.bracketed and second.taxed and not first.taxed and second.role == first.role


def _fits_the_first(first: Figure, second: Figure, gap: str, phrases: _Phrases) -> bool:
    """Of two amounts that a tax could part, the lower is the one without it."""
    one, other = (int(re.sub(r"\D", "", each.digits)[:15] or 0) for each in (first, second))
    low, high = (one, other) if phrases.without_tax.search(gap) else (other, one)
    return low < high <= 1.3 * low


def _label_in(gap: str, first: bool) -> str:
    """What stands before an amount in its line or, where nothing does, a short line above."""
    above, _, beside = gap.rpartition("\n")
    if beside.strip() or not (first or "\n" in above):
        return beside[-_REACH:]
    return line if len(line := above.rpartition("\n")[2]) <= 24 else ""
