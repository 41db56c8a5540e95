"""Decides whether a field is broken, and builds a rule that reads both the new pages and the old."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from math import inf
from typing import Any

from teiten.authoring.suggest.candidates import sturdiness
from teiten.authoring.suggest.evaluate import Written, amount_of
from teiten.authoring.suggest.repair.expected import (
    FEW,
    ExpectedValue,
    with_reductions,
    with_unmarked_reductions,
    with_witness,
)
from teiten.authoring.suggest.repair.field_trial import Chain, FieldTrial, chain_of
from teiten.authoring.suggest.repair.grades import POINTS, Grade, grade, is_respelt
from teiten.authoring.suggest.repair.roles import TO_PAY
from teiten.authoring.suggest.repair.search import NoRepairError, RivalsError, search
from teiten.authoring.suggest.rule_text import rule_text
from teiten.config.rule import FieldRule
from teiten.extract.auto import visible_price
from teiten.extract.scope import RuleScope
from teiten.extract.witness import same_value

NEW_RULES = 3  # for a shop with several templates at once
STURDY = 60  # a name, a label or structured data
TIDY_ABOVE, MOST_OPTIONS = 4, 6


@dataclass(frozen=True)
class GradedValue:
    """What a rule read on a page, and how that stands to the expected value."""

    known: ExpectedValue
    value: Any
    grade: Grade


@dataclass(frozen=True)
class MendedField:
    """A field's new rules, with their grades before and after."""

    chain: Chain
    before: list[GradedValue]
    after: list[GradedValue]


@dataclass(frozen=True)
class EarlierPages:
    """Pages of the good day and of earlier ones, which must go on being read as they are."""

    scopes: Sequence[RuleScope]
    good_day: date
    dated: bool = False  # a new rule gets `since` even where it reads those pages as the old one does


def mend_field(
    trial: FieldTrial, knowns: Sequence[ExpectedValue], past: EarlierPages, is_key: bool
) -> MendedField | None:
    """None if the field is not broken; NoRepairError if it is, and no rule can be trusted."""
    old = chain_of(rule := trial.rule)
    trial.learn_from(past.scopes)
    is_paid = rule.type == "price" and not rule.many and trial.role in TO_PAY
    knowns = [with_reductions(known, rule.decimal) for known in knowns] if is_paid else knowns
    before = graded(trial, old, knowns)
    witnessed = graded(trial, old, with_witness(knowns, trial.name))
    contradicted = len(knowns) >= FEW and _is_contradicted(witnessed, trial.name)
    misread = _misread(trial, old, before)
    bad = [one.known for one in before if one.grade == "missing" or (misread and one.grade in ("wrong", "moved"))]
    bad += [was for was, one in zip(knowns, witnessed, strict=True) if contradicted and one.grade == "wrong"]
    had = sum(known.value is not None for known in knowns)
    if not contradicted and len(bad) < max(0.05 * had, 1 if len(knowns) < 2 * FEW or misread else 2):
        _doubt_a_rise(trial, before)
        return None
    broken = {id(known.scope) for known in bad}
    knowns = with_unmarked_reductions(knowns) if is_paid else knowns
    # Where the rule still reads the known value, a witness that differs on a page or two is the one at fault.
    knowns = [
        new if contradicted or id(new.scope) in broken or new.second is None else was
        for was, new in zip(knowns, with_witness(knowns, trial.name), strict=True)
    ]
    bad, before = [known for known in knowns if id(known.scope) in broken], graded(trial, old, knowns)
    # A rule that misreads is still right by chance on some pages, so the new one is looked for on them all.
    everywhere = (contradicted and rule.type == "stock") or (misread and len(bad) > 0.6 * len(knowns))
    wanted = knowns if everywhere or len(bad) < FEW * contradicted else bad
    try:
        new = _new_rules(trial, wanted, is_key)
    except NoRepairError:
        if not contradicted and _may_be_real(before, rule):
            return None
        raise
    chain = _tidied(trial, _arranged(trial, old, new, knowns, past), knowns, past)
    after = graded(trial, chain, knowns)
    if _points(after) <= _points(before) or _count(after, "wrong") > max(0.15 * len(after), _count(before, "wrong")):
        raise NoRepairError("the rule that reads the broken pages misreads the others")
    if _is_contradicted(after, trial.name):
        raise NoRepairError("the rule that reads the known values differs from what the pages now show")
    return MendedField(chain, before, after)


def against_the_witness(results: Sequence[GradedValue], name: str) -> list[bool]:
    """Whether they agree, on the pages where both have a value."""
    both = (one for one in results if one.value is not None and one.known.second is not None)
    return [same_value(name, one.value, one.known.second) for one in both]


def _is_contradicted(results: Sequence[GradedValue], name: str) -> bool:
    if name == "title" and len(results) < FEW:  # its old wording may be left in a breadcrumb
        return any(one.value and one.known.second and not is_respelt(one.value, one.known.second) for one in results)
    agreed = against_the_witness(results, name)
    return agreed.count(False) >= (max(3, 0.1 * len(agreed)) if len(results) >= FEW else 1)


def graded(trial: FieldTrial, chain: Chain, knowns: Sequence[ExpectedValue]) -> list[GradedValue]:
    values = trial.values(chain, [known.scope for known in knowns])
    return [
        GradedValue(known, value, grade(value, known, trial.rule.type))
        for known, value in zip(knowns, values, strict=True)
    ]


def _misread(trial: FieldTrial, chain: Chain, before: list[GradedValue]) -> bool:
    """Whether the values that differ are another element's, and not the shop's own changes."""
    differing = [one for one in before if one.grade in ("wrong", "moved") and one.known.value is not None]
    if not differing:
        return False
    if trial.rule.type == "stock" and len(agreed := against_the_witness(differing, trial.name)) >= FEW and all(agreed):
        return False
    elements = [trial.element(chain, one.known.scope) for one in differing[:20]]
    is_price = trial.rule.type == "price"
    if sum(one is not None and trial.is_misplaced(one) for one in elements) > len(elements) / 2:
        return True
    wrong, read = _count(differing, "wrong"), sum(one.value is not None for one in before)
    if wrong >= max(0.1 * read, 1):
        return True
    if not is_price:
        constant = len({str(one.value) for one in before}) == 1 and len(differing) >= 3
        return len(before) >= 2 * FEW and (constant or len(differing) >= 0.25 * read)
    rises = sum((amount_of(one.value) or 0) > (amount_of(one.known.value) or 0) for one in differing)
    both_ways = min(rises, len(differing) - rises) > 0.1 * len(differing) and len(differing) >= max(0.3 * read, FEW)
    # The page itself still shows the known price as the one to pay.
    shown = [(one, one.known.page.memo(visible_price)) for one in differing[:20]]
    contradicted = sum(price is not None and grade(price[1], one.known, "price") == "same" for one, price in shown)
    return both_ways or (contradicted > 0.6 * len(shown) and len(differing) >= 0.25 * read)


def _doubt_a_rise(trial: FieldTrial, before: list[GradedValue]) -> None:
    """Every price has risen, and yesterday's still stands on the page with nothing to say which is paid."""
    if trial.rule.type != "price":
        return
    risen = [one.known for one in before if (amount_of(one.value) or 0) > (amount_of(one.known.value) or inf)]
    if len(risen) < max(0.8 * len(before), FEW):
        return
    try:
        other = search(trial, risen, exact=False)
    except NoRepairError:
        return
    if other.in_markup:
        raise NoRepairError(
            f"two rules cannot be told apart: the present one reads a higher price on {len(risen):,} items, and"
            f" {rule_text(other.rule)} reads the known one; see {risen[0].url}"
        )


def _may_be_real(before: list[GradedValue], rule: FieldRule) -> bool:
    """With no better rule to be had: a few pages without a value, stock that moved, a watched page that changed."""
    missing, wrong = _count(before, "missing"), _count(before, "wrong")
    had = sum(one.known.value is not None for one in before)
    if len(before) < FEW:
        return not missing
    if len({str(one.value) for one in before}) == 1 and _count(before, "moved") >= FEW and rule.type == "stock":
        return False
    return wrong <= 0.25 * had and missing <= (0.05 if rule.required else 0.5) * had


def _new_rules(trial: FieldTrial, knowns: Sequence[ExpectedValue], is_key: bool) -> Chain:
    """By names and labels; and where those leave pages unread, by position."""
    chain: Chain = []
    try:
        chain = _by_names(trial, knowns, is_key)
        if _count(graded(trial, chain, knowns), "missing") <= 0.05 * len(knowns):
            return chain
    except NoRepairError as error:
        if isinstance(error, RivalsError):
            raise
        failure = error
    with suppress(NoRepairError):
        last = [search(trial, knowns, is_key, last_resort=True).rule]
        return (
            last if _points(graded(trial, last, knowns)) > _points(graded(trial, chain, knowns)) or not chain else chain
        )
    if not chain:
        raise failure
    return chain


def _by_names(trial: FieldTrial, knowns: Sequence[ExpectedValue], is_key: bool) -> Chain:
    """Two sturdy rules are better than one flimsy one that does the work of both."""
    chain = _covering(trial, knowns, is_key, 0)
    if min(map(sturdiness, chain)) < STURDY:
        with suppress(NoRepairError):
            sturdy = _covering(trial, knowns, is_key, STURDY)
            if _points(graded(trial, sturdy, knowns)) >= _points(graded(trial, chain, knowns)):
                return sturdy
    return chain


def _covering(trial: FieldTrial, knowns: Sequence[ExpectedValue], is_key: bool, least_sturdy: int) -> Chain:
    chain = [search(trial, knowns, is_key, least_sturdy).rule]
    while len(chain) < NEW_RULES:
        left = [one.known for one in graded(trial, chain, knowns) if one.grade == "missing"]
        if len(left) < 2:
            break
        try:
            chain.append(search(trial, left, is_key, least_sturdy).rule)
        except NoRepairError:
            break  # the evidence says how many pages are left
    return chain


def _arranged(trial: FieldTrial, old: Chain, new: Chain, knowns: Sequence[ExpectedValue], past: EarlierPages) -> Chain:
    """The simplest arrangement that reads today best and the past unchanged. Dates are the last resort."""
    since = past.good_day + timedelta(1)
    was = trial.values(old, past.scopes)
    dated_new = [option | {"since": since} for option in new]
    ended = [option | {"until": min(option.get("until", date.max), past.good_day)} for option in old]
    # An old option that only ever misreads today would do so whenever the new ones find nothing.
    harmful = [_only_misreads(graded(trial, [option], knowns)) for option in old]
    kept = [retired if harm else option for option, retired, harm in zip(old, ended, harmful, strict=True)]
    arrangements = [new] * (len(old) == 1 and bool(past.scopes))
    arrangements += [new + kept, kept + new, dated_new + kept, kept + dated_new, ended + dated_new]
    safe = [chain for chain in arrangements if trial.values(chain, past.scopes) == was]
    if past.dated or not past.scopes:
        safe = [chain for chain in safe if dated_new[0] in chain]  # with no old page to try, only dates are sure
    return max(safe, key=lambda chain: round(_points(graded(trial, chain, knowns)), 6))


def _only_misreads(results: list[GradedValue]) -> bool:
    read = [one for one in results if one.value is not None]
    return _count(read, "wrong") + _count(read, "moved") > 0.6 * len(read)


def _tidied(trial: FieldTrial, chain: Chain, knowns: Sequence[ExpectedValue], past: EarlierPages) -> Chain:
    scopes = [*past.scopes, *(known.scope for known in knowns)]
    wanted = trial.values(chain, scopes)
    for option in list[Written](reversed(chain)):
        without = [other for other in chain if other is not option]
        if len(chain) > TIDY_ABOVE and trial.values(without, scopes) == wanted:
            chain = without
    if len(chain) > MOST_OPTIONS:
        raise NoRepairError(
            f"it would take more than {MOST_OPTIONS} rules under first_of; remove those for days you no longer replay"
        )
    return chain


def _points(results: list[GradedValue]) -> float:
    return sum(POINTS[one.grade] for one in results)


def _count(results: list[GradedValue], wanted: Grade) -> int:
    return Counter(one.grade for one in results)[wanted]
