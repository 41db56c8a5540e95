"""What drafting gives."""

from dataclasses import dataclass

from teiten.output.listing import Listing, Row

AN_EXAMPLE, RUN_SCRIPTS = "an example", "the pages' scripts run"


def with_flags(advice: str) -> str:
    """For the command line. The web pages have a box for each."""
    return advice.replace(f"{AN_EXAMPLE} such as ", f"{AN_EXAMPLE} such as --example ").replace(
        RUN_SCRIPTS, f"{RUN_SCRIPTS} with --render"
    )


@dataclass(frozen=True)
class Draft:
    """A drafted site file, with the items that it reads."""

    name: str
    text: str
    rows: list[Row]  # {url, fields} for each sample
    warnings: list[str]
    coverage: str = ""

    @property
    def preview(self) -> Listing:
        return Listing([*dict.fromkeys(name for row in self.rows for name in row["fields"]), "url"], iter(self.rows))
