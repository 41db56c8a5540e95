"""The broken rules among those that say where items are: links, rows, variants, `follow`, `gone` and the cursor."""

from collections.abc import Iterator, Mapping, Sequence

from teiten.authoring.preview.rule_edits import rule_at
from teiten.authoring.preview.sample_pages import SamplePage
from teiten.authoring.repair.broken_rule import THIN, BrokenRule, with_chain
from teiten.authoring.repair.places import Places, alone, whole
from teiten.authoring.suggest.repair.expected import FEW, ExpectedValue
from teiten.authoring.suggest.repair.field_trial import Chain, FieldTrial, chain_of
from teiten.authoring.suggest.repair.fields import EarlierPages, mend_field
from teiten.authoring.suggest.repair.links import ListPage, mend_links
from teiten.authoring.suggest.repair.rows import RowsCase, mend_rows
from teiten.authoring.suggest.repair.search import NoRepairError
from teiten.authoring.suggest.repair.signs import rule_for_cursor, rule_for_gone, says, words_matched
from teiten.config.rule import FieldRule
from teiten.extract.hints import Hints
from teiten.extract.links import LinkFinder, follow_links
from teiten.extract.reader import ItemReader
from teiten.page.document import Page
from teiten.text import count

UNFETCHED = ". What it leads to was not fetched, so run the site again before the day ends"


def of_links(places: Places, path: tuple[str, ...]) -> BrokenRule | None:
    sample, site, finders = places.sample, places.site, dict[str, LinkFinder]()
    of_variants = path[0] == "variants"

    def find(chain: Chain, page: Page) -> set[str]:
        if repr(chain) not in finders:
            finders[repr(chain)] = LinkFinder(
                with_chain(site, path, chain).model_copy(update={"rows": None, "follow": None})
            )
        finder = finders[repr(chain)]
        return {one.url for one in (finder.follows(page) if of_variants else getattr(finder.find(page), path[1]))}

    today: Mapping[str, Page | None] = {one.url: one.page for one in sample.pages} if of_variants else sample.lists
    good: Mapping[str, Page | None] = (
        {one.url: one.page for one in sample.good_pages} if of_variants else sample.good_lists
    )
    old, cleaner = chain_of(rule_at(site, path)), LinkFinder(site)
    lists = [ListPage(now, find(old, page)) for url, page in good.items() if page and (now := today.get(url))]
    if not (
        mended := mend_links(old, lists, find, lambda url: next((one.url for one in cleaner.cleaned([url])), None))
    ):
        return None
    evidence = (
        f"finds {mended.found:,} of the {count(mended.known, 'link')} known from {sample.good_day}"
        f" (the present rule: {mended.found_before:,}), and {mended.others:,} new ones of the same kind,"
        f" on {count(len(lists), 'page' if of_variants else 'list page')}"
    )
    thin = len(lists) < 2 and mended.known < FEW
    return BrokenRule(path, evidence + THIN * thin, mended.chain, sure=not thin and mended.found >= 0.95 * mended.known)


def of_rows(places: Places, path: tuple[str, ...]) -> BrokenRule | None:
    cases: Sequence[RowsCase]
    if path == ("rows",):
        cases, names, past = places.row_cases(), places.telling, places.earlier(map(whole, places.sample.past_pages))
    else:
        cases, names, past = (
            places.variant_cases(),
            places.telling_variants,
            places.past_of(rule_at(places.site, path[:1]).from_),
        )
    if not (mended := mend_rows(chain_of(rule_at(places.site, path)), cases, names, past)):
        return None
    evidence = (
        f"finds {mended.found:,} of the {count(mended.known, 'item')} that the same pages had on"
        f" {places.sample.good_day} (the present rule: {mended.found_before:,})"
    )
    thin = mended.known < 2 * FEW
    return BrokenRule(path, evidence + THIN * thin, mended.chain, sure=not thin and mended.found >= 0.8 * mended.known)


def of_follow(places: Places, path: tuple[str, ...]) -> BrokenRule | None:
    """What it found on the good day is looked for as a field's value would be."""
    site, rule = places.site, rule_at(places.site, path)
    kind = "text" if rule.address else "url"
    trial = FieldTrial(
        FieldRule.model_validate({"first_of": chain_of(rule), "type": kind, "required": False}),
        "follow",
        Hints.of(site),
    )
    good = [one for one in places.past if one.scopes["page"].day == places.sample.good_day and "follow" in one.scopes]
    found = trial.values(chain_of(rule), [one.scopes["page"] for one in good])
    was = {one.key if site.rows else one.url: value for one, value in zip(good, found, strict=True) if value}
    knowns = [
        ExpectedValue(one.url, one.scopes["page"], alone(one.scopes["page"]), value)
        for one, _ in places.pairs
        if (value := was.get(one.key if site.rows else one.url))
    ]
    past: EarlierPages = places.past_of("page")
    if not (knowns and (mended := mend_field(trial, knowns, past, is_key=True))):
        return None
    reader = follow_links(with_chain(site, path, mended.chain))
    if (led := sum(bool(reader and reader.first(one.scope)) for one in knowns)) < 0.9 * len(knowns):
        raise NoRepairError("the rule that finds its known values makes no address of them")
    evidence = f"leads where it did on {places.sample.good_day} from {led:,} of {count(len(knowns), 'item')}"
    sure = len(knowns) >= 2 * FEW and all(one.grade == "same" for one in mended.after)
    return BrokenRule(path, evidence + THIN * (len(knowns) < 2 * FEW) + UNFETCHED, mended.chain, sure=sure)


def of_gone(places: Places, path: tuple[str, ...]) -> BrokenRule | None:
    """Today's ended pages are those that had ended before and give no item, and those that say the same words."""
    sample, rule, reader = places.sample, rule_at(places.site, path), ItemReader(places.site)
    then = [one for one in sample.past_pages if one.page and reader.is_gone(one.page, one.url, one.day)]
    words, urls = {text for one in then for text in words_matched(rule, whole(one))}, {one.url for one in then}
    ended, live, still = list[Page](), list[Page](), list[Page]()
    for one in sample.pages:
        assert one.page
        if reader.is_gone(one.page, one.url, one.day):
            continue
        if says(one.page, words):
            ended.append(one.page)
        elif one.url in urls and one.url not in sample.known and not _has_a_price(reader, one):
            still.append(one.page)
        elif one.url in sample.known and reader.read(one.page, one.url, one.day, one.followed).items:
            live.append(one.page)
    if not (ended := ended or still * (len(still) > 1)) or 2 * len(ended) > len(sample.pages):
        return None
    live += [one.page for one in sample.past_pages if one.page and one not in then]
    new = rule_for_gone(ended, words, live)
    evidence = (
        f"matches {count(len(ended), 'page')} of ended items, such as {ended[0].url}, and none of {len(live):,} others"
    )
    return BrokenRule(path, evidence + THIN * (len(ended) < FEW), [new, *chain_of(rule)])


def _has_a_price(reader: ItemReader, one: SamplePage) -> bool:
    assert one.page
    found = (each.outcomes.get("price") for each in reader.candidates(one.page, one.url, one.day, one.followed))
    return any(price and price.value for price in found)


def of_cursor(places: Places, path: tuple[str, ...]) -> BrokenRule | None:
    sample = places.sample
    for url, page in _first_pages(places):
        was = LinkFinder(places.site, sample.good_day).find(sample.good_lists[url]).cursor
        if was and not LinkFinder(places.site, sample.day).find(page).cursor and (new := rule_for_cursor(page, was)):
            evidence = f"finds a value on {url} that is named and shaped like the cursor of {sample.good_day}"
            return BrokenRule(path, evidence + UNFETCHED, [new, *chain_of(rule_at(places.site, path))])
    return None


def _first_pages(places: Places) -> Iterator[tuple[str, Page]]:
    """A list whose cursor is lost has no others."""
    if len(places.sample.lists) <= len(places.site.start):
        yield from ((url, page) for url, page in places.sample.lists.items() if url in places.sample.good_lists)
