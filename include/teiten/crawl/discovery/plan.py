"""The crawl plan: the one place that decides whether discovery was complete, and which items have left their lists."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, MutableMapping
from dataclasses import dataclass, field

from teiten.archive.plan import Group, ListState, Plan, Sighting, marks_in
from teiten.crawl.discovery.completeness import JudgedList, unreadable
from teiten.crawl.discovery.frontier import Frontier
from teiten.crawl.discovery.lists import ListPage, lists_of
from teiten.large import LargeDict
from teiten.model import ROW_WITHOUT_KEY, KnownPages, Request

FIXED_PAGES = Sighting(("pages",))
Sightings = tuple[Sighting, ...]


@dataclass
class Expected:
    """What is known of a site before its lists are read."""

    items: MutableMapping[str, Sightings] = field(default_factory=dict)  # by mark, the lists that last gave each
    left: set[str] = field(default_factory=set)  # by an earlier pass of the day
    before: list[ListState] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)  # on a replay, what the crawl reached

    def __contains__(self, mark: object) -> bool:
        return mark in self.items or mark in self.seen

    @classmethod
    def of(cls, yesterday: Plan | None, today: Plan | None, known: KnownPages, rules: str) -> "Expected":
        """The latest earlier day's plan, and an earlier pass's, say which lists gave the items.

        What they reached and the warehouse lacks counts too, unless it proved no item or other `rules` found it.
        """
        expected, held = cls(before=yesterday.baselines() if yesterday else []), known.marks
        expected.items = LargeDict(str, Sightings, ((mark, ()) for mark in held or ()))
        for plan in filter(None, (yesterday, today)):
            for group in plan.missing:
                carried = plan is today or (held is None and not group.left)
                expected.items.update((mark, group.lists) for mark in group.marks if carried or mark in expected.items)
            alike, no_items = held is None or plan.rules == rules, () if plan is today else known.last_tried
            expected.items.update(
                (mark, group.lists)
                for group in plan.reached
                for mark in group.marks
                if mark in expected.items or (alike and mark not in no_items)
            )
        expected.left = today.left() if today else set()
        return expected

    @classmethod
    def by(cls, plan: Plan) -> "Expected":
        """What the plan's own crawl expected and did not reach."""
        items = {mark: group.lists for group in plan.missing for mark in group.marks}
        return cls(items, before=plan.before, seen=set(marks_in(plan.reached)))


class Planner:
    """A pure function of the list pages and of what was expected."""

    def __init__(self, frontier: Frontier, pages: Mapping[Request, ListPage], expected: Expected) -> None:
        self._expected, self._unasked = expected, frontier.unasked
        self._pages = {request: pages.get(request) or ListPage(one) for request, one in frontier.lists.items()}
        for request, limit in frontier.limits.items():
            self._pages[request].limit = limit
        self._before = {one.id: one for one in expected.before}
        paged = lists_of(self._pages, frontier.starts)
        self._lists = {one.id: JudgedList(one, self._before.get(one.id)) for one in paged}
        self.reached: dict[str, Sightings] = dict.fromkeys((one.url for one in frontier.fixed), (FIXED_PAGES,))
        shared: dict[Sightings, Sightings] = {}
        for judged in self._lists.values():
            sighting = judged.sighting()
            for mark in (mark for mark in judged.marks if not mark.startswith(ROW_WITHOUT_KEY)):
                lists = (*self.reached.get(mark, ()), sighting)
                self.reached[mark] = shared.setdefault(lists, lists)
        self.missing = {mark: lists for mark, lists in expected.items.items() if mark not in self.reached}

    @property
    def count(self) -> int:
        """Of the items reached, with the rows whose key is not on the list page."""
        keyless = {mark for one in self._lists.values() for mark in one.marks if mark.startswith(ROW_WITHOUT_KEY)}
        return len(self.reached) + len(keyless)

    @property
    def incomplete(self) -> str:
        faults = sorted(filter(None, (self._unasked, *(one.state.fault for one in self._lists.values()))))
        return "".join(faults[:1]) + f" (and {len(faults) - 1:,} more)" * (len(faults) > 1)

    def to_confirm(self, marks: Iterable[str] | None) -> list[list[ListPage]]:
        """The lists that a second read could confirm without these missing items; with None, without any item."""
        wanted: dict[str, JudgedList] = {}
        for lists in [()] if marks is None else {self.missing[mark] for mark in marks}:
            needed = self._needed(lists)
            if not any(one.state.fault for one, _ in needed):
                wanted |= {one.paged.id: one for one, _ in needed if not one.state.confirmed}
        return [one.paged.pages for _, one in sorted(wanted.items())]

    def plan(self, rules: str, failure: str = "", shrunk: bool = False, with_variants: Collection[str] = ()) -> Plan:
        """After a `failure` of the crawl nothing newly leaves."""
        sound = not (failure or self._unasked)
        left = {lists: sound and self._have_left(lists) for lists in set(self.missing.values())}
        groups = _groups(
            (mark, lists, left[lists] or mark in self._expected.left) for mark, lists in self.missing.items()
        )
        return Plan(
            rules,
            self.incomplete or failure,
            sound and self._have_left(()) and all(group.left for group in groups),
            shrunk,
            [one.state for one in self._lists.values()],
            [one for one in self._expected.before if one.id in self._lists],
            _groups((mark, lists, False) for mark, lists in self.reached.items()),
            groups,
            {request.url: why for request, page in self._pages.items() if (why := unreadable(page))},
            sorted(with_variants),
            self._cut_off(),
            partly_reached=self._partly_reached(),
        )

    def _partly_reached(self) -> list[str]:
        if not (
            failed := {one.id for one in self._expected.before} & {k for k, v in self._lists.items() if v.state.failed}
        ):
            return []
        now = {mark: {one.path[-1] for one in lists} for mark, lists in self.reached.items()}
        then = ((mark, one.path) for mark, lists in self._expected.items.items() if mark in now for one in lists)
        return sorted({mark for mark, path in then if path[-1] not in now[mark] and failed.intersection(path)})

    def _have_left(self, lists: Sightings) -> bool:
        known = self._expected
        return all(one.rules_out(then, known) if then else one.state.confirmed for one, then in self._needed(lists))

    def _cut_off(self) -> str:
        needed = (pair for lists in set(self.missing.values()) for pair in self._needed(lists))
        known = self._expected
        return min((one.state.url for one, then in needed if then and one.hides_its_end(then, known)), default="")

    def _needed(self, lists: Sightings) -> list[tuple[JudgedList, Sighting | None]]:
        """A list that is gone answers through the nearest that led to it, and the new ones, one of which it may be."""
        needed: list[tuple[JudgedList, Sighting | None]] = []
        for then in lists:
            if one := self._lists.get(then.path[-1]):
                needed.append((one, then))
            elif above := next((id_ for id_ in reversed(then.path) if id_ in self._lists), None):
                needed += [(one, None) for id_, one in self._lists.items() if id_ == above or id_ not in self._before]
            elif then != FIXED_PAGES:
                return self._needed(())
        return needed if lists else [(one, None) for one in self._lists.values()]


def _groups(items: Iterable[tuple[str, Sightings, bool]]) -> list[Group]:
    marks = defaultdict(list)
    for mark, lists, left in items:
        marks[lists, left].append(mark)
    return sorted((Group(lists, sorted(some), left) for (lists, left), some in marks.items()), key=lambda g: g.marks[0])
