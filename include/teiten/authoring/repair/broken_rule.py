"""A rule that no longer fits, and the site with another in its place."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from teiten.authoring.suggest.repair.field_trial import OWN_TO_AN_OPTION, Chain
from teiten.config.rule import SOURCES, Rule
from teiten.config.site import Site

THIN = ". The evidence is thin, with so few different pages to try it on: check it by eye"


@dataclass
class BrokenRule:
    """With its replacement if one was found."""

    path: tuple[str, ...]  # of the rule in the site file; empty if no rule could be blamed
    evidence: str
    chain: Chain | None = None  # None where it is left alone
    examples: list[str] = field(default_factory=list)
    sure: bool = False  # enough to be applied with no person

    @property
    def name(self) -> str:
        return self.path[-1] if self.path[:1] == ("fields",) else ".".join(self.path) or "the site"


def with_chain(site: Site, path: tuple[str, ...], chain: Chain) -> Site:
    def replaced(part: Any, rest: tuple[str, ...]) -> Any:
        if isinstance(part, Rule) and not rest:
            written = part.model_dump(by_alias=True, exclude_defaults=True)
            kept = {key: value for key, value in written.items() if key not in (*SOURCES, *OWN_TO_AN_OPTION)}
            return type(part).model_validate(kept | {"first_of": chain})
        if isinstance(part, BaseModel):
            return part.model_copy(update={rest[0]: replaced(getattr(part, rest[0]), rest[1:])})
        return part | {rest[0]: replaced(part[rest[0]], rest[1:])}

    mended: Site = replaced(site, path)
    return mended
