"""What a site file says of how its pages are to be read, beside its rules."""

from typing import NamedTuple

from teiten.config.site import Site
from teiten.extract.words import BUNDLED, Vocabulary, vocabulary


class Hints(NamedTuple):
    currency: str | None = None
    words: Vocabulary = BUNDLED
    secrets: bool = False  # whether it is fetched with any

    @classmethod
    def of(cls, site: Site) -> "Hints":
        return cls(site.currency, vocabulary(site.words), site.fetch.has_secrets)


NO_HINTS = Hints()
