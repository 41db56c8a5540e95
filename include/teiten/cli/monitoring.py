"""The commands health and incidents."""

from collections.abc import Callable
from getpass import getuser
from typing import TYPE_CHECKING, Annotated

import typer

from teiten.cli.arguments import SitesArgument
from teiten.cli.help import Command, Group
from teiten.cli.output import Format, FormatOption, show
from teiten.cli.terminal import exit_status, open_deployment, say
from teiten.errors import DeliveryError, UsageError

if TYPE_CHECKING:
    from teiten.model import Incident
    from teiten.pipeline.deployment import Deployment

incidents = typer.Typer(cls=Group, rich_markup_mode=None)
Sites = Annotated[list[str], typer.Argument(metavar="SITE", help="The sites whose incidents to change.")]
By = Annotated[str | None, typer.Option(help="Who does it. By default your login name.")]


def health(
    sites: SitesArgument = None,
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

    with open_deployment() as deployment:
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


@incidents.callback(invoke_without_command=True)
def listing(
    context: typer.Context,
    ended_too: Annotated[bool, typer.Option("--all", help="Also those that were fixed or accepted.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """List the open incidents, or change one.

    \b
    Examples:
      teiten incidents
      teiten incidents fix books
    """
    from teiten.monitoring.incidents import incident_listing

    if context.invoked_subcommand is None:
        with open_deployment() as deployment:
            show(incident_listing(deployment, ended_too=ended_too), format)


@incidents.command(cls=Command)
def fix(
    sites: Sites, by: By = None, note: Annotated[str, typer.Option(help="What was done. The board shows it.")] = ""
) -> None:
    """Mark as fixed. If the fault comes back, the incident reopens.

    \b
    Example:
      teiten incidents fix books --by aki --note "The price moved to .amount"
    """
    from teiten.monitoring import incidents

    _each(sites, lambda deployment, site: incidents.fix(deployment, site, by or getuser(), note))


@incidents.command(cls=Command)
def accept(sites: Sites, by: By = None) -> None:
    """Take the latest red day as the new normal. Items that it did not see are then removed.

    \b
    Example:
      teiten incidents accept books
    """
    from teiten.monitoring import incidents
    from teiten.publishing.publish import publish_latest

    def accept_and_publish(deployment: "Deployment", site: str) -> "Incident":
        incident = incidents.accept(deployment, site, by or getuser())
        publish_latest(deployment, site)
        return incident

    _each(sites, accept_and_publish)


@incidents.command(cls=Command)
def snooze(
    sites: Sites, until: Annotated[str, typer.Option(help="The first day to alert on again.")], by: By = None
) -> None:
    """Keep out of alerts until a date.

    \b
    Example:
      teiten incidents snooze books --until 2026-04-01
    """
    from teiten.config.days import parse_day
    from teiten.monitoring import incidents

    def change(deployment: "Deployment", site: str) -> "Incident":
        try:
            day = parse_day(until, deployment.today_of(site))
        except UsageError:
            raise UsageError(f'--until takes a date, such as 2026-04-01, and "{until}" is none.') from None
        return incidents.snooze(deployment, site, day, by or getuser())

    _each(sites, change)


@incidents.command(cls=Command)
def assign(sites: Sites, to: Annotated[str, typer.Option(help="A member of health.team.")]) -> None:
    """Hand over to someone else.

    \b
    Example:
      teiten incidents assign books --to noor
    """
    from teiten.monitoring import incidents

    _each(sites, lambda deployment, site: incidents.assign(deployment, site, to))


@incidents.command(cls=Command)
def reopen(sites: Sites) -> None:
    """Take back `fix`, or end a snooze.

    \b
    Example:
      teiten incidents reopen books
    """
    from teiten.monitoring import incidents

    _each(sites, incidents.reopen)


def _each(sites: list[str], change: Callable[["Deployment", str], "Incident"]) -> None:
    status = 0
    with open_deployment() as deployment:
        for site in dict.fromkeys(sites):
            try:
                incident = change(deployment, site)
            except (UsageError, DeliveryError) as error:
                say(str(error))
                status = exit_status(error)
            else:
                until = f" until {incident.snoozed_until}" if incident.snoozed_until else ""
                assigned = f", with {incident.assignee}" if incident.assignee else ""
                say(f"{site}: incident {incident.id} is {incident.state}{until}{assigned}.")
    raise typer.Exit(status)
