"""Mends a rule under `links`, from the addresses that the same list pages led to on a good day."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from teiten.authoring.suggest.candidates import sturdiness
from teiten.authoring.suggest.evaluate import Written, distinct
from teiten.authoring.suggest.link_groups import shape_of
from teiten.authoring.suggest.link_kinds import addresses_on
from teiten.authoring.suggest.links import rules_for_links
from teiten.authoring.suggest.repair.field_trial import Chain
from teiten.authoring.suggest.repair.search import NoRepairError
from teiten.authoring.suggest.selectors import xpath_of
from teiten.page.document import Page

NEW_RULES, SEEDS, PER_SEED, MOST_OPTIONS = 3, 4, 12, 4
Find = Callable[[Chain, Page], set[str]]
Clean = Callable[[str], str | None]


class ListPage(NamedTuple):
    """Today's list page, and the addresses that it led to on the good day."""

    page: Page  # today's
    known: set[str]  # where the rule led from this address on the good day


class MendedLinks(NamedTuple):
    """New link rules, with how many of the known addresses they find."""

    chain: Chain
    known: int  # addresses that the pages still link to
    found_before: int
    found: int
    others: int  # addresses that are new


def mend_links(old: Chain, lists: Sequence[ListPage], find: Find, clean: Clean) -> MendedLinks | None:
    """None if the rule is not broken; NoRepairError if it is, and no rule can be trusted."""
    written = [{url: clean(url) for url in addresses_on(one.page).values()} for one in lists]
    present = [one.known & set(links.values()) for one, links in zip(lists, written, strict=True)]
    wanted = set[str]().union(*present)
    shapes = {shape_of(url) for one in lists for url in one.known}

    def reach(chain: Chain) -> set[str]:
        return set[str]().union(*(find(chain, one.page) for one in lists))

    before = reach(old)
    lost = wanted - before - {one.page.url for one in lists}
    if not before and not wanted and any(one.known for one in lists):
        raise NoRepairError("it finds nothing, and none of the known addresses is linked any more")
    # A known item may have left the list and still be recommended beside it.
    if not lost or (len(lost) < 0.05 * len(wanted) and before):
        return None
    new, found = list[Written](), set(before)
    # A straggler or two are items that have moved on to another page and are only recommended on this one.
    while len(lost := lost - found) > (0.1 * len(wanted) if new else 0) and len(new) < NEW_RULES:
        seeds = sorted(zip(lists, written, strict=True), key=lambda one: -len(lost & set(one[1].values())))[:SEEDS]
        rules = distinct(
            rule
            for one, links in seeds
            for urls in (lost, wanted)
            for rule in rules_for_links(one.page, {url for url, cleaned in links.items() if cleaned in urls})[:PER_SEED]
        )
        reaches = [(rule, reach([rule])) for rule in rules]
        fitting = [
            (r, urls)
            for r, urls in reaches
            if urls & lost and all(shape_of(u) in shapes for u in urls - wanted - before)
        ]
        if not fitting:
            break
        rule, urls = max(
            fitting, key=lambda one: (len(one[1] & lost), len(one[1] & wanted), sturdiness(one[0]), -len(one[1]))
        )
        new, found = [*new, rule], found | urls
    if not new:
        raise NoRepairError("no rule finds the known addresses without also leading to other kinds of page")
    # Old options that find nothing stay behind the new, for a shop that tests two designs or goes back.
    idle = [option for option in old if not reach([option])]
    useful = [option for option in old if (reach([option]) & wanted) - reach(_joined(new))]
    chain = [*_joined([*new, *useful]), *idle][:MOST_OPTIONS]
    after = reach(chain)
    return MendedLinks(chain, len(wanted), len(before & wanted), len(after & wanted), len(after - wanted))


def _joined(rules: list[Written]) -> Chain:
    """first_of stops at the first rule that finds a link, and one page may need several of them."""
    plain = [rule for rule in rules if rule.keys() in ({"css"}, {"xpath"})]
    if len(plain) < 2:
        return rules
    union = " | ".join(xpath_of(rule) for rule in plain)
    return [{"xpath": union}, *(rule for rule in rules if rule not in plain)]
