"""teiten repair."""

from typing import Annotated

import typer

from teiten.cli.data import SiteArgument
from teiten.cli.terminal import say


def repair(
    site: SiteArgument,
    day: Annotated[str | None, typer.Option(help="The broken day. By default the latest captured one.")] = None,
    against: Annotated[
        str | None, typer.Option(help="A day whose values are right. By default the last that passes the checks.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Write the proposal into the site files.")] = False,
) -> None:
    """Propose verified rules for what broke: a diff on standard output, and its evidence. It uses no network.

    \b
    Example:
      teiten repair books --apply
    """
    from datetime import timedelta

    from teiten.authoring.repair.proposal import propose
    from teiten.config.days import parse_day
    from teiten.config.editing import save
    from teiten.pipeline.deployment import Deployment

    with Deployment.from_environment() as deployment:
        today = deployment.today(deployment.sites.load(site))
        proposal = propose(deployment, site, *(parse_day(one, today) if one else None for one in (day, against)))
    say(proposal.evidence)
    if proposal.edits:
        print(proposal.diff)
        if apply:
            save(proposal.edits)
            days = f"{proposal.good_day + timedelta(1)}..{max(proposal.day, today)}"
            say(f"Written. To correct the history: teiten run {site} --day {days}")
        else:
            say("Nothing is changed yet. Add --apply to write it.")
    raise typer.Exit(1 if any(not finding.chain for finding in proposal.findings) else 0)
