"""Whether a day has far fewer items than its site usually holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

WEEK = timedelta(7)


@dataclass(frozen=True)
class DaySize:
    """How many items a loaded day held and listed."""

    day: date
    held: int
    listed: int
    accepted: bool


def usual_size(earlier: Sequence[DaySize], day: date) -> float:
    """The median held in the week before, or on the last loaded day if that is longer ago.

    An accepted day starts the count afresh from what discovery listed on it, which leaves out the items
    that were only found at their known addresses.
    """
    counts: list[int] = []
    for level in reversed(earlier):
        if counts and level.day < day - WEEK:
            break
        counts.append(level.listed if level.accepted else level.held)
        if level.accepted:
            break
    return median(counts) if counts else 0
