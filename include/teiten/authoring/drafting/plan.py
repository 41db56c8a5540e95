"""What a drafted site file says about its items: the key, the currency and which fields are required."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from teiten.authoring.drafting.discovery import Discovery
from teiten.authoring.drafting.field_rules import TYPES, ChosenRule, disagreements
from teiten.authoring.drafting.result import AN_EXAMPLE
from teiten.authoring.drafting.whole_shop import is_home
from teiten.authoring.suggest.evaluate import Written, read
from teiten.config.rule import FieldRule
from teiten.extract.field import Field
from teiten.extract.hints import Hints
from teiten.extract.scope import RuleScope
from teiten.page.document import Page

_LEFT_TO_AUTO = ("list_price", "gtin")  # few items have them, so samples cannot show that the shop has none
_NATIONAL = {"ca": "CAD", "au": "AUD", "nz": "NZD", "sg": "SGD", "hk": "HKD", "tw": "TWD", "mx": "MXN", "cn": "CNY"}
_NATIONAL |= {"se": "SEK", "no": "NOK", "dk": "DKK", "in": "INR", "jp": "JPY", "uk": "GBP", "ch": "CHF"}


@dataclass(frozen=True)
class DraftPlan:
    route: Discovery
    fields: dict[str, Written]  # whole, with their types
    key: str | None
    currency: str | None
    render: bool
    variants: Any  # as it is written
    warnings: list[str]


def plan_for(
    route: Discovery, choices: dict[str, ChosenRule], samples: Sequence[Page], render: bool, variants: Any
) -> DraftPlan:
    key = "sku" if "sku" in choices and _is_unique(choices["sku"], samples, route) else None
    fields = {name: _whole(choice, name == key or _is_required(name, choices)) for name, choice in choices.items()}
    currency = _currency(fields["price"], samples) if "price" in fields else None
    if "price" in fields:
        fields |= {name: {"auto": name} for name in _LEFT_TO_AUTO if name not in fields}
    variants = variants if "price" in fields and "variant" not in fields else None
    return DraftPlan(route, fields, key, currency, render, variants, _warnings(route, choices, samples, currency))


def _whole(choice: ChosenRule, required: bool) -> Written:
    return (
        choice.rule
        | ({} if choice.type == "text" else {"type": choice.type})
        | ({} if required else {"required": False})
    )


def _is_required(name: str, choices: dict[str, ChosenRule]) -> bool:
    """A few samples do not show that every item has a brand, and an item without a required field is lost."""
    essential = name in ("title", "price") or choices.keys().isdisjoint(("title", "price"))
    excused = name == "price" and "in_stock" in choices
    stock = choices["in_stock"].values if excused else [None] * len(choices[name].values)
    return essential and all(
        one is not None or sold is False for one, sold in zip(choices[name].values, stock, strict=True)
    )


def _is_unique(sku: ChosenRule, samples: Sequence[Page], route: Discovery) -> bool:
    """Colours often share a code, and samples would not show it. It is sure only where the code makes the address."""
    if len(samples) < 2 or not all(sku.values):
        return False
    frames = {tuple(page.url.lower().split(code.lower())) for page, code in zip(samples, sku.values, strict=True)}
    if len(frames) > 1 or len(frame := frames.pop()) != 2:
        return False
    address = re.compile("[^/?&]+".join(map(re.escape, frame)))
    return all(address.fullmatch(url.lower()) for url in route.urls)


def _currency(price: Written, samples: Sequence[Page]) -> str | None:
    """Only one that changes what is read."""
    stated = (read({"schema": "priceCurrency"}, page, "text") for page in samples)
    national = _NATIONAL.get((urlsplit(samples[0].url).hostname or "").rpartition(".")[2])
    code = next((one.upper() for one in stated if one and re.fullmatch("[A-Za-z]{3}", one)), national)
    without, given = (Field(FieldRule.model_validate(price), name="price", hints=Hints(one)) for one in (None, code))
    return (
        code
        if any(without.read(RuleScope(page)).value != given.read(RuleScope(page)).value for page in samples)
        else None
    )


def _warnings(
    route: Discovery, choices: dict[str, ChosenRule], samples: Sequence[Page], currency: str | None
) -> list[str]:
    warnings = []
    if lies := disagreements(samples):
        warnings.append(
            f"Structured data and the visible price disagree on {len(lies)} of {len(samples)} samples, so the price is"
            f" read from what the page shows. {lies[0]}."
        )
    if "price" not in choices:
        warnings.append(f"No price was found. Give {AN_EXAMPLE} such as price=1,980.")
    elif not currency and any(price and not price["currency"] for price in choices["price"].values):
        warnings.append("The pages do not say their currency. Add a line such as currency: EUR.")
    for name, choice in choices.items():
        if "auto" in choice.rule:
            warnings.append(f"No one rule reads {name} on every sample, so it is left to auto.")
        elif name not in TYPES and (missing := choice.values.count(None)):
            warnings.append(f"The rule for {name} reads nothing on {missing} of {len(samples)} samples.")
    if route.menus == "in part":
        warnings.append("The menus have more links than were tried. Add any category that is missing to start.")
    if route.key == "start" and "lists" not in route.links and is_home(route.addresses[0]):
        warnings.append(
            "This is only what the home page lists: no sitemap or menu was found that leads to more. If the shop has"
            " more products, give the address of a page that lists them."
        )
    elif route.key == "start" and "lists" not in route.links and not route.menus:
        warnings.append("No link to a further list page was found. If there are more, add links.lists.")
    return warnings
