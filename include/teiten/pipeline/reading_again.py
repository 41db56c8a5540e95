"""What today's rules make of a day that other rules have read. Nothing is stored."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

from teiten.config.rule import FieldRule
from teiten.config.site import Site
from teiten.errors import DamageError, NothingArchivedError
from teiten.model import Fields, from_json, to_json
from teiten.pipeline.day_parse import parsed
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.shared_keys import SharedKeys


@dataclass
class DayReadAgain:
    """A day's items by today's rules."""

    archived: bool = True
    keys_at: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    lacking: set[str] = field(default_factory=set)  # the keys of items that lack a required field
    gone: set[str] = field(default_factory=set)  # pages
    _fields: dict[str, bytes] = field(default_factory=dict)

    def add(self, url: str, key: str, fields: Fields) -> None:
        self._fields[key] = to_json(fields)
        self.keys_at[url].append(key)

    def __contains__(self, key: str) -> bool:
        return key in self._fields

    def get(self, key: str) -> Fields | None:
        return from_json(self._fields[key]) if key in self._fields else None

    def at(self, url: str) -> dict[str, Fields]:
        return {key: from_json(self._fields[key]) for key in self.keys_at.get(url, ())}


class ReadingAgain:
    """Reads no day twice in full."""

    def __init__(self, deployment: Deployment, site: Site, shared: SharedKeys) -> None:
        self.deployment, self.site, self._shared = deployment, site, shared
        self._whole: dict[date, DayReadAgain] = {}

    def day(self, day: date, pages: Collection[str] | None = None) -> DayReadAgain:
        """At least those `pages`. A field that a page lacks does not hide its other values."""
        if day in self._whole:
            return self._whole[day]
        found = DayReadAgain()
        try:
            if failed := self._read(self.site, day, pages, found):
                self._read(_all_optional(self.site), day, failed, found)
        except (NothingArchivedError, DamageError):
            found = DayReadAgain(archived=False)
        if pages is None:
            self._whole[day] = found
        return found

    def _read(self, site: Site, day: date, pages: Collection[str] | None, found: DayReadAgain) -> set[str]:
        failed, strict = set(), site is self.site
        with parsed(self.deployment, site, day, reuse=strict and pages is None, only=pages) as result:
            for reading in map(self._shared.labelled, result.readings):
                for item in (item for item in reading.items if item.key not in found):
                    found.add(reading.url, item.key, item.fields)
                    found.lacking.update([item.key] * (not strict))
                found.gone.update([reading.url] * reading.gone)
                failed.update([reading.url] * any(problem.field for problem in reading.problems))
        return failed


def _all_optional(site: Site) -> Site:
    def optional(rules: dict[str, FieldRule]) -> dict[str, FieldRule]:
        return {name: rule.model_copy(update={"required": False}) for name, rule in rules.items()}

    variants = site.variants and site.variants.model_copy(update={"fields": optional(site.variants.fields)})
    return site.model_copy(update={"fields": optional(site.fields), "variants": variants})
