"""What the checks are given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from teiten.extract.plausibility.item_changes import Sample
from teiten.model import Arrivals, DayStats, Step, StepRecord


class GoodDay(NamedTuple):
    """A loaded day that did not alert, or that a person accepted."""

    day: date
    stats: DayStats
    accepted: bool = False

    def without(self, names: set[str]) -> "GoodDay":
        fields = {name: field for name, field in self.stats.fields.items() if name not in names}
        return self._replace(stats=replace(self.stats, fields=fields))


@dataclass(frozen=True)
class CheckInputs:
    """One site's day, and its history."""

    day: date
    steps: Mapping[Step, StepRecord] = field(default_factory=dict)
    stats: DayStats | None = None
    good: Sequence[GoodDay] = ()  # oldest first, from the last accepted day on
    normal: DayStats | None = None  # of the last accepted day
    arrivals: Sequence[Arrivals] = ()  # of loaded days, oldest first, up to this one
    accepted: frozenset[date] = frozenset()
    alerted: frozenset[date] = frozenset()
    sample: Callable[[date], Sample] = lambda _: {}
    due: bool = True
    live: bool = False
    under_way: bool = False  # Airflow has a run of the site queued or running
    mistake: str = ""  # what is wrong with the site file
    can_run: bool = True  # in spite of it

    @property
    def mistake_as_cause(self) -> str:
        """Sites that share a bad file share its mistake, and another mistake on the same day is news."""
        return self.mistake.partition("\n")[0][:120]

    @property
    def loaded(self) -> Arrivals | None:
        return self.arrivals[-1] if self.arrivals and self.arrivals[-1].day == self.day else None

    @property
    def arriving(self) -> float:
        """New items on an average good day, leaving out the first of all, on which every item is new."""
        days = {one.day for one in self.good if not one.accepted}
        return fmean([one.added for one in self.arrivals[1:] if one.day in days] or [0])

    @property
    def largest_batch(self) -> int:
        """The most new items that a day of the last five weeks brought without an alert that stood."""
        month = (one for one in self.arrivals[1:] if 0 < (self.day - one.day).days <= 35)
        return max((one.added for one in month if one.day in self.accepted or one.day not in self.alerted), default=0)

    def tolerated(self, rate: Callable[[DayStats], float]) -> float:
        """A rate of failure that a person accepted, for as long as the site has not done better."""
        return min(map(rate, (self.normal, *(day.stats for day in self.good)))) if self.normal else 0
