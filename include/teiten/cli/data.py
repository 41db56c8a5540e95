"""The commands that read the warehouse and the archive."""

import sys
from collections.abc import Callable
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from teiten.cli.arguments import SiteArgument, SitesArgument
from teiten.cli.output import FileFormatOption, Format, OutputOption, show
from teiten.cli.terminal import open_deployment
from teiten.errors import UsageError

if TYPE_CHECKING:
    from teiten.config.catalogue import Catalogue
    from teiten.output.listing import Listing
    from teiten.pipeline.deployment import Deployment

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
    names: Annotated[
        list[str] | None, typer.Argument(metavar="SITE", help="One site or several, or a catalogue.")
    ] = None,
    all_sites: AllOption = False,
    day: DayOption = None,
    nest: Annotated[bool, typer.Option("--nest", help="A row for each product, with its variants inside.")] = False,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Print the items of sites or of a catalogue, as of a day.

    \b
    Examples:
      teiten export books --output books.csv
      teiten export --all --day "last month" --format jsonl
      teiten export everything --nest --output everything.jsonl
    """
    from teiten.config.days import parse_day
    from teiten.publishing.exports import export_items, of_sites
    from teiten.publishing.nesting import nested
    from teiten.publishing.published import catalogue_listing, members_of

    def on(today: date) -> date | None:
        return parse_day(day, today) if day else None

    with open_deployment() as deployment:
        if catalogue := _catalogue_among(deployment, names or [], all_sites):
            members = members_of(deployment, catalogue, on(deployment.today_of(None)))
            listing = catalogue_listing(deployment, catalogue, members, products=nest)
        else:
            today = _todays(deployment, names or [], all_sites)
            listings = {name: export_items(deployment, name, on(today[name]), products=nest) for name in today}
            listing = listings[names[0]] if names and not names[1:] else of_sites(listings)
        show(nested(listing) if nest else listing, format, output)


def updates(
    name: Annotated[str, typer.Argument(metavar="SITE|CATALOGUE", help="The name of its file, without .yaml.")],
    after: Annotated[
        int, typer.Option(metavar="CURSOR", min=0, help="The cursor of the last row that was applied.")
    ] = 0,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Print the upserts and deletes that keep a copy equal to the export. Corrections are among them.

    \b
    Example:
      teiten updates books --after 1204 --format jsonl
    """
    from teiten.publishing.updates import export_updates

    with open_deployment() as deployment:
        source = _catalogue_among(deployment, [name]) or next(iter(_todays(deployment, [name])))
        show(export_updates(deployment, source, after), format, output)


def unmapped(
    sites: SitesArgument = None,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Print the values that no map covers, with the number of items that have each.

    \b
    Example:
      teiten unmapped --output unmapped.csv
    """
    from teiten.config.catalogue import Catalogues
    from teiten.publishing.unmapped import unmapped as listing_of

    with open_deployment() as deployment:
        catalogue = _catalogue_among(deployment, sites or [])
        names = Catalogues(deployment.sites).members(catalogue) if catalogue else deployment.sites.chosen(sites)
        mistakes = deployment.sites.mistakes(names)
        show(listing_of(deployment, names), format, output)
    if mistakes:
        raise UsageError("\n".join(mistakes))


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
    from teiten.publishing.exports import today_of_known
    from teiten.text import storable

    with open_deployment() as deployment:
        today = today_of_known(deployment, site)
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
    from teiten.publishing.exports import of_sites

    with open_deployment() as deployment:
        today = _todays(deployment, [site] if site else [], all_sites)
        listings = {name: listing_of(deployment, name, today[name]) for name in today}
        show(listings[site] if site else of_sites(listings), format, output)


def _todays(deployment: "Deployment", names: list[str], all_sites: bool = False) -> dict[str, date]:
    from teiten.publishing.exports import today_of_known

    if bool(names) == all_sites:
        raise UsageError("Name one site, or give --all.")
    if names:
        return {name: today_of_known(deployment, name) for name in names}
    # One bad site file does not hold the others' data back, nor its own.
    return {name: deployment.today_of(name) for name in deployment.sites.chosen(None)}


def _catalogue_among(deployment: "Deployment", names: list[str], all_sites: bool = False) -> "Catalogue | None":
    from teiten.config.catalogue import Catalogues

    catalogues = Catalogues(deployment.sites)
    if not (found := next((name for name in names if name in catalogues), None)):
        return None
    if names[1:] or all_sites:
        raise UsageError(f"{found} is a catalogue, so name it alone.")
    return catalogues.load(found)
