"""What a crawl hands back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from teiten.archive.manifest import Entry
from teiten.archive.plan import Plan
from teiten.large import LargeDict
from teiten.model import Request


@dataclass
class CrawlResult:
    """What one crawl got."""

    lists: dict[Request, Entry] = field(default_factory=dict)  # and sitemaps
    items: LargeDict[Request, Entry] = field(default_factory=lambda: LargeDict(Request, Entry))
    follows: LargeDict[Request, Entry] = field(default_factory=lambda: LargeDict(Request, Entry))
    seconds: dict[Request, Entry] = field(default_factory=dict)  # second reads of those
    plan: Plan = field(default_factory=Plan)
    failure: str = ""  # why the site cannot be crawled
    styles: int = 0
    elsewhere: list[str] = field(default_factory=list)
    barren: list[str] = field(default_factory=list)

    def entries(self) -> Iterator[Entry]:
        return chain(self.lists.values(), self.seconds.values(), self.items.values(), self.follows.values())
