"""The commands for writing and mending site files: new, preview, test, repair and extract."""

from pathlib import Path
from typing import Annotated

import typer

from teiten.cli.arguments import SiteArgument, SitesArgument
from teiten.cli.output import Format, FormatOption, show
from teiten.cli.terminal import exit_status, open_deployment, say
from teiten.errors import TeitenError, UsageError

WhyOption = Annotated[bool, typer.Option("--why", help="Also list the amounts that were seen, and the role of each.")]


def new(
    url: Annotated[
        str | None,
        typer.Argument(
            metavar="URL", help="A shop's home page, a list page, a sitemap, an item's page, a feed or a feed's file."
        ),
    ] = None,
    from_: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Many addresses, of home pages or of products.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The site's name. By default it follows from the host.")] = None,
    example: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Teach a field by its value on any listed item.")
    ] = None,
    render: Annotated[bool, typer.Option("--render", help="Run the pages' scripts, in Chromium.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace a site file of this name.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Draft a site file from a shop's address, and show what it reads on a few items.

    \b
    Examples:
      teiten new https://shop.example/
      teiten new feeds/partner.csv
      teiten new --from shops.txt
      teiten new https://shop.example/new --name mugs --example price=1,980 --example material=Stoneware
    """
    from teiten.authoring.drafting.draft import draft_site, file_for, save, site_name
    from teiten.authoring.drafting.examples import examples_in
    from teiten.authoring.drafting.result import with_flags

    if from_ and not (url or name or example):
        raise typer.Exit(_new_from(from_, render, force, format))
    if from_ or url is None:
        raise UsageError("Give one URL, or --from FILE. --name and --example go with one URL.")
    examples = examples_in(example or [])
    with open_deployment() as deployment:
        file_for(deployment, site_name(url, name), force=force)
        try:
            draft = draft_site(deployment, url, name, examples, render=render)
        except TeitenError as error:
            raise type(error)(with_flags(str(error))) from None
        file = save(deployment, draft, force=force)
    show(draft.preview, format)
    if draft.coverage:
        say(draft.coverage)
    for warning in draft.warnings:
        say(f"Warning: {with_flags(warning)}")
    say(f"Wrote {file}. Next: `teiten preview {draft.name}` to check it, or `teiten run {draft.name}` to crawl.")


def _new_from(file: Path, render: bool, force: bool, format: Format) -> int:
    from teiten.authoring.drafting.many import COLUMNS, addresses_in, draft_all
    from teiten.output.listing import Listing

    addresses = addresses_in(file)
    with open_deployment() as deployment:
        deployment.sites.must_exist()
        rows = list(draft_all(deployment, addresses, render=render, force=force))
    show(Listing(COLUMNS, iter(rows)), format)
    return int(any(row["result"] == "failed" for row in rows))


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
    why: WhyOption = False,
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

    with open_deployment() as deployment:
        loaded = deployment.sites.load(site)
        on = parse_day(day, deployment.today(loaded)) if day else None
        result = run_preview(deployment, loaded, pages or [], field or [], on, save, why)
        show(result.listing, format)
    for remark in result.remarks:
        say(remark)
    raise typer.Exit(1 if result.fails else 0)


def test(
    sites: SitesArgument = None,
    format: FormatOption = Format.table,
) -> None:
    """Validate site files and catalogues, and run the saved cases, with no network and no warehouse.

    \b
    Example:
      teiten test
    """
    from teiten.authoring.preview.cases import CaseResult, catalogue_tests, run_tests
    from teiten.config.catalogue import Catalogues
    from teiten.output.listing import Listing

    folder = open_deployment().sites
    catalogues = Catalogues(folder)
    own = [name for name in sites or () if name not in catalogues]
    names = folder.chosen(own) if own or not folder.names() else [] if sites else folder.names()
    results = [*run_tests(folder, names), *catalogue_tests(catalogues, sites)]
    said, strays = {result.detail for result in results}, [] if sites else folder.strays()
    results += [CaseResult("", "site file", "bad", one) for one in strays if one not in said]
    show(Listing(list(CaseResult._fields), (result._asdict() for result in results)), format)
    statuses = [result.status for result in results]
    say(f"{statuses.count('ok')} passed, {len(statuses) - statuses.count('ok')} failed.")
    raise typer.Exit(2 if "bad" in statuses else 1 if "failed" in statuses else 0)


def repair(
    site: SiteArgument,
    day: Annotated[str | None, typer.Option(help="The broken day. By default the latest captured one.")] = None,
    against: Annotated[
        str | None, typer.Option(help="A day whose values are right. By default the last that passes the checks.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Write the proposal into the site files.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take the site's last self-repair back.")] = False,
) -> None:
    """Propose verified rules for what broke: a diff on standard output, and its evidence. It uses no network.

    \b
    Example:
      teiten repair books --apply
    """
    from datetime import timedelta
    from getpass import getuser

    from teiten.authoring.repair.proposal import propose
    from teiten.authoring.repair.self_repair import undo as take_back
    from teiten.config.days import parse_day
    from teiten.config.editing import save

    with open_deployment() as deployment:
        if undo:
            if apply or day or against:
                raise UsageError("--undo goes with no other option.")
            say(take_back(deployment, site, getuser()))
            return
        today = deployment.today(deployment.sites.load_to_run(site))
        proposal = propose(deployment, site, *(parse_day(one, today) if one else None for one in (day, against)))
    say(proposal.evidence)
    if proposal.edits:
        print(proposal.diff)
        if apply:
            save(proposal.edits)
            days = f"{proposal.good_day + timedelta(1)}..{max(proposal.day, today)}"
            first = "Mend what was left alone. Then, to" if any(not one.chain for one in proposal.findings) else "To"
            say(f"Written. {first} correct the history: teiten run {site} --day {days}")
        else:
            say("Nothing is changed yet. Add --apply to write it.")
    raise typer.Exit(1 if any(not finding.chain for finding in proposal.findings) else 0)


def extract(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Saved pages: HTML or MHTML, gzipped or not.")],
    why: WhyOption = False,
    format: FormatOption = Format.table,
) -> None:
    """Print the product on each saved page, with no rules.

    \b
    Example:
      teiten extract kettle.html --format jsonl
    """
    from teiten.authoring.preview.saved_page import extract_products

    errors: list[UsageError] = []
    show(extract_products(files, errors.append, why), format)
    for error in errors:
        say(str(error))
    if errors:
        raise typer.Exit(exit_status(errors[0]))
