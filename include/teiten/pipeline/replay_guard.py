"""A replay may correct a day. This refuses one that would make it worse."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile
from math import log10

from teiten.config.monitoring import ValuesLimits
from teiten.config.site import Site
from teiten.errors import WorseError
from teiten.extract.plausibility.fields import NEVER_RIGHT, Finding, constant, reshaped, resized
from teiten.extract.plausibility.item_changes import (
    CONVERGED,
    ONE_WAY,
    ValueChange,
    changed_field,
    jumps,
    only_trimmed,
    swapped,
)
from teiten.extract.read_by import only_respelt, read_by
from teiten.extract.reader import parser_version
from teiten.extract.shapes import shown, size
from teiten.extract.witness import witnessed
from teiten.model import LINK_RULES, PARSER, digest, to_json
from teiten.pipeline.day_parse import ParseResult
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.redesign import until_lines
from teiten.pipeline.replayed_day import ReplayedDay
from teiten.text import count
from teiten.warehouse.comparisons import read_by_day
from teiten.warehouse.day_marks import day_marks

FINDINGS_NAMED = FEWEST = 3
OVERRIDE = 'If the new values are right, re-read with "even if worse", or run with force (--force in a terminal).'


def rules_digest(site: Site) -> str:
    return digest(to_json(read_by(site)))


def guard_replay(deployment: Deployment, site_id: int, day: date, result: ParseResult) -> None:
    site = result.site
    with deployment.warehouse.reading() as connection:
        how = read_by_day(connection, site_id)
    if day not in how or how[day] == {**read_by(site, day), LINK_RULES: result.crawled_by}:
        return
    marks = day_marks(deployment.warehouse, site_id)
    if marks[day].forced_for == rules_digest(site):
        return
    respelt = {name for name, rule in read_by(site, day).items() if only_respelt(how[day].get(name), rule)}
    respelt = {name for name in respelt if name in site.item_fields and site.item_fields[name].type == "text"}
    if not (
        worse := list(
            _Judge(ReplayedDay(deployment, site_id, day, result), site.health.values, respelt, witnessed(site)).worse()
        )
    ):
        return
    name = worse[0].field

    def read_alike(one: date) -> bool:
        return how[one].get(name) == how[day].get(name) and (one == day or not marks[one].doubt)

    until = max(takewhile(read_alike, (one for one in how if one >= day)))
    if name not in site.item_fields:
        advice = ""
    elif how[day] and name not in how[day]:
        advice = (
            f"\nIf the shop did not always show {name}, give it `required: false` or `since: {until + timedelta(1)}`."
        )
    else:
        lines = "\n".join(until_lines(site, name, until))
        advice = f"\nIf the new rule is for a new design, keep the old one for the days before it:\n{lines}"
    if how[day].get(PARSER) != parser_version():
        upgraded = "An earlier version of teiten read this day. If no rule was edited since, this is a correction."
        advice = f"\n{upgraded}{advice}"
    evidence = " ".join(one.evidence.rstrip(".") + "." for one in worse[:FINDINGS_NAMED])
    raise WorseError(f"Today's rules would make {day} worse, so it stays as it was. {evidence} {OVERRIDE}{advice}")


class _Judge:
    def __init__(self, day: ReplayedDay, limits: ValuesLimits, respelt: set[str], witnessed: list[str]) -> None:
        """`respelt` are fields that find what they found before, so whatever becomes of their values is meant."""
        self._day, self._limits, self._respelt, self._witnessed = day, limits, respelt, witnessed

    def worse(self) -> Iterator[Finding]:
        day = self._day
        for name, lost in day.lost_items.items():
            if not (name and self._corrects(name)):
                why = f" for want of {name}" * bool(name)
                yield Finding(name, "", f"{count(len(lost), 'item')} would be lost{why}, such as {min(lost)}")
        judged = [name for name in day.now.fields if name not in (*self._limits.ignore, *self._respelt)]
        crossed = {one.field: one for one in swapped(day.old, day.new, self._limits, judged)}
        for name in (name for name in day.now.fields if name not in self._respelt):
            changed = day.changed(name) if name in judged else []
            found = self._never_right(name, changed) if changed else None
            doubt = self._emptied(name) or crossed.get(name) or (self._doubtful(name, changed) if changed else None)
            if found := found or (doubt if doubt and not self._corrects(name) else None):
                example = f"; {changed[0]}" if changed and "example" not in found.evidence else ""
                yield found._replace(evidence=found.evidence + example)

    def _never_right(self, name: str, changed: list[ValueChange]) -> Finding | None:
        """No correction garbles values, makes prices or titles all alike, or takes prices far from the latest ones."""
        old, new = self._day.was.fields[name], self._day.now.fields[name]
        if any(map(old.shapes.get, NEVER_RIGHT)):
            return None
        if any(map(new.shapes.get, NEVER_RIGHT)) and (found := reshaped(name, new, [old], self._limits)):
            return found
        ((value, times),) = Counter(shown(move.new) for move in changed).most_common(1)
        converged = len({shown(move.old) for move in changed if shown(move.new) == value}) > 2
        if converged and (new.type == "price" or name == "title") and times >= ONE_WAY * len(changed):
            return Finding(name, "", f'{name} would become "{value}" on {times:,} of {new.sampled:,} items')
        if new.type == "price" and any(jumps(move, self._limits.factor) for move in changed):
            return self._parts_from_the_latest(name, changed)
        return None

    def _emptied(self, name: str) -> Finding | None:
        lost = self._day.lost_values.get(name, [])
        staying = {shown(one.fields.get(name)) for one in self._day.new.values()} - {""}
        values = {shown(move.old) for move in lost}
        if not lost or (len(lost) > 1 and len(values) == 1 and len(staying) > 1 and not values & staying):
            return None  # what goes is one placeholder, such as "n/a"
        example = f'for example {lost[0].url} had "{shown(lost[0].old)}"'
        return Finding(name, "", f"{name} would be emptied on {count(len(lost), 'item')}; {example}")

    def _doubtful(self, name: str, changed: list[ValueChange]) -> Finding | None:
        """What a wrong rule does, and a correction may do too."""
        day, limits = self._day, self._limits
        old, new = day.was.fields[name], day.now.fields[name]
        by_item = changed_field(name, day.now, day.old, day.new, lambda: iter([(day.old, day.old)]), limits)
        scaled = new.type in ("price", "number") and not _shifts_the_point(changed)
        if found := constant(name, new, [old], limits) or (resized(name, new, [old], limits) if scaled else None):
            return found
        if by_item and (by_item.cause.endswith(CONVERGED) or (scaled and "-fold" in by_item.cause)):
            return by_item
        if by_item and not only_trimmed(day.old, day.new, name) and day.witness(name) < 0:
            return by_item
        if name in self._witnessed and -day.witness(name) >= max(
            limits.witness * day.witnessed_pages, min(FEWEST, len(day.new))
        ):
            return Finding(name, "", f"{name} would no longer be what the pages show, on {count(len(changed), 'item')}")
        many = len(changed) >= max(limits.partly * new.sampled, min(limits.at_least, new.sampled))
        return self._parts_from_the_latest(name, changed) if many else None

    def _parts_from_the_latest(self, name: str, changed: list[ValueChange]) -> Finding | None:
        said = f"{name} would change on {count(len(changed), 'item')}, away from what the rule reads on the latest day"
        return Finding(name, "", said) if self._day.latest(name) < 0 else None

    def _corrects(self, name: str) -> bool:
        day = self._day
        if not day.changed(name):
            return False
        old, new = day.was.fields[name], day.now.fields[name]
        was_constant = old.sampled >= 3 and old.distinct == 1 and new.distinct > 1
        return (was_constant and day.latest(name) >= 0) or day.last_good_day(name) > 0 or day.witness(name) > 0


def _shifts_the_point(changed: list[ValueChange]) -> bool:
    """As a mended `divide_by` or `decimal` does."""
    sizes = [(size(move.old) or 0, size(move.new) or 0) for move in changed]
    return all(old > 0 < new and abs(log10(new / old) - round(log10(new / old))) < 1e-9 for old, new in sizes)
