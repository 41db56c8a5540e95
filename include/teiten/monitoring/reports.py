"""Verdicts and the page log as rows to print."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from teiten.config.section import nearest
from teiten.model import CHECKS, trouble_named
from teiten.monitoring.verdicts import DayVerdicts
from teiten.output.listing import DATES, Listing
from teiten.pipeline.deployment import Deployment
from teiten.text import count
from teiten.warehouse.page_log import LogLine, log_lines, parsed_days

SITES_NAMED = 5


def verdict_listing(judged: Sequence[DayVerdicts]) -> Listing:
    rows = (
        {"site": one.site, "day": one.day, "check": verdict.check, "status": verdict.status, "detail": verdict.detail}
        for one in judged
        for verdict in one.verdicts
    )
    note = "" if judged else "There is nothing to judge: no site had run, or was due to, on those days."
    return Listing(["site", "day", "check", "status", "detail"], rows, note)


def alert_rates(judged: Sequence[DayVerdicts]) -> Listing:
    """How often each check alerted, and on which sites most."""
    rows = []
    for check in CHECKS:
        statuses = [(one.site, v.status) for one in judged for v in one.verdicts if v.check == check]
        decided = sum(status in ("ok", "alert") for _, status in statuses)
        sites = Counter(site for site, status in statuses if status == "alert")
        share = f"{sites.total() / decided:.1%}" if decided else ""
        most = ", ".join(f"{site} ({number})" for site, number in sites.most_common(SITES_NAMED))
        rows.append({"check": check, "judged": decided, "alerts": sites.total(), "share": share, "most on": most})
    return Listing(list(rows[0]), iter(rows))


def log_listing(deployment: Deployment, site: str, days: Sequence[date] | None, **only: str) -> Listing:
    """By default of the latest parsed day. The note sums up the last of the days."""
    columns, warehouse = ["site", *LogLine._fields], deployment.warehouse
    site_id = warehouse.find_site(site) or 0
    wanted = [day for day in parsed_days(warehouse, site_id) if not days or days[0] <= day <= days[-1]]
    if not wanted:
        return Listing(columns, iter(()), f"{site} has not been parsed {'on those days' if days else 'yet'}.")
    if (name := only.get("field")) and (rules := deployment.sites.usable(site)):
        fields = list(rules.item_fields)
        if name not in fields and not any(log_lines(warehouse, site_id, wanted[0], wanted[-1], **only)):
            return Listing(columns, iter(()), f'{site} has no field "{name}".{nearest(name, fields)}')
    first, last = wanted[0] if days else wanted[-1], wanted[-1]
    starts: dict[tuple[str, str | None], Counter[date]] = {}
    for line in log_lines(warehouse, site_id, last, last, **only):
        starts.setdefault((trouble_named(line.kind, line.message), line.field), Counter())[line.since] += 1
    said = [
        f"{field or 'The whole page'} ({kind}): {count(since.total(), 'line')} on {last},"
        f" {'all' if len(since) == 1 else 'most'} since {since.most_common(1)[0][0]}."
        for (kind, field), since in sorted(starts.items(), key=lambda group: -group[1].total())
    ]
    rows = ({"site": site} | line._asdict() for line in log_lines(warehouse, site_id, first, last, **only))
    return Listing(columns, rows, "\n".join(said) or f"Nothing{' of that kind' * bool(only)} failed on {last}.", DATES)
