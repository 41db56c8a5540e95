"""What a site's rules make of the page on the bench, and of a sample of others."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

from teiten.archive.manifest import Entry
from teiten.authoring.preview.lines import PreviewLine, brittle_rules, preview
from teiten.authoring.preview.sample_pages import SamplePage
from teiten.authoring.workbench.day_pages import DayPages
from teiten.authoring.workbench.rule_placing import LINK_KEYS
from teiten.config.site import Site
from teiten.extract.links import LinkFinder
from teiten.text import count

SAMPLE_SECONDS = 0.25  # slow rules get a smaller sample, not a late answer
MOST_LINES = 200


@dataclass
class RuleResults:
    fields: list[str]
    pickable: list[str]  # the fields and the link rules
    to_pick: str = ""  # the one of those that this page most needs
    lines: list[PreviewLine] = field(default_factory=list)  # of the page on the bench
    links: str = ""  # what the link rules find there, if it is a list
    sample: dict[str, dict[str | None, PreviewLine]] = field(
        default_factory=dict
    )  # by page and field, a failing row first
    brittle: list[str] = field(default_factory=list)

    @property
    def failures(self) -> Counter[str | None]:
        return Counter(name for lines in self.sample.values() for name, line in lines.items() if line.fails)

    def is_empty(self, name: str | None) -> bool:
        values = [lines[name].value for lines in self.sample.values() if name and name in lines]
        return bool(values) and all(value is None for value in values)

    def is_constant(self, name: str | None) -> bool:
        """A rule that reads the shop's name never fails."""
        values = [lines[name].value for lines in self.sample.values() if name in lines]
        return len(values) > 3 and values[0] is not None and all(value == values[0] for value in values)

    @property
    def failing_pages(self) -> list[str]:
        return [url for url, lines in self.sample.items() if any(line.fails for line in lines.values())]


def rule_results(site: Site, archived: DayPages | None, entry: Entry | None) -> RuleResults:
    trial, shown = results_on(site, archived.sample(bool(site.rows)) if archived else (), SAMPLE_SECONDS), None
    if archived and entry:
        one = archived.sample_page(entry)
        if entry.role == "item" or site.rows:
            trial.lines, shown = list(preview(site, [one], trial.fields))[:MOST_LINES], one
        if entry.role == "list" and one.page:
            found = LinkFinder(site, one.day).find(one.page)
            items = count(len(found.rows), "row") if site.rows else count(len(found.items), "item link")
            trial.links = f"The rules find {items} and {count(len(found.lists), 'list link')} on this list page."
            trial.to_pick = "" if site.rows else "links.lists" if found.items else "links.items"
    trial.to_pick = next((line.field for line in trial.lines if line.fails and line.field), trial.to_pick)
    trial.brittle = brittle_rules(site, trial.fields, [shown] if shown else [])
    return trial


def results_on(site: Site, pages: Iterable[SamplePage], seconds: float = inf) -> RuleResults:
    links = [name for name in LINK_KEYS if site.start and not (site.rows and name == "links.items")]
    trial, end = RuleResults(list(site.item_fields), [*site.item_fields, *links]), time.monotonic() + seconds
    for one in pages:
        lines = trial.sample[one.url] = {}
        for line in preview(site, [one], trial.fields):
            if line.field not in lines or line.fails > lines[line.field].fails:
                lines[line.field] = line
        if time.monotonic() > end:
            break
    return trial
