"""teiten new."""

from typing import Annotated

import typer

from teiten.cli.output import Format, FormatOption, show
from teiten.cli.terminal import say


def new(
    url: Annotated[str, typer.Argument(metavar="URL", help="A page that lists items, a sitemap, or one item's page.")],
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
      teiten new https://shop.example/new
      teiten new https://shop.example/new --name mugs --example price=1,980 --example material=Stoneware
    """
    from teiten.authoring.drafting.draft import draft_site, file_for, save, site_name
    from teiten.authoring.drafting.examples import examples_in
    from teiten.pipeline.deployment import Deployment

    examples = examples_in(example or [])
    with Deployment.from_environment() as deployment:
        file_for(deployment, site_name(url, name), force=force)
        draft = draft_site(deployment, url, name, examples, render=render)
        file = save(deployment, draft, force=force)
    show(draft.preview, format)
    for warning in draft.warnings:
        say(f"Warning: {warning}")
    say(f"Wrote {file}. Next: `teiten preview {draft.name}` to check it, or `teiten run {draft.name}` to crawl.")
