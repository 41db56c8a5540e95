"""Finds the one new rule that reads a field on the pages where the present rule does not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from teiten.authoring.suggest.candidates import rules_for, rules_for_value, sturdiness
from teiten.authoring.suggest.evaluate import Written, distinct, same
from teiten.authoring.suggest.known_value import KnownValue
from teiten.authoring.suggest.markup import in_text
from teiten.authoring.suggest.repair.expected import FEW, FOR_SOME, ExpectedValue
from teiten.authoring.suggest.repair.field_trial import FieldTrial, chain_of
from teiten.authoring.suggest.repair.grades import (
    POINTS,
    Grade,
    agrees,
    beats_a_constant,
    grade,
    graded_reads,
    is_respelt,
    is_reworded,
)
from teiten.authoring.suggest.repair.roles import PAID, TAXED, TO_PAY, UNTAXED, clashes, role_of
from teiten.authoring.suggest.rule_text import rule_text
from teiten.authoring.suggest.structure import buy_buttons, rules_by_position
from teiten.errors import TeitenError
from teiten.extract.auto import FIELDS, visible_price
from teiten.extract.text import UNSEEN, text_of
from teiten.page.markup import Element

SEEDS, PER_SEED, SCREEN = 6, 40, 12
_CLOSED = ("disabled", "unavailable", "sold", "out-of-stock", "outofstock")
Reads = Sequence[tuple[Grade, ExpectedValue]]


class NoRepairError(TeitenError):
    """No rule can be trusted, and why."""


class RivalsError(NoRepairError):
    """Two rules fit, and disagree."""


@dataclass
class CandidateRule:
    """A rule that may mend a field, with its values and its score."""

    rule: Written
    values: list[Any]
    points: float
    in_markup: bool
    role: str


def search(
    trial: FieldTrial, knowns: Sequence[ExpectedValue], exact: bool, least_sturdy: int = 0, *, last_resort: bool = False
) -> CandidateRule:
    """`exact` is for a key, which cannot be reworded without every item becoming another."""
    type, seeds = trial.rule.type, _seeds(knowns)
    rules_on = _last_resorts if last_resort else _rules_on
    derived = distinct(rule for known in seeds for rule in islice(rules_on(known, trial, exact), PER_SEED))
    if not derived:
        raise NoRepairError("its known values are no longer on the pages")
    others = [known for known in knowns if not any(known is seed for seed in seeds)]
    held_out = others if len(others) >= FEW else knowns
    candidates, other_roles = [], 0
    for rule in (rule for rule in derived if sturdiness(rule) >= least_sturdy):
        screened = [grade(trial.value(rule, known.scope), known, type) for known in held_out[:SCREEN]]
        if screened.count("wrong") > max(2, len(screened) / 2):
            continue
        values = trial.values([rule], [known.scope for known in knowns])
        proven = agrees(graded_reads(trial.values([rule], [known.scope for known in held_out]), held_out, type), type)
        read = graded_reads(values, knowns, type)
        if not (proven and agrees(read, type) and beats_a_constant(read, type)):
            continue
        role = role_of("", rule, [(known.scope, trial.outcome(rule, known.scope)) for known in seeds])
        if (type == "price" or trial.role in (TAXED, UNTAXED)) and clashes(trial.role, role):
            other_roles += 1
            continue
        elements = [trial.element([rule], known.scope) for known in seeds]
        grades = [grade(value, known, type) for value, known in zip(values, knowns, strict=True)]
        loose = last_resort and grades.count("wrong") + grades.count("missing") / 2 > 0.03 * len(grades)
        if not (loose or _is_unsound(trial, rule, read, elements) or _is_partial(trial, rule, read, values, exact)):
            in_markup = any(element is not None for element in elements)
            candidates.append(CandidateRule(rule, values, sum(POINTS[one] for one in grades), in_markup, role))
    if not candidates:
        raise NoRepairError(
            "the rules that find its known values read another kind of amount, such as the price without tax"
            if other_roles
            else "no rule finds its known values in full and holds on the other pages"
        )
    candidates.sort(key=lambda one: (-round(one.points, 6), trial.role not in (PAID, one.role), -sturdiness(one.rule)))
    return _against_rivals(candidates, knowns, trial)


def _is_unsound(trial: FieldTrial, rule: Written, read: Reads, elements: list[Element | None]) -> bool:
    type = trial.rule.type
    if any(one == "wrong" and known.reduced for one, known in read):
        return True
    # Text may be repeated in a breadcrumb, which will do if many pages bear it out.
    if any(one is not None and trial.is_misplaced(one) for one in elements) and (type != "text" or len(read) < FEW):
        return True
    if type == "price" and trial.role in TO_PAY and FOR_SOME.search(rule_text(rule)):
        return True
    # A whole section reads as its only figure, until the day it holds another.
    return type not in ("text", "multiline", "html") and "regex" not in rule and any(map(_is_a_section, elements))


def _is_partial(trial: FieldTrial, rule: Written, read: Reads, values: list[Any], exact: bool) -> bool:
    """Text that is only like the known one may be anything. It counts where most pages match in full."""
    if trial.rule.type != "text":
        return False
    found = [value for value in values if value is not None]
    loose = [
        one == "reworded" and (exact or not is_respelt(value, known.value))
        for (one, known), value in zip(read, found, strict=True)
    ]
    if len(read) >= FEW:
        return sum(loose) > (0 if exact else len(read) / 2)
    after_a_label = re.search(r"[:：#】] ?\(", rule.get("regex", ""))
    return any(loose) or (
        "regex" in rule and not (after_a_label or any("regex" in one for one in chain_of(trial.rule)))
    )


def _is_a_section(element: Element | None) -> bool:
    if element is None:
        return False
    return (
        element.tag in ("main", "article", "body") or element.find(".//h1") is not None or len(text_of(element)) > 120
    )


def _seeds(knowns: Sequence[ExpectedValue]) -> list[ExpectedValue]:
    """With different values, and both reduced and not, since each may have markup of its own."""
    unlike = list({str(known.value): known for known in reversed(knowns) if known.value is not None}.values())[::-1]
    reduced = [known for known in unlike if known.reduced or known.confirmed][:2]
    more = [known for known in knowns if known.value is not None and not any(known is one for one in unlike)]
    return [*reduced, *(known for known in (*unlike, *more) if not any(known is one for one in reduced))][:SEEDS]


def _rules_on(known: ExpectedValue, trial: FieldTrial, exact: bool) -> Iterator[Written]:
    value = known.value[0] if isinstance(known.value, list) and known.value else known.value
    found = rules_for_value(known.page, value, trial.rule.type, decimal=trial.rule.decimal)
    yield from _of_the_row(known.scope.row, trial.rule.type)
    yield from found[: PER_SEED * 3 // 4]
    if trial.rule.type == "stock" and known.scope.row is None:
        yield from buy_buttons(known.page)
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


def _of_the_row(row: Any, type: str) -> Iterator[Written]:
    """The row itself may hold the value, as an <option> does."""
    if isinstance(row, Element):
        names = (str(name) for name in row.attrib if re.fullmatch(r"data-[a-z-]+|value|title|href", str(name)))
        for name in (name for name in names if type != "stock" or re.search("stock|avail", name)):
            yield {"xpath": f"./@{name}"}
            yield from [{"xpath": f"./@{name}", "divide_by": 100}] * (type == "price")
        yield {"xpath": "."}
        if type == "stock":
            closed = ("@disabled", "@aria-disabled='true'", *(f"contains(@class, '{word}')" for word in _CLOSED))
            yield from ({"xpath": f"not(descendant-or-self::*[{sign}])"} for sign in closed)


def _last_resorts(known: ExpectedValue, trial: FieldTrial, exact: bool) -> Iterator[Written]:
    value = known.value[0] if isinstance(known.value, list) and known.value else known.value
    if known.scope.row is None and trial.name in FIELDS and not (trial.rule.many or known.confirmed):
        yield {"auto": trial.name}
    for element, regex in islice(in_text(KnownValue(known.page, value, trial.rule.type, trial.rule.decimal)), 4):
        yield from (rule | ({"regex": regex} if regex else {}) for rule in rules_by_position(element))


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
            raise RivalsError(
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
