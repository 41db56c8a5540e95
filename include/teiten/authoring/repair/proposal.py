"""Turns findings into edits of the files that the rules come from, and verifies the edited files."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from teiten.archive.lookup import latest_captured
from teiten.archive.parsed import ParsedDay
from teiten.authoring.preview.rule_edits import rule_at, with_source
from teiten.authoring.repair.broken_rule import BrokenRule
from teiten.authoring.repair.findings import findings
from teiten.authoring.repair.places import Places
from teiten.authoring.repair.sampling import RepairSample, last_good_day, take_sample
from teiten.authoring.suggest.repair.field_trial import FieldTrial, chain_of
from teiten.authoring.suggest.repair.fields import graded
from teiten.authoring.suggest.repair.grades import POINTS
from teiten.authoring.suggest.rule_text import flow_text
from teiten.config.editing import Edit, text_of_file
from teiten.config.folder import SiteFolder
from teiten.config.rule import SOURCES
from teiten.config.site import Site
from teiten.errors import DamageError, UsageError
from teiten.extract.hints import Hints
from teiten.extract.links import LinkFinder
from teiten.extract.reader import ItemReader
from teiten.monitoring.verdicts import CheckRunner
from teiten.pipeline.deployment import Deployment
from teiten.text import count

SHARED_SCALE = 0.1
RULES_MAY_BE_AT_FAULT = {"pages", "parse", "values"}


@dataclass
class Proposal:
    """New rules for a site, as edits of its files."""

    site: str
    day: date
    good_day: date
    findings: list[BrokenRule] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)

    @property
    def evidence(self) -> str:
        lines = []
        for one in self.findings:
            said = f"{one.name}: {'a new rule' if one.chain else 'left alone, since'}" if one.path else "Still broken:"
            lines += [f"{said} {one.evidence}."]
            lines += [f"  {example}" for example in one.examples]
        return "\n".join(lines) or f"No rule of {self.site} looks broken on {self.day}, against {self.good_day}."

    @property
    def diff(self) -> str:
        return "\n".join(edit.diff for edit in self.edits)


def propose(
    deployment: Deployment,
    name: str,
    day: date | None = None,
    good_day: date | None = None,
    *,
    unattended: bool = False,
) -> Proposal:
    """`unattended` is for a self-repair: its rules are dated, and it edits only the site's own file."""
    site = deployment.sites.load_leniently(name)[0]
    if site.feed:
        raise UsageError(f"{name} is a feed, which has no rules to mend. `teiten log {name}` names the rows that fail.")
    day = day or latest_captured(deployment.archive, name)
    if good_day and good_day >= day:
        raise UsageError(f"The good day, {good_day}, has to be before the broken one, {day}.")
    sample = take_sample(deployment, site, day, good_day or last_good_day(deployment, site, day))
    found = findings(sample, dated=unattended) or list(_unexplained(deployment, site, day))
    proposal, editor = Proposal(name, day, sample.good_day, found), _Editor(deployment, sample, unattended)
    for finding in (finding for finding in proposal.findings if finding.chain):
        editor.add(finding)
    proposal.edits = [Edit(file, editor.original[file], text) for file, text in editor.texts.items()]
    return proposal


def _unexplained(deployment: Deployment, site: Site, day: date) -> Iterator[BrokenRule]:
    """An alert for which no rule could be blamed, unless the rules have been edited since the day was read."""
    if ParsedDay(deployment.archive, site.name, day).fingerprint() == ItemReader(site).fingerprint(day):
        for judged in CheckRunner(deployment, days=lambda _: [day], store=False).run([site.name]):
            for verdict in (one for one in judged.red if one.check in RULES_MAY_BE_AT_FAULT):
                yield BrokenRule(
                    (), f"no new rule would mend what {verdict.check} alerts on: {verdict.detail.rstrip('.')}"
                )


class _Editor:
    def __init__(self, deployment: Deployment, sample: RepairSample, own_file_only: bool) -> None:
        self._own_file_only = own_file_only
        self._deployment, self._sites, self._site = deployment, deployment.sites, sample.site
        self.original: dict[Path, str] = {}
        self.texts: dict[Path, str] = {}
        self._sample_of = cache(self._take_sample)

    def add(self, finding: BrokenRule) -> None:
        """In the file that the rule comes from; or in the site's own, where that would harm another site.

        The evidence names no other site, since whoever reads it may have no right to see them.
        """
        own, origin = self._sites.file(self._site.name), self._origin(self._site.name, finding.path)
        origin = own if self._own_file_only else origin
        sharing = [] if origin in (own, None) else list(self._sharing(finding.path, origin))
        for file in dict.fromkeys((origin or own, own)):
            texts = self.texts | {file: self._edited(file, finding)}
            edited = SiteFolder(self._sites.path, texts)
            if not _has_chain(edited, self._site.name, finding):
                continue
            if file != own and (harmed := [other for other in sharing if self._harms(edited, other, finding.path)]):
                others = count(len(harmed), "other site")
                finding.evidence += f". It goes in {own.name}, since in {file.name} it would misread {others}"
                continue
            if file != own:
                checked = [other for other in sharing if self._sample_of(other)]
                finding.evidence += (
                    f". It goes in {file.name}, and holds on {count(len(checked), 'other site')} using it"
                )
                if unchecked := len(sharing) - len(checked):
                    finding.evidence += f" ({unchecked:,} more had no pages to try)"
            self.texts = texts
            return
        finding.evidence = (
            f"it cannot be written into {own.name} as that is laid out; try first_of: {flow_text(finding.chain)}"
        )
        finding.chain = None

    def _edited(self, file: Path, finding: BrokenRule) -> str:
        text = self.texts.get(file) or self.original.setdefault(file, text_of_file(file))
        chain, rule = finding.chain or [], rule_at(self._site, finding.path)
        lone = len(chain) == 1 and chain[0].keys() <= {*SOURCES, "regex"}
        source: dict[str, Any] = dict(chain[0]) if lone else {"first_of": chain}
        if rule.auto and getattr(rule, "type", "text") != "text":
            source["type"] = rule.type  # `auto` implied it
        return with_source(text, file, self._sites.source(self._site.name), finding.path, source)

    def _origin(self, name: str, path: tuple[str, ...]) -> Path | None:
        """The file that says where the rule looks. None for a platform's, which is not the user's to edit."""
        source = self._sites.source(name)
        written: Any = source.values
        for key in path:
            written = written.get(key, {}) if isinstance(written, dict) else {}
        inner = [key for key in SOURCES if isinstance(written, dict) and key in written]
        file = source.place((*path, *inner[:1])).file
        return file if written and file.parent == self._sites.path else None

    def _sharing(self, path: tuple[str, ...], origin: Path | None) -> Iterator[str]:
        for name in (name for name in self._sites.chosen(None) if name != self._site.name):
            try:
                if self._origin(name, path) == origin and self._sites.load_leniently(name)[0]:
                    yield name
            except UsageError:
                continue  # a site whose file is bad reads nothing, with either rule

    def _take_sample(self, name: str) -> RepairSample | None:
        try:
            site = self._sites.load_leniently(name)[0]
            day = latest_captured(self._deployment.archive, name)
            return take_sample(self._deployment, site, day, last_good_day(self._deployment, site, day), SHARED_SCALE)
        except (UsageError, DamageError):
            return None

    def _harms(self, edited: SiteFolder, name: str, path: tuple[str, ...]) -> bool:
        try:
            after = edited.load_leniently(name)[0]
        except UsageError:
            return True
        if not (sample := self._sample_of(name)):
            return False
        if path == ("links", "cursor"):
            return any(
                (was := LinkFinder(sample.site).find(page).cursor) and was != LinkFinder(after).find(page).cursor
                for page in sample.lists.values()
            )
        if path[0] not in ("fields", "links"):
            readers = ItemReader(sample.site), ItemReader(after)
            pages = [(one, one.page) for one in (*sample.pages, *sample.past_pages) if one.page]
            read = ([reader.read(page, one.url, one.day, one.followed) for reader in readers] for one, page in pages)
            return any(
                not old.problems and not old.plain and (old.items, old.gone) != (new.items, new.gone)
                for old, new in read
            )
        if path[0] == "links":
            finders = LinkFinder(sample.site), LinkFinder(after)
            found = [[set(getattr(one.find(page), path[1])) for one in finders] for page in sample.lists.values()]
            return any(not old <= new for old, new in found)
        places, old, new = Places(sample, sample.site), sample.site.fields[path[1]], after.fields[path[1]]
        trial, knowns, past = (
            FieldTrial(old, path[1], Hints.of(after)),
            places.knowns(path[1]),
            places.past_of(old.from_).scopes,
        )
        if trial.values(chain_of(old), past) != trial.values(chain_of(new), past):
            return True
        pairs = zip(graded(trial, chain_of(old), knowns), graded(trial, chain_of(new), knowns), strict=True)
        # A broken rule is right by chance now and then, so a few pages may do worse.
        return sum(POINTS[b.grade] < POINTS[a.grade] for a, b in pairs) > 0.1 * len(knowns)


def _has_chain(edited: SiteFolder, name: str, finding: BrokenRule) -> bool:
    try:
        return chain_of(rule_at(edited.load_leniently(name)[0], finding.path)) == finding.chain
    except UsageError:
        return False
