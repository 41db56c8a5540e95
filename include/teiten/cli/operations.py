"""teiten doctor, upkeep, unpack, rename and purge."""

import sys
from typing import Annotated

import typer

from teiten.cli.arguments import SitesArgument, StoredSiteArgument
from teiten.cli.output import Format, FormatOption, show
from teiten.cli.terminal import open_deployment, say
from teiten.errors import UsageError


def doctor(
    sites: SitesArgument = None,
    deep: Annotated[
        bool, typer.Option("--deep", help="Also verify every archived page, and compare the warehouse with them.")
    ] = False,
    day: Annotated[str | None, typer.Option(help="For --deep: a day, a month or FROM..TO. By default all.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Check the settings, the stores and the site files. Exits with 1 if something fails.

    \b
    Examples:
      teiten doctor
      teiten doctor books --deep --day "last month"
    """
    from teiten.admin.doctor import diagnose
    from teiten.output.listing import Listing

    if day and not deep:
        raise UsageError("--day goes with --deep.")
    with open_deployment() as deployment:
        diagnoses = list(diagnose(deployment, sites or [], deep=deep, days=day))
    show(Listing(["subject", "status", "detail"], (one._asdict() for one in diagnoses)), format)
    raise typer.Exit(any(one.status == "failed" for one in diagnoses))


def upkeep(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print what would be removed.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Apply retention, pack, and remove abandoned and disposable files, as the DAG upkeep does each day.

    \b
    Example:
      teiten upkeep --dry-run
    """
    from teiten.admin.upkeep import Removal, tidy
    from teiten.output.listing import Listing

    chores: list[Removal] = []
    with open_deployment() as deployment:
        try:
            for chore in tidy(deployment, dry_run=dry_run):
                chores += [chore]
        finally:  # what was removed is said also when something else could not be
            if chores:
                show(
                    Listing(list(Removal._fields), (one._asdict() for one in chores), types={"bytes": "integer"}),
                    format,
                )
    say("There is nothing to remove." if not chores else "Nothing was removed." if dry_run else "This is done.")


def unpack(
    site: StoredSiteArgument,
    day: Annotated[str | None, typer.Option(help="A month, or days within the months. By default all.")] = None,
) -> None:
    """Turn months that upkeep has packed into standard WARC again. If it is interrupted, run it again.

    \b
    Example:
      teiten unpack books --day 2026-03
    """
    from teiten.admin.packing import unpack as unpack_months
    from teiten.config.days import parse_days
    from teiten.text import in_bytes

    with open_deployment() as deployment:
        today = deployment.today_of(site)
        months = {one.replace(day=1) for one in parse_days(day, today)} if day else None
        month = None
        for month, size in unpack_months(deployment, site, months):
            say(f"{month:%Y-%m} of {site} is standard WARC again, and takes {in_bytes(size)}.")
        if not month:
            say(f"No month of {site}{f' within {day}' if day else ''} is packed.")
        elif (settings := deployment.sites.usable(site)) and settings.retention.pack:
            say("retention.pack is on, so the next upkeep packs it again.")


def rename(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The name that the history is stored under.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The new name.")],
) -> None:
    """Rename a site with its file, its archive and its history. If it is interrupted, run it again.

    \b
    Example:
      teiten rename books books-uk
    """
    from teiten.admin.rename import rename as rename_site

    with open_deployment() as deployment:
        rename_site(deployment, old, new)
        dag_id = deployment.settings.dag_id(new)
        stores = f"{deployment.archive.root} and {deployment.warehouse.name}"
        say(f"{old} is now {new} in {stores}. Its DAG is {dag_id}; earlier runs stay with the old one.")


def purge(
    site: StoredSiteArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Erase a site's pages and history for good, after asking.

    \b
    Example:
      teiten purge books
    """
    from teiten.admin.purge import purge as purge_site
    from teiten.admin.purge import what_is_stored
    from teiten.admin.stored_sites import store_mismatch

    with open_deployment() as deployment:
        say(f"This erases {site} for good: {what_is_stored(deployment, site)}.")
        if doubt := store_mismatch(deployment, site):
            say(f"{doubt} What lies elsewhere is not erased.")
        if not yes:
            say("Type the site's name to go on:")
            if sys.stdin.readline().strip() != site:
                raise UsageError("That is not its name, so nothing was erased. In a script, give --yes.")
        purge_site(deployment, site)
        stays = (
            f" {deployment.sites.file(site)} stays, and it will be crawled again."
            if site in deployment.sites.names()
            else ""
        )
        say(f"{site} is erased.{stays}")
