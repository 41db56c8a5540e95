"""Rules for an element that someone has clicked, each tried on the day's pages."""

from dataclasses import dataclass
from itertools import islice

from teiten.archive.manifest import Entry
from teiten.authoring.preview.lines import PreviewLine, pages_read, preview
from teiten.authoring.preview.sample_pages import SamplePage
from teiten.authoring.suggest.clicked import rules_for_a_field, rules_for_a_link
from teiten.authoring.suggest.evaluate import Written, distinct
from teiten.authoring.suggest.rule_text import flow_text
from teiten.authoring.workbench.day_pages import DayPages
from teiten.authoring.workbench.revision import Revision
from teiten.authoring.workbench.rule_placing import LINK_KEYS, text_with
from teiten.config.rule import Type
from teiten.config.site import Site
from teiten.errors import UsageError
from teiten.extract.links import LinkFinder
from teiten.model import Request
from teiten.text import count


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
    if not shown.page or (element := next(islice(shown.page.tree.iter("*"), index, None), None)) is None:
        raise UsageError("The page has no such element.")
    if (name in LINK_KEYS) != (entry.role == "list") and not site.rows:
        wanted = "a list page" if name in LINK_KEYS else "an item page"
        raise UsageError(f"The rule for {name or 'a field'} is picked on {wanted}. Choose one under Page.")
    if name in site.item_fields and site.item_fields[name].from_ == "follow":
        raise UsageError(f"{name} is read from the reply to follow, not from this page.")

    def tried(rule: Written) -> Site:
        return revision.with_text(text_with(revision, name, type, rule)).runnable()

    if name in LINK_KEYS:
        lists = [archived.sample_page(one) for one in archived.lists]
        rules = rules_for_a_link(element, shown.page, to_items=name == "links.items")
        return [_for_links(rule, tried(rule), name, shown, lists) for rule in rules]
    rules = rules_for_a_field(element, shown.page)
    if old := site.item_fields.get(name):  # it keeps its type, and stays one value or many
        rules = [_without(rule, "type", "many") for rule in rules if old.many or "many" not in rule]
    elif type != "text":
        rules = [_without(rule, "type") for rule in rules]
    sample = list(archived.sample(bool(site.rows)))
    offers = [_for_a_field(rule, _only(tried(rule), name), name, shown, sample) for rule in distinct(rules)]
    readable = [one for one in offers if one.here and one.here.value is not None]
    return sorted(readable or offers, key=lambda offer: -offer.reads)


def _for_a_field(rule: Written, site: Site, name: str, shown: SamplePage, sample: list[SamplePage]) -> Suggestion:
    here = next((line for line in preview(site, [shown], [name]) if line.field), None)
    return Suggestion(rule, here, len(pages_read(site, sample, name)), len(sample))


def _for_links(rule: Written, site: Site, name: str, shown: SamplePage, lists: list[SamplePage]) -> Suggestion:
    def links(one: SamplePage) -> list[Request]:
        found = LinkFinder(site, one.day).find(one.page) if one.page else None
        return list(found.items if name == "links.items" else found.lists) if found else []

    found = links(shown)
    said = count(len(found), "link") + "".join(f", such as /{one.url.split('/', 3)[-1]}" for one in found[:1])
    return Suggestion(rule, PreviewLine(shown.url, "", name, said), sum(bool(links(one)) for one in lists), len(lists))


def _without(rule: Written, *keys: str) -> Written:
    return {key: value for key, value in rule.items() if key not in keys}


def _only(site: Site, name: str) -> Site:
    """Without the other fields, which would only take time."""
    if site.variants and name in site.variants.fields:
        return site
    return site.model_copy(update={"fields": {name: site.fields[name]}, "key": (), "variants": None})
