"""What the editors of an old site and of a new one share: judging a text, and saving it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from teiten.authoring.workbench.revision import Revision
from teiten.config.editing import save, why_read_only, write_lock
from teiten.errors import TeitenError, UsageError
from teiten.model import count
from teiten.net.address_policy import AddressPolicy
from teiten.web.context import RequestContext, User


@dataclass(frozen=True)
class Refusal:
    """Why a text was not saved."""

    status: int
    reasons: list[str]


@dataclass
class Review:
    """What is wrong with a text in the editor."""

    mistakes: list[tuple[str, str]] = field(default_factory=list)  # the line in this file, if any, and the message
    refusals: list[str] = field(default_factory=list)


def review_of(revision: Revision) -> Review:
    try:
        revision.runnable()
    except UsageError as error:
        return Review([_mistake(revision.file.name, line) for line in str(error).splitlines()])
    return Review(refusals=revision.plain_refusals())


def _mistake(file: str, message: str) -> tuple[str, str]:
    placed = re.fullmatch(rf"{re.escape(file)}:(\d+): (.*)", message)
    return (placed[1], placed[2]) if placed else ("", message)


def why_unwritable(context: RequestContext, revision: Revision) -> str:
    return revision.unreadable or why_read_only(context.deployment.settings, [revision.file])


def try_to_save(context: RequestContext, revision: Revision, *, new: bool = False) -> Refusal | None:
    settings = context.deployment.settings
    if why := why_unwritable(context, revision):
        return Refusal(403, [why])
    try:
        revision = revision.guarded()
        if reasons := revision.refusals(AddressPolicy(settings.allow_private)):
            return Refusal(403, reasons)
    except UsageError as error:
        return Refusal(400, str(error).splitlines())
    try:
        with write_lock(settings.sites):
            if new and revision.file.exists():
                return Refusal(409, [f"{revision.file.name} has just been made by someone else."])
            save([revision.edit])
    except TeitenError as error:
        return Refusal(409, [str(error)])
    return None


def why_forbidden(user: User, site: str, users: Collection[str]) -> str:
    """Empty if they may change the site and all the `users` of its files. Those are not named: some may be hidden."""
    barred = {site, *users} - user.changeable({site, *users})
    if site in barred:
        return f"You may look at {site}, and not change it."
    return f"This would also change {count(len(barred), 'other site')} that you may not change." if barred else ""
