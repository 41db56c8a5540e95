"""A crawl plan as the manifest holds it: which lists were read how well, and which items have left them."""

from collections.abc import Iterable, Iterator

import msgspec


class ListState(msgspec.Struct, omit_defaults=True, frozen=True, gc=False):
    """One list on one day."""

    id: str
    url: str  # of its first page
    count: int = 0  # of its items
    pages: int = 0  # that showed items of their own
    size: int = 0  # of a full page, once it has had several
    last: str = ""  # the mark at its end
    total: int | None = None  # as the shop states it
    fault: str = ""  # why it is incomplete
    failed: bool = False  # a page is missing, so the figures say nothing of the list
    confirmed: bool = False

    @property
    def gap(self) -> int:
        return max((self.total or 0) - self.count, 0)


class Sighting(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A list as it was when it last gave an item."""

    path: tuple[str, ...]  # the ids of the lists that lead to it, and then its own
    gap: int = 0
    count: int = 0
    last: str = ""  # the mark at its end
    pages: int = 0


class Group(msgspec.Struct, omit_defaults=True, gc=False):
    """Items that the same lists last gave. Where those are not known, every list counts."""

    lists: tuple[Sighting, ...]
    marks: list[str]
    left: bool = False  # each of those lists is confirmed without them


def marks_in(groups: Iterable[Group]) -> Iterator[str]:
    return (mark for group in groups for mark in group.marks)


class Plan(msgspec.Struct, tag="plan", omit_defaults=True):
    """What one crawl's list pages show."""

    rules: str = ""  # a digest of those that it was made by
    incomplete: str = ""
    confirmed: bool = False  # every list is, so whatever was not reached has left
    shrunk: bool = False  # discovery reached far fewer items than the site held
    lists: list[ListState] = []
    before: list[ListState] = []  # on the last day on which each was read whole
    reached: list[Group] = []
    missing: list[Group] = []
    unreadable: dict[str, str] = {}  # list pages that came and cannot be read, and why
    with_variants: list[str] = []  # the marks of the products of which the site held variants
    cut_off: str = ""  # the address of a list that ends on a full page, and has lost its last item
    crawled_by: str = ""  # a digest of the site's addresses and link rules at the time
    own_pages: list[str] = []  # of a few rows, asked for as `follow` for the second witness
    partly_reached: list[str] = []  # items that some list gave, and that one which failed gave before

    def left(self) -> set[str]:
        return set(marks_in(group for group in self.missing if group.left))

    def not_fully_listed(self) -> set[str]:
        """The items that a list gave before, and may still hold, though it did not show them."""
        return {*marks_in(self.missing), *self.partly_reached}

    def baselines(self) -> list[ListState]:
        """The next day's `before`."""
        before = {one.id: one for one in self.before}
        return [before.get(one.id, one) if one.failed else one for one in self.lists]
