"""teiten run and teiten import."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teiten.cli.arguments import SiteArgument
from teiten.cli.output import Format, show
from teiten.cli.terminal import exit_status, open_deployment, progress_bar, say
from teiten.errors import NothingArchivedError, TeitenError, UsageError, WarehouseError

if TYPE_CHECKING:
    from teiten.config.site import Site
    from teiten.model import Progress
    from teiten.pipeline.deployment import Deployment


def run(
    sites: Annotated[
        list[str] | None, typer.Argument(metavar="SITE", help="Names of site files, without .yaml.")
    ] = None,
    all_sites: Annotated[bool, typer.Option("--all", help="Every site.")] = False,
    day: Annotated[str, typer.Option(help="A date, yesterday, a month or FROM..TO.")] = "today",
    refetch: Annotated[bool, typer.Option("--refetch", help="Ask for every page of a live day again.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace a loaded day even if that makes it worse.")] = False,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Print what reading the archived days again would change. Nothing is fetched."),
    ] = False,
    format: Annotated[Format, typer.Option("--format", help="How --dry-run prints its rows.")] = Format.table,
) -> None:
    """Fetch, store, parse and load sites, without Airflow.

    A past day is replayed from the archive with today's rules.

    \b
    Examples:
      teiten run books
      teiten run books shoes --day 2026-03-01..yesterday
    """
    from teiten.config.days import parse_days

    if bool(sites) == all_sites:
        raise UsageError("Name the sites, or give --all.")
    if dry_run and refetch:
        raise UsageError("--dry-run fetches nothing, so it cannot go with --refetch.")
    status = 0
    new_pass = f"run-{os.urandom(4).hex()}" if refetch else None
    with open_deployment() as deployment:
        plans = []
        for stray in deployment.sites.strays() if all_sites else ():
            say(stray)
            status = 2
        for name in dict.fromkeys(sites or deployment.sites.chosen(None)):
            try:
                plans.append(deployment.sites.load_to_run(name))
            except TeitenError as error:
                say(str(error))
                status = exit_status(error)
        days = [(site, one) for site in plans for one in parse_days(day, deployment.today(site))]
        if days:
            _ = deployment.archive  # what is wrong with the stores is said once, not for each site
            with suppress(WarehouseError):  # pages are archived without it
                _ = deployment.warehouse
        status = max(
            status, _rehearse(deployment, days, format) if dry_run else _run_days(deployment, days, new_pass, force)
        )
    raise typer.Exit(status)


def import_(
    site: SiteArgument,
    files: Annotated[list[Path], typer.Argument(metavar="WARC", help=".warc, .warc.gz or .wacz files.")],
    day: Annotated[str | None, typer.Option(help="By default each crawl goes to the day on which it began.")] = None,
) -> None:
    """Bring in WARC files from wget, Heritrix or Browsertrix, and load their days.

    \b
    Example:
      teiten import books old/*.warc.gz
    """
    from teiten.admin.warc_import import import_warcs
    from teiten.config.days import parse_day

    with open_deployment() as deployment:
        loaded = deployment.sites.load_to_run(site)
        days = import_warcs(deployment, loaded, files, parse_day(day, deployment.today(loaded)) if day else None)
        raise typer.Exit(_run_days(deployment, [(loaded, one) for one in days], fetching=False))


def _rehearse(deployment: "Deployment", days: list[tuple["Site", date]], format: Format) -> int:
    from teiten.output.listing import CHANGE_TYPES, Listing, Row
    from teiten.pipeline.dry_run import COLUMNS, preview_changes

    statuses = [0]

    def rows() -> Iterator[Row]:
        for site, day in days:
            kinds: Counter[str] = Counter()
            with _reported(site, day, statuses):
                for row in preview_changes(deployment, site, day):
                    kinds[row["kind"]] += 1
                    yield row
                would = f"{kinds['added']:,} items would be added and {kinds['removed']:,} taken out"
                say(f"{site.name} {day}: {would}, and {kinds['changed']:,} values would change.")

    show(Listing(COLUMNS, rows(), types=CHANGE_TYPES), format)
    return max(statuses)


@contextmanager
def _reported(site: "Site", day: date, statuses: list[int], skipped: list[date] | None = None) -> Iterator[None]:
    """One day's failure does not stop the others. Given `skipped`, days with no pages are only noted there."""
    try:
        yield
    except NothingArchivedError as error:
        if skipped is None:
            say(f"{site.name} {day} skipped: {error}")
        else:
            skipped.append(day)
    except TeitenError as error:
        say(f"{site.name} {day} failed: {error}")
        statuses.append(exit_status(error))


def _run_days(
    deployment: "Deployment",
    days: list[tuple["Site", date]],
    new_pass: str | None = None,
    force: bool = False,
    fetching: bool = True,
) -> int:
    from teiten.config.days import slot_at
    from teiten.monitoring.recheck import recheck
    from teiten.pipeline.run import read_day, run_day
    from teiten.pipeline.site_use import using_site
    from teiten.publishing.catalogue_files import write_catalogues_of
    from teiten.publishing.comparisons import compare_after
    from teiten.publishing.news_digest import send_news_digest
    from teiten.publishing.publish import publish

    statuses, asked = [0], Counter(site.name for site, _ in days)
    skipped: dict[str, list[date]] = {name: [] for name, number in asked.items() if number > 7}

    def run_one(site: "Site", day: date, progress: "Progress | None") -> None:
        if fetching:
            token = new_pass or (slot_at(site, deployment.now()) if day == deployment.today(site) else None)
            run_day(deployment, site, day, new_pass=token, refetch=bool(new_pass), force=force, progress=progress)
        else:
            read_day(deployment, site, day, progress=progress)
        recheck(deployment, site.name, day)
        if site.publishes:
            publish(deployment, site, day, quiet=not fetching)

    for _, its_days in groupby(days, lambda pair: pair[0].name):
        site, first = (some := list(its_days))[0]
        with _reported(site, first, statuses), using_site(deployment, site.name):
            for _, day in some:
                with _reported(site, day, statuses, skipped.get(site.name)), progress_bar(f"{site.name} {day}") as bar:
                    run_one(site, day, bar)
    for across_sites in (write_catalogues_of, compare_after, *[send_news_digest] * fetching):
        try:
            with suppress(WarehouseError):  # each site has said so
                across_sites(deployment, asked)
        except TeitenError as error:
            say(str(error))
            statuses.append(exit_status(error))
    for name, empty in skipped.items():
        if empty:
            say(f"{name}: skipped {len(empty):,} of the days from {empty[0]} to {empty[-1]}, which have no pages.")
    return max(statuses)
