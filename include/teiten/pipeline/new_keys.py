"""After `key` or its rule was edited, finds the key that each stored item has now."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

from teiten.extract.keys import key_from
from teiten.model import Fields, Reading
from teiten.pipeline.reading_again import DayReadAgain, ReadingAgain
from teiten.pipeline.shared_keys import SharedKeys
from teiten.warehouse.identity import StoredItem

DAYS_READ = 8  # on which unmatched items were last seen, the latest first


def new_keys(
    stored: Iterable[StoredItem], readings: Iterable[Reading], again: ReadingAgain, shared: SharedKeys
) -> dict[int, str]:
    """Of the items whose key changes. Where several get one key, the likeliest comes first."""
    today, items = DayReadAgain(), sorted(stored, key=lambda one: one.last_seen, reverse=True)
    for reading in readings if items else ():
        for item in reading.items:
            today.add(reading.url, item.key, item.fields)
    keys = {
        one.id: shared.key(made, one.url, one.fields) if (made := key_from(again.site, one.url, one.fields)) else ""
        for one in items
    }
    # Stored values that many items have in common were read by a rule that was wrong.
    times = Counter((one.last_seen, keys[one.id]) for one in items)
    unmatched = [one for one in items if keys[one.id] not in today or times[one.last_seen, keys[one.id]] > 1]
    unmatched *= bool(again.site.key or again.site.variants)  # an address is its own key
    by_day: dict[date, list[StoredItem]] = defaultdict(list)
    for one in unmatched:
        by_day[one.last_seen].append(one)
    recent, then = dict(list(by_day.items())[:DAYS_READ]), dict[int, str]()
    for day, some in recent.items():
        then |= _matched(some, again.day(day, {one.url for one in some}), set())
    others = [key for one in unmatched if (key := then.get(one.id, one.key)) != one.key]
    sound = 2 * sum(key in today for key in others) >= len(others)  # and not what a new rule finds on an old design
    settled = {
        one.id: then[one.id]
        for one in unmatched
        if one.id in then and (then[one.id] in today or then[one.id] in (one.key, keys[one.id]))
    }
    unsure = {one.id for one in unmatched}
    claimed = {*settled.values(), *(key for item_id, key in keys.items() if item_id not in unsure)}
    rest = (one for some in recent.values() for one in some if one.id not in settled and not (sound and one.id in then))
    by_address = _matched(list(rest), today, claimed)
    keys |= (then if sound else {}) | by_address | settled
    items.sort(key=lambda one: keys[one.id] not in today.keys_at.get(one.url, ()))
    return {one.id: keys[one.id] for one in items if keys[one.id] not in ("", one.key)}


def _matched(items: list[StoredItem], day: DayReadAgain, claimed: set[str]) -> dict[int, str]:
    """By their page and, where that has several, by the most values in common."""
    by_page, found = defaultdict(list), {}
    for one in items:
        by_page[one.url].append(one)
    for url, some in by_page.items():
        there = {key: fields for key, fields in day.at(url).items() if key not in claimed}
        alone = len(day.keys_at.get(url, ())) == 1
        index = _Values(there)
        for one in some:
            if key := next(iter(there), "") if alone else index.likest(one.fields):
                found[one.id] = key
    return found


class _Values:
    """Finds an item among those of one page."""

    def __init__(self, items: Mapping[str, Fields]) -> None:
        self._keys, self._items = defaultdict(list), items
        for key, fields in items.items():
            for value in _telling(fields):
                self._keys[value].append(key)

    def likest(self, fields: Fields) -> str:
        """Empty unless one has more of its values than any other, at least half of them, and its title."""
        values = [value for value in _telling(fields) if len(self._keys.get(value, ())) <= 200]
        (key, most), (_, second), *_ = [
            *Counter(k for v in values for k in self._keys[v]).most_common(2),
            *[("", 0)] * 2,
        ]
        likest = most > second and 2 * most >= len(values)
        return (
            key
            if likest and self._items[key].get("title") == fields.get("title", self._items[key].get("title"))
            else ""
        )


def _telling(fields: Fields) -> list[tuple[str, str]]:
    return [(name, str(value)) for name, value in fields.items() if value is not None]
