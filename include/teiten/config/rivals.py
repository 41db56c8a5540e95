"""The key `rates`, and which sites the key `rivals` names."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, WithJsonSchema

from teiten.config.section import ungrouped


class Worth(NamedTuple):
    """What one unit of a currency is in another."""

    amount: Decimal
    currency: str


def _worth(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([A-Za-z]{3})", " ".join(map(ungrouped, value.split())))
    if not (found and Decimal(found[1])):
        raise ValueError("write what one unit is worth, with a decimal point, as in EUR: 1.08 USD")
    return Worth(Decimal(found[1]), found[2].upper())


Rate = Annotated[Worth, BeforeValidator(_worth), WithJsonSchema({"type": "string"})]


def rate_between(rates: Mapping[str, Worth], source: str | None, target: str | None) -> Decimal | None:
    """By which to multiply. A rate holds in both directions."""
    if source == target:
        return Decimal(1)
    if not (source and target):
        return None
    if source in rates and rates[source].currency == target:
        return rates[source].amount
    if target in rates and rates[target].currency == source:
        return 1 / rates[target].amount
    return None


def named_by(patterns: Iterable[str], names: Iterable[str], own: str) -> list[str]:
    """Also those that are named in full and have no file."""
    known = list(names)
    found = {name for one in patterns for name in (known if "*" in one else [one]) if fnmatchcase(name, one)}
    return sorted(found - {own})
