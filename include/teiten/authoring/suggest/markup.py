"""Where in a page's markup a known value stands, and the rules that read it there."""

import re
from collections.abc import Iterator
from itertools import islice

from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.known_value import KnownValue
from teiten.authoring.suggest.labels import labels_beside, labels_within
from teiten.authoring.suggest.names import is_aside, is_generated
from teiten.authoring.suggest.selectors import selectors_for, xpath_of
from teiten.extract.text import UNSEEN, text_of
from teiten.extract.types.url import ADDRESS_ATTRIBUTES
from teiten.page.markup import Element

_MOST_PLACES = 40
_MOST_LABELS = 12
_LONGEST_AROUND = 300
_ATTRIBUTES = ("content", "value", "alt", "title", "datetime")


def rules_in_markup(wanted: KnownValue) -> Iterator[Written]:
    labels: list[tuple[str, str | None]] = []
    for element, regex in islice(in_text(wanted), _MOST_PLACES):
        cut = {"regex": regex} if regex else {}
        yield from (rule | cut for rule in selectors_for(element, wanted.page))
        labels += [(label, regex) for label in labels_beside(element)]
        labels += [(label, None) for label in labels_within(text_of(element)[:_LONGEST_AROUND])]
    for label, regex in islice(dict.fromkeys(labels), _MOST_LABELS):
        if wanted.is_read_by(rule := {"label": label} | ({"regex": regex} if regex else {})):
            yield rule
    for element, name in islice(_in_attributes(wanted), _MOST_PLACES):
        for rule in selectors_for(element, wanted.page)[:4]:
            yield {"xpath": f"{xpath_of(rule)}/@{name}"}
        if (
            name.startswith("data-")
            and name not in ADDRESS_ATTRIBUTES
            and wanted.is_read_by(rule := {"xpath": f"//@{name}"})
        ):
            yield rule
    if wanted.type == "price":
        yield from filter(wanted.is_read_by, _after_the_heading(wanted))


def in_text(wanted: KnownValue) -> Iterator[tuple[Element, str | None]]:
    """Elements that read as the value, each with the regex that it needs. The page's own come before the asides."""
    holders = [one for one in wanted.page.tree.iter("*") if one.tag not in UNSEEN and _may_hold(one, wanted)]
    seen: set[Element] = set()
    for holder in sorted(holders, key=is_aside):
        cut = False
        for element in (holder, *islice(holder.iterancestors(), 0 if wanted.type == "url" else 3)):
            if element in seen or element.tag in ("body", "head", "html") or len(element) > 20:
                break
            seen.add(element)
            text = text_of(element)
            if len(text) > _LONGEST_AROUND + len(str(wanted.value)):
                break
            if wanted.is_in(element):
                yield element, None
                cut = True
            elif not cut:
                for regex in islice(wanted.regexes(text), 6):
                    if wanted.is_in(element, {"xpath": ".", "regex": regex}):
                        yield element, regex
                        cut = True


def _may_hold(element: Element, wanted: KnownValue) -> bool:
    if wanted.type == "url":
        texts = [element.get(name) for name in (*ADDRESS_ATTRIBUTES, "content")]
    elif element.tag in ("meta", "input", "link", "img"):
        texts = [element.get(name) for name in ("content", "value", "href", "alt")]
    else:
        texts = [element.text, element.get("datetime"), *(child.tail for child in element)]
    return any(text and not text.isspace() and wanted.may_be_in(text) for text in texts)


def _in_attributes(wanted: KnownValue) -> Iterator[tuple[Element, str]]:
    for element in wanted.page.tree.iter("*"):
        for name, value in element.items():
            if name in _ATTRIBUTES:
                usable = element.tag not in ("meta", "input")  # these read as their attribute anyway
            else:
                usable = bool(re.fullmatch(r"data-[a-z_-]+", name)) and not is_generated(name)
            if wanted.type == "stock":  # any flag reads as true or false
                usable = usable and bool(re.search("stock|avail", f"{name} {value}", re.I))
            if usable and len(value) < 500 and wanted.may_be_in(value) and wanted.is_in(element, {"xpath": f"@{name}"}):
                yield element, name


def _after_the_heading(wanted: KnownValue) -> Iterator[Written]:
    """For markup with no names at all: the first amount that follows the item's name."""
    passed = "ancestor-or-self::*[self::del or self::s or self::script or contains(@class, 'line-through')]"
    for sign in "$£€¥￥円":
        if sign in wanted.page.text:
            yield {"xpath": f"(//h1)[1]/following::*[text()[contains(., '{sign}')]][not({passed})]"}
