"""teiten preview and teiten test."""

from typing import Annotated

import typer

from teiten.cli.data import SiteArgument
from teiten.cli.output import Format, FormatOption, show
from teiten.cli.terminal import say


def preview(
    site: SiteArgument,
    pages: Annotated[
        list[str] | None,
        typer.Argument(metavar="PAGE", help="Addresses or saved files. By default a few archived or live pages."),
    ] = None,
    field: Annotated[list[str] | None, typer.Option(help="Only this field. Can be repeated.")] = None,
    day: Annotated[
        str | None, typer.Option(help="Read this day's archive. With no PAGE, show what the rules would change in it.")
    ] = None,
    save: Annotated[bool, typer.Option("--save", help="Keep the pages and their values for `teiten test`.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Try a site's rules, and see each value, what it was read from, and why it fails. Nothing is loaded.

    \b
    Examples:
      teiten preview books
      teiten preview books --field price --day yesterday
    """
    from teiten.authoring.preview.command import run_preview
    from teiten.config.days import parse_day
    from teiten.pipeline.deployment import Deployment

    with Deployment.from_environment() as deployment:
        loaded = deployment.sites.load(site)
        on = parse_day(day, deployment.today(loaded)) if day else None
        result = run_preview(deployment, loaded, pages or [], field or [], on, save)
        show(result.listing, format)
    for remark in result.remarks:
        say(remark)
    raise typer.Exit(1 if result.fails else 0)


def test(
    sites: Annotated[list[str] | None, typer.Argument(metavar="SITE", help="By default all.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Validate site files and run their saved cases, with no network and no warehouse.

    \b
    Example:
      teiten test
    """
    from teiten.authoring.preview.cases import CaseResult, run_tests
    from teiten.output.listing import Listing
    from teiten.pipeline.deployment import Deployment

    folder = Deployment.from_environment().sites
    results = list(run_tests(folder, folder.chosen(sites) if sites or not folder.names() else folder.names()))
    show(Listing(list(CaseResult._fields), (result._asdict() for result in results)), format)
    statuses = [result.status for result in results]
    say(f"{statuses.count('ok')} passed, {len(statuses) - statuses.count('ok')} failed.")
    raise typer.Exit(2 if "bad" in statuses else 1 if "failed" in statuses else 0)
