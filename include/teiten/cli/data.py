"""The commands that read the warehouse."""

from typing import Annotated

import typer

from teiten.cli.output import Format, FormatOption, show

SiteArgument = Annotated[str, typer.Argument(metavar="SITE", help="The name of a site file, without .yaml.")]


def export(
    site: SiteArgument,
    day: Annotated[str | None, typer.Option(help="A date or yesterday. By default the latest loaded day.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Print a site's items as of a day.

    \b
    Example:
      teiten export books --format csv > books.csv
    """
    from teiten.config.days import parse_day
    from teiten.jobs.exports import export_items, today_of
    from teiten.pipeline.deployment import Deployment

    with Deployment.from_environment() as deployment:
        today = today_of(deployment, site)
        show(export_items(deployment, site, parse_day(day, today) if day else None), format)


def changes(
    site: SiteArgument,
    day: Annotated[
        str | None, typer.Option(help="A date, yesterday, a month or FROM..TO. By default the latest.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Print what was added, changed, removed or returned on a day.

    \b
    Example:
      teiten changes books --day yesterday
    """
    from teiten.config.days import parse_days
    from teiten.jobs.exports import export_changes, today_of
    from teiten.pipeline.deployment import Deployment

    with Deployment.from_environment() as deployment:
        today = today_of(deployment, site)
        show(export_changes(deployment, site, parse_days(day, today) if day else None), format)
