"""The night's alerts as one message, grouped by cause."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from teiten.alerts.channels import Message, inert
from teiten.model import Verdict
from teiten.text import count

MAX_LENGTH = 12_000
SITES_WITH_EVIDENCE = 3


@dataclass(frozen=True)
class RedSite:
    """One site's alerts of one day, as the digest shows them."""

    site: str
    day: date
    verdicts: Sequence[Verdict]  # those that alert; the first is taken for the cause of the others
    assignee: str | None
    since: date
    extends: str | None
    link: str
    repair: str = ""  # the evidence for one, where new rules are proposed


def digest_of(red: Sequence[RedSite]) -> Message:
    groups: dict[tuple[str, str], list[RedSite]] = defaultdict(list)
    for one in sorted(red, key=lambda one: (one.site, one.day)):
        groups[one.verdicts[0].check, one.verdicts[0].cause].append(one)
    lines: list[str] = []
    room, left_out = MAX_LENGTH, 0
    # Every group has its share of the room, so that a big one cannot crowd the others out.
    for at, ((check, cause), sites) in enumerate(sorted(groups.items(), key=lambda group: -len(group[1]))):
        if room < 1000:
            left_out += len(sites)
            continue
        text = _group(check, cause, sites, room // (len(groups) - at))
        lines.append(text)
        room -= len(text)
    if left_out:
        lines.append(f"And {left_out:,} more; `teiten incidents` lists them all.")
    names = sorted({one.site for one in red})
    who = f"{names[0]} needs" if len(names) == 1 else f"{len(names):,} sites need"
    return Message(f"teiten: {who} attention" + f", {len(groups)} causes" * (len(groups) > 1), "\n\n".join(lines))


def _group(check: str, cause: str, sites: list[RedSite], room: int) -> str:
    shared = {one.extends for one in sites}
    platform = (
        f", all extending {sites[0].extends}" if len(sites) > 1 and len(shared) == 1 and None not in shared else ""
    )
    text = f"{check}: {inert(cause)} ({count(len({one.site for one in sites}), 'site')}{platform})"
    for at, one in enumerate(sites):
        if at and len(text) > room:
            return f"{text}\n- and {len(sites) - at:,} more"
        since = f", red since {one.since}" if one.since < one.day else ""
        text += f"\n- {one.site} on {one.day}{since}, assigned to {one.assignee or 'nobody'}: {one.link}"
        if at < SITES_WITH_EVIDENCE:
            text += "".join(f"\n  {verdict.check}: {inert(verdict.detail)}" for verdict in one.verdicts)
            if one.repair:
                text += f"\n  A repair is proposed; see teiten repair {one.site}. {inert(one.repair)}"
    return text
