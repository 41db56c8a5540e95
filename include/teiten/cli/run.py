"""teiten run."""

import os
from typing import Annotated

import typer

from teiten.cli.terminal import exit_status, progress_bar, say
from teiten.errors import NothingArchivedError, TeitenError


def run(
    sites: Annotated[list[str], typer.Argument(metavar="SITE...", help="Names of site files, without .yaml.")],
    day: Annotated[str, typer.Option(help="A date, yesterday, a month or FROM..TO.")] = "today",
    refetch: Annotated[bool, typer.Option("--refetch", help="Ask for every page of a live day again.")] = False,
) -> None:
    """Fetch, store, parse and load sites, without Airflow.

    A past day is replayed from the archive with today's rules.

    \b
    Examples:
      teiten run books
      teiten run books shoes --day 2026-03-01..yesterday
    """
    from teiten.config.days import parse_days
    from teiten.pipeline.deployment import Deployment
    from teiten.pipeline.run import run_day

    status = 0
    new_pass = f"run-{os.urandom(4).hex()}" if refetch else None
    with Deployment.from_environment() as deployment:
        plans = []
        for name in dict.fromkeys(sites):
            try:
                plans.append(deployment.sites.load(name))
            except TeitenError as error:
                say(str(error))
                status = exit_status(error)
        days = [(site, one) for site in plans for one in parse_days(day, deployment.today(site))]
        if days:
            _ = deployment.warehouse, deployment.archive  # what is wrong with these is said once, not for each site
        for site, one in days:
            try:
                with progress_bar(f"{site.name} {one}") as progress:
                    run_day(deployment, site, one, new_pass=new_pass, progress=progress)
            except NothingArchivedError as error:
                say(f"{site.name} {one} skipped: {error}")
            except TeitenError as error:
                say(f"{site.name} {one} failed: {error}")
                status = max(status, exit_status(error))
    raise typer.Exit(status)
