"""Which changes a site's watches ask for, as one message."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from teiten.alerts.channels import Message, inert
from teiten.config.publishing import Watch
from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.shapes import shown
from teiten.extract.validation import Validation
from teiten.model import Difference, Fields, address_of, count
from teiten.publishing.text_diff import text_diff

MAX_LENGTH = 6000
SHORT_TEXT = 40


def watch_message(
    site: Site,
    day: date,
    watches: Sequence[Watch],
    changed: Mapping[str, Difference],
    last_prices: Mapping[str, Fields],
) -> Message | None:
    """`last_prices` are those from before an item sold out or left."""
    compiled = [
        (watch, watch.watched(site.item_fields), {n: Validation(f) for n, f in watch.where.items()})
        for watch in watches
    ]
    lines: list[str] = []
    items, room = 0, MAX_LENGTH
    for key in sorted(changed):
        one, events = changed[key], dict[str, None]()
        values = one.new or one.old or {}
        for watch, names, filters in compiled:
            if all(_passes(values.get(name), check) for name, check in filters.items()):
                returned = watch.when == "price_falls" and key in last_prices
                old = (one.old or {}) | last_prices[key] if returned else one.old
                events |= dict.fromkeys(_events(watch, names, old, one.new))
        items += bool(events)
        if events and room > 0:
            title = _name(site, key, values)
            lines.append(f"- {title}: {inert('; '.join(events), 1500)}\n  {inert(address_of(one.url, values))}")
            room -= len(lines[-1])
    if len(lines) < items:
        lines.append(f"And {items - len(lines):,} more; see: teiten changes {site.name} --day {day}")
    title = f"teiten: news of {count(items, 'item')} at {site.name} on {day}"
    return Message(title, "\n".join(lines), "info") if items else None


def _name(site: Site, key: str, values: Fields) -> str:
    if not (title := shown(values.get("title"))):
        return inert(key, 100)
    names = ["variant"] if values.get("variant") or not site.variants else site.variants.key
    variant = " / ".join(filter(None, (shown(values.get(name)) for name in names)))
    return inert(title, 100) + f" ({inert(variant, 60)})" * (variant not in ("", title))


def _passes(value: Any, check: Validation) -> bool:
    try:
        return any(one is not None and not check.fault(one) for one in (value if isinstance(value, list) else [value]))
    except UnreadableError:  # a regex that runs away matches nothing
        return False


def _events(watch: Watch, names: list[str], old: Fields | None, new: Fields | None) -> Iterator[str]:
    if old is None or new is None:
        if watch.when == ("added" if old is None else "removed"):
            yield watch.when + (f" at {shown(new['price'])}" if new and new.get("price") else "")
        return
    for name in (name for name in names if name in old and name in new and old[name] != new[name]):
        if watch.when == "back_in_stock" and old[name] is False and new[name]:
            yield "back in stock"
        elif watch.when == "changed" or (watch.when == "price_falls" and _falls(watch, old[name], new[name])):
            yield f"{name} {_change(old[name], new[name])}"


def _falls(watch: Watch, old: Any, new: Any) -> bool:
    """`below` is told once, as the price crosses it."""
    if not isinstance(new, dict):
        return False
    if not isinstance(old, dict):  # it has never had a price
        return watch.below is not None and not watch.by and new["amount"] < watch.below
    if any(old.get(name) != new.get(name) for name in ("currency", "without_tax")) or new["amount"] >= old["amount"]:
        return False
    crosses = watch.below is None or new["amount"] < watch.below <= old["amount"]
    return crosses and (watch.by is None or old["amount"] - new["amount"] >= watch.by * old["amount"])


def _change(old: Any, new: Any) -> str:
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > SHORT_TEXT:
        return f"changed: {text_diff(old, new)}"
    return f"{shown(old, 200) or '(none)'} → {shown(new, 200) or '(none)'}"
