"""A site as the market sees it: its good days, and its rivals."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

from teiten.config.rivals import named_by
from teiten.config.section import nearest
from teiten.errors import UsageError
from teiten.model import STALE_AFTER, digest
from teiten.monitoring.doubt import settle_doubts
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.day_marks import day_marks
from teiten.warehouse.matches import matched_with


@dataclass(frozen=True)
class Shop:
    name: str
    id: int
    good: Sequence[date]  # loaded days whose values are not in doubt, oldest first
    in_doubt: Sequence[date] = ()
    version: str = ""  # another whenever its latest good day may hold other items

    def read_on(self, day: date) -> date | None:
        """The good day that stands for this one."""
        return self.good[at - 1] if (at := bisect_right(self.good, day)) else None

    def first_from(self, day: date) -> date:
        return self.good[at] if (at := bisect_left(self.good, day)) < len(self.good) else date.max

    @cached_property
    def lapses(self) -> set[date]:
        """The days on which all its items go stale, and those on which they are read again."""
        gaps = (pair for pair in pairwise([*self.good, date.max]) if pair[1] - pair[0] >= STALE_AFTER)
        return {day for last, following in gaps for day in (last + STALE_AFTER, following)}


def shop_of(deployment: Deployment, name: str) -> Shop:
    """One that is not loaded yet has no days."""
    if (site_id := deployment.warehouse.find_site(name)) is None:
        if name not in (names := deployment.sites.names()):
            raise UsageError(f'There is no site "{name}".{nearest(name, names)}')
        return Shop(name, 0, [])
    settle_doubts(deployment, name)
    marks = day_marks(deployment.warehouse, site_id)
    good = [day for day, one in marks.items() if not one.doubt]
    version = digest(f"{[(day, marks[day].revision) for day in good]}")
    return Shop(name, site_id, good, [day for day, one in marks.items() if one.doubt], version)


def rivals_of(deployment: Deployment, name: str) -> list[str]:
    """Those that its file names, or else those that it has been matched with."""
    names = deployment.sites.chosen(None)
    if name in names and (patterns := deployment.sites.load_leniently(name)[0].rivals):
        return named_by(patterns, names, name)
    site_id = deployment.warehouse.find_site(name) or 0
    with deployment.warehouse.reading() as connection:
        return matched_with(connection, site_id)


def needed_rivals(deployment: Deployment, name: str) -> list[str]:
    if not (rivals := rivals_of(deployment, name)):
        raise UsageError(
            f"{name} has no rivals. Name them under `rivals` in its file, or run: teiten match {name} OTHER"
        )
    return rivals
