"""Files that nothing needs: what killed steps left behind, and what `parse` wrote long ago."""

import re
from datetime import date

from teiten.archive.day import SEGMENT, ArchivedDay, day_folders, journal_of
from teiten.archive.site_folders import is_moving
from teiten.archive.store import DRAFT, Archive

_PARSED = re.compile(r"(\d{4}-\d\d)/(\d\d)\.jsonl\.gz(.*)")


def abandoned(day: ArchivedDay) -> dict[str, int]:
    """Drafts, journals that the manifest has taken in, and segments that have no lines. Hold the day's lock."""
    sizes = day.archive.sizes(day.folder)
    taken_in = day.taken_in(sizes)
    journals = {*sizes, *taken_in}
    # With no manifest, as when one was deleted by mistake, a segment may be all that is left of the day.
    segments = [name for name in sizes if name.endswith(SEGMENT) and taken_in]
    if lineless := {name for name in segments if journal_of(name) not in journals}:
        # Halfway through a move, a segment's lines may lie under the site's other name.
        lineless = set() if is_moving(day.archive, day.site) else lineless - _pointed_to(day)
    return {name: size for name, size in sizes.items() if name in lineless or name in taken_in or name.endswith(DRAFT)}


def _pointed_to(day: ArchivedDay) -> set[str]:
    later = [one for one in day_folders(day.archive, day.site, day.day) if one >= day.day]
    found = set[str]()
    for one in later:
        found |= ArchivedDay(day.archive, day.site, one).segments_named()
    return {segment.partition("/")[2] for segment in found}


def disposable(archive: Archive, site: str, before: date) -> dict[str, int]:
    """By their paths in parsed/<site>. The latest day's stays, since the next parse starts from it."""
    files = archive.files(f"parsed/{site}")
    days = {name: match for name in files if (match := _PARSED.fullmatch(name))}
    latest = max((name for name, match in days.items() if not match[3]), default="")
    return {
        name: files[name] for name, match in days.items() if f"{match[1]}-{match[2]}" < str(before) and name != latest
    }
