"""Chooses each field's rule: the sturdiest that agrees with every sample."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from teiten.authoring.suggest.candidates import rules_for_value, sturdiness
from teiten.authoring.suggest.evaluate import Written, amount_of, distinct, read, same
from teiten.config.rule import Type
from teiten.extract.auto import product, visible_price
from teiten.extract.types.roles import role_in
from teiten.extract.words import BUNDLED
from teiten.page.document import Page

TYPES: dict[str, Type] = {
    "title": "text",
    "price": "price",
    "sku": "text",
    "brand": "text",
    "in_stock": "stock",
    "image": "url",
}
_WORDS = {
    "title": r"title|name|h1|商品名",
    "price": r"price|amount|cost|preis|prix|価格",
    "sku": r"sku|code|品番|型番|商品番号",
    "brand": r"brand|maker|manufacturer|vendor|ブランド|メーカー",
    "in_stock": r"stock|avail|在庫",
    "image": r"image|img|photo|gallery",
}
_MOST_TRIED = 80


@dataclass(frozen=True)
class ChosenRule:
    """A drafted field's rule, and what it read on the samples."""

    rule: Written
    type: Type
    values: list[Any]  # what it reads on each sample


def known_values(samples: Sequence[Page]) -> dict[str, list[Any]]:
    """What each sample says with no rules. A buyer pays the price that is shown, whatever the data says."""
    found = [product(page) | ({"price": shown[1]} if (shown := visible_price(page)) else {}) for page in samples]
    return {name: [one[name] for one in found] for name in TYPES}


def choose(name: str, known: list[Any], samples: Sequence[Page]) -> ChosenRule | None:
    type = TYPES[name]
    telling = [(page, value) for page, value in zip(samples, known, strict=True) if value is not None]
    if not telling:
        return None
    each = (ranked(name, rules_for_value(page, value, type))[:_MOST_TRIED] for page, value in telling)
    rules = ranked(name, (rule for found in each for rule in found))
    for rule in rules:
        if all(same(read(rule, page, type), value, type) for page, value in telling):
            return try_rule(rule, type, samples)
    return try_rule(_pair(rules[:_MOST_TRIED], type, telling) or {"auto": name}, type, samples)


def ranked(name: str, rules: Iterable[Written]) -> list[Written]:
    return sorted(distinct(rules), key=lambda rule: rule_score(name, rule), reverse=True)


def rule_score(name: str, rule: Written) -> int:
    """A rule that speaks of the field is less likely to agree by chance, as a price before tax does where tax is 0."""
    wording = " ".join(map(str, rule.values())).lower()
    apt = re.search(_WORDS.get(name, re.escape(name.lower())), wording) is not None
    other_price = name == "price" and role_in(wording, BUNDLED)
    return sturdiness(rule) + 8 * apt - 30 * bool(other_price)


def try_rule(rule: Written, type: Type, samples: Sequence[Page]) -> ChosenRule:
    return ChosenRule(rule, type, [read(rule, page, type) for page in samples])


def disagreements(samples: Sequence[Page]) -> list[str]:
    """Where structured data gives another price than the page shows."""
    lines = []
    for page in samples:
        stated, shown = read({"schema": "price"}, page, "price"), visible_price(page)
        if stated and shown and not same(stated, shown[1], "price"):
            lines.append(f"{page.url} shows {amount_of(shown[1])}, but its structured data says {amount_of(stated)}")
    return lines


def _pair(rules: list[Written], type: Type, telling: list[tuple[Page, Any]]) -> Written | None:
    """For pages of two kinds, as where a sale price has markup of its own."""
    readings = [[read(rule, page, type) for page, _ in telling] for rule in rules]
    for first, early in zip(rules, readings, strict=True):
        for second, late in zip(rules, readings, strict=True):
            values = (other if one is None else one for one, other in zip(early, late, strict=True))
            if all(same(value, known, type) for value, (_, known) in zip(values, telling, strict=True)):
                return {"first_of": [first, second]}
    return None
