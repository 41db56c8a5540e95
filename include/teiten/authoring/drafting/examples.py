"""Learns a field from one value that a person saw in the shop."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from teiten.authoring.drafting.discovery import Discovery
from teiten.authoring.drafting.field_rules import TYPES, ChosenRule, ranked, rule_score, try_rule
from teiten.authoring.drafting.shop_client import ShopClient
from teiten.authoring.suggest.candidates import rules_for_value
from teiten.authoring.suggest.evaluate import Written, folded, matches_of, read, same
from teiten.authoring.suggest.link_groups import cards_on
from teiten.authoring.suggest.names import is_aside
from teiten.config.rule import Type
from teiten.config.site import FieldRules
from teiten.errors import TeitenError, UsageError
from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.text import count

_MOST_POINTED_TO = 3
_MOST_SEARCHED = 30
_MOST_TRIED = 60
_FIGURE = r"(?!0\d)\d(?:[\d., ]*\d)?"
_BY_NAME: dict[Type, str] = {"price": "price|cost|価格", "stock": "stock|availab"}
_BY_VALUE: dict[Type, str] = {
    "url": r"https?://\S+",
    "price": rf"[A-Z]{{0,2}}[$£€¥₹₩] ?{_FIGURE}|{_FIGURE} ?(?:円|€|kr|zł)",
    "date": r"\d{4}[-/年]\d\d?[-/月]\d\d?日?",
    "integer": r"0|[1-9]\d{0,5}|[1-9]\d{0,2}(?:,\d{3})+",
    "number": r"\d{1,6}[.,]\d{1,3}",
}


@dataclass(frozen=True)
class Example:
    """A value that a person saw in the shop."""

    name: str
    text: str
    type: Type
    value: Any


def examples_in(given: Iterable[str]) -> dict[str, str]:
    """Each is written as FIELD=VALUE."""
    examples: dict[str, str] = {}
    for one in given:
        field, mark, value = map(str.strip, one.partition("="))
        if not mark:
            raise UsageError(f'An example is a field and its value, as in price=1,980; "{one}" has no "=".')
        if field in examples:
            raise UsageError(f"An example is given twice for {field}; one is enough.")
        examples[field] = value
    return examples


def example_of(name: str, text: str, url: str) -> Example:
    try:
        TypeAdapter(FieldRules).validate_python({name: {"value": "any"}})
    except ValidationError as error:
        why = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UsageError(f'"{name}" cannot name a field: {why}.') from None
    if name == "url":  # only rows have that field, and none is drafted from examples
        raise UsageError('"url" cannot name a field: every item has a "url" already.')
    if not text.strip():
        raise UsageError(f"The example for {name} is empty. Give the value as the shop shows it.")
    for type in _types_for(name, text):
        if (value := read({"value": text}, Page(url, b""), type)) is not None:
            return Example(name, text, type, value)
    raise UsageError(f'The example "{text}" for {name} cannot be read as its type, {TYPES.get(name, "text")}.')


def find_example(example: Example, route: Discovery, visit: ShopClient) -> tuple[Page, list[Written]]:
    """An item that has the value, and the rules that read it there. Items whose cards show it are asked for first."""
    pointed = _pointed_to(example, route)[:_MOST_POINTED_TO]
    for pages in (visit.items(pointed), route.samples, visit.items(route.urls[:_MOST_SEARCHED])):
        for page in pages:
            found = ranked(example.name, rules_for_value(page, example.value, example.type))[:_MOST_TRIED]
            if rules := [rule for rule in found if not _reads_an_aside(rule, page)]:
                return page, rules
    searched = len({*pointed, *route.urls[:_MOST_SEARCHED], *(page.url for page in route.samples)})
    raise TeitenError(
        f'No lasting rule reads "{example.text}" for {example.name} on the {count(searched, "item page")} tried.'
        " Copy the whole value from the page of an item near the top of the list, or give that item's address."
    )


def choose_from_example(
    example: Example, rules: list[Written], known: list[Any] | None, samples: Sequence[Page]
) -> ChosenRule:
    """Of the rules that read the example, a sturdy one that reads the other samples too, and on them what is known."""

    def worth(choice: ChosenRule) -> float:
        values = [repr(value) for value in choice.values if value is not None]
        pairs = zip(choice.values, known or (), strict=False)
        agreeing = sum(same(value, other, example.type) for value, other in pairs)
        evidence = (25 * len(values) + 200 * agreeing) / len(samples) + 10 * (len(set(values)) > 1)
        # On a page whose product lacks the value, such a rule would read a related product's.
        strays = any(_is_an_aside(match) for page in samples for match in matches_of(choice.rule, page))
        return rule_score(example.name, choice.rule) + evidence - 300 * strays

    return max((try_rule(rule, example.type, samples) for rule in rules), key=worth)


def _types_for(name: str, text: str) -> list[Type]:
    if name in TYPES:
        return [TYPES[name]]
    plain = folded(text).upper() if "$" in text else folded(text)
    named = [type for type, words in _BY_NAME.items() if re.search(words, name, re.I)]
    shaped = [type for type, shape in _BY_VALUE.items() if re.fullmatch(shape, plain)]
    return [*(type for type in named if not (type == "stock" and shaped)), *shaped, "text"]


def _pointed_to(example: Example, route: Discovery) -> list[str]:
    bare = folded(example.text).strip("$£€¥円 ")
    shown = re.compile(rf"(?<![\d.,]){re.escape(bare).replace(',', ',?')}(?![.,]?\d)")
    cards = {url: card for page in route.lists for url, card in cards_on(page).items()}
    urls = [url for url in route.urls if url in cards and shown.search(_words_on(cards[url]))]
    in_address = [url for url in route.urls if example.type == "text" and bare in url.lower()]
    return list(dict.fromkeys([*urls, *in_address]))


def _words_on(card: Element) -> str:
    """A long name is often cut short on the card, and whole in the link's title."""
    return folded(" ".join([text_of(card), *(link.get("title", "") for link in card.iter("a"))]))


def _reads_an_aside(rule: Written, page: Page) -> bool:
    return any(map(_is_an_aside, matches_of(rule, page)[:1]))


def _is_an_aside(match: object) -> bool:
    return isinstance(match, Element) and is_aside(match)
