"""Warns of rules that a small change to the shop would break, and offers a sturdy form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from teiten.authoring.suggest.candidates import rules_for, rules_for_value
from teiten.authoring.suggest.evaluate import Written, field_for, matches_of, read
from teiten.authoring.suggest.flaws import SEVERAL_CLASSES, SEVERAL_CLASSES_CSS, flaws_of
from teiten.authoring.suggest.links import links_by, rules_for_links
from teiten.authoring.suggest.names import is_stable, stem_of
from teiten.authoring.suggest.outline import steps_of
from teiten.authoring.suggest.selectors import as_xpath
from teiten.config.rule import FieldRule, LinkRule, Rule, Type
from teiten.errors import UnreadableError
from teiten.extract.scope import RuleScope
from teiten.page.document import Page
from teiten.page.markup import Element

_LOOKING = {"xpath", "css", "json_", "regex"}
_MOST_TRIED = 60
_PAGES_DERIVED_FROM = 3


@dataclass(frozen=True)
class BrittleRule:
    """Why a rule will break, and a sturdier one."""

    why: str
    instead: Written | None
    """Stands in for where the rule looks and for its regex. Its type and other keys stay."""


def warnings_for(rule: Rule, pages: Sequence[Page]) -> list[BrittleRule]:
    """One for each brittle rule, or part of a first_of. With pages, `instead` reads the same on every one."""
    warnings = []
    for part in (one.model_dump(by_alias=True, exclude_none=True, include=_LOOKING) for one in rule.options()):
        if flaws := flaws_of(part):
            try:
                instead = _replacement(part, rule, pages) if pages else _rewritten(part)
            except UnreadableError:
                instead = None
            warnings.append(BrittleRule("; ".join(flaws), instead))
    return warnings


def _replacement(part: Written, rule: Rule, pages: Sequence[Page]) -> Written | None:
    showing = [page for page in pages if matches_of(part, page)][:_PAGES_DERIVED_FROM]
    if not showing:
        return _rewritten(part)
    kept = _regex_of(part)
    rewritten = [one] if (one := _rewritten(part)) else []
    if isinstance(rule, FieldRule) and not rule.many:
        offers = (offer for page in showing for offer in _for_a_field(part, page, rule.type, rule.decimal))
        return _reading_alike([*islice(offers, _MOST_TRIED), *rewritten], part, pages, rule)
    if isinstance(rule, LinkRule) and not (kept or rule.address):
        wanted = [set(links_by(part, page)) for page in pages]
        found = [*rules_for_links(showing[0], set(links_by(part, showing[0])))[:_MOST_TRIED], *rewritten]
        return next((one for one in found if [set(links_by(one, page)) for page in pages] == wanted), None)
    first = matches_of(part, showing[0])[0]
    named = [{"css": step} | kept for step in steps_of(first)[:-1]] if isinstance(first, Element) else []
    alike = (
        one for one in (*named, *rewritten) if all(matches_of(one, page) == matches_of(part, page) for page in pages)
    )
    return next(alike, None)


def _regex_of(part: Written) -> Written:
    return {"regex": part["regex"]} if "regex" in part else {}


def _for_a_field(part: Written, page: Page, type: Type, decimal: str | None) -> Iterator[Written]:
    """The same element by a better name, before the same value somewhere else."""
    if isinstance(first := matches_of(part, page)[0], Element):
        yield from (one | _regex_of(part) for one in rules_for(first, page)[:10])
    found = rules_for_value(page, read(part, page, type, decimal), type, decimal=decimal)
    yield from [one for one in found if "divide_by" not in one][:10]


def _reading_alike(offers: list[Written], part: Written, pages: Sequence[Page], rule: FieldRule) -> Written | None:
    values = [read(part, page, rule.type, rule.decimal) for page in pages]
    for offer in offers if any(value is not None for value in values) else ():
        field = field_for(offer, rule.type, rule.decimal)
        if all(field.read(RuleScope(page)).value == value for page, value in zip(pages, values, strict=True)):
            return offer
    return None


def _rewritten(part: Written) -> Written | None:
    """What can be mended without seeing a page."""
    if xpath := part.get("xpath"):
        xpath = SEVERAL_CLASSES.sub(lambda match: _class_tests(match[2]) or match[0], xpath)
        rewritten = part | {"xpath": re.sub(r"^/html/body/(?:[\w\[\]]+/)*(?=\w+\[\D)", "//", xpath)}
    elif css := part.get("css"):
        css = SEVERAL_CLASSES_CSS.sub(lambda match: "".join(f".{n}" for n in _worth(match[2])) or match[0], css)
        css = re.sub(r"\.([\w-]+)", lambda match: f"[class*={s}]" if (s := stem_of(match[1])) else match[0], css)
        rewritten = part | {"css": css}
    else:
        return None
    return None if flaws_of(rewritten) else rewritten


def _worth(classes: str) -> list[str]:
    return [name for name in classes.split() if is_stable(name)]


def _class_tests(classes: str) -> str:
    return " and ".join(as_xpath(f".{name}").removeprefix("//*[")[:-1] for name in _worth(classes))
