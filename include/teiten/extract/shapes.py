"""The shape and size of a value: what stays alike from day to day while a field is read right."""

import re
from decimal import Decimal
from typing import Any

_TEXT_SHAPES = (
    # UTF-8 read as Windows-1252 or as Shift_JIS, and bytes that no charset could read.
    ("garbled", re.compile(r"\ufffd|\?{3}|[ÂÃÐÑâ-é][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘-”•–—˜™š›œžŸ]|[縺繧繝].?[縺繧繝]")),
    ("markup", re.compile(r"</?[a-z][^>]{0,80}>|&(#\d+|[a-z]{2,8});|\{\{|\$\{|^(undefined|null|NaN|\[object \w+\])$")),
    ("cut short", re.compile(r"(\.\.\.|…)$")),
    ("an address", re.compile(r"^https?://\S+$")),
    ("a figure", re.compile(r"^\D{0,4}\d[\d., ]*\D{0,4}$")),
    ("a code", re.compile(r"^(?=.*\d)[!-~]+$")),
    ("words in another script", re.compile(r"[\u0370-\u1dff\u3040-\ud7af]")),
)


def shape(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict):
        return value["currency"] or "no currency"
    if isinstance(value, str):
        text = value if len(value) <= 400 else value[:300] + value[-100:]
        return next((name for name, pattern in _TEXT_SHAPES if pattern.search(text)), "words in Latin script")
    return "a list" if isinstance(value, list) else "a number"


def size(value: Any) -> float | None:
    """An amount, or a length."""
    value = value["amount"] if isinstance(value, dict) else value
    if isinstance(value, str | list):
        return len(value)
    return float(value) if type(value) in (int, Decimal) else None


def shown(value: Any, most: int = 80) -> str:
    """A value as a person reads it."""
    if isinstance(value, dict):
        return f"{value.get('amount', '')} {value.get('currency') or ''}".strip() + " without tax" * bool(
            value.get("without_tax")
        )
    if isinstance(value, list):
        value = ", ".join(shown(one, most) for one in value)
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return text if len(text) <= most else text[: most - 1] + "…"
