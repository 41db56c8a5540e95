"""teiten health."""

from typing import Annotated

import typer

from teiten.cli.output import Format, FormatOption, show
from teiten.cli.terminal import say


def health(
    sites: Annotated[list[str] | None, typer.Argument(metavar="SITE", help="By default all.")] = None,
    day: Annotated[
        str | None, typer.Option(help="A date, yesterday, a month or FROM..TO. By default each site's latest due day.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Store nothing, and count each check's alerts.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Run the checks and store their verdicts. Exits with 1 if one alerts. It sends no message.

    \b
    Examples:
      teiten health
      teiten health --day 2026-02-01..yesterday --dry-run
    """
    from teiten.admin.retire import retire_deleted
    from teiten.config.days import parse_days
    from teiten.monitoring.reports import alert_rates, verdict_listing
    from teiten.monitoring.verdicts import CheckRunner
    from teiten.pipeline.deployment import Deployment

    with Deployment.from_environment() as deployment:
        names = deployment.sites.chosen(sites)
        for stray in (strays := [] if sites else deployment.sites.strays()):
            say(stray)
        if not (sites or dry_run):
            retire_deleted(deployment)
        days = (lambda site: parse_days(day, deployment.today(site))) if day else None
        judged = list(CheckRunner(deployment, days, store=not dry_run).run(names))
    rates = dry_run and len({one.day for one in judged}) > 1 and day
    show(alert_rates(judged) if rates and format == Format.table else verdict_listing(judged), format)
    if rates and format != Format.table:
        say(", ".join(f"{row['check']}: {row['alerts']} of {row['judged']}" for row in alert_rates(judged).rows))
    raise typer.Exit(1 if strays or any(one.red for one in judged) else 0)
