"""Rules for an element that someone has clicked, and how one gets into the text."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any

from teiten.archive.day import captured_days
from teiten.archive.manifest import Entry
from teiten.authoring.preview.lines import PreviewLine, pages_read, preview
from teiten.authoring.preview.rule_edits import with_source
from teiten.authoring.suggest.candidates import rules_for
from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.repair.field_trial import chain_of
from teiten.authoring.suggest.rule_text import flow_text
from teiten.authoring.workbench.day_pages import DayPages, day_pages
from teiten.authoring.workbench.revision import Revision
from teiten.config.rule import Type
from teiten.config.site import Site
from teiten.errors import DamageError, UsageError
from teiten.pipeline.deployment import Deployment

OFFERS = 6
BACK = (1, 4, 16)  # in archived days; the first of all is tried too
PAGES = 5


@dataclass(frozen=True)
class Suggestion:
    """A rule for a clicked element, and how many pages it reads."""

    rule: Written
    here: PreviewLine | None
    reads: int
    tried: int

    @property
    def text(self) -> str:
        return flow_text(self.rule)


def suggestions_for(
    revision: Revision, archived: DayPages, entry: Entry, index: int, name: str, type: Type
) -> list[Suggestion]:
    """Those that read the most pages first, and then the sturdiest. `type` is for a new field."""
    site, shown = revision.runnable(), archived.sample_page(entry)
    if name in site.item_fields and site.item_fields[name].from_ == "follow":
        raise UsageError(f"{name} is read from the reply to follow, not from this page.")
    if not shown.page or (element := next(islice(shown.page.tree.iter("*"), index, None), None)) is None:
        raise UsageError("The page has no such element.")
    sample, offers = list(archived.sample(bool(site.rows))), []
    for rule in rules_for(element, shown.page)[:OFFERS]:
        tried = _only(revision.with_text(text_with(revision, name, type, rule)).runnable(), name)
        here = next((line for line in preview(tried, [shown], [name]) if line.field), None)
        offers.append(Suggestion(rule, here, len(pages_read(tried, sample, name)), len(sample)))
    return sorted(offers, key=lambda offer: -offer.reads)


def text_for_all_days(
    deployment: Deployment, revision: Revision, name: str, type: Type, rule: Written, day: date | None
) -> str:
    """The saved rule stays behind the new one where earlier days could not be read again without it."""
    text, saved = text_with(revision, name, type, rule), revision.before
    if not (day and name in saved.item_fields):
        return text
    if not reads_less_earlier(deployment, saved, revision.with_text(text).runnable(), name, day):
        return text
    kept = [option for option in chain_of(saved.item_fields[name]) if option != rule]
    return text_with(revision, name, type, {"first_of": [rule, *kept]})


def text_with(revision: Revision, name: str, type: Type, rule: Written) -> str:
    site = revision.site
    if not name:
        raise UsageError("Give the new field a name.")
    path = ("variants", "fields", name) if site.variants and name in site.variants.fields else ("fields", name)
    source: dict[str, Any] = dict(rule)
    if (old := site.item_fields.get(name)) is None or old.auto:  # `auto` implied the type
        type = old.type if old else type
        source |= {} if type == "text" else {"type": type}
    return with_source(revision.text, revision.file, revision.edited.source(revision.name), path, source)


def _only(site: Site, name: str) -> Site:
    """Without the other fields, which would only take time."""
    if site.variants and name in site.variants.fields:
        return site
    return site.model_copy(update={"fields": {name: site.fields[name]}, "key": (), "variants": None})


def reads_less_earlier(deployment: Deployment, old: Site, new: Site, name: str, day: date) -> bool:
    earlier = [one for one in captured_days(deployment.archive, old.name) if one < day]
    for one in dict.fromkeys([*earlier[:1], *(earlier[-back] for back in BACK if back <= len(earlier))]):
        with suppress(UsageError, DamageError):  # the day may have been deleted
            archived = day_pages(deployment, old.name, one)
            pages = list(islice(archived.sample(with_rows=old.rows is not None), PAGES))
            if pages_read(old, pages, name) - pages_read(new, pages, name):
                return True
    return False
