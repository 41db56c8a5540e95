"""One field's rule, compiled: from a page or a row to a typed value."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import Any

from teiten.config.rule import FieldRule, Rule
from teiten.errors import MaskedError, RunawayError, UnreadableError
from teiten.extract.cleaning import Cleaning
from teiten.extract.feed.cells import Cell
from teiten.extract.feed.offer import Row
from teiten.extract.hints import NO_HINTS, Hints
from teiten.extract.match_values import MatchValues
from teiten.extract.pattern import kept_span
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, Option, options
from teiten.extract.shown.matches import Aim, Placed, is_hidden
from teiten.extract.shown.price import SeenAmounts
from teiten.extract.shown.text import brief_text
from teiten.extract.text import shortened
from teiten.extract.types.date import has_year
from teiten.extract.types.price import NoPriceError, OtherRoleError
from teiten.extract.validation import Validation
from teiten.model import Kind
from teiten.page.document import Page
from teiten.page.masks import is_masked, is_starred, touches_mask, without_masked_params

MAX_VALUE = 100_000
_REMEMBERED = 2000
_IN_CONTEXT = ("date", "url", "html", "number")  # what they are depends on the day or on the feed's address


@dataclass(slots=True)
class FieldOutcome:
    """A value, or why there is none."""

    value: Any = None
    why: str = ""
    kind: Kind = "parse"
    missing: bool = False  # the rule found no text, as against text that cannot be read
    priceless: bool = False  # text, but no price in it
    computed: bool = False  # a constant, the address, boolean() or count(), which answer on any page at all
    raw: str = ""  # what the rule matched
    match: Any = None  # where it did
    second_best: bool = False  # hidden, or another kind of amount, so a later match or rule is preferred
    seen: Sequence[SeenAmounts] = ()
    of_the_day: bool = False  # a date that takes its year from the day

    @property
    def strayed(self) -> str:
        """What the rule led to first, if that was not the price. A struck one before it is how any sale looks."""
        for one in self.seen if self.value else ():
            passed = one.refused if one.refused and one.refused.role not in ("former", "regular") else None
            if figure := one.aimed_at or passed:
                return one.what_is(figure)
        return ""


Outcomes = dict[str, FieldOutcome]
Pick = Callable[[Sequence[Match]], list[Match]]
NOT_FOLLOWED = FieldOutcome(why="follow leads to no page", missing=True)
_NO_COLUMN = FieldOutcome(why="no column holds it", missing=True)


class Field:
    """Reads one field from a page or a row."""

    def __init__(self, rule: FieldRule, *, name: str = "", in_row: bool = False, hints: Hints = NO_HINTS) -> None:
        self.rule = rule
        found = options(rule, in_row=in_row, hints=hints, first=not rule.many, decimal=rule.decimal, of_field=True)
        self._cleaning = Cleaning(rule, in_row=in_row)
        self._options = [_FieldOption(rule, name, one, hints, self._cleaning) for one in found]
        constant = options(Rule.model_validate({"value": rule.default}))[0] if rule.default else None
        as_typed = rule.model_copy(update={"divide_by": None})
        self._default = constant and _FieldOption(as_typed, name, constant, hints, self._cleaning)

    def exists_on(self, day: date) -> bool:
        return (self.rule.since or date.min) <= day

    def read(self, scope: RuleScope) -> FieldOutcome:
        return self.or_default(self.found(scope), scope)

    def or_default(self, outcome: FieldOutcome, scope: RuleScope) -> FieldOutcome:
        """It still counts as missing, so that a page on which nothing is found makes no item of defaults."""
        if not (self._default and outcome.missing):
            return outcome
        default = self._default.read(scope._replace(page=Page(scope.page.url, b"")))
        return FieldOutcome(default.value, default.why and f"default: {default.why}", missing=not default.why)

    def respelt(self, text: str) -> str | None:
        """A text that was found without the rule."""
        return self._cleaning.respelt(self._cleaning.folded(text)) or None

    def found(self, scope: RuleScope, pick: Pick | None = None) -> FieldOutcome:
        """The first value that an option gives; or else the most telling reason why none does."""
        best = None
        for option in (one for one in self._options if one.option.rule.applies_on(scope.day)):
            try:
                outcome = option.read(scope, pick)
            except RunawayError as error:  # the next option's value would depend on how busy the machine is
                return FieldOutcome(why=str(error))
            except MaskedError as error:  # the next option's may be another value
                return FieldOutcome(why=str(error), kind="invalid")
            if not (outcome.why or outcome.second_best):
                return outcome
            if best is None or (bool(outcome.why), outcome.missing) < (bool(best.why), best.missing):
                best = outcome
        return best or FieldOutcome(why=f"no rule of first_of applies on {scope.day}", missing=True)


def outcomes_of(fields: Mapping[str, Field], scopes: dict[str, RuleScope]) -> Outcomes:
    """`scopes` has the page and, if there is one, the reply to `follow`."""
    return {
        name: one.read(scopes[one.rule.from_]) if one.rule.from_ in scopes else NOT_FOLLOWED
        for name, one in fields.items()
        if one.exists_on(scopes["page"].day) and one.rule.from_ != "list"
    }


class _FieldOption:
    """One source of a field."""

    def __init__(self, rule: FieldRule, name: str, option: Option, hints: Hints, cleaning: Cleaning) -> None:
        self._rule, self.option, self._hints, self._aim = rule, option, hints, Aim(option.rule)
        self._cleaning, self._validation = cleaning, Validation(rule)
        self._of_the_product = name in ("price", "list_price", "in_stock")
        self._known: dict[object, FieldOutcome] = {}  # a feed's brands, stock and prices come again and again
        self._values = MatchValues(rule, name, option, self._aim, hints)

    def read(self, scope: RuleScope, pick: Pick | None = None) -> FieldOutcome:
        try:
            if pick:
                return self._outcome(pick(scope.page.memo(_every_match, self.option, scope)), scope)
            if isinstance(scope.row, Row):
                return self._of_cells(self.option.select(scope)[: None if self._rule.many else 1], scope)
            if self._rule.many:
                matches = list(self.option.select(scope))
                return self._outcome(list(self._aim.outside_templates(matches, scope)) or matches, scope)
            if self._rule.type in ("price", "stock"):
                return self._as_shown(self._aim.placed(self.option.each(scope), scope), scope)
            shown = self._aim.outside_templates(self.option.each(scope), scope)
            return self._outcome(list(shown if self._rule.exclude else islice(shown, 1)), scope)
        except (RunawayError, MaskedError):
            raise
        except UnreadableError as error:
            return FieldOutcome(why=str(error))

    def _of_cells(self, cells: Sequence[Match], scope: RuleScope) -> FieldOutcome:
        if not (cells and isinstance(first := cells[0], Cell)):
            return self._outcome(list(cells), scope) if cells else _NO_COLUMN
        if outcome := self._known.get(same := (first, first.column, first.decimal, first.sign)):
            return outcome
        outcome = self._outcome(list(cells), scope) if first else FieldOutcome(why="it is empty", missing=True)
        outcome.why = outcome.why and f'column "{first.column.name.strip()}": {outcome.why}'
        if (
            len(self._known) < _REMEMBERED
            and len(first) < 100
            and not (self._rule.many or self._rule.type in _IN_CONTEXT)
        ):
            self._known[same] = outcome
        return outcome

    def _as_shown(self, matches: Iterable[Placed], scope: RuleScope) -> FieldOutcome:
        """The first match that is the product's own, is shown, and is not some other kind of amount."""
        passed_over, other_role, seen = list[Placed](), None, list[SeenAmounts]()
        for placed in matches:
            if placed.hidden or placed.of_another:
                passed_over.append(placed)
                continue
            outcome = self._outcome([placed.match], scope, placed, seen)
            if other_role and other_role.value and not _replaces(outcome, other_role):
                continue
            if not (outcome.second_best or (outcome.value and self._values.passes_over(seen))):
                return outcome
            other_role = outcome if not other_role or (outcome.value and not other_role.value) else other_role
        if other_role:
            return other_role
        for placed in sorted(passed_over, key=lambda one: one.of_another)[:1]:
            if placed.of_another and self._of_the_product:
                return FieldOutcome(why="the rule finds only what belongs to other products", missing=True)
            outcome = self._outcome([placed.match], scope, placed, seen)
            blank = isinstance(outcome.value, dict) and not outcome.value["amount"]
            if blank or (self._rule.type == "stock" and _is_hidden_message(placed, scope)):
                return FieldOutcome(why="the rule finds only what is hidden", missing=True)
            outcome.second_best = True
            return outcome
        return self._outcome([], scope)

    def _outcome(
        self,
        matches: list[Match],
        scope: RuleScope,
        placed: Placed | None = None,
        seen: list[SeenAmounts] | None = None,
    ) -> FieldOutcome:
        raw, seen = "", [] if seen is None else seen
        try:
            if self._rule.exclude:
                matches, placed = (
                    self._cleaning.without_excluded(matches, scope)[: None if self._rule.many else 1],
                    None,
                )
            texts = [self._cleaning.folded(self._values.text(match, scope)) for match in matches]
            raw = texts[0] if len(texts) == 1 else " | ".join(texts)
            if not (pieces := list(self._pieces(matches, texts))):
                cause = "the regex finds nothing in" if self.option.pattern else "nothing is left of"
                why = f'{cause} "{shortened(raw)}"' if any(texts) else "the rule's first match is empty"
                none = "auto is not sure of any value" if self.option.rule.auto else "the rule finds nothing"
                return FieldOutcome(why=why if matches else none, missing=True, raw=raw)
            if (length := sum(len(text) for _, text in pieces)) > MAX_VALUE:
                return FieldOutcome(
                    why=f"the value has {length:,} characters; the limit is {MAX_VALUE:,}", kind="invalid"
                )
            values = [self._values.value(text, match, placed, scope, seen) for match, text in pieces]
            values = list({key_text(value): value for value in values}.values()) if self._rule.unique else values
            if fault := next(filter(None, map(self._validation.fault, values)), ""):
                return FieldOutcome(why=fault, kind="invalid", raw=raw)
        except (RunawayError, MaskedError):
            raise
        except UnreadableError as error:
            priceless, other_role = isinstance(error, NoPriceError), isinstance(error, OtherRoleError)
            return FieldOutcome(why=str(error), priceless=priceless, raw=raw, second_best=other_role, seen=seen)
        second_best = bool(seen) and self._values.insists and seen[-1].is_second_best
        source, value = self.option.rule, values if self._rule.many else values[0]
        computed = bool(source.value or source.url or (source.xpath and isinstance(matches[0], bool | float)))
        outcome = FieldOutcome(value, computed=computed, raw=raw, match=matches[0], second_best=second_best, seen=seen)
        outcome.of_the_day = self._rule.type == "date" and not all(has_year(text) for _, text in pieces)
        return outcome

    def _pieces(self, matches: Sequence[Match], texts: list[str]) -> Iterator[tuple[Match, str]]:
        pattern = self.option.pattern
        for match, text in zip(matches, texts, strict=True):
            if pattern is None or not text:
                spans = [(0, len(text))]
            else:
                found = pattern.search_all(text) if self._rule.many else filter(None, [pattern.search(text)])
                spans = list(map(kept_span, found))
            for start, end in spans:
                if part := self._cleaning.respelt(text[start:end].strip()):
                    self._must_not_be_masked(text, start, end)
                    yield match, part

    def _must_not_be_masked(self, text: str, start: int, end: int) -> None:
        if self._rule.type == "url" and is_masked(text):
            text = without_masked_params(text[start:end])
            start, end = 0, len(text)
        footnote = self._rule.type == "price" and text.endswith("***")
        if touches_mask(text, start, end) or (self._hints.secrets and not footnote and is_starred(text[start:end])):
            raise MaskedError(
                "the value equals or holds one of the site's secrets, so it is masked in the stored page;"
                " change that secret, or write it out if it is none, and fetch the page again"
            )


def _every_match(_: Page, option: Option, scope: RuleScope) -> list[Match]:
    return list(option.each(scope))


def _replaces(later: FieldOutcome, earlier: FieldOutcome) -> bool:
    """A regular price gives way only to a lower one that is called a price."""
    first = next(one.taken for one in earlier.seen if one.taken)
    if not later.value or first.role != "regular":
        return bool(later.value)
    last = later.seen[-1].taken
    return bool(last and (last.said or last.labelled) and later.value["amount"] < earlier.value["amount"])


def _is_hidden_message(placed: Placed, scope: RuleScope) -> bool:
    """As against data for machines, or a line in a closed tab."""
    if placed.element is None or placed.element.get("itemprop"):
        return False
    path = (placed.element, *islice(placed.element.iterancestors(), 2))
    return any(is_hidden(one, scope.page) and brief_text(one, 100) is not None for one in path)


def key_text(value: Any) -> str:
    if isinstance(value, dict):
        return f"{key_text(value['amount'])} {value['currency'] or ''}".strip()
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
