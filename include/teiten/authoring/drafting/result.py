"""What drafting gives."""

from dataclasses import dataclass

from teiten.output.listing import Listing, Row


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
