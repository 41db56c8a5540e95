"""One item's history as spans, and how a day's reading fits into it whatever the order of loading."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from teiten.warehouse.tables import NEVER


class Span(NamedTuple):
    """On every loaded day from `first_day` to `last_day` the item was seen with the values behind `digest`."""

    id: int | None
    digest: str
    first_day: date
    last_day: date
    next_day: date = NEVER  # the first day of the item's next span
    removed_on: date | None = None
    removal_reason: str | None = None


class DayNeighbours(NamedTuple):
    """A day, and the site's loaded days on either side of it."""

    before: date | None
    day: date
    after: date | None


def place(spans: Sequence[Span], slot: DayNeighbours, digest: str | None, following: date) -> list[Span]:
    """The spans with the day saying `digest`, or that the item was not seen; equal neighbours are always joined.

    `spans` are consecutive, and `following` is where the item's next one begins. Parts of a split span share
    its id, and removals from the day on are left for `decide_removals` to decide afresh.
    """
    pieces = [] if digest is None else [Span(None, digest, slot.day, slot.day)]
    for span in spans:
        if not span.first_day <= slot.day <= span.last_day:
            pieces.append(span)
            continue
        if span.digest == digest:
            return list(spans)
        if slot.before and span.first_day < slot.day:
            pieces.append(span._replace(last_day=slot.before))
        if slot.after and span.last_day > slot.day:
            pieces.append(span._replace(first_day=slot.after))
    joined: list[Span] = []
    for span in sorted(pieces, key=lambda piece: piece.first_day):
        last = joined[-1] if joined else None
        meeting = last and (last.last_day, span.first_day) in ((slot.before, slot.day), (slot.day, slot.after))
        if last and meeting and last.digest == span.digest:
            joined[-1] = last._replace(id=last.id or span.id, last_day=span.last_day)
        else:
            joined.append(span)
    starts = [*(span.first_day for span in joined), following][1:]
    return [
        Span(*span[:4], start, *(span[5:] if span.removed_on and span.removed_on < slot.day else ()))
        for span, start in zip(joined, starts, strict=True)
    ]
