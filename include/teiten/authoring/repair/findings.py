"""Goes through a site's rules, and says of each broken one what would mend it and on what evidence."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from teiten.authoring.repair.sampling import RepairSample
from teiten.authoring.suggest.repair.expected import lower_price
from teiten.authoring.suggest.repair.field_trial import Chain, FieldTrial, chain_of
from teiten.authoring.suggest.repair.fields import GradedValue, MendedField, mend_field
from teiten.authoring.suggest.repair.links import ListPage, mend_links
from teiten.authoring.suggest.repair.search import FEW, NoRepairError
from teiten.config.rule import LinkRule
from teiten.extract.hints import Hints
from teiten.extract.links import LinkFinder
from teiten.extract.shapes import shown
from teiten.model import count
from teiten.page.document import Page

EXAMPLES = 2


@dataclass
class BrokenRule:
    """A rule that no longer fits, with its replacement if one was found."""

    path: tuple[str, ...]  # of the rule in the site file
    evidence: str
    chain: Chain | None = None  # None where it is left alone
    examples: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.path[-1] if self.path[0] == "fields" else ".".join(self.path)


def findings(sample: RepairSample) -> Iterator[BrokenRule]:
    site = sample.site
    for kind in ("items", "lists"):
        if rule := getattr(site.links, kind):
            yield from _of_links(sample, kind, rule)
    if not sample.pairs:
        path = ("rows",) if site.rows else ("key",)
        unmatched = f"no item of {sample.day} can be matched, by address or by key, to one of {sample.good_day}"
        needed = " and ".join([*["rows"] * bool(site.rows), *site.key]) or "a key"
        yield BrokenRule(path, f"{unmatched}. Mend {needed} with `teiten preview {site.name}`, then run repair again")
        return
    for name, rule in site.fields.items():
        if (
            (site.variants and name in site.variants.fields)
            or rule.from_ == "list"
            or not (knowns := sample.knowns(name))
        ):
            continue
        try:
            mended = mend_field(FieldTrial(rule, name, Hints.of(site)), knowns, sample.past_of(name), name in site.key)
        except NoRepairError as why:
            yield BrokenRule(("fields", name), str(why))
            continue
        if mended:
            yield BrokenRule(("fields", name), _evidence(sample, mended, rule.type), mended.chain, _examples(mended))


def _of_links(sample: RepairSample, kind: str, rule: LinkRule) -> Iterator[BrokenRule]:
    site, finders = sample.site, dict[str, LinkFinder]()

    def find(chain: Chain, page: Page) -> set[str]:
        if repr(chain) not in finders:
            tried = LinkRule.model_validate({"first_of": chain, "address": rule.address})
            links = site.links.model_copy(update={"items": None, "lists": None, kind: tried})
            finders[repr(chain)] = LinkFinder(site.model_copy(update={"links": links, "rows": None}))
        return {request.url for request in getattr(finders[repr(chain)].find(page), kind)}

    old, cleaner = chain_of(rule), LinkFinder(site)
    lists = [ListPage(sample.lists[url], find(old, page)) for url, page in sample.good_lists.items()]
    try:
        mended = mend_links(old, lists, find, lambda url: next((one.url for one in cleaner.cleaned([url])), None))
    except NoRepairError as why:
        yield BrokenRule(("links", kind), str(why))
        return
    if mended:
        evidence = (
            f"finds {mended.found:,} of the {count(mended.known, 'link')} known from {sample.good_day}"
            f" (the present rule: {mended.found_before:,}), and {mended.others:,} new ones of the same kind,"
            f" on {count(len(lists), 'list page')}"
        )
        yield BrokenRule(("links", kind), evidence + _thin(len(lists) < 2 and mended.known < FEW), mended.chain)


def _evidence(sample: RepairSample, mended: MendedField, type: str) -> str:
    def agreeing(results: list[GradedValue]) -> int:
        return sum(_grade(one) == "same" for one in results)

    grades = Counter(map(_grade, mended.after))
    kind = type if type in ("price", "stock") else "ordinary"
    others = {
        "reduced": "are reduced, with the old price beside them",
        "moved": f"look like {kind} changes",
        "sold out": "are sold out and show none",
        "reworded": "are reworded",
        "wrong": "differ",
        "missing": "still give nothing",
    }
    said = f"agrees with {sample.good_day} on {agreeing(mended.after):,} of {count(len(mended.after), 'item')}"
    said += f" (the present rule: {agreeing(mended.before):,})" + "".join(
        f"; {grades[g]:,} {words}" for g, words in others.items() if grades[g]
    )
    if type == "price" and (lower := [one for one in mended.after if one.grade == "same" and lower_price(one.known)]):
        said += f". A lower price stands beside it on {count(len(lower), 'page')}, such as {lower[0].known.url}"
        said += ": check which one is paid"
    alike = len({str(one.known.value) for one in mended.after}) == 1
    return said + _thin(len(mended.after) < 2 * FEW or alike)


def _grade(one: GradedValue) -> str:
    if one.grade == "blank":
        return "same" if one.known.value is None else "sold out"
    return "reduced" if one.known.reduced and one.grade == "same" else one.grade


def _thin(it_is: bool) -> str:
    return ". The evidence is thin, with so few different pages to try it on: check it by eye" * it_is


def _examples(mended: MendedField) -> list[str]:
    altered = [(old, new) for old, new in zip(mended.before, mended.after, strict=True) if old.value != new.value]
    picked = [
        *[one for one in altered if one[1].grade == "same"][:1],
        *(one for one in altered if one[1].grade != "same"),
    ]
    return [
        f'{new.known.url}: expected "{shown(new.known.value)}", reads "{shown(new.value)}"'
        f' (the present rule: "{shown(old.value)}")'
        for old, new in picked[: 1 + EXAMPLES]
    ]
