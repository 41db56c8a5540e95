"""The section `words`: phrases that say what an amount is, or whether an item is in stock."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from teiten.config.section import OneOrMore, Section


def _phrase(phrase: str) -> str:
    depth = 0
    for bracket in re.findall("[()]", phrase):
        depth += 1 if bracket == "(" else -1
        if depth < 0:
            break
    if depth:
        raise ValueError(f'the brackets of "{phrase}" do not pair up; they hold choices, as in (club|member) price _')
    if not re.search(r"[^\s_*.()|]", phrase) or phrase.count("_") > 1 or phrase.count("...") > 2:
        raise ValueError(f'"{phrase}" is not a phrase, such as club price _, where _ stands for the amount')
    return phrase


Phrases = Annotated[tuple[Annotated[str, Field(max_length=200), AfterValidator(_phrase)], ...], OneOrMore]


class Words(Section):
    """Phrases to add to the bundled ones. In one, _ stands for the amount."""

    paid: Phrases = ()
    """What anyone pays today."""
    regular: Phrases = ()
    """The price, unless a lower one stands beside it."""
    former: Phrases = ()
    """An old or a recommended price."""
    members: Phrases = ()
    instalment: Phrases = ()
    per_unit: Phrases = ()
    bulk: Phrases = ()
    used: Phrases = ()
    add_on: Phrases = ()
    lowest: Phrases = ()
    """The lowest price of the last 30 days."""
    discount: Phrases = ()
    fee: Phrases = ()
    with_tax: Phrases = ()
    without_tax: Phrases = ()
    in_stock: Phrases = ()
    out_of_stock: Phrases = ()
