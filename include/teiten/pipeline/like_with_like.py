"""Between two days that were read differently, tells the shop's changes from those that our edits made."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from teiten.extract.read_by import only_respelt, read_by
from teiten.model import LINK_RULES, Comparison, Fields, Pair, ReadBy, SeenValues
from teiten.pipeline.link_edits import LinkEdits
from teiten.pipeline.reading_again import DayReadAgain, ReadingAgain

_MOST_KIN = 5000  # an address with more items is a feed, which has no variants
Values = tuple[Any, Any]  # an item's value on the earlier day and on the later one


class LikeWithLike:
    def __init__(self, again: ReadingAgain) -> None:
        self._again, self._site = again, again.site

    def prepare(self, day: date, how: ReadBy) -> None:
        """Reading a day takes long, so it is better done before a transaction begins."""
        self._side(day, how, None)

    def compare(self, first: date, last: date, pairs: list[Pair], how: Mapping[date, ReadBy]) -> Iterator[Comparison]:
        """An item that one of the days did not see was last read on an earlier one, by that day's rules."""
        groups = defaultdict(list)
        for pair in pairs:
            groups[pair.old.day if pair.old else first].append(pair)
        keys, links = {pair.key for pair in pairs}, None
        if not self._site.dated and how[first].get(LINK_RULES) != how[last].get(LINK_RULES):
            links = LinkEdits(self._again.deployment.archive, self._site, first, last, how)
        for day, some in groups.items():
            if how[day] != how[last]:
                earlier = self._side(day, how[day], None if day == first else {one.old.url for one in some if one.old})
                later = self._side(last, how[last], None if day == first else {one.new.url for one in some if one.new})
                yield from _Edit(some, keys, (how[day], how[last]), (earlier, later), links).comparisons()

    def _side(self, day: date, how: ReadBy, pages: set[str] | None) -> DayReadAgain | None:
        """None where what is stored is what today's rules give."""
        today = read_by(self._site, day)
        same = how and all(how[name] == today[name] for name in how.keys() & today.keys())
        return None if same else self._again.day(day, pages)


class _Edit:
    """The items that were last read one way, and are now read another."""

    def __init__(
        self,
        pairs: list[Pair],
        keys: set[str],
        how: tuple[ReadBy, ReadBy],
        sides: tuple[DayReadAgain | None, DayReadAgain | None],
        links: LinkEdits | None,
    ) -> None:
        self._pairs, self._keys, self._how, self._sides, self._links = pairs, keys, how, sides, links
        # After a redesign, a rule for the key may find other things on the old pages.
        pages = [{one.old.url for one in pairs if one.old}, {one.new.url for one in pairs if one.new}]
        self._sound = [
            side is not None and _mostly_among(side, urls, keys) for side, urls in zip(sides, pages, strict=True)
        ]

    def comparisons(self) -> Iterator[Comparison]:
        both: list[tuple[Pair, SeenValues, SeenValues]] = []
        for pair in self._pairs:
            old, new = pair.old, pair.new
            if old and new and new.day > old.day:
                both.append((pair, old, new))
            elif old and self._is_ours(pair, old, 0):
                yield Comparison(pair.item_id, dropped=True)
            elif new and not old and self._is_ours(pair, new, 1):
                then = self._sides[0].get(pair.key) if self._sides[0] and not self._sides[1] else None
                yield _compared(pair, then or new.fields, new.fields)
        stored = [(old.fields, new.fields) for _, old, new in both]
        again = [(self._read(pair, old, 0), self._read(pair, new, 1)) for pair, old, new in both]
        alike = [(dict(old), dict(new)) for old, new in stored]
        for name in {name for old, new in stored for name in old.keys() & new.keys()}:
            if self._how[0].get(name) != self._how[1].get(name):
                for (before, after), values in zip(alike, self._field(name, stored, again), strict=True):
                    if name in before and name in after:
                        before[name], after[name] = values
        for (pair, _, _), was, (before, after) in zip(both, stored, alike, strict=True):
            if was[0] != was[1] or before != after:
                yield _compared(pair, before, after)

    def _field(
        self, name: str, stored: list[tuple[Fields, Fields]], again: list[tuple[Fields | None, Fields | None]]
    ) -> list[Values]:
        """Today's rule reads both days, unless it was written for a new design: then each day's own was right."""
        own: list[Values] = [(old.get(name), new.get(name)) for old, new in stored]
        read: dict[int, Values] = {}
        for at, (earlier, later) in enumerate(again):
            if earlier is not None and later is not None:
                values = earlier.get(name), later.get(name)
                lost = any(now is None and was is not None for now, was in zip(values, own[at], strict=True))
                if not lost or values == (None, None):
                    read[at] = values
        if only_respelt(self._how[0].get(name), self._how[1].get(name)):
            return [read.get(at, (new, new)) for at, (_, new) in enumerate(own)]
        if not read:
            archived = all(side is None or side.archived for side in self._sides)
            return own if archived or 2 * _equal(own) >= len(own) else [(new, new) for _, new in own]
        theirs, ours = [own[at] for at in read], list(read.values())
        if _equal(theirs) > _equal(ours) or any(_collapsed(theirs, ours, side) for side in (0, 1)):
            return own
        harmless = theirs == ours
        return [read.get(at, (old if harmless else new, new)) for at, (old, new) in enumerate(own)]

    def _read(self, pair: Pair, seen: SeenValues, at: int) -> Fields | None:
        if (side := self._sides[at]) is None:
            return seen.fields
        keys = side.keys_at.get(seen.url, [])
        if len(keys) == 1 and not self._sound[at]:
            return side.get(keys[0])
        # Today's rules may split a product into variants, or no longer do.
        kin = (
            key
            for key in (keys if len(keys) <= _MOST_KIN else ())
            if key.startswith(f"{pair.key}|") or pair.key.startswith(f"{key}|")
        )
        return side.get(pair.key if pair.key in side else min(kin, default=""))

    def _is_ours(self, pair: Pair, seen: SeenValues, at: int) -> bool:
        """Of an item that only one day has: whether today's rules find it on both, or on neither."""
        here, there = self._sides[at], self._sides[1 - at]
        if there and pair.key in there and pair.key not in there.lacking:
            return True
        if here and pair.key not in here:
            in_its_place = self._sound[at] and not self._keys.isdisjoint(here.keys_at.get(seen.url, ()))
            if in_its_place or seen.url in here.gone:
                return True
        return self._links is not None and self._links.explain(pair.key, seen.url, at)


def _mostly_among(side: DayReadAgain, pages: set[str], keys: set[str]) -> bool:
    found = [key for url in pages for key in side.keys_at.get(url, ())]
    return 2 * sum(key in keys for key in found) >= len(found)


def _equal(values: list[Values]) -> int:
    return sum(old == new for old, new in values)


def _collapsed(stored: list[Values], again: list[Values], side: int) -> bool:
    """Whether values that differed on both days have become one, such as the shipping fee."""
    varied = all(len(set(map(str, values))) > 2 for values in zip(*stored, strict=True))
    return varied and len({str(one[side]) for one in again}) == 1


def _compared(pair: Pair, old: Fields, new: Fields) -> Comparison:
    """A field that only one of the days has was added to the site file, or taken from it."""
    return Comparison(pair.item_id, {name: old.get(name, value) for name, value in new.items()}, new)
