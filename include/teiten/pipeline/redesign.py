"""Tells whether a past day fails because its pages are older than today's rules, and what to write in the site file."""

from bisect import bisect_left
from datetime import date
from heapq import nsmallest

from teiten.archive.day import ArchivedDay, captured_days
from teiten.archive.records import RecordReader
from teiten.archive.store import Archive
from teiten.config.rule import SOURCES
from teiten.config.site import Site
from teiten.errors import DamageError
from teiten.model import DayStats, shuffled, to_json
from teiten.pipeline.pages import CapturedPages

SAMPLE = 5


def advice_for_old_pages(archive: Archive, site: Site, day: date, stats: DayStats) -> str:
    """Empty unless the rules read the latest archived day. No rule would read pages that are broken as a whole."""
    if 2 * (stats.problems.get("parse", 0) - sum(field.failed for field in stats.fields.values())) > stats.failed:
        return ""
    later = [one for one in captured_days(archive, site.name) if one > day]
    if not (later and _reads(archive, site, later[-1])):
        return ""
    at = bisect_left(later, True, key=lambda one: _reads(archive, site, one))
    since, until = later[at], [day, *later][at]
    failing = [name for name, field in stats.fields.items() if field.failed * 2 > stats.failed]
    if site.rows and not stats.tried:
        lines = _first_of("rows", site.rows.model_dump(mode="json", by_alias=True, exclude_defaults=True), until, "")
    else:
        lines = []
        for name in failing or [name for name, rule in site.fields.items() if not (rule.value or rule.url)]:
            lines += until_lines(site, name, until)
    return "\n".join(
        [
            f"The rules are right for the pages from {since} on. The days up to {until} need the old"
            " rule: put it before the new one, as below, and run them again.",
            *lines,
            *([f"If the shop did not show the field then, give it `since: {since}` instead."] * bool(failing)),
        ]
    )


def until_lines(site: Site, name: str, until: date) -> list[str]:
    """A field's rule, with room for the old one."""
    written = site.item_fields[name].model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return _first_of(name, written, until, "  ")


def _first_of(name: str, rule: dict[str, object], until: date, indent: str) -> list[str]:
    source = {key: value for key, value in rule.items() if key in (*SOURCES, "regex") and key != "first_of"}
    rest = {key: value for key, value in rule.items() if key not in source and key != "first_of"}
    options = rule.get("first_of")
    new = [source | one for one in options] if isinstance(options, list) else [source]
    kind = next((key for key in ("json", "xpath") if key in new[0]), "css")
    lines = [f"{name}:", *(f"  {key}: {_flow(value)}" for key, value in rest.items()), "  first_of:"]
    lines += [f"    - {{{kind}: <the old rule>, until: {until}}}", *(f"    - {_flow(one)}" for one in new)]
    return [indent + line for line in lines]


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(one)}" for key, one in value.items()) + "}"
    return value if isinstance(value, str) and value.isidentifier() else to_json(value).decode()


def _reads(archive: Archive, site: Site, day: date) -> bool:
    archived = ArchivedDay(archive, site.name, day)
    try:
        if not (capture := archived.committed()):
            return False
        with RecordReader(archived, site.encoding, scattered=True) as records:
            pages = CapturedPages(site, day, capture, records, capture.plan)
            wanted = filter(pages.needs_rules, pages.entries)
            sample = nsmallest(SAMPLE, wanted, key=lambda entry: shuffled(entry.url))
            read = sum(bool(pages.apply_rules(entry).items) for entry in sample)
            return read * 2 > (0 if site.rows else len(sample))  # some list pages hold no rows
    except DamageError:
        return False
