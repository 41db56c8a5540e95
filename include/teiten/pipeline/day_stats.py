"""Adds a day's readings up to its statistics."""

import heapq
from collections import Counter
from statistics import median

from teiten.config.site import Site
from teiten.extract.read_by import read_by
from teiten.extract.shapes import shape, shown, size
from teiten.model import DayStats, Fields, FieldStats, Reading, digest

SAMPLE = 500


class StatsCounter:
    def __init__(self, site: Site) -> None:
        self._by_rows, rules = site.has_rows, read_by(site)
        self._stats = DayStats(
            fields={name: FieldStats(rule.type, rule.many, rules[name]) for name, rule in site.item_fields.items()},
        )
        # The items with the highest key digests, which are mostly the same ones every day.
        self._sample: list[tuple[str, Fields]] = []

    def add(self, reading: Reading) -> None:
        stats, found = self._stats, len(reading.items)
        for problem in reading.problems:
            stats.problems[problem.kind] = stats.problems.get(problem.kind, 0) + 1
            stats.duplicates += problem.kind == "invalid" and not problem.field
            example = f"{reading.url} ({problem.message})"
            stats.examples[problem.kind] = min(stats.examples.get(problem.kind, example), example)
            if field := stats.fields.get(problem.field):
                field.example = min(field.example, reading.url) if field.failed else reading.url
                field.failed += 1
        for name, amount in reading.strayed[: None if self._by_rows else 1]:
            field, example = stats.fields[name], f"{reading.url} ({amount})"
            field.strayed, field.stray = field.strayed + 1, min(field.stray or example, example)
        stats.empty += reading.empty
        if reading.log_only or reading.empty:
            return
        kinds = {problem.kind for problem in reading.problems}
        units = found + reading.failed_rows if self._by_rows else 1
        stats.items += found
        stats.variants |= reading.variants
        if reading.listed:
            stats.discovered += units
            stats.listed_items += found
            stats.reached += max(units, found)
        if reading.gone:
            dead_link = reading.listed and not reading.digest
            stats.gone, stats.ended = stats.gone + dead_link, stats.ended + (not dead_link)
        elif "server" in kinds and not found:
            stats.unserved += 1
        elif not reading.digest:
            stats.deferred += 1
        elif found or kinds:
            stats.tried += max(units, 1)
            # A page whose only item lost to another address was read well.
            stats.failed += (
                reading.failed_rows
                if self._by_rows and units
                else reading.unread
                and not found
                and any(one.field or one.kind != "invalid" for one in reading.problems)
            )
            stats.partly_failed += bool(found and reading.unread and not self._by_rows)
        for item in reading.items:
            self._count(item.fields, reading.url)
            (heapq.heappush if len(self._sample) < SAMPLE else heapq.heappushpop)(
                self._sample, (digest(item.key), item.fields)
            )

    def _count(self, fields: Fields, url: str) -> None:
        for name, value in fields.items():
            field = self._stats.fields[name]
            if value is None or value == []:
                field.empty += 1
                field.example = field.example or url
            else:
                field.present += 1

    def stats(self) -> DayStats:
        for name, field in self._stats.fields.items():
            values = [fields[name] for _, fields in self._sample if fields.get(name) not in (None, [])]
            if not values:
                continue
            texts = Counter(shown(value, 1000) for value in values)
            commonest, field.commonest_count = max(texts.items(), key=lambda pair: (pair[1], pair[0]))
            field.sampled, field.distinct, field.commonest = len(values), len(texts), shown(commonest)
            sizes = [one for one in map(size, values) if one is not None]
            field.size = median(sizes) if sizes else None
            field.shapes = dict(sorted(Counter(map(shape, values)).items()))
        return self._stats
