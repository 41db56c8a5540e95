"""Finds each item's likeliest counterparts without holding it against them all."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from heapq import nlargest
from math import log

from teiten.market.matching.codes import BY_MAKER, Rarity
from teiten.market.matching.description import Description, search_terms
from teiten.market.matching.likeness import MOST, likeness
from teiten.model import Counterpart, Listed

POSTINGS = 2500  # looked at for one item, those of its rarest terms first
SCORED, KEPT = 16, 4
LEAST, WORTH_A_LOOK = 0.15, 0.3


class _Index:
    def __init__(self, items: Sequence[Listed]) -> None:
        self.items, self.sizes = items, array("H")
        self.postings: dict[str, array[int]] = defaultdict(lambda: array("I"))
        for number, item in enumerate(items):
            self.sizes.append(len(terms := search_terms(item)))
            for term in terms:
                self.postings[term].append(number)

    def nearest(self, item: Listed, rarity: Rarity, number: int) -> list[Listed]:
        lists = sorted((len(self.postings[term]), term) for term in search_terms(item) if term in self.postings)
        sums, room = defaultdict[int, float](float), POSTINGS
        for at, (size, term) in enumerate(lists):
            if (room := room - size) < 0 and at:
                return self._narrowed(sums, [term for _, term in lists[at:]], rarity, number)
            weight = rarity.weight(term)
            for found in self.postings[term]:
                sums[found] += weight
        return self._best(sums, number)

    def _narrowed(self, sums: dict[int, float], common: list[str], rarity: Rarity, number: int) -> list[Listed]:
        """Common terms, such as a size or a colour, only choose among what the rare ones found."""
        some = {found: sums[found] for found in nlargest(12 * number, sums, key=sums.__getitem__)}
        for term in common:
            postings, weight = self.postings[term], rarity.weight(term)
            for found in some:
                if (at := bisect_left(postings, found)) < len(postings) and postings[at] == found:
                    some[found] += weight
        return self._best(some, number)

    def _best(self, sums: dict[int, float], number: int) -> list[Listed]:
        best = nlargest(number, sums, key=lambda at: sums[at] - self.sizes[at] / 4)
        return [self.items[at] for place, at in enumerate(best) if place <= KEPT or 2 * sums[at] >= sums[best[0]]]


class Search:
    """Between our items and those of one other shop."""

    def __init__(self, ours: Sequence[Listed], theirs: Sequence[Listed]) -> None:
        self._ours, self._theirs = _Index(ours), _Index(theirs)
        total = len(ours) + len(theirs)

        def items(term: str) -> int:
            return len(self._ours.postings.get(term, ())) + len(self._theirs.postings.get(term, ()))

        self._rarity = Rarity(cache(lambda term: log(1 + total / max(items(term), 2))), items)
        self._described = lru_cache(maxsize=20_000)(Description.of)

    def candidates(self, item: Listed) -> list[Counterpart]:
        """For one of ours, the likeliest first."""
        own, near = self._described(item), self._theirs.nearest(item, self._rarity, SCORED)
        scored = [(likeness(own, self._described(other), self._rarity), other.id) for other in near]
        found = [
            Counterpart(item.id, other, round(one.points / MOST, 4), one.ground, one.doubt, one.reason)
            for one, other in sorted(scored, reverse=True)
            if one.points >= LEAST
        ]
        return [one for at, one in enumerate(found) if at < KEPT or (one.ground >= BY_MAKER and not one.doubt)]

    def concerned(self, others: Iterable[Listed]) -> set[int]:
        """The ids of those of ours for which these of theirs may be a candidate."""
        near = ((one, other) for other in others for one in self._ours.nearest(other, self._rarity, SCORED))
        return {
            one.id
            for one, other in near
            if likeness(self._described(one), self._described(other), self._rarity).points >= WORTH_A_LOOK
        }
