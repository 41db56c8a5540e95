"""Which changes a site's watches ask for, as one message."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from teiten.alerts.channels import Message, inert
from teiten.config.publishing import Watch
from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.shapes import shown
from teiten.extract.validation import Validation
from teiten.model import Fields, address_of, are_comparable
from teiten.publishing.news import Untold
from teiten.publishing.text_diff import text_diff
from teiten.text import count

MAX_LENGTH = 6000
SHORT_TEXT = 40
_PRICE_MOVES = ("price_falls", "price_rises")
_validation = lru_cache(maxsize=256)(Validation)


def watch_message(site: Site, day: date, watches: Sequence[Watch], news: Untold) -> Message | None:
    watched = [(watch, watch.watched(site.item_fields)) for watch in watches]
    lines: list[str] = []
    items, room = 0, MAX_LENGTH
    for key, one in sorted(news.changed.items()):
        events, values = dict[str, None](), one.new or one.old or {}
        for watch, names in (pair for pair in watched if is_wanted(pair[0], values)):
            returned = watch.when in _PRICE_MOVES and key in news.last_prices
            old = (one.old or {}) | news.last_prices[key] if returned else one.old
            new = values | {names[0]: False} if watch.when == "out_of_stock" and key in news.hidden else one.new
            events |= dict.fromkeys(_events(watch, names, old, new))
        items += bool(events)
        if events and room > 0:
            title = item_name(site, key, values)
            lines.append(f"- {title}: {inert('; '.join(events), 1500)}\n  {inert(address_of(one.url, values))}")
            room -= len(lines[-1])
    if len(lines) < items:
        lines.append(f"And {items - len(lines):,} more; see: teiten changes {site.name} --day {day}")
    title = f"teiten: news of {count(items, 'item')} at {site.name} on {day}"
    return Message(title, "\n".join(lines), "info") if items else None


def item_name(site: Site, key: str, values: Fields) -> str:
    if not (title := shown(values.get("title"))):
        return inert(key, 100)
    names = ["variant"] if values.get("variant") or not site.variants else site.variants.key
    variant = " / ".join(filter(None, (shown(values.get(name)) for name in names)))
    return inert(title, 100) + f" ({inert(variant, 60)})" * (variant not in ("", title))


def is_wanted(watch: Watch, values: Fields) -> bool:
    return all(_passes(values.get(name), _validation(wanted)) for name, wanted in watch.where.items())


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
        elif watch.when == "out_of_stock" and old[name] and new[name] is False:
            yield "out of stock"
        elif watch.when == "goes_on_sale" and not old[name] and _falls(watch, new[name], new.get("price")):
            yield f"on sale at {shown(new['price'])}, down from {shown(new[name])}"
        elif (
            (watch.when == "price_rises" and _rises(watch, old[name], new[name]))
            or watch.when == "changed"
            or (watch.when == "price_falls" and _falls(watch, old[name], new[name]))
        ):
            yield f"{name} {_change(old[name], new[name])}"


def _falls(watch: Watch, old: Any, new: Any) -> bool:
    """`below` is told once, as the price crosses it."""
    if not isinstance(new, dict):
        return False
    if not isinstance(old, dict):  # it has never had a price
        return watch.below is not None and not watch.by and new["amount"] < watch.below
    if not are_comparable(old, new) or new["amount"] >= old["amount"]:
        return False
    crosses = watch.below is None or new["amount"] < watch.below <= old["amount"]
    return crosses and (watch.by is None or old["amount"] - new["amount"] >= watch.by * old["amount"])


def _rises(watch: Watch, old: Any, new: Any) -> bool:
    rise = new["amount"] - old["amount"] if are_comparable(old, new) else 0
    return rise > 0 and rise >= (watch.by or 0) * old["amount"]


def _change(old: Any, new: Any) -> str:
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > SHORT_TEXT:
        return f"changed: {text_diff(old, new)}"
    return f"{shown(old, 200) or '(none)'} → {shown(new, 200) or '(none)'}"
