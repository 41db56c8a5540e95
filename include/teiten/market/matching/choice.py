"""Which candidates are sure enough to use unseen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from math import log10

from teiten.market.matching.codes import BY_MAKER
from teiten.market.matching.likeness import MOST
from teiten.model import Counterpart, Listed

ENOUGH, LEAD = 0.6 / MOST, 0.04 / MOST
LEAST, CLEAR_LEAD = 0.45 / MOST, 0.07 / MOST
MOST_ALIKE = 5  # more items than this with one code have a placeholder, or a whole range's


def matched(candidates: Sequence[Counterpart], items: Mapping[int, Listed]) -> set[tuple[int, int]]:
    """Each has to be the other's best by a lead, among those that have found no better."""
    around, taken, found = defaultdict[int, list[Counterpart]](list), set[int](), set[tuple[int, int]]()
    for one in candidates:
        around[one.item].append(one)
        around[one.other].append(one)

    # The more items there are, the more of them are alike by chance.
    least = LEAST + 0.1 / MOST * log10(max(len(items) / 2000, 1))

    def rivals(one: Counterpart, lead: float) -> Iterator[Counterpart]:
        for item, own in ((one.item, one.other), (one.other, one.item)):
            for other in around[item]:
                at = other.other if item == one.item else other.item
                free = at not in taken or (other.item, other.other) in found
                if at != own and free and other.score > one.score - lead and _at_one_time(items[own], items[at]):
                    yield other

    for one in sorted((one for one in candidates if not one.doubt), key=lambda one: (-one.score, one.item, one.other)):
        if one.ground >= BY_MAKER:  # a shop may list one product twice
            close = list(rivals(one, LEAD))
            sure = all(other.ground <= one.ground for other in close) and sum(not c.doubt for c in close) < MOST_ALIKE
        else:
            close = list(rivals(one, LEAD if one.score >= ENOUGH else CLEAR_LEAD))
            sure = one.score >= least and all(other.doubt and other.score < one.score for other in close)
        if sure:
            found.add((one.item, one.other))
            taken |= {one.item, one.other}
    return found


def _at_one_time(one: Listed, other: Listed) -> bool:
    """An item that is listed anew is no rival to its former self."""
    return one.first_seen < (other.removed_on or date.max) and other.first_seen < (one.removed_on or date.max)
