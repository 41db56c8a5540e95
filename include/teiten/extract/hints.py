"""What a site file says of how its pages are to be read, beside its rules."""

from typing import NamedTuple

from teiten.config.site import Site
from teiten.extract.words import BUNDLED, Vocabulary, vocabulary


class Hints(NamedTuple):
    currency: str | None = None
    words: Vocabulary = BUNDLED
    secrets: bool = False  # whether it is fetched with any
    the_price: str | None = None  # the name of its field of that type, if it has only one

    @classmethod
    def of(cls, site: Site) -> "Hints":
        prices = [name for name, rule in site.item_fields.items() if rule.type == "price"]
        return cls(
            site.currency, vocabulary(site.words), site.fetch.has_secrets, prices[0] if len(prices) == 1 else None
        )


NO_HINTS = Hints()
