"""A plan as a commented site file."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from teiten.authoring.drafting.plan import DraftPlan
from teiten.authoring.drafting.platforms import PlatformDraft
from teiten.authoring.suggest.rule_text import rule_text, scalar_text
from teiten.extract.shapes import shown
from teiten.text import count

_COMMENT_AT = 52
_ADDRESS = {
    "start": "the first list page; add more to make a list",
    "sitemaps": "where the shop lists its pages",
    "pages": "an item to watch; add more to make a list",
}
_LINKS = {
    "lists": "leads to more list pages",
    "drop_params": "they sort, filter or track",
    "item_params": "so that an item has one address",
    "total": "each night's count is checked against it",
}


def site_text(plan: DraftPlan, sampled: int, values: Mapping[str, Any]) -> str:
    """`values` are one of each field, to show beside its rule."""
    return "".join(f"{line}\n" for line in _lines(plan, sampled, values))


def platform_text(known: PlatformDraft, url: str, warnings: Sequence[str]) -> str:
    lines = [
        *heading("Drafted by `teiten new`. Any key that you add here overrides the platform's.", warnings),
        noted(f"platform: {known.name}", "brings the way to the products, and the rules for their fields"),
        noted(f"start: {scalar_text(url)}", "the shop's home address"),
        *when_and_in(known.currency),
    ]
    return "".join(f"{line}\n" for line in lines)


def heading(first: str, warnings: Sequence[str]) -> Iterator[str]:
    yield _comment(first)
    for warning in warnings:
        yield from map(
            _comment, textwrap.wrap(f"Warning: {warning}", 110, break_long_words=False, break_on_hyphens=False)
        )
    yield ""


def when_and_in(currency: str | None) -> Iterator[str]:
    yield noted('# schedule: "0 3 * * *"', "cron; by default daily, some time before 06:00")
    yield noted("# timezone: UTC", "the shop's days begin and end in this zone")
    if currency:
        yield noted(f"currency: {currency}", "the prices do not make it plain")


def _lines(plan: DraftPlan, sampled: int, values: Mapping[str, Any]) -> Iterator[str]:
    route, first = plan.route, f"Drafted by `teiten new` from {count(sampled, 'item page')}."
    yield from heading(f"{first} Check it with `teiten preview`.", plan.warnings)
    if len(route.addresses) == 1:
        yield noted(f"{route.key}: {scalar_text(route.addresses[0])}", _ADDRESS[route.key])
    else:
        yield from (f"{route.key}:", *(f"  - {scalar_text(address)}" for address in route.addresses))
    for sitemap in route.sitemaps:
        yield noted(f"sitemaps: {scalar_text(sitemap)}", "lacks some products, so the lists are read too")
    yield from when_and_in(plan.currency)
    if plan.render:
        yield noted("fetch: {render: true}", "runs the pages' scripts")
    if route.links:
        yield from ("", "links:")
    for key, rule in route.links.items():
        note = _LINKS.get(key, f"{count(len(route.urls), 'item')} on the pages read")
        yield noted(f"  {key}: {_written(rule)}", note)
    if plan.key:
        yield from ("", noted(f"key: {plan.key}", "identifies an item, even if its address moves"))
    elif "sku" in plan.fields:
        yield from (
            "",
            noted("# key: sku", "if no two items share one"),
        )
    yield from ("", "fields:")
    for field, rule in plan.fields.items():
        yield noted(f"  {scalar_text(field)}: {rule_text(rule)}", shown(values.get(field), 60))
    if plan.variants == "auto":
        yield from ("", noted("variants: auto", "each size or colour is an item"))
    elif plan.variants:
        yield from ("", "variants:", noted(f"  pages: {rule_text(plan.variants['pages'])}", "each has its own page"))


def _written(value: Any) -> str:
    if isinstance(value, list):
        return json.dumps(value)
    return scalar_text(value) if isinstance(value, str) else rule_text(value)


def noted(line: str, note: str) -> str:
    return f"{line:<{_COMMENT_AT}}  {_comment(note)}" if note else line


def _comment(text: str) -> str:
    """YAML ends a line at more characters than the line feed, and a page can hold any of them."""
    return "# " + "".join(character if character.isprintable() else " " for character in text)
