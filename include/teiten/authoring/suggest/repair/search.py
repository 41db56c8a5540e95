"""Finds the one new rule that reads a field on the pages where the present rule does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from teiten.authoring.suggest.candidates import rules_for, rules_for_value, sturdiness
from teiten.authoring.suggest.evaluate import Written, distinct, same
from teiten.authoring.suggest.names import is_aside
from teiten.authoring.suggest.repair.expected import FOR_SOME, ExpectedValue, is_for_some_buyers, is_old_price
from teiten.authoring.suggest.repair.field_trial import FieldTrial
from teiten.authoring.suggest.repair.grades import POINTS, agrees, beats_a_constant, grade, graded_reads, is_reworded
from teiten.authoring.suggest.rule_text import rule_text
from teiten.errors import TeitenError
from teiten.extract.auto import visible_price
from teiten.extract.text import UNSEEN, text_of
from teiten.page.markup import Element

SEEDS, PER_SEED, SCREEN = 6, 40, 12
FEW = 4  # with fewer pages than this left over, none are held out


class NoRepairError(TeitenError):
    """No rule can be trusted, and why."""


@dataclass
class CandidateRule:
    """A rule that may mend a field, with its values and its score."""

    rule: Written
    values: list[Any]
    points: float
    in_markup: bool


def search(trial: FieldTrial, knowns: Sequence[ExpectedValue], exact: bool, least_sturdy: int = 0) -> CandidateRule:
    """`exact` is for a key, which cannot be reworded without every item becoming another."""
    type = trial.rule.type
    seeds = _seeds(knowns)
    derived = distinct(rule for known in seeds for rule in islice(_rules_on(known, trial, exact), PER_SEED))
    if not derived:
        raise NoRepairError("its known values are no longer on the pages")
    others = [known for known in knowns if not any(known is seed for seed in seeds)]
    held_out = others if len(others) >= FEW else knowns
    candidates = []
    for rule in (rule for rule in derived if sturdiness(rule) >= least_sturdy):
        screened = [grade(trial.value(rule, known.scope), known, type) for known in held_out[:SCREEN]]
        if screened.count("wrong") > max(2, len(screened) / 2):
            continue
        values = trial.values([rule], [known.scope for known in knowns])
        proven = agrees(graded_reads(trial.values([rule], [known.scope for known in held_out]), held_out, type), type)
        grades = [grade(value, known, type) for value, known in zip(values, knowns, strict=True)]
        elements = [trial.element([rule], known.scope) for known in seeds]
        misplaced = any(
            one is not None and (is_aside(one) or (type == "price" and (is_old_price(one) or is_for_some_buyers(one))))
            for one in elements
        )
        struck = any(one == "wrong" and known.reduced for one, known in zip(grades, knowns, strict=True))
        # Text may be repeated in a breadcrumb, which will do if many pages bear it out.
        unsound = struck or (exact and "reworded" in grades) or (misplaced and (type != "text" or len(knowns) < FEW))
        unsound = unsound or (type == "price" and bool(FOR_SOME.search(rule_text(rule))))
        # A whole section reads as its only figure, until the day it holds another.
        unsound = unsound or (type != "text" and "regex" not in rule and any(map(_is_a_section, elements)))
        read = [(one, known) for one, known, value in zip(grades, knowns, values, strict=True) if value is not None]
        if proven and agrees(read, type) and beats_a_constant(read, type) and not unsound:
            in_markup = any(element is not None for element in elements)
            candidates.append(CandidateRule(rule, values, sum(POINTS[one] for one in grades), in_markup))
    if not candidates:
        raise NoRepairError("no rule that finds its known values holds on the other pages")
    candidates.sort(key=lambda one: (-round(one.points, 6), -sturdiness(one.rule)))
    return _against_rivals(candidates, knowns, trial)


def _is_a_section(element: Element | None) -> bool:
    if element is None:
        return False
    return (
        element.tag in ("main", "article", "body") or element.find(".//h1") is not None or len(text_of(element)) > 120
    )


def _seeds(knowns: Sequence[ExpectedValue]) -> list[ExpectedValue]:
    """With different values, and both reduced and not, since each may have markup of its own."""
    unlike = list({str(known.value): known for known in reversed(knowns) if known.value is not None}.values())[::-1]
    reduced = [known for known in unlike if known.reduced][:2]
    more = [known for known in knowns if known.value is not None and not any(known is one for one in unlike)]
    return [*reduced, *(known for known in (*unlike, *more) if not any(known is one for one in reduced))][:SEEDS]


def _rules_on(known: ExpectedValue, trial: FieldTrial, exact: bool) -> Iterator[Written]:
    value = known.value[0] if isinstance(known.value, list) and known.value else known.value
    found = rules_for_value(known.page, value, trial.rule.type, decimal=trial.rule.decimal)
    yield from found[: PER_SEED * 3 // 4]
    if trial.rule.type == "text" and not exact:
        texts = (
            one
            for one in known.page.tree.iter("*")
            if one.tag not in UNSEEN and len(one) < 4 and (one.text or len(one))
        )
        for element in islice((one for one in texts if is_reworded(text_of(one), str(value))), 6):
            yield from rules_for(element, known.page)[:3]
    if trial.rule.type == "price" and (visible := known.page.memo(visible_price)):
        yield from rules_for(visible[0], known.page)[:3]


def _against_rivals(ranked: list[CandidateRule], knowns: Sequence[ExpectedValue], trial: FieldTrial) -> CandidateRule:
    """Data that is not kept up to date agrees with yesterday better than the truth does."""
    best, type = ranked[0], trial.rule.type
    for rival in ranked[1:]:
        disputed = [
            (known, ours, theirs)
            for known, ours, theirs in zip(knowns, best.values, rival.values, strict=True)
            if ours is not None and theirs is not None and not same(ours, theirs, type) and ours != theirs
        ]
        ours, theirs = ([grade(one[side], one[0], type) for one in disputed] for side in (1, 2))
        covers = sum(value is not None for value in rival.values) >= 0.8 * sum(
            value is not None for value in best.values
        )
        even = "same" in ours and "same" in theirs and best.points == rival.points
        if (
            not disputed
            or not covers
            or ("wrong" in theirs and not even)
            or (type == "text" and best.points > rival.points)
        ):
            continue
        if type == "text" and "same" not in ours and "wrong" not in ours:
            continue  # two wordings of the same thing
        winner = _nearer_the_page(best, rival, disputed, type)
        if winner is None and "moved" in ours and best.points > rival.points:
            continue  # it follows changes too, and agrees more often
        if winner is None:
            raise NoRepairError(
                f"two rules cannot be told apart: {rule_text(best.rule)} and {rule_text(rival.rule)} both agree with"
                f" most known values, and differ on {disputed[0][0].url}"
            )
        best = winner
    return best


def _nearer_the_page(
    one: CandidateRule, other: CandidateRule, disputed: list[tuple[ExpectedValue, Any, Any]], type: str
) -> CandidateRule | None:
    if type == "price":
        seen = [(shown[1], a, b) for known, a, b in disputed if (shown := known.page.memo(visible_price))]
        for side, candidate in ((1, one), (2, other)):
            if sum(same(row[0], row[side], "price") for row in seen) >= 0.8 * len(disputed):
                return candidate
    return None if one.in_markup == other.in_markup else one if one.in_markup else other
