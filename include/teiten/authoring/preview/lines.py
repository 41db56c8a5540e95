"""Tries a site's rules on pages, and says what each field gives and why."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from teiten.authoring.preview.sample_pages import SamplePage
from teiten.authoring.suggest.brittle import warnings_for
from teiten.authoring.suggest.rule_text import rule_text
from teiten.config.rule import Rule
from teiten.config.section import nearest
from teiten.config.site import Site
from teiten.errors import UnreadableError, UsageError
from teiten.extract.auto import why_this_price
from teiten.extract.field import FieldOutcome
from teiten.extract.hints import Hints
from teiten.extract.reader import ItemReader
from teiten.model import Fields
from teiten.page.markup import Element


@dataclass(frozen=True)
class PreviewLine:
    """What one field's rule gave on one page."""

    page: str
    key: str
    field: str | None
    value: Any = None
    raw: str = ""
    problem: str = ""
    fails: bool = False  # the problem is logged, as that of a missing optional field is not
    amounts: Sequence[str] = ()  # those that were seen, each with its role


def chosen_fields(site: Site, names: Sequence[str]) -> list[str]:
    known = list(site.item_fields)
    for name in (name for name in names if name not in known):
        raise UsageError(f'{site.name} has no field "{name}".{nearest(name, known) or f" It has {known}."}')
    return list(names) or known


def preview(
    site: Site, sample_pages: Iterable[SamplePage], fields: Sequence[str], why: bool = False
) -> Iterator[PreviewLine]:
    reader = ItemReader(site)
    for one in sample_pages:
        if one.page is None:
            yield PreviewLine(one.url, "", None, problem=one.error, fails=True)
            continue
        reading = reader.read(one.page, one.url, one.day, one.followed, one.listed)
        logged = {problem.field for problem in reading.problems}
        if reading.gone:
            yield PreviewLine(one.url, "", None, problem="the rule gone matches, so the item has ended")
            continue
        if reading.empty:
            yield PreviewLine(one.url, "", None, problem="the rule empty matches, so the page has no items today")
            continue
        yield from (
            PreviewLine(one.url, "", None, problem=p.message, fails=True) for p in reading.problems if not p.field
        )
        try:
            candidates = list(reader.candidates(one.page, one.url, one.day, one.followed, one.listed))
        except UnreadableError:
            continue  # it is among the reading's problems
        if site.variants and not site.variants.auto and not any(candidate.is_variant for candidate in candidates):
            yield PreviewLine(one.url, "", None, problem="the rule for variants finds nothing, so this is one item")
        for candidate in candidates:
            key = reader.key_of(candidate, one.url)
            for name, found in candidate.outcomes.items():
                if name in fields:
                    fails, amounts = bool(found.why) and name in logged, _amounts(site, name, found, one) if why else ()
                    yield PreviewLine(one.url, key, name, found.value, found.raw, found.why, fails, amounts)


def _amounts(site: Site, name: str, found: FieldOutcome, sample: SamplePage) -> list[str]:
    """A rule into data finds one amount with no words beside it, so there the whole page is explained."""
    rule = site.item_fields[name]
    in_data = rule.type == "price" and any(one.auto or one.schema_ for one in rule.options())
    if in_data and sample.page and not site.feed and not isinstance(found.match, Element | str):
        lines = why_this_price(sample.page, Hints.of(site), sample.day)
        own = any(one.auto == "price" for one in rule.options())
        return lines if own else [line.removesuffix(" (taken)") for line in lines]
    return list(dict.fromkeys(line for seen in found.seen for line in seen.described()))


def pages_read(site: Site, sample_pages: Iterable[SamplePage], field: str) -> set[str]:
    """Those on which the field has a value."""
    return {line.page for line in preview(site, sample_pages, [field]) if line.value is not None}


def differences(lines: Iterable[PreviewLine], loaded: dict[str, Fields]) -> Iterator[tuple[PreviewLine, Any]]:
    """The lines that fail or that differ from what was loaded, by key, each with the loaded value."""
    for line in lines:
        before = loaded.get(line.key, {}).get(line.field or "")
        if line.fails or (line.field and before != line.value):
            yield line, before


def brittle_rules(site: Site, fields: Sequence[str], sample_pages: Sequence[SamplePage]) -> list[str]:
    pages = [one.page for one in sample_pages if one.page]
    rules: dict[str, Rule | None] = {name: site.item_fields[name] for name in fields}
    if len(fields) == len(site.item_fields):
        rules |= {"links.items": site.links.items, "links.lists": site.links.lists, "rows": site.rows}
    remarks = []
    for name, rule in rules.items():
        on_these_pages = name in site.fields and site.fields[name].from_ == "page" and not site.has_rows
        for warning in warnings_for(rule, pages if on_these_pages else []) if rule else ():
            instead = f" Try: {rule_text(warning.instead)}" if warning.instead else ""
            remarks.append(f"{name} is brittle: {warning.why.rstrip('.')}.{instead}")
    return remarks
