"""What the shop has changed that a channel has not been told yet."""

from datetime import date, timedelta
from typing import NamedTuple

from teiten.config.site import Site
from teiten.model import ITEM_RULES, Difference, Fields, Pair, ReadBy, SeenValues
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.like_with_like import LikeWithLike
from teiten.pipeline.reading_again import ReadingAgain
from teiten.pipeline.shared_keys import SharedKeys
from teiten.warehouse.check_inputs import CheckQueries
from teiten.warehouse.comparisons import pairs_between, read_by_day
from teiten.warehouse.day_marks import day_marks
from teiten.warehouse.identity import known_shared
from teiten.warehouse.items import fields_by_key
from teiten.warehouse.offers import hidden_variants
from teiten.warehouse.watches import WatchState, keys_now, last_with_value


class Untold(NamedTuple):
    changed: dict[str, Difference]
    last_prices: dict[str, Fields]  # from before an item sold out or left
    hidden: set[str]  # variants that have left their page, which is how many shops show that a size is sold out


class News:
    """As of a site's latest day. `told` is the state of a channel that has heard it all."""

    def __init__(self, deployment: Deployment, site: Site, site_id: int, day: date) -> None:
        self._deployment = deployment
        self._warehouse, self._site, self._site_id, self._day = deployment.warehouse, site, site_id, day
        self._marks = day_marks(self._warehouse, site_id)
        shared = SharedKeys(site, known_shared(self._warehouse, site_id))
        self._like = LikeWithLike(ReadingAgain(deployment, site, shared))
        with self._warehouse.reading() as connection:
            self._how = read_by_day(connection, site_id)
            fetched = CheckQueries(connection, site_id).steps(day).get("fetch")
        self._since: dict[date, dict[str, Difference]] = {}
        self._ids: dict[str, int] = {}
        earlier = [one for one in self._marks if one < day]
        base = max([one for one in earlier if not self._marks[one].doubt] or earlier, default=day - timedelta(1))
        today, passes = self._after(base), fetched.figures.get("pass", 0) if fetched else 0
        ids = {key: self._ids[key] for key in today}
        self.told = WatchState(day, self._how[day], base, today, ids, self._marks[day].revision, passes)

    def of(self, state: WatchState | None) -> Untold:
        changed = self._untold(state)
        left = (key for key, one in changed.items() if one.old and not one.new and self._site.variants)
        with self._warehouse.reading() as connection:
            hidden = hidden_variants(connection, self._site_id, left)
        return Untold(changed, self._before_selling_out(changed, state), hidden)

    def _untold(self, state: WatchState | None) -> dict[str, Difference]:
        if state is None:
            return self.told.since if self.told.base in self._marks else {}
        then = self._marks.get(state.day)
        edited = _edited(state.rules, self.told.rules)
        if not (state.day < self._day and then and not then.doubt):
            return self._since_its_base(state, edited)
        changed, late = self._after(state.day), dict[str, Difference]()
        if then.revision != state.revision:  # that day may have more to tell now
            earlier = News(self._deployment, self._site, self._site_id, state.day)
            # A new key holds for all days.
            late = earlier._since_its_base(state, _edited(state.rules, earlier.told.rules) | edited & {ITEM_RULES})
        net = self._since_its_base(state, edited) if late else {}
        return {key: one for key, one in changed.items() if key not in late} | {k: net[k] for k in late if k in net}

    def _since_its_base(self, state: WatchState, edited: set[str]) -> dict[str, Difference]:
        """For a channel whose day has been read again, or cannot be compared with."""
        keys = keys_now(self._warehouse, self._site_id, state)
        since = {keys.get(key, key): known for key, known in state.since.items()}
        changed = dict(self._after(state.base))
        held = fields_by_key(self._warehouse, self._site_id, self._day, since, seen=False)
        looked_again = (state.day, state.passes) != (self._day, self.told.passes)
        if ITEM_RULES in edited:  # a page that was told of may give other items now
            heard = {(one.url, not one.old, not one.new) for one in since.values() if not (one.old and one.new)}
            changed = {
                k: one for k, one in changed.items() if k in since or (one.url, not one.old, not one.new) not in heard
            }
        for key, known in since.items():
            net, new = changed.pop(key, None), held.get(key)
            old = known.new and new and known.new | _as_read_now(known, net, new, edited, looked_again)
            if net or (known.new and new) or ITEM_RULES not in edited:
                changed[key] = Difference((net or known).url, old or known.new, new)
        return {key: one for key, one in changed.items() if one.old != one.new}

    def _before_selling_out(self, changed: dict[str, Difference], state: WatchState | None) -> dict[str, Fields]:
        """The last prices of the items that have one again."""
        found: dict[str, Fields] = {}
        until = min(state.day if state else self.told.base, self._day - timedelta(1))
        falls = (watch for watch in self._site.watches if watch.when in ("price_falls", "price_rises"))
        for name in {name for watch in falls for name in watch.watched(self._site.item_fields)}:
            back = {
                key: SeenValues(self._day, one.url, one.new)
                for key, one in changed.items()
                if one.new and one.new.get(name) and not (one.old and one.old.get(name))
            }
            last = last_with_value(self._warehouse, self._site_id, back, name, until)
            pairs = [Pair(at, key, seen, back[key]) for at, (key, seen) in enumerate(last.items())]
            differing = self._compared(self._day, pairs)
            for key in last:
                old = differing[key].old if key in differing else None
                found.setdefault(key, {})[name] = (old or back[key].fields).get(name)
        return found

    def _after(self, day: date) -> dict[str, Difference]:
        """What the shop has changed since then."""
        if day not in self._since:
            first = max((one for one in self._how if one <= day), default=day)
            edited = self._how.setdefault(first, self._how[self._day]) != self._how[self._day]
            with self._warehouse.reading() as connection:
                pairs = pairs_between(connection, self._site_id, first, self._day, unchanged=edited)
            self._ids |= {pair.key: pair.item_id for pair in pairs}
            self._since[day] = self._compared(first, pairs)
        return self._since[day]

    def _compared(self, first: date, pairs: list[Pair]) -> dict[str, Difference]:
        corrected, found = {one.item_id: one for one in self._like.compare(first, self._day, pairs, self._how)}, {}
        for pair in pairs:
            like, seen = corrected.get(pair.item_id), pair.new or pair.old
            old, new = (like.old, like.new) if like else (pair.old and pair.old.fields, pair.new and pair.new.fields)
            if seen and old != new:
                found[pair.key] = Difference(seen.url, old, new)
        return found


def _edited(then: ReadBy, now: ReadBy) -> set[str]:
    return {name for name, rule in now.items() if then.get(name) != rule}


def _as_read_now(
    known: Difference, net: Difference | None, new: Fields, edited: set[str], looked_again: bool
) -> Fields:
    """What a channel was told by another rule cannot be compared, so those fields go back to the day before."""
    told, before = known.new or {}, (net.old if net else None) or new
    again = {name for name in edited if known.old and known.old.get(name) != told.get(name)}
    heard = {name for name in again if not looked_again or told.get(name) == new.get(name)}
    return {name: (new if name in heard else before).get(name) for name in edited & new.keys()}
