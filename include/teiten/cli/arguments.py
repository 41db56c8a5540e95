"""Arguments that several commands take."""

from typing import Annotated

import typer

SiteArgument = Annotated[str, typer.Argument(metavar="SITE", help="The name of a site file, without .yaml.")]
SitesArgument = Annotated[list[str] | None, typer.Argument(metavar="SITE", help="By default all.")]
StoredSiteArgument = Annotated[
    str, typer.Argument(metavar="SITE", help="The site's name. Its file need not exist any more.")
]
