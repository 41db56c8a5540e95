"""Mends the rule for rows or for variants, from the items that the same pages held on a good day."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import Any, NamedTuple

from teiten.authoring.suggest.candidates import sturdiness
from teiten.authoring.suggest.embedded import paths_to_lists
from teiten.authoring.suggest.evaluate import Written, distinct, folded
from teiten.authoring.suggest.names import is_aside
from teiten.authoring.suggest.outline import anchors_above, is_bare, steps_of
from teiten.authoring.suggest.repair.field_trial import Chain
from teiten.authoring.suggest.repair.fields import EarlierPages
from teiten.authoring.suggest.repair.search import NoRepairError
from teiten.config.rule import Rule
from teiten.errors import UnreadableError
from teiten.extract.field import key_text
from teiten.extract.rows import Rows, row_text
from teiten.extract.scope import RuleScope
from teiten.extract.text import UNSEEN, text_of
from teiten.model import Fields
from teiten.page.markup import Element

SEEDS, MOST_RULES, CASES = 4, 120, 30
Known = Mapping[str, Fields]


class RowsCase(NamedTuple):
    """A page or a product today, and its items on the good day, by their keys."""

    scope: RuleScope
    known: Known


class MendedRows(NamedTuple):
    chain: Chain
    known: int  # items that the pages still name
    found_before: int
    found: int


class _Score(NamedTuple):
    found: int
    values: int  # of the known ones that the rows hold, which tells a list of sizes from a table of measures
    extra: int  # negative


def recognised(rows: Sequence[RuleScope], known: Known, names: Sequence[str]) -> list[str | None]:
    """The key of each row's item, by whichever of these fields tells most of them apart. It needs no rule."""
    texts, best = [_texts_in(row.row) for row in rows], [None] * len(rows)
    found: list[str | None] = list(best)
    for name in names:
        keys = _by_value(known, name)
        hits = ({keys[text] for text in some if text in keys} for some in texts)
        if len({*(these := [hit.pop() if len(hit) == 1 else None for hit in hits]), None}) > len({*found, None}):
            found = these
    return found


def mend_rows(old: Chain, cases: Sequence[RowsCase], names: Sequence[str], past: EarlierPages) -> MendedRows | None:
    """None if the rule is not broken; NoRepairError if it is, and no rule can be trusted."""
    before = [len({*recognised(_rows(old, case.scope), case.known, names)} - {None}) for case in cases]
    wanting = [case for case, found in zip(cases, before, strict=True) if found < 0.7 * len(case.known)][:CASES]
    if not wanting:
        return None
    seeds = sorted(wanting, key=lambda case: -len(case.known))[:SEEDS]
    rules = distinct(rule for case in seeds for rule in _rules_on(case, names))[:MOST_RULES]
    scored = [(score, sturdiness(rule), rule) for rule in rules if (score := _score([rule], wanting, names))]
    had, wanted = _score(old, wanting, names), sum(len(case.known) for case in wanting)
    best = max(scored, key=lambda one: one[:2], default=None)
    if not best or best[0].found < max(0.6 * wanted, 1.3 * (had.found if had else 0)):
        if 2 * sum(not _rows(old, case.scope) for case in wanting) > min(len(cases), CASES):
            raise NoRepairError("it finds nothing, and no other rule finds the known items")
        return None
    new, since = best[2], past.good_day + timedelta(1)
    chain = [new, *old]
    if not past.scopes or any(_texts(chain, scope) != _texts(old, scope) for scope in past.scopes) or past.dated:
        chain = [new | {"since": since}, *old]
    after = sum(len({*recognised(_rows(chain, case.scope), case.known, names)} - {None}) for case in cases)
    return (
        MendedRows(chain, sum(len(case.known) for case in cases), sum(before), after) if after > sum(before) else None
    )


def _rows(chain: Chain, scope: RuleScope) -> list[RuleScope]:
    with suppress(UnreadableError):
        return Rows(Rule.model_validate({"first_of": chain}), in_row=scope.row is not None).of(scope)
    return []


def _texts(chain: Chain, scope: RuleScope) -> list[str]:
    return list(map(row_text, _rows(chain, scope)))


def _score(chain: Chain, cases: Sequence[RowsCase], names: Sequence[str]) -> _Score | None:
    """None if it gives items twice, many other things, or the same thing everywhere, such as "Choose a size"."""
    found = values = total = 0
    others = Counter[str]()
    for case in cases:
        rows = _rows(chain, case.scope)
        keys = recognised(rows, case.known, names)
        found, total = found + len({*keys} - {None}), total + len(rows)
        others.update({row_text(row) for row, key in zip(rows, keys, strict=True) if key is None})
        for row, key in zip(rows, keys, strict=True):
            values += _values_in(row, case.known[key]) if key else 0
    constant = len(cases) > 1 and max(others.values(), default=0) > max(len(cases) / 2, 1)
    return None if constant or total > 1.5 * found + 1 else _Score(found, values, found - total)


def _values_in(row: RuleScope, fields: Fields) -> int:
    texts = _texts_in(row.row)
    figures = {re.sub(r"\D", "", text).rstrip("0") for text in texts}
    held = sum(
        re.sub(r"\D", "", str(value["amount"])).rstrip("0") in figures
        if isinstance(value, dict)
        else folded(key_text(value)) in texts
        for value in fields.values()
        if value is not None
    )
    return held + (isinstance(row.row, Element) and next(row.row.iter("option", "input", "button"), None) is not None)


def _by_value(known: Known, name: str) -> dict[str, str]:
    values = {key: folded(key_text(fields.get(name))) for key, fields in known.items()}
    times = Counter(values.values())
    return {value: key for key, value in values.items() if value and times[value] == 1}


def _texts_in(row: Any) -> set[str]:
    if isinstance(row, Element):
        texts = {text for one in islice(row.iter("*"), 300) for text in _own_texts(one)}
    else:
        texts = set(_scalars(row, 3))
    return _spellings(texts)


def _spellings(texts: Iterable[str]) -> set[str]:
    """Each whole, and as far as a dash or a bracket."""
    return {folded(part) for text in texts for part in (text, re.split(r" [-–—] | ?[(（]", text)[0])}


def _own_texts(element: Element) -> Iterator[str]:
    if element.tag not in UNSEEN:
        yield from (value for name, value in element.items() if name not in ("class", "style"))
        yield text_of(element) if len(element) < 3 else element.text or ""


def _scalars(node: Any, depth: int) -> Iterator[str]:
    if isinstance(node, dict | list):
        for inner in (node.values() if isinstance(node, dict) else node[:5]) if depth else ():
            yield from _scalars(inner, depth - 1)
    elif node is not None:
        yield key_text(node)


def _rules_on(case: RowsCase, names: Sequence[str]) -> Iterator[Written]:
    scope = case.scope
    if not isinstance(scope.row, Element):
        documents = scope.page.all_data() if scope.row is None else [scope.row]
        yield from ({"json": path} for document in documents for path in islice(paths_to_lists(document), 20))
    if scope.page.is_json or isinstance(scope.row, dict | list):
        return
    for name in names:
        keys, inside = _by_value(case.known, name), dict[Element, set[str]]()
        for element in scope.element.iter("*"):
            for key in (
                {keys[text] for text in _spellings(_own_texts(element)) if text in keys}
                if not is_aside(element)
                else ()
            ):
                for outer in (element, *element.iterancestors()):
                    inside.setdefault(outer, set()).add(key)
        first = [key for key in case.known if any(key in some for some in inside.values())][:2]
        for row in (
            one
            for one, some in inside.items()
            if len(some) == 1 and some <= {*first} and one.tag not in ("body", "html")
        ):
            yield from _selectors_of(row, scope.page.is_xml)


def _selectors_of(row: Element, in_xml: bool) -> Iterator[Written]:
    steps = (
        [str(row.tag)]
        if in_xml and re.fullmatch(r"\w+", str(row.tag))
        else [one for one in steps_of(row) if one[0] != "#"]
    )
    if not in_xml and steps and is_bare(tag := steps[-1]):
        steps += [f"{tag}[{name!s}]" for name in row.attrib if re.fullmatch(r"data-[a-z-]+", str(name))]
        steps += ["option[value]:not([value=''])"] * (tag == "option") + ["tr:has(td)"] * (tag == "tr")
    yield from ({"css": step} for step in steps if in_xml or not is_bare(step))
    for outer, anchor in islice(anchors_above(row), 3):
        yield from ({"css": f"{anchor}{' > ' if outer is row.getparent() else ' '}{step}"} for step in steps)
