"""The commands that read the warehouse and the archive."""

import sys
from collections.abc import Callable
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from teiten.cli.output import FileFormatOption, Format, OutputOption, show
from teiten.cli.terminal import open_deployment
from teiten.errors import UsageError

if TYPE_CHECKING:
    from teiten.output.listing import Listing
    from teiten.pipeline.deployment import Deployment

SiteArgument = Annotated[str, typer.Argument(metavar="SITE", help="The name of a site file, without .yaml.")]
SiteOrAll = Annotated[str | None, typer.Argument(metavar="SITE", help="The name of a site file, without .yaml.")]
AllOption = Annotated[bool, typer.Option("--all", help="Every site, with a column for its name.")]
DayOption = Annotated[
    str | None, typer.Option(help='A date, yesterday, a month or "2 months ago". By default the latest.')
]
DaysOption = Annotated[
    str | None, typer.Option(help='A day, a month, "last month" or FROM..TO. By default the latest day.')
]


class Kind(StrEnum):
    """The choices of --kind."""

    server = "server"
    no_content = "no_content"
    parse = "parse"
    invalid = "invalid"


def export(
    site: SiteOrAll = None,
    all_sites: AllOption = False,
    day: DayOption = None,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Print a site's items as of a day.

    \b
    Examples:
      teiten export books --output books.csv
      teiten export --all --day "last month" --format jsonl
    """
    from teiten.config.days import parse_day
    from teiten.publishing.exports import export_items

    _show(
        site, all_sites, format, output, lambda d, s, today: export_items(d, s, parse_day(day, today) if day else None)
    )


def changes(
    site: SiteOrAll = None,
    all_sites: AllOption = False,
    day: DaysOption = None,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Print what was added, changed, removed or returned on a day.

    \b
    Example:
      teiten changes books --day yesterday
    """
    from teiten.publishing.exports import export_changes

    _show(site, all_sites, format, output, lambda d, s, today: export_changes(d, s, _days(day, today)))


def history(
    site: SiteArgument,
    item: Annotated[str, typer.Argument(metavar="ITEM", help="Its key or its address.")],
    day: Annotated[str | None, typer.Option(help='Only this day, month, "last month" or FROM..TO.')] = None,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Print one item over time: a row for each stretch of days on which it stayed the same.

    \b
    Example:
      teiten history books a897fe39b1053632
    """
    from teiten.publishing.exports import export_history

    _show(site, False, format, output, lambda d, s, today: export_history(d, s, item, _days(day, today)))


def log(
    site: SiteOrAll = None,
    all_sites: AllOption = False,
    day: DaysOption = None,
    field: Annotated[str | None, typer.Option(help="Only this field's failures.")] = None,
    kind: Annotated[Kind | None, typer.Option(help="Only this kind.")] = None,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Print the page log: which field fails, since when, and on which pages.

    \b
    Example:
      teiten log books --field price --output failures.csv
    """
    from teiten.monitoring.reports import log_listing

    only = {name: str(value) for name, value in (("field", field), ("kind", kind)) if value}
    _show(site, all_sites, format, output, lambda d, s, today: log_listing(d, s, _days(day, today), **only))


def page(
    site: SiteArgument, url: Annotated[str, typer.Argument(metavar="URL", help="Its address.")], day: DayOption = None
) -> None:
    """Print an archived page: into a file or a pipe as it came, unpacked; on a terminal as text.

    \b
    Example:
      teiten page books https://books.example/p/7 --day yesterday > page.html
    """
    from teiten.archive.lookup import archived_page
    from teiten.cli.output import to_standard_output
    from teiten.config.days import parse_day
    from teiten.model import storable
    from teiten.publishing.exports import today_of

    with open_deployment() as deployment:
        today = today_of(deployment, site)
        chosen = parse_day(day, today) if day else None
        found = archived_page(deployment.archive, site, url, chosen, deployment.sites.encoding(site))
    content = storable(found.text.replace("\r", "")).encode() if sys.stdout.isatty() else found.content
    to_standard_output(lambda out: out.write(content))


def _days(text: str | None, today: date) -> list[date] | None:
    from teiten.config.days import parse_days

    return parse_days(text, today) if text else None


def _show(
    site: str | None,
    all_sites: bool,
    format: Format | None,
    output: str | None,
    listing_of: Callable[["Deployment", str, date], "Listing"],
) -> None:
    from teiten.publishing.exports import of_sites, today_of

    if bool(site) == all_sites:
        raise UsageError("Name one site, or give --all.")
    with open_deployment() as deployment:
        if site:
            show(listing_of(deployment, site, today_of(deployment, site)), format, output)
            return
        # One bad site file does not hold the others' data back, nor its own.
        today = {name: deployment.today(deployment.sites.monitoring(name)) for name in deployment.sites.chosen(None)}
        show(of_sites(list(today), lambda name: listing_of(deployment, name, today[name])), format, output)
